package diagnose_test

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func TestRecordedCases(t *testing.T) {
	for _, c := range fixture.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			var judged []string
			for _, report := range c.Judge() {
				name := report.Namespace + "/" + report.Name
				judged = append(judged, name)
				assertCoherent(t, report)
				for service, want := range c.Requests[name] {
					assertRow(t, report.Row(service), want)
				}
				for _, row := range report.Rows {
					_, expected := c.Requests[name][row.Service]
					assert.True(t, expected || row.Status.Settled(), "unexpected row %+v", row)
				}
			}
			assert.ElementsMatch(t, slices.Collect(maps.Keys(c.Requests)), judged)
		})
	}
}

func assertRow(t *testing.T, row *diagnose.Row, want fixture.Expected) {
	t.Helper()
	require.NotNil(t, row)
	assert.Contains(t, want.Status, string(row.Status), row.Message)
	assert.Contains(t, want.Reason, row.Reason, row.Message)
	culprit := row.Culprit.Kind + "/" + row.Culprit.Name
	assert.True(t, len(want.Culprit) == 0 || slices.ContainsFunc(want.Culprit, func(pattern string) bool {
		matched, _ := path.Match(pattern, culprit)
		return matched || pattern == "*"
	}), "the culprit is %s, not one of %v", culprit, want.Culprit)
	for _, fact := range want.Mentions {
		assert.Contains(t, strings.ToLower(row.Message), strings.ToLower(fact))
	}
}

// assertCoherent holds the rules that every report must meet.
func assertCoherent(t *testing.T, report *diagnose.Report) {
	t.Helper()
	assert.Empty(t, validation.ValidateConditions(report.Conditions, field.NewPath("conditions")))
	var types []string
	for _, c := range report.Conditions {
		types = append(types, c.Type)
	}
	require.Equal(t, []string{"SubscriptionsReady", "InstallPlansReady", "CSVsReady", "OperandsReady", "UpgradeBlocked", "Reconciling", "Stalled", "Available"}, types)

	has := map[diagnose.Status]bool{}
	available := true
	for _, row := range report.Rows {
		has[row.Status], available = true, available && row.Status.Available()
		assert.Equal(t, text.Clean(row.Message+row.Advice+row.Service), row.Message+row.Advice+row.Service)
		if !row.Status.Settled() {
			assert.NotEmpty(t, row.Advice)
			assert.NotEmpty(t, row.Link)
			assert.NotZero(t, row.Since)
		}
	}
	is := func(conditionType string) bool { return meta.IsStatusConditionTrue(report.Conditions, conditionType) }
	assert.Equal(t, available, is(conditions.Available))
	assert.Equal(t, has[diagnose.Error], is(conditions.Stalled))
	assert.Equal(t, has[diagnose.UpgradeBlocked], is(conditions.UpgradeBlocked))
	assert.False(t, is(conditions.Stalled) && (is(conditions.Available) || is(conditions.Reconciling)))
	if !slices.ContainsFunc(report.Rows, func(row *diagnose.Row) bool { return row.Reason == conditions.ReasonDeleting }) {
		assert.Equal(t, available, is(types[0]) && is(types[1]) && is(types[2]) && is(types[3]))
	}
}
