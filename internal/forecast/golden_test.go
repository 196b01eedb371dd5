package forecast_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/blang/semver/v4"
	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"

	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestGoldenForecasts(t *testing.T) {
	for _, c := range fixture.MadeChanges() {
		input, err := dump.Load([]string{"-"}, bytes.NewReader(c.Cluster.JSON()))
		require.NoError(t, err)
		input.Snapshot.Complete = true
		options := optionsFor(false)
		options.Kubernetes = &semver.Version{Major: 1, Minor: 30, Patch: 2}
		var out strings.Builder
		for _, f := range foresee(t, &input.Snapshot, options, time.Now(), read(t, c.Change)).Forecasts {
			fmt.Fprintln(&out, "#", f.Subject)
			for _, row := range f.Results {
				fmt.Fprintf(&out, "%s %s %s | check=%s\n", row.Service, row.Details.Outcome, row.Reason.Name, row.Check)
				fmt.Fprintf(&out, "    %s\n", row.Message)
			}
		}
		golden.Assert(t, out.String(), fixture.Golden("forecasts", c.Name))
	}
}
