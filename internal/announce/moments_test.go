package announce_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func watching(name string) (*replay, fixture.Objects) {
	c := fixture.Load(name)
	r := newReplay(c.Now)
	r.put(c.Objects)
	return r, c.Objects
}

func TestStandingWarningIsRepeatedBeforeItExpires(t *testing.T) {
	r, _ := watching("installplan-api-missing")
	r.pass(26 * time.Minute)
	assert.Len(t, r.reasons(true), 1)
	r.pass(8 * time.Minute)
	assert.Len(t, r.reasons(true), 2)
}

func TestLateLookDatesTheTurnWhenItWasDue(t *testing.T) {
	r, _ := watching("no-operatorgroup")
	due := r.last().Recheck
	r.now = due.Add(5 * time.Second)
	r.look()
	assert.True(t, r.last().is(conditions.Stalled))
	assert.Equal(t, due, r.last().Conditions[6].LastTransitionTime.Time)
}

func TestLongHealthyRequestIsNoNews(t *testing.T) {
	r, _ := watching("healthy")
	r.pass(time.Hour)
	assert.Empty(t, r.events)
}

func TestWarningIsCutButNeverItsLink(t *testing.T) {
	r := newReplay(time.Now())
	long := strings.Repeat("n", 240)
	r.put(fixture.Installed("ns", long).Applying().PlanFailed(strings.Repeat("é", 50000)))
	require.Len(t, r.events, 1)
	message := r.events[0].Message
	assert.LessOrEqual(t, len(message), 1024)
	assert.Contains(t, message, "kubectl opreq status services -n ns")
	assert.True(t, strings.HasSuffix(message, r.last().Rows[0].Link))
}

func TestWarningSaysFixOnlyIfThereIsSomethingToRun(t *testing.T) {
	for name, command := range map[string]string{
		"csv-deleted":                  "fix",
		"image-pull":                   "status",
		"reinstall-of-a-private-entry": "status",
	} {
		r, _ := watching(name)
		r.pass(time.Minute)
		assert.Contains(t, r.events[len(r.events)-1].Message, "Run `kubectl opreq "+command+" ", name)
	}
}

func TestReplacedPodIsNoGoodNews(t *testing.T) {
	r, objects := watching("image-pull")
	fixture.Event{Type: "DELETED", Object: objects.Only("Pod")[0]}.ApplyTo(r.snapshot)
	r.look()
	r.pass(20 * time.Second)
	r.put(objects.Only("Pod").Replace("b8mc8", "other"))
	assert.Len(t, r.flips(conditions.Stalled), 1)
	assert.Equal(t, r.history[0].Rows[0].Since, r.last().Rows[0].Since)
}

func TestPullErrorKeepsItsDetailThroughTheBackOff(t *testing.T) {
	r, objects := watching("image-pull")
	r.put(objects.Patch("Pod",
		`status: {containerStatuses: [{name: manager, state: {waiting: {reason: ErrImagePull, `+
			`message: 401 Unauthorized}}}]}`))
	r.put(objects)
	r.pass(9 * time.Minute)
	assert.Contains(t, r.last().Rows[0].Message, "401 Unauthorized")
	r.pass(time.Minute)
	assert.NotContains(t, r.last().Rows[0].Message, "401 Unauthorized", "no try has shown it for ten minutes")
}

func TestPodThatIsReplacedDuringALongBackOffIsNoGoodNews(t *testing.T) {
	r, objects := watching("image-pull")
	r.put(objects.Patch("Pod",
		`status: {containerStatuses: [{name: manager, state: {waiting: {reason: ErrImagePull, `+
			`message: 401 Unauthorized}}}]}`))
	r.put(objects)
	r.pass(3 * time.Minute)
	fixture.Event{Type: "DELETED", Object: objects.Only("Pod")[0]}.ApplyTo(r.snapshot)
	r.look()
	r.pass(59 * time.Second)
	assert.Len(t, r.flips(conditions.Stalled), 1)
}

func TestResolverThatAlternatesSendsEachWarningOnce(t *testing.T) {
	r, objects := watching("channel-not-found")
	other := objects.Patch("Subscription",
		`status: {conditions: [{type: ResolutionFailed, status: "True", message: something else}]}`)
	for range 10 {
		r.pass(time.Minute)
		r.put(other)
		r.pass(time.Minute)
		r.put(objects)
	}
	assert.Equal(t, []string{"ChannelNotFound", "ResolutionFailed"}, r.reasons(true))
	assert.Len(t, r.flips(conditions.Stalled), 1)
	r.pass(20 * time.Minute)
	assert.Equal(t, []string{"ChannelNotFound", "ResolutionFailed", "ChannelNotFound"}, r.reasons(true),
		"only the cause that stands is repeated")
}

func TestCauseThatReturnsAfterAnotherFaultIsNoNews(t *testing.T) {
	r, objects := watching("channel-not-found")
	// This fault is of another family, and ends before it is reported.
	other := objects.Patch("Subscription",
		`status: {conditions: [{type: ResolutionFailed, status: "True", `+
			`message: "error using catalogsource gone/gone: x"}]}`)
	for range 3 {
		r.pass(time.Minute)
		r.put(other)
		r.pass(10 * time.Second)
		r.put(objects)
	}
	assert.Equal(t, []string{"ChannelNotFound"}, r.reasons(true))
}

func TestPlanThatFailsAgainAfterARetryIsNews(t *testing.T) {
	r := newReplay(time.Now())
	healthy := fixture.Installed("ns", "db")
	for range 2 {
		r.put(healthy.Applying().PlanFailed("no"))
		r.put(healthy.Applying())
	}
	assert.Equal(t, []string{"InstallPlanFailed", "InstallPlanFailed"}, r.reasons(true))
}

func TestFixedFaultRaisesNoAlarmOnTheWayBack(t *testing.T) {
	r, objects := watching("image-pull")
	r.pass(2 * time.Hour)
	before := len(r.reasons(true))
	// The Deployment and the CSV are a moment behind the pod, and still carry their old dates.
	r.put(objects.Patch("Pod", `status: {conditions: [{type: Ready, status: "True"}], containerStatuses: null}`).
		Patch("ClusterServiceVersion", `status: {phase: Failed, reason: InstallCheckFailed}`))
	assert.Equal(t, diagnose.Installing, r.last().Worst())
	r.put(objects.Only("Deployment").Patch("Deployment",
		`status: {availableReplicas: 1, unavailableReplicas: 0, conditions: [{type: Available, status: "True"}]}`))
	assert.Equal(t, diagnose.Installing, r.last().Worst())
	assert.Len(t, r.reasons(true), before)
}

func TestCrashLoopThatIsReadyAtEachStartIsOneFault(t *testing.T) {
	c := fixture.Load("crash-after-healthy")
	up := c.Objects.Patch("Pod", `status: {conditions: [{type: Ready, status: "True"}], containerStatuses: null}`).
		Patch("Deployment", `status: {availableReplicas: 1, unavailableReplicas: 0}`).
		Patch("ClusterServiceVersion", `status: {phase: Succeeded}`)
	r := newReplay(c.Now)
	for range 6 {
		r.put(up)
		r.pass(5 * time.Second)
		r.put(c.Objects.EndingAt(r.now))
		r.pass(time.Minute)
	}
	assert.Equal(t, []string{"CrashLooping"}, r.reasons(true))
	assert.Equal(t, diagnose.Error, r.last().Worst())
}

func TestPodsFaultOutlivesItsPodByOneMinute(t *testing.T) {
	r, objects := watching("image-pull")
	fixture.Event{Type: "DELETED", Object: objects.Only("Pod")[0]}.ApplyTo(r.snapshot)
	r.look()
	r.pass(59 * time.Second)
	assert.Equal(t, conditions.ReasonImagePullFailed, r.last().Rows[0].Reason)
	r.pass(time.Second)
	assert.Equal(t, conditions.ReasonWaitingForDeployment, r.last().Rows[0].Reason)
}

func TestPodThatMovesBetweenFaultsKeepsItsSince(t *testing.T) {
	r, objects := watching("image-pull")
	since := r.last().Rows[0].Since
	for reason, status := range map[string]string{
		conditions.ReasonCrashLooping: `containerStatuses: [{name: manager, ` +
			`state: {waiting: {reason: CrashLoopBackOff}}}]`,
		conditions.ReasonOutOfMemory: `containerStatuses: [{name: manager, ` +
			`state: {terminated: {reason: OOMKilled, exitCode: 137}}}]`,
		conditions.ReasonContainerConfigError: `containerStatuses: [{name: manager, ` +
			`state: {waiting: {reason: CreateContainerError}}}]`,
		conditions.ReasonPodUnschedulable: `conditions: [{type: PodScheduled, status: "False", ` +
			`reason: Unschedulable}]`,
	} {
		r.pass(time.Minute)
		// All the objects' own dates are new, so only the memory of the row can keep the old one.
		r.put(objects.Retime(func(time.Time) time.Time { return r.now }).
			Only("Pod", "Deployment").Patch("Pod", "status: {%s}", status))
		assert.Equal(t, reason, r.last().Rows[0].Reason)
		assert.Equal(t, since, r.last().Rows[0].Since, reason)
	}
	assert.Len(t, r.flips(conditions.Stalled), 1)
}

func TestInstalledRowTakesItsSinceFromItsObjects(t *testing.T) {
	r := newReplay(time.Now())
	installed := fixture.Installed("ns", "db")
	r.put(installed)
	r.pass(time.Hour)
	// OLM has installed the CSV again, so quickly that no look saw it.
	r.put(installed.EndingAt(r.now))
	assert.WithinDuration(t, r.now, r.last().Rows[0].Since, time.Second)
}

func TestCompletionNamesAnOperatorWhoseTimeIsNotKnown(t *testing.T) {
	r := newReplay(time.Now())
	installed := fixture.Installed("ns", "db")
	r.put(installed.Applying())
	r.put(installed.Patch("ClusterServiceVersion", "status: {lastTransitionTime: null}"))
	assert.Regexp(t, `^The request is available after \S+: db\.$`, r.events[len(r.events)-1].Message)
}
