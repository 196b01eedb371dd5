package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "explain [REASON]",
		Short:   "Say what a reason means and how to fix it, with no cluster or network",
		Example: "  kubectl opreq explain ImagePullFailed",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.print(a.reasonList())
			}
			for _, reason := range reasons.All() {
				if strings.EqualFold(reason.Name, args[0]) {
					return a.print(a.reasonPage(&reason))
				}
			}
			return fmt.Errorf("there is no reason %q. Did you mean %s? `kubectl opreq explain` lists them all", args[0], nearestReason(args[0]))
		},
		ValidArgsFunction: func(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
			return completions(reasonNames(), prefix)
		},
	}
	return command
}

func reasonNames() (names []string) {
	for _, reason := range reasons.All() {
		names = append(names, reason.Name)
	}
	return names
}

// nearestReason prefers the names that contain the word, because people often remember only a part.
func nearestReason(word string) string {
	candidates := slices.DeleteFunc(reasonNames(), func(name string) bool { return !strings.Contains(strings.ToLower(name), strings.ToLower(word)) })
	if len(candidates) == 0 {
		candidates = reasonNames()
	}
	return text.Nearest(word, candidates)[0]
}

func (a *app) reasonList() string {
	var list strings.Builder
	const line = "%-36s%-14s%s\n"
	fmt.Fprintf(&list, line, "REASON", "STAGE", "PATIENCE")
	style := a.style()
	for _, reason := range reasons.All() {
		fmt.Fprintf(&list, line, reason.Name, reason.Stage, reason.PatienceSummary())
		meaning, _, _ := strings.Cut(reason.Meaning, ". ")
		list.WriteString(style.Paragraph("    ", text.Sentence(meaning)))
	}
	return list.String()
}

func (a *app) reasonPage(r *reasons.Reason) string {
	style := a.style()
	page := fmt.Sprintf("%s (stage: %s)\n\n%s", r.Name, r.Stage, style.Paragraph("", r.Meaning))
	if timing := r.Timing(); timing != "" {
		page += "\n" + style.Paragraph("", timing)
	}
	if r.Fix != "" {
		page += "\nCheck, with KIND, NS and NAME set to the culprit's:\n  " + r.Confirm + "\n\nFix:\n" + style.Paragraph("  ", r.GeneralFix())
	}
	if r.Command != "" {
		page += "  " + r.Command + "\n"
	}
	for _, fix := range r.OtherFixes() {
		page += "\n" + style.Paragraph("  ", fix)
	}
	if r.Link != "" {
		page += "\nMore:\n  " + r.Link + "\n"
	}
	return page
}
