package report_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestWorstCauseStaysOnASmallTerminal(t *testing.T) {
	var reports []*diagnose.Report
	for _, name := range []string{
		"image-pull",
		"crash-after-healthy",
		"no-operatorgroup",
		"catalog-missing",
		"operand-failed",
		"out-of-memory",
	} {
		reports = append(reports, fixture.Load(name).Judge()...)
	}
	answer := report.Style{Width: 80, Height: 24}.Answer(reports, report.Heading, fixture.Load("image-pull").Now, 40)
	assert.Less(t, strings.Count(answer, "\n"), 23, answer)
	assert.Regexp(t, `(?s)Culprit:.*Steps:.*Also: 2 more.*Healthy services: 40`, answer)
}
