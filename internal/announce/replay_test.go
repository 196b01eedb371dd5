package announce_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/announce"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
	"github.com/opreqstatus/opreq-status/pkg/events"
)

// replay is a manager on a fake clock: it looks at each change, and at each moment that it asked to be woken.
type replay struct {
	snapshot  *view.Snapshot
	gaps      map[string]view.Gap
	diagnoser *diagnose.Diagnoser
	memory    announce.Memory
	started   time.Time
	now       time.Time
	history   []moment
	events    []events.Event
	// tookOver is zero for the first manager, and delivered has what the earlier one has sent.
	tookOver  time.Time
	delivered []moment
}

type moment struct {
	at time.Time
	*diagnose.Report
	events []events.Event
}

func (m moment) is(conditionType string) bool {
	return meta.IsStatusConditionTrue(m.Conditions, conditionType)
}

func newReplay(start time.Time) *replay {
	options := diagnose.DefaultOptions()
	options.Watching = true
	return &replay{
		snapshot:  &view.Snapshot{Complete: true},
		diagnoser: diagnose.New(options),
		started:   start,
		now:       start,
	}
}

func (r *replay) last() moment {
	if len(r.history) == 0 {
		return moment{}
	}
	return r.history[len(r.history)-1]
}

func (r *replay) look() {
	v := &view.View{Source: failingSource{r.snapshot, r.gaps}}
	if requests, _ := v.Requests(""); len(requests) > 0 {
		report := r.diagnoser.Request(v, requests[0], r.last().Report, r.now)
		if err := fixture.CheckReport(report); err != nil {
			panic(err)
		}
		sent := r.memory.Next(announce.Options{
			Repeat:  30 * time.Minute,
			Brief:   15 * time.Second,
			Started: r.started,
			Leading: r.tookOver,
		}, report, requests[0].Status.Stored.Ours(), r.now)
		sent = slices.DeleteFunc(sent, r.wasDelivered)
		r.history = append(r.history, moment{r.now, report, sent})
		r.events = append(r.events, sent...)
	}
}

// wasDelivered stands in for the sender's look at the API server.
func (r *replay) wasDelivered(event events.Event) bool {
	return event.Unless != nil && slices.ContainsFunc(r.delivered, func(m moment) bool {
		return !m.at.Before(event.Unless.Since) && slices.ContainsFunc(m.events, func(earlier events.Event) bool {
			return earlier.Warning && earlier.Reason == event.Reason &&
				strings.Contains(earlier.Message, event.Unless.Contains)
		})
	})
}

func (r *replay) pass(d time.Duration) {
	end := r.now.Add(d)
	for len(r.history) > 0 {
		wakes := slices.DeleteFunc([]time.Time{r.last().Recheck, r.memory.Due()}, func(at time.Time) bool {
			return at.IsZero() || at.After(end)
		})
		if len(wakes) == 0 {
			break
		}
		r.now = slices.MinFunc(wakes, time.Time.Compare)
		r.look()
	}
	r.now = end
}

func (r *replay) put(objects fixture.Objects) {
	for _, object := range objects {
		fixture.Event{Object: object}.ApplyTo(r.snapshot)
	}
	r.look()
}

func (r *replay) reasons(warning bool) (reasons []string) {
	for _, event := range r.events {
		if event.Warning == warning {
			reasons = append(reasons, event.Reason)
		}
	}
	return reasons
}

func (r *replay) count(reason string) int {
	return len(slices.DeleteFunc(slices.Clone(r.events), func(e events.Event) bool { return e.Reason != reason }))
}

// flips lists when a condition became True, or stopped being so.
func (r *replay) flips(conditionType string) (times []string) {
	was := false
	for _, m := range r.history {
		if m.is(conditionType) != was {
			was = !was
			times = append(times, m.at.UTC().Format(time.TimeOnly))
		}
	}
	return times
}

func play(name string) *replay {
	trace := fixture.Trace(name)
	r := newReplay(trace[0].At)
	for _, event := range trace {
		r.pass(event.At.Sub(r.now))
		event.ApplyTo(r.snapshot)
		r.look()
	}
	r.pass(time.Minute)
	return r
}

func TestTraces(t *testing.T) {
	for name, want := range map[string]struct {
		warnings, stalled []string
		available         bool
	}{
		"healthy-install":      {available: true},
		"healthy-upgrade":      {available: true},
		"operand-reports-late": {available: true},
		"upgrade-by-channel":   {available: true},
		"unpack-past-its-deadline": {
			warnings:  []string{"BundleUnpackFailed"},
			stalled:   []string{"15:42:09", "15:46:16"},
			available: true,
		},
		"second-operatorgroup-removed": {
			warnings:  []string{"MultipleOperatorGroups", "MultipleOperatorGroups"},
			stalled:   []string{"15:37:11", "15:37:59", "15:52:59", "15:53:26"},
			available: true,
		},
		"manual-approval": {warnings: []string{"ApprovalRequired"}, available: true},
		"no-operatorgroup-then-fixed": {
			warnings:  []string{"OperatorGroupMissing"},
			stalled:   []string{"11:35:18", "11:36:20"},
			available: true,
		},
		"installplan-api-missing": {warnings: []string{"InstallPlanAPIMissing"}, stalled: []string{"11:39:39"}},
		"image-pull-loop":         {warnings: []string{"ImagePullFailed"}, stalled: []string{"11:39:59"}},
		"crash-then-recovery":     {warnings: []string{"CrashLooping"}, available: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := play(name)
			assert.Equal(t, want.warnings, r.reasons(true))
			assert.Equal(t, want.stalled, r.flips(conditions.Stalled))
			assert.Equal(t, want.available, r.last().is(conditions.Available))
			assert.Equal(t, map[bool]int{true: 1}[want.available], r.count(conditions.ReasonInstallCompleted))
		})
	}
}

func TestHealthyInstallOfTwoOperatorsSendsFewEvents(t *testing.T) {
	assert.LessOrEqual(t, len(play("healthy-install").events), 8)
}

func TestOnlyAStepThatLastsIsAnEvent(t *testing.T) {
	r := newReplay(time.Now())
	r.put(fixture.Installed("ns", "db", "ui").Applying())
	r.pass(14 * time.Second)
	assert.Empty(t, r.events)
	r.pass(10 * time.Minute)
	require.Len(t, r.events, 1)
	assert.Contains(t, r.events[0].Message, "db, ui: ")
}

func TestViewRoleThatIsAboutToComeIsNoEvent(t *testing.T) {
	c := fixture.Load("healthy")
	r := newReplay(c.Now)
	r.snapshot.MarkGap(view.Gap{
		Obstacle:  view.Forbidden,
		Kind:      schema.ParseGroupKind("Login.login.example.com"),
		Namespace: "shop",
	})
	r.put(c.Objects.Without("Login").Patch("OperandConfig", "status: null"))
	r.pass(40 * time.Second)
	require.Equal(t, diagnose.Unknown, r.last().Worst())
	r.put(c.Objects.Only("OperandConfig", "Login"))
	r.pass(time.Hour)
	assert.Equal(t, []string{conditions.ReasonInstallCompleted}, r.reasons(false))
}

func TestUpgradeStaysAvailable(t *testing.T) {
	r := play("healthy-upgrade")
	assert.Equal(t, []string{"11:34:50"}, r.flips(conditions.Available))
	assert.Equal(t, "1.1.0", r.last().Rows[0].Version)
	assert.True(t, slices.ContainsFunc(r.history, func(m moment) bool { return m.Worst() == diagnose.Upgrading }))
}

func TestPinnedUpgradeIsOneNormalEventForGood(t *testing.T) {
	r := play("manual-approval")
	r.pass(24 * time.Hour)
	assert.True(t, r.last().is(conditions.UpgradeBlocked))
	assert.Equal(t, 2, r.count(conditions.ReasonApprovalRequired))
	assert.Len(t, r.reasons(true), 1)
}

func TestLoopingFaultKeepsOneSince(t *testing.T) {
	r := play("image-pull-loop")
	first := slices.IndexFunc(r.history, func(m moment) bool {
		return m.Rows[0].Reason == conditions.ReasonImagePullFailed
	})
	require.Positive(t, first)
	for _, m := range r.history[first:] {
		assert.Equal(t, conditions.ReasonImagePullFailed, m.Rows[0].Reason)
		assert.Equal(t, "11:34:59", m.Rows[0].Since.Format(time.TimeOnly))
	}
}

func TestRequestIsNotAvailableBeforeItsOperandReports(t *testing.T) {
	r := play("operand-reports-late")
	assert.Equal(t, []string{"15:54:16"}, r.flips(conditions.Available))
	assert.Equal(t, conditions.ReasonInstallCompleted, r.events[len(r.events)-1].Reason)
}

func TestChangeOfChannelIsReconcilingUntilTheNewVersionRuns(t *testing.T) {
	r := play("upgrade-by-channel")
	assert.Equal(t, []string{"15:56:34", "15:56:58"}, r.flips(conditions.Reconciling)[2:])
	assert.Len(t, r.flips(conditions.Available), 1)
}

func TestUnpackKeepsOneSincePastItsDeadline(t *testing.T) {
	var sinces []time.Time
	for _, m := range play("unpack-past-its-deadline").history {
		if m.Rows[0].Reason == conditions.ReasonBundleUnpackFailed {
			sinces = append(sinces, m.Rows[0].Since)
		}
	}
	assert.Len(t, slices.Compact(sinces), 1)
}

// The trace does not hold the operand, so only its first part is judged.
func TestDeletedSubscriptionIsReportedAfterTheGrace(t *testing.T) {
	r := play("subscription-deleted-odlm-asleep")
	assert.Equal(t, []string{"15:38:05", "15:38:53", "15:39:23", "15:43:15"}, r.flips(conditions.Stalled)[:4])
	warning := r.events[slices.IndexFunc(r.events, func(e events.Event) bool {
		return e.Reason == conditions.ReasonSubscriptionNotFound
	})]
	assert.Regexp(t, "phase is Running.* woken", warning.Message)
}
