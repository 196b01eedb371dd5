package announce_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
	"github.com/opreqstatus/opreq-status/pkg/events"
)

// fromFirst returns the moments from the first that has the reason.
func fromFirst(t *testing.T, r *replay, reason string) []moment {
	t.Helper()
	first := slices.IndexFunc(r.history, func(m moment) bool { return m.Rows[0].Reason == reason })
	require.Positive(t, first)
	return r.history[first:]
}

func assertOneSteadyLoop(t *testing.T, r *replay) {
	t.Helper()
	moments := fromFirst(t, r, conditions.ReasonCrashLooping)
	for _, m := range moments {
		assert.Equal(t, conditions.ReasonCrashLooping, m.Rows[0].Reason, m.at)
		assert.Equal(t, moments[0].Rows[0].Since, m.Rows[0].Since, m.at)
		assert.False(t, m.is(conditions.Available), m.at)
		assert.False(t, slices.ContainsFunc(m.events,
			func(e events.Event) bool { return e.Reason == conditions.ReasonSucceeded }), m.at)
	}
	assert.Equal(t, []string{conditions.ReasonCrashLooping}, r.reasons(true))
	assert.Len(t, r.flips(conditions.Stalled), 1)
}

func TestContainerThatDiesEvery100SecondsIsOneFault(t *testing.T) {
	r := play("node-crashes-every-100s")
	assertOneSteadyLoop(t, r)
	assert.LessOrEqual(t, r.count(conditions.ReasonSucceeded), 1, "only for the install")
}

func TestUpgradeThatCrashesWithoutAProbeIsOneFault(t *testing.T) {
	assertOneSteadyLoop(t, play("node-upgrade-crashes-without-a-probe"))
}

func TestReplacementPodContinuesTheLoopUntilItHasRunForAMinute(t *testing.T) {
	crashing := fixture.ReadyWidget("ns").With(fixture.CrashingSet("ns", "db", "").OwnedByWidget("top"))
	recovered := fixture.StatefulSet("ns", "db").OwnedByWidget("top")
	r := newReplay(time.Now())
	r.put(crashing)
	since := r.last().Rows[0].Since
	r.put(recovered)
	r.pass(50 * time.Second)
	r.put(crashing.Replace("db-0", "db-1").Only("StatefulSet", "Pod"))
	assert.Equal(t, since, r.last().Rows[0].Since)
	r.put(recovered)
	r.pass(59 * time.Second)
	assert.Len(t, r.flips(conditions.Stalled), 1)
	r.pass(2 * time.Second)
	assert.True(t, r.last().is(conditions.Available))
}

func TestFailureThatIsDatedAnewAtEachTryBecomesAnError(t *testing.T) {
	r := newReplay(time.Now())
	r.put(fixture.ReadyWidget("ns"))
	for range 4 {
		for _, condition := range []string{"type: Failure, reason: Failed", "type: Running, reason: Running"} {
			r.put(fixture.Widget("ns", "top").
				Patch("Widget", `status: {service: null, conditions: [{%s, status: "True", lastTransitionTime: %q}]}`,
					condition, r.now.UTC().Format(time.RFC3339)))
			r.pass(time.Minute)
		}
	}
	assert.Equal(t, []string{conditions.ReasonOperandFailed}, r.reasons(true))
	assert.Len(t, r.flips(conditions.Stalled), 1)
}

func TestCertificateExpiresWithNoChangeOfAnyObject(t *testing.T) {
	r := newReplay(time.Now())
	r.put(fixture.ReadyWidget("ns").
		Patch("Widget", "status: {notAfter: %q}", r.now.Add(time.Hour).UTC().Format(time.RFC3339)))
	r.pass(59 * time.Minute)
	assert.Empty(t, r.reasons(true))
	r.pass(2 * time.Minute)
	assert.Equal(t, []string{conditions.ReasonCertificateExpired}, r.reasons(true))
}

func TestServiceThatWentDownSaysSo(t *testing.T) {
	r := newReplay(time.Now().Add(-9 * time.Minute))
	healthy := fixture.ReadyWidget("ns").Patch("Widget", `metadata: {creationTimestamp: "2020-01-01T00:00:00Z"}`)
	r.put(healthy)
	r.put(healthy.Only("Widget").Patch("Widget", `status: {conditions: [{type: Ready, status: "False"}]}`).
		With(fixture.CrashingSet("ns", "db", "").OwnedByWidget("top")))
	assert.Contains(t, r.last().Rows[0].Message, "was running, and went down")
	stalled := meta.FindStatusCondition(r.last().Conditions, conditions.Stalled)
	assert.Equal(t, metav1.ConditionFalse, stalled.Status)
	assert.NotContains(t, stalled.Message, "Nothing has failed")
}

func TestNoConditionNamesAPodThatIsGone(t *testing.T) {
	crashing := fixture.ReadyWidget("ns").With(fixture.CrashingSet("ns", "db", "").OwnedByWidget("top"))
	r := newReplay(time.Now())
	r.put(crashing)
	since := r.last().Rows[0].Since
	require.True(t, r.last().is(conditions.Stalled))

	fixture.Event{Type: "DELETED", Object: crashing.Only("Pod")[0]}.ApplyTo(r.snapshot)
	r.put(fixture.StatefulSet("ns", "db").OwnedByWidget("top"))
	for _, condition := range r.last().Conditions {
		assert.NotContains(t, condition.Message, "db-0")
	}
	r.pass(50 * time.Second)
	r.put(crashing.Replace("db-0", "db-1").Only("StatefulSet", "Pod"))
	assert.Equal(t, since, r.last().Rows[0].Since, "the next pod continues the loop")
	assert.True(t, r.last().is(conditions.Stalled))
}

func TestOnlyWhatIsDownHasTheShortPatience(t *testing.T) {
	for reason, isError := range map[string]bool{"PodsNotReady": true, "Upgrading": false} {
		r := newReplay(time.Now())
		r.put(fixture.ReadyWidget("ns"))
		r.put(fixture.ReadyWidget("ns").Only("Widget").
			Patch("Widget", `status: {conditions: [{type: Ready, status: "False", reason: %s}]}`, reason))
		r.pass(299 * time.Second)
		assert.Empty(t, r.reasons(true), reason)
		r.pass(time.Second)
		assert.Equal(t, isError, r.last().is(conditions.Stalled), reason)
	}
}

func TestDatabaseIsNotCompleteBeforeItServes(t *testing.T) {
	serving := fixture.WithDatabase("ns")
	r := newReplay(time.Now().Add(-5 * time.Minute))
	for _, status := range []string{"{}", "{image: postgres}", "{phase: Cluster in healthy state, instances: 1}"} {
		r.put(serving.Patch("Cluster", "status: null").Patch("Cluster", "status: "+status))
		r.pass(time.Minute)
	}
	assert.Empty(t, r.flips(conditions.Available))
	assert.Zero(t, r.count(conditions.ReasonInstallCompleted))
	r.put(serving)
	assert.True(t, r.last().is(conditions.Available))
}
