package diagnose

import (
	"cmp"
	"time"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// recurrence is a fault that hides between two tries, such as a crash loop.
// It is one fault until it has stayed away for long enough.
type recurrence struct {
	finding *finding.Finding
	// hiddenSince is zero while the objects show the fault. It starts again when the service begins to serve.
	hiddenSince time.Time
	serves      bool
}

// withRecurrence returns the result's finding, or a fault that is only hiding.
func (c *rowClock) withRecurrence(v finding.Result) *finding.Finding {
	f := v.Finding
	if v.Deleting {
		return f
	}
	if loop := cmp.Or(v.Restarts, c.storedLoop(v)); loop != nil {
		front := *loop
		front.Fallback = f
		f = &front
	}
	for f.Unconfirmed && f.Fallback != nil && !c.continuesLoop(f) {
		f = f.Fallback
	}
	if f.QuietPeriod > 0 {
		c.memory.recurrence = &recurrence{finding: f}
		return betweenTries(f, f.Fallback, v)
	}
	return cmp.Or(c.hold(v, f), f)
}

func (c *rowClock) continuesLoop(f *finding.Finding) bool {
	if c.previous == nil {
		return !c.storedSince(f).IsZero()
	}
	return c.previous.memory.recurrence != nil
}

// wasReported keeps a container that has crashed twice, and runs now, from getting its first Warning.
func (c *rowClock) wasReported(f *finding.Finding) bool {
	if c.previous == nil {
		return !c.storedSince(f).IsZero()
	}
	return c.previous.Warn && reasons.Get(c.previous.Reason).Crash
}

// hold returns the earlier fault while nothing shows that it is over, as when its pod has been replaced.
func (c *rowClock) hold(v finding.Result, f *finding.Finding) *finding.Finding {
	if c.previous == nil || c.previous.memory.recurrence == nil {
		return nil
	}
	r := *c.previous.memory.recurrence
	held := *r.finding
	wasDown := !c.previous.Status.Available()
	switch {
	// A CSV fails for a moment at each crash.
	case f.Definite() && !f.Is(conditions.ReasonCSVFailed), f.Reason.Status == Unknown:
		return nil
	case f.Reason.Status.Settled() && (!held.Reason.Crash || (!wasDown && !held.ReportOnlyOnEscalation)):
		return nil
	case r.hiddenSince.IsZero(), v.Serves() && !r.serves:
		r.hiddenSince = c.now
	}
	r.serves = v.Serves()
	if c.reached(when.FirstKnown(held.Expires, r.hiddenSince.Add(held.QuietPeriod))) {
		return nil
	}
	c.memory.recurrence = &r
	// The steps were for objects that may be gone.
	held.Cause = nil
	held.Unconfirmed = held.Reason.Crash
	held.StopsService = wasDown
	if c.podIsGone(held.Culprit) {
		// The loop goes on if the next pod crashes too, but nobody can look at this one.
		c.recordStart(&held)
		return untilRecovered(&held, f, v)
	}
	return betweenTries(&held, f, v)
}

func (c *rowClock) podIsGone(culprit finding.Ref) bool {
	if culprit.Kind != view.PodKind.Kind {
		return false
	}
	_, gone := c.view.Pod(culprit.Namespace, culprit.Name)
	return gone
}

// betweenTries makes sure that the row does not show a success until the fault is reported.
func betweenTries(fault, meanwhile *finding.Finding, v finding.Result) *finding.Finding {
	f := *fault
	return f.WithFallback(untilRecovered(fault, meanwhile, v))
}

func untilRecovered(fault, meanwhile *finding.Finding, v finding.Result) *finding.Finding {
	if meanwhile == nil || fault.ReportOnlyOnEscalation || !fault.Reason.Crash || !meanwhile.Reason.Status.Settled() {
		return meanwhile
	}
	reason := conditions.ReasonWaitingForDeployment
	if v.Details.OperandOf != "" {
		reason = conditions.ReasonWaitingForOperand
	}
	waiting := finding.New(reason, meanwhile.Culprit, "A container has crashed, and has not yet run for long enough.").
		WithSince(fault.Since)
	waiting.StopsService = fault.StopsService
	return waiting
}

// storedLoop looks at the pod that the stored conditions blame.
// An operand's pods are otherwise not read while they are all Ready.
func (c *rowClock) storedLoop(v finding.Result) (loop *finding.Finding) {
	if v.Details.OperandOf == "" || !v.Reason.Status.Settled() {
		return nil
	}
	for _, name := range storedCrashingPods(c.stored, c.service, v.Culprit.Namespace) {
		if pod, _ := c.view.Pod(v.Culprit.Namespace, name); pod != nil && loop == nil {
			loop = workload.BetweenCrashes(c.view, pod)
		}
	}
	if loop != nil {
		loop.In(reasons.OperandsPod).Stage = reasons.Operand
	}
	return loop
}
