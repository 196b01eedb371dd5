package repair

import (
	"fmt"
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/when"
)

const (
	// confirmFor is how long the reports must call for the same steps, or show success, before that is believed.
	confirmFor = 3 * time.Second
	// staleFor is how long a fault may still show after its repair.
	// OLM clears some messages only when an install has gone on.
	staleFor = 3 * time.Minute
)

// Decision is what `fix --apply` does after a look.
type Decision int

// The decisions.
const (
	KeepWaiting Decision = iota
	NothingToFix
	Succeed
	RunSteps
	GiveUp
)

// Policy decides when steps run, and when a repair is over. It reads nothing and changes nothing.
type Policy struct {
	Grace, Timeout time.Duration
	// FailOn lists the statuses that end the wait.
	FailOn []string
	// Reached reports whether a moment has come, and otherwise asks for a look then.
	Reached func(time.Time) bool
	// Done lists the steps that have changed something.
	Done []remedy.Step
	// EarliestDeadline leaves time to confirm the first steps, however short the timeout is. It may be zero.
	EarliestDeadline time.Time

	now, firstLook time.Time
	// hadFault is set once a look has shown anything to fix.
	hadFault bool
	// ranAt is when the last step ended, or zero.
	ranAt time.Time
	// treated holds the causes that the steps were for.
	treated []diagnose.Cause
	// pending is what the reports have called for since steadySince.
	pending     string
	steadySince time.Time
}

// Decide runs after each look. Trusted is false if the look proves nothing, as during an outage.
func (p *Policy) Decide(reports []*diagnose.Report, now time.Time, trusted bool) (Decision, Work) {
	p.now = now
	p.firstLook = when.FirstKnown(p.firstLook, now)
	repaired := Repaired(reports)
	p.hadFault = p.hadFault || !repaired
	work := p.untried(Runnable(reports))
	switch {
	case !trusted:
		p.pending = ""
	case repaired && !p.hadFault:
		return NothingToFix, work
	case repaired && !p.awaitsUpgrade(reports):
		if p.hasLasted("success", confirmFor) {
			return Succeed, work
		}
	case len(work.Steps) > 0:
		if p.isConfirmed(work) {
			return RunSteps, work
		}
	case !slices.ContainsFunc(reports, (*diagnose.Report).HasProblem):
		p.pending = ""
	case !p.HasRun(), slices.ContainsFunc(reports, p.failedAgain), slices.ContainsFunc(reports, p.meetsFailOn):
		return GiveUp, work
	case p.hasLasted("fault", staleFor):
		return GiveUp, work
	}
	return KeepWaiting, work
}

// Ran records that all the steps for the reports have ended.
func (p *Policy) Ran(reports []*diagnose.Report, now time.Time) {
	p.ranAt = now
	p.pending = ""
	for _, report := range reports {
		for _, row := range report.Rows {
			p.treated = append(p.treated, row.Cause())
		}
	}
}

// HasRun reports whether Ran was called.
func (p *Policy) HasRun() bool { return !p.ranAt.IsZero() }

// isConfirmed waits, because healthy installs pass through states that look as if they needed steps.
func (p *Policy) isConfirmed(work Work) bool {
	patience := confirmFor
	if p.HasRun() {
		patience = max(min(max(p.Grace, 10*confirmFor), p.Timeout/2), confirmFor)
	} else {
		p.EarliestDeadline = p.firstLook.Add(2 * confirmFor)
	}
	return p.hasLasted(fmt.Sprint(work.Actions()), patience)
}

// untried allows a second remedy only if it follows from the first: nothing is deleted, assumed or done twice.
func (p *Policy) untried(w Work) Work {
	if p.ranAt.IsZero() {
		return w
	}
	fresh := false
	for _, action := range w.Actions() {
		if action.Deletes() || len(w.Assumed) > 0 ||
			(slices.Contains(remedy.Actions(p.Done), action) && action.Verb != remedy.Annotate) {
			return Work{}
		}
		fresh = fresh || action.Verb != remedy.Annotate
	}
	if !fresh {
		return Work{}
	}
	return w
}

// hasLasted reports whether the reports have called for the same thing for that long.
func (p *Policy) hasLasted(what string, duration time.Duration) bool {
	if p.pending != what {
		p.pending = what
		p.steadySince = p.now
	}
	return p.Reached(p.steadySince.Add(duration))
}

// failedAgain reports whether a fault that never clears by itself has begun since the steps.
func (p *Policy) failedAgain(r *diagnose.Report) bool {
	return slices.ContainsFunc(r.Rows, func(row *diagnose.Row) bool {
		return row.Announced() && reasons.Get(row.Reason).Patience.ErrorAfter == reasons.AtOnce &&
			!row.SinceApproximate && row.Since.After(p.ranAt)
	})
}

// meetsFailOn gives the cause that the steps were for a little time to clear.
func (p *Policy) meetsFailOn(r *diagnose.Report) bool {
	return slices.ContainsFunc(r.Rows, func(row *diagnose.Row) bool {
		return slices.Contains(p.FailOn, string(row.Status)) &&
			(!slices.Contains(p.treated, row.Cause()) || p.Reached(p.ranAt.Add(p.Grace)))
	})
}

func (p *Policy) awaitsUpgrade(reports []*diagnose.Report) bool {
	if !slices.ContainsFunc(reports, func(r *diagnose.Report) bool {
		return slices.ContainsFunc(r.Rows, func(row *diagnose.Row) bool {
			return slices.ContainsFunc(p.Done,
				func(step remedy.Step) bool { return step.UpgradesFrom != "" && step.UpgradesFrom == row.CSV })
		})
	}) {
		return false
	}
	// The channel's newest version is not known, so it may be that no upgrade comes.
	return !p.Reached(p.ranAt.Add(staleFor))
}
