package reasons

import (
	"fmt"
	"strings"
)

const preface = `# Reasons

<!-- Generated from internal/reasons by "make generate". -->

Every row, condition and Event carries one of these reasons. ` + "`kubectl opreq explain REASON`" + ` prints the same pages offline. [Diagnosis](diagnosis.md#patience) explains patience.

The commands take the row's culprit from three shell variables. A row's ` + "`advice`" + ` has them filled in.

` + "```sh\nKIND=pods NS=search NAME=indexer-operator-77f7f85878-b8mc8\n```\n"

// GeneralAdvice is Mend for a reader with no row at hand.
func (r *Reason) GeneralAdvice() string {
	return strings.ReplaceAll(r.Mend, "{source}", "the OperandRegistry (or the Subscription, if ODLM did not make it)")
}

// Markdown returns docs/reasons.md.
func Markdown() string {
	var page strings.Builder
	page.WriteString(preface)
	page.WriteString("\n| Reason | Stage | Patience |\n|---|---|---|\n")
	for _, r := range all {
		fmt.Fprintf(&page, "| [%s](#%s) | %s | %s |\n", r.Name, strings.ToLower(r.Name), r.Stage, r.Patience)
	}
	for _, r := range all {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n", r.Name, r.Meaning)
		if r.Mend != "" {
			fmt.Fprintf(&page, "\nConfirm:\n\n```sh\n%s\n```\n\nMend: %s\n", r.Confirm, r.GeneralAdvice())
		}
		if r.Fix != "" {
			fmt.Fprintf(&page, "\n```sh\n%s\n```\n", r.Fix)
		}
		if r.Link != "" {
			fmt.Fprintf(&page, "\nMore: <%s>\n", r.Link)
		}
	}
	return page.String()
}
