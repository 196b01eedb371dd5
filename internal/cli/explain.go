package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opreqstatus/opreq-status/internal/reasons"
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "explain [REASON]",
		Short:   "Say what a reason means and how to mend it, with no cluster or network",
		Example: "  kubectl opreq explain ImagePullFailed",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.print(reasonList())
			}
			for _, reason := range reasons.All() {
				if strings.EqualFold(reason.Name, args[0]) {
					return a.print(a.reasonPage(&reason))
				}
			}
			return fmt.Errorf("there is no reason %q; `kubectl opreq explain` lists them", args[0])
		},
		ValidArgsFunction: func(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
			var names []string
			for _, reason := range reasons.All() {
				names = append(names, reason.Name)
			}
			return completions(names, prefix)
		},
	}
	return command
}

func reasonList() string {
	var list strings.Builder
	const line = "%-36s%-14s%s\n"
	fmt.Fprintf(&list, line, "REASON", "STAGE", "PATIENCE")
	for _, reason := range reasons.All() {
		fmt.Fprintf(&list, line, reason.Name, reason.Stage, reason.Patience)
	}
	return list.String()
}

func (a *app) reasonPage(r *reasons.Reason) string {
	style := a.style()
	page := fmt.Sprintf("%s (stage: %s; patience: %s)\n\n%s", r.Name, r.Stage, r.Patience, style.Paragraph("", r.Meaning))
	if r.Mend != "" {
		page += "\nConfirm, with KIND, NS and NAME set to the culprit's:\n  " + r.Confirm + "\n\nMend:\n" + style.Paragraph("  ", r.GeneralAdvice())
	}
	if r.Fix != "" {
		page += "  " + r.Fix + "\n"
	}
	if r.Link != "" {
		page += "\nMore:\n  " + r.Link + "\n"
	}
	return page
}
