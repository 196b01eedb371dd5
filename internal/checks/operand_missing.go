package checks

import (
	"cmp"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// missingOperand is an operand that does not exist, or that gap hides.
type missingOperand struct {
	service *service
	odlm.Expected
	gap *view.Gap
}

func (m *missingOperand) created(why string) *Finding {
	return found(conditions.ReasonCreated, operandCulprit(m.Resource), "ODLM has created %s %s. %s", m.Kind, m.Name, why)
}

func (m *missingOperand) requestIsRunning() bool {
	return m.service.request.Status.Phase == odlm.Running
}

func (m *missingOperand) waiting() *Finding {
	f := found(conditions.ReasonWaitingForOperand, operandCulprit(m.Resource), "ODLM has not created %s %s yet.", m.Kind, m.Name)
	if times := m.service.operator.Facts.Times; times != nil {
		f.NotBefore = when.Latest(times.Finished, m.service.request.CreationTimestamp.Time)
	}
	return f
}

func createdButHidden(m *missingOperand) *Finding {
	if m.gap == nil || m.State != odlm.Running {
		return nil
	}
	return m.created("Its health is not known, because " + m.gap.String() + ".")
}

func recreatedEachTime(m *missingOperand) *Finding {
	if !m.Recreated || (!m.requestIsRunning() && m.State != odlm.Running) {
		return nil
	}
	return m.created("ODLM deletes and creates it again on each reconcile, because it has no instanceName.")
}

func jobCleanedUp(m *missingOperand) *Finding {
	if m.State != odlm.Running || m.GroupVersionKind().GroupKind() != view.JobKind.GroupKind() {
		return nil
	}
	return m.created("The Job was deleted later.")
}

// odlmSkipsOperand covers the resources that ODLM may not manage, and all operands during a channel conflict.
func odlmSkipsOperand(m *missingOperand) bool {
	return (m.Unlisted && m.requestIsRunning()) || m.service.operator.is(conditions.ReasonChannelConflict)
}

// operandMayExist is false if ODLM itself reports that the operand is missing.
func operandMayExist(m *missingOperand) bool { return m.gap != nil && m.State != odlm.Creating }

func operandNotCollected(m *missingOperand) bool { return m.gap.Obstacle == view.NotCollected }

func operandNotObservable(m *missingOperand) *Finding {
	known := found(conditions.ReasonWaitingForOperand, operandCulprit(m.Resource), "ODLM does not report that it has created %s %s.", m.Kind, m.Name)
	return unobservable(known, m.gap, "ODLM has not created it yet")
}

func operandBlocked(m *missingOperand) *Finding {
	blocker := cmp.Or(m.service.missingRegistry, m.service.operator.operandBlocker)
	if blocker == nil {
		return nil
	}
	held := behind(blocker)
	held.Stage = reasons.Operand
	return held.withFallback(m.waiting())
}

func operandNotCreated(m *missingOperand) *Finding {
	waiting := m.waiting()
	return found(conditions.ReasonOperandNotCreated, waiting.Culprit, "The operator runs, but ODLM has not created %s %s in namespace %s.", m.Kind, m.Name, m.Namespace).
		withNotBefore(waiting.NotBefore).withFallback(waiting)
}
