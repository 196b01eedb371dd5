package announce_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"

	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// TestGoldenTraces keeps each change of a row, and each Event, of every recorded install.
func TestGoldenTraces(t *testing.T) {
	files, err := filepath.Glob(fixture.Path("testdata", "traces", "*.jsonl"))
	require.NoError(t, err)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".jsonl")
		var out strings.Builder
		var before moment
		for _, m := range play(name).history {
			for _, row := range m.Rows {
				if report.Changed(before.Report, m.Report) {
					fmt.Fprintf(&out, "%s %s %s %s since=%s\n", m.at.UTC().Format(time.TimeOnly),
						row.Service, row.Status, row.Reason, row.Since.Format(time.TimeOnly))
				}
			}
			for _, event := range m.events {
				fmt.Fprintf(&out, "Event %s warning=%t\n    %s\n", event.Reason, event.Warning, event.Message)
			}
			before = m
		}
		golden.Assert(t, out.String(), fixture.Golden("traces", name))
	}
}
