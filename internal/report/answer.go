package report

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
)

// Answer is for reports with a fault: the causes first, then the rows that are not finished, and a count of the rest.
// It leaves out what would push the worst cause off the terminal, and says so.
func (s Style) Answer(
	reports []*diagnose.Report,
	heading func(*diagnose.Report) string,
	now time.Time,
	healthy int,
) string {
	var whole, brief []string
	for _, c := range causesOf(reports, Unsettled) {
		row := c.rows[0]
		state := fmt.Sprintf(" (%s for %s)", row.Status, elapsed(row, now))
		whole = append(whole, s.cause(c, state))
		brief = append(brief, s.Paragraph("Also: ", row.Reason+state+" "+row.Culprit.String()))
	}
	sections := Sections(reports, heading, Unsettled)
	causes := strings.Join(whole, "\n")
	count := fmt.Sprintf("Healthy services: %d. --all shows every row and cause.\n", healthy)
	answer := causes + "\n" + s.rowTable(sections, now)
	if healthy > 0 {
		answer += count
	}
	const othersShown = 3
	for _, shorter := range []string{
		causes + count,
		whole[0] + strings.Join(brief[1:min(len(brief), othersShown+1)], "") +
			moreCauses(len(brief)-othersShown-1) + count,
	} {
		if !s.fits(answer) && !s.Wide {
			answer = shorter
		}
	}
	return answer
}

func moreCauses(count int) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf("Also: %d more.\n", count)
}

// fits leaves a row for the prompt.
func (s Style) fits(output string) bool {
	rows := 0
	for line := range strings.Lines(output) {
		rows += s.Rows(line)
	}
	return s.Height == 0 || rows < s.Height-1
}

var colour = regexp.MustCompile("\x1b\\[[0-9]*m")

// Rows is how many rows of the terminal a line takes, with its newline.
func (s Style) Rows(line string) int {
	rows := 1
	column := 0
	// A wide character that does not fit moves to the next row whole.
	characters := uniseg.NewGraphemes(colour.ReplaceAllString(line, ""))
	for characters.Next() {
		column += characters.Width()
		if column > max(s.Width, 1) {
			rows++
			column = characters.Width()
		}
	}
	return rows
}
