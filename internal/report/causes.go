package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/logs"
	"github.com/opreqstatus/opreq-status/internal/text"
)

const (
	defaultWidth = 80
	widestProse  = 100
	namesShown   = 5
)

// sharedCause is the rows of any number of reports that share a reason, a culprit and a message.
type sharedCause struct {
	rows diagnose.Group
	// blocks names each report once.
	blocks []string
}

// causesOf groups the rows that keep accepts, worst first.
func causesOf(reports []*diagnose.Report, keep func(*diagnose.Row) bool) []sharedCause {
	var rows []*diagnose.Row
	owner := map[*diagnose.Row]string{}
	for _, r := range reports {
		for _, row := range r.Select(keep) {
			rows = append(rows, row)
			owner[row] = r.Namespace + "/" + r.Name
		}
	}
	slices.SortStableFunc(rows, diagnose.Compare)
	var causes []sharedCause
	stepsTold := map[string]bool{}
	for _, group := range diagnose.GroupByMessage(rows) {
		// Steps of a healthy install often read the same, such as an unpack for a whole namespace.
		if first := group[0]; !first.IsExplained() {
			if stepsTold[first.Reason+first.Message] {
				continue
			}
			stepsTold[first.Reason+first.Message] = true
		}
		c := sharedCause{rows: group}
		for _, row := range group {
			c.blocks = append(c.blocks, owner[row])
		}
		slices.Sort(c.blocks)
		c.blocks = slices.Compact(c.blocks)
		causes = append(causes, c)
	}
	return causes
}

// Unsettled accepts the rows that are not finished, and those that are Installed beside a fault.
func Unsettled(row *diagnose.Row) bool { return !row.Status.Settled() || row.IsProblem() }

// Causes describes each distinct cause once, with what it blocks. A step of a healthy install gets only its message.
func (s Style) Causes(reports []*diagnose.Report) string {
	var out strings.Builder
	for _, c := range causesOf(reports, Unsettled) {
		out.WriteString("\n" + s.cause(c, ""))
	}
	return out.String()
}

func (s Style) cause(c sharedCause, besideReason string) string {
	row := c.rows[0]
	out := s.paint(bold, s.paint(colorOf(row.Status), row.Reason)) +
		besideReason + "\n" + s.Paragraph("  ", row.Message)
	if !row.IsExplained() {
		return out
	}
	blocks := text.List(c.blocks, namesShown)
	if isRequest := row.Namespace == ""; isRequest {
		blocks += " (" + text.List(c.rows.Services(), namesShown) + ")"
	}
	return out + s.excerpt(row.Log) + s.Paragraph("  Culprit: ", text.List(c.rows.Culprits(), namesShown)) +
		s.Paragraph("  Blocks:  ", blocks) + s.steps(c.rows) + "  Link:    " + row.Link + "\n"
}

func (s Style) excerpt(log *logs.Excerpt) string {
	if log == nil {
		return ""
	}
	whose := "container " + log.Container + " of " + log.Pod
	if log.Previous {
		whose += ", last run"
	}
	out := s.Paragraph("  Log:     ", whose)
	for _, line := range log.Lines {
		out += s.Paragraph("    > ", line)
	}
	return out
}

// steps numbers the steps of the rows, each once.
// Rows that share a cause may each have their own Subscription to repair.
func (s Style) steps(rows []*diagnose.Row) string {
	var out strings.Builder
	var shown []string
	for _, row := range rows {
		for _, step := range row.Remedy {
			if slices.Contains(shown, step.Identity()) {
				continue
			}
			shown = append(shown, step.Identity())
			explanation := step.Text
			if step.Manual && step.Command != "" {
				explanation += " To do it yourself:"
			} else if step.Check != "" {
				explanation += " To check:"
			}
			out.WriteString(s.Paragraph(fmt.Sprintf("  %2d. ", len(shown)), explanation))
			// A command or a link is never wrapped, so that it can be copied.
			if command := cmp.Or(step.Command, step.Check); command != "" {
				out.WriteString("        " + command + "\n")
			}
		}
	}
	if len(shown) == 0 {
		return ""
	}
	return "  Steps:\n" + out.String()
}

// Paragraph wraps text after a label, and indents them to its length.
func (s Style) Paragraph(label, content string) string {
	const narrowest = 20
	width := defaultWidth
	if s.Width > 0 {
		width = min(s.Width, widestProse)
	}
	wrapped := wordwrap.WrapString(content, uint(max(width-len(label), narrowest)))
	return label + strings.ReplaceAll(wrapped, "\n", "\n"+strings.Repeat(" ", len(label))) + "\n"
}
