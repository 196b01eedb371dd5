package report

import (
	"strings"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
)

// Forecast says what stands in the way, and then has a line for each service.
func (s Style) Forecast(reports []*diagnose.Report) string {
	var out strings.Builder
	for _, c := range causesOf(reports, func(row *diagnose.Row) bool { return !row.Outcome.Passes() }) {
		row := c.rows[0]
		out.WriteString(s.paint(bold, s.paint(colorOf(row.Status), string(row.Outcome)+": "+row.Reason)) +
			"\n" + s.Paragraph("  ", row.Message))
		out.WriteString(s.Paragraph("  Culprit: ", row.Culprit.String()) +
			s.Paragraph("  Advice:  ", row.Advice) + "  Link:    " + row.Link + "\n\n")
	}
	cells := [][]string{{"SERVICE", "OUTCOME", "VERSION", "REASON"}}
	for _, r := range reports {
		cells = append(cells, []string{s.paint(bold, Heading(r))})
		for _, row := range r.Rows {
			cells = append(cells, []string{row.Service, string(row.Outcome), versions(row), orDash(row.Reason)})
			if row.Outcome.Passes() {
				cells = append(cells, []string{strings.TrimSuffix(s.Paragraph("    ", row.Message), "\n")})
			}
		}
	}
	return out.String() + s.table(cells)
}
