package writer

import (
	"slices"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
)

// One write of ODLM's proves nothing, because its reconcile may have begun before the update was possible.
const writesAsProof = 2

// pendingUpdate is an update, and what ODLM has written without it.
type pendingUpdate struct {
	odlm.PendingUpdate
	// faulty is set while a row of one of its members reports a problem.
	faulty bool
	// stuck is set if that problem also keeps the operator from coming.
	// A row that only says that ODLM is late proves nothing.
	stuck bool
	// runningWrites counts the writes of Running, and failedWrites the latest writes in a row that failed one
	// of its members.
	runningWrites, failedWrites int
}

// carryOver returns the report's updates, with the counts of those that were pending before.
func carryOver(before []pendingUpdate, report *diagnose.Report) (pending []pendingUpdate) {
	for _, update := range report.PendingUpdates {
		next := pendingUpdate{PendingUpdate: update}
		if i := slices.IndexFunc(before, next.isSame); i >= 0 {
			next.runningWrites = before[i].runningWrites
			next.failedWrites = before[i].failedWrites
		}
		for _, row := range report.Select((*diagnose.Row).IsProblem) {
			if slices.Contains(update.Members, row.Service) || slices.Contains(update.Members, row.OperandOf) {
				next.faulty = true
				next.stuck = next.stuck || (update.Blocked && !reasons.Get(row.Reason).OfODLM)
			}
		}
		pending = append(pending, next)
	}
	return pending
}

func (u pendingUpdate) isSame(other pendingUpdate) bool {
	return u.Inline == other.Inline && u.Blocked == other.Blocked
}

func (u pendingUpdate) allowsSameAs(other pendingUpdate) bool {
	return u.isSame(other) && u.stuck == other.stuck && u.neverComes() == other.neverComes()
}

func (u *pendingUpdate) countWrite(status *odlm.RequestStatus) {
	if status.Phase == odlm.Running {
		u.runningWrites++
	}
	if slices.ContainsFunc(u.Members, status.MayHaveFailed) {
		u.failedWrites++
	} else {
		u.failedWrites = 0
	}
}

// neverComes is true, for example, if an inline operand existed before the request did.
func (u pendingUpdate) neverComes() bool { return u.runningWrites >= writesAsProof }

// keepsFailing also needs a reported fault, because requests that race for one Subscription fail for a moment too.
func (u pendingUpdate) keepsFailing() bool { return u.faulty && u.failedWrites >= writesAsProof }
