package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// shown runs a command on a whole cluster in a file, as on a terminal of 80 columns.
func shown(t *testing.T, objects fixture.Objects, args ...string) string {
	t.Helper()
	command := offline(objects.JSON(), append(args, "-f", "-", "--complete")...)
	command.Env = append(command.Env, "COLUMNS=80")
	got := run(t, command)
	require.Empty(t, got.errors)
	return got.out
}

func TestTreeInTheReadmeIsReal(t *testing.T) {
	t.Parallel()
	drawing, _, _ := strings.Cut(shown(t, fixture.Load("operand-waits-for-nested-database").Objects,
		"tree", "--grace=0s", "--error-after=0s"), "\n\n")
	assert.Regexp(t,
		`(?s)OperandRequest shop-app/services.*OperandRequest login-database.*PVC ledger-db-1 +Pending <- culprit`,
		drawing)
	readme, err := os.ReadFile(fixture.Path("README.md"))
	require.NoError(t, err)
	assert.Contains(t, string(readme), drawing)
}

func TestTreeShowsBothVersionsAndFoldsWhatIsHealthy(t *testing.T) {
	t.Parallel()
	assert.Regexp(t, `InstallPlan \S+ +Complete\n\W+InstallPlan \S+ +Complete\n\W+CSV \S+v1.0.0 +Replacing\n\W+CSV `+
		`\S+v1.1.0 +Installing\n.*rolling out\n.*ImagePullBackOff <- culprit`,
		shown(t, fixture.Load("upgrade-rolled-back").Objects, "tree"))
	healthy := fixture.Installed("ns", "db")
	assert.Regexp(t, `\n└─db +Installed \(4 folded\)\n$`, shown(t, healthy, "tree"))
	assert.Contains(t, shown(t, healthy, "tree", "--all"), "Deployment db")
}

func TestTreeMarksTheCulpritOfAnyKind(t *testing.T) {
	t.Parallel()
	faulty := 0
	for i, c := range fixture.Cases() {
		if report := c.Judge()[0]; report.Worst() == diagnose.Error && len(c.Judge()) == 1 && i%5 == 0 {
			faulty++
			assert.Contains(t, shown(t, c.Objects,
				append([]string{"tree", "--now=" + c.Now.Format(time.RFC3339)}, c.Flags...)...), "<- culprit", c.Name)
		}
	}
	assert.Greater(t, faulty, 10)
}

func TestWideAndJSONTellTheRunningVersionFromTheWanted(t *testing.T) {
	t.Parallel()
	objects := fixture.Load("upgrade-rolled-back").Objects
	assert.Regexp(t, `version: 1.0.0 -> 1.1.0, csv phase: Installing, installplan: install-7b6qx,\s+channel: v1.0,`,
		shown(t, objects, "status", "-o", "wide"))
	assert.JSONEq(t, `["Running", "1.0.0", "1.1.0", "v1.0"]`,
		gjson.Get(shown(t, objects, "status", "-o", "json"),
			"requests.0.[phase,services.0.runningVersion,services.0.wantedVersion,services.0.channel]").Raw)
}

func TestHealthyStepIsNoProblem(t *testing.T) {
	t.Parallel()
	installing := fixture.Installed("ns", "db").Applying()
	assert.NotRegexp(t, "Culprit|Link", shown(t, installing, "status"))
	assert.Equal(t, "No problems found (1 checked, 1 in progress).\n", shown(t, installing, "status", "--problems"))
}

func TestCausesAreMergedOnlyIfTheirMessagesAreEqual(t *testing.T) {
	t.Parallel()
	objects := fixture.Registry("ns").
		With(fixture.Request("ns", "one", "ns", "a", "b"), fixture.Request("ns", "two", "ns", "a"))
	got := shown(t, objects, "status", "--grace=0s")
	assert.Equal(t, 2, strings.Count(got, "Culprit: "), got)
	assert.Contains(t, got, "Blocks:  ns/one, ns/two (a)")
}
