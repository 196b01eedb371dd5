package checks

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// judges lists the packages that decide a verdict.
var judges = []string{"demand", "finding", "workload", "install", "checks", "checks/*", "forecast", "remedy"}

// A finding is cached until its objects change, so one that depended on the time would go stale.
func TestNoCheckReadsTheClock(t *testing.T) {
	forbid(t, `\b(time|metav1)\.(Now|Since|Until)\b`, judges...)
}

func TestObjectsAreJudgedWithoutARequest(t *testing.T) {
	forbid(t, `\bodlm\.Request\b`, "workload", "checks/olm", "checks/operand")
}

func TestRemediesReadNothing(t *testing.T) {
	forbid(t, `view\.(View|Source)\b|install\.(Install|Gather|FactsFor)\b`, "remedy")
}

func TestRemediesGoByTheCauseAndNotByTheReason(t *testing.T) {
	forbid(t, `conditions\.Reason|[Rr]eason\.(Name|Situation)`, "remedy")
}

func TestGatheringDiscardsNoGap(t *testing.T) {
	forbid(t, `, _ :?= .*\b(v|[Vv]iew|in)\.[A-Z]`, "install")
}

// forbid fails if the code of a package under internal matches the pattern.
func forbid(t *testing.T, pattern string, packages ...string) {
	t.Helper()
	for _, folder := range packages {
		files, err := filepath.Glob(filepath.Join("..", folder, "*.go"))
		require.NoError(t, err)
		require.NotEmpty(t, files, folder)
		for _, name := range slices.DeleteFunc(files,
			func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			source, err := os.ReadFile(name)
			require.NoError(t, err)
			assert.Empty(t, regexp.MustCompile(pattern).FindString(string(source)), name)
		}
	}
}

func TestNoVerdictIsParsedFromOurOwnMessage(t *testing.T) {
	forbid(t, `(MatchString|Submatch|Contains|HasPrefix|HasSuffix)\((f|own|cause|row|fault)\.Message\b`, judges...)
}

func TestDemandMakesNoFindings(t *testing.T) {
	forbid(t, `internal/(finding|reasons|checks)`, "demand")
}

func TestDurationsStandInOneFile(t *testing.T) {
	forbid(t, `time\.(Second|Minute|Hour)\b`, judges...)
}
