package checks

import (
	"slices"

	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// pendingUpdates lists what ODLM has yet to write to the request's status.
func (c *requestCheck) pendingUpdates() (updates []odlm.PendingUpdate) {
	// ODLM writes no status on a request that is being deleted, and never says Running of one that asks for nothing.
	if c.request.DeletionTimestamp != nil || len(c.services) == 0 {
		return nil
	}
	for _, s := range c.services {
		if s.Operand.Kind == "" || s.operator.Is(conditions.ReasonNoOp) {
			continue
		}
		inline := s.Inline()
		if inline.State != odlm.Running && !c.neverRecorded(inline.Resource) {
			updates = append(updates, odlm.PendingUpdate{
				Inline:  inline.Resource,
				Blocked: !s.operatorMayExist() || c.stop != nil,
				Members: []string{s.Operand.Name},
			})
		}
	}
	updates = append(updates, c.leftOutUpdates...)
	lacksMember := func(s *service) bool { return !s.refused() && !c.request.Status.HasMember(s.Operand.Name) }
	if c.request.Status.Phase != odlm.Running || slices.ContainsFunc(c.services, lacksMember) {
		updates = append(updates, c.pendingPhase())
	}
	return updates
}

// pendingPhase follows ODLM, which says Running if some operator is there,
// and each of the others is there or is skipped.
func (c *requestCheck) pendingPhase() odlm.PendingUpdate {
	var all, missing []string
	anyRuns := false
	for _, s := range c.services {
		all = append(all, s.Operand.Name)
		switch {
		case s.operatorMayExist(), s.operator.Is(conditions.ReasonNoOp):
			anyRuns = true
		case !s.refused() && !s.operator.Is(conditions.ReasonOperandNotInRegistry):
			missing = append(missing, s.Operand.Name)
		}
	}
	if len(missing) > 0 {
		return odlm.PendingUpdate{Blocked: true, Members: missing}
	}
	return odlm.PendingUpdate{Blocked: !anyRuns, Members: all}
}

// operatorMayExist counts one that cannot be seen, because a late write is safer than a harmful one.
func (s *service) operatorMayExist() bool {
	return s.operator.Exists || s.operator.Outage != nil || s.operator.Is(conditions.ReasonNotObservable) ||
		s.operator.Is(conditions.ReasonUserManaged)
}

// refused reports whether ODLM skips the entry as private.
func (s *service) refused() bool {
	return !s.operatorMayExist() && s.Mode == demand.Private
}

// neverRecorded is true if ODLM has written the status long after the operand was created.
// The reconcile that could record it is then over.
// Without this, such a request would get no conditions for up to six hours after each restart of the manager.
func (c *requestCheck) neverRecorded(inline odlm.Resource) bool {
	if c.request.Status.LastCondition.IsZero() || inline.APIVersion == "" || !operand.IsRead(inline) {
		return false
	}
	var object *view.Operand
	c.view.Optional(func() { object, _ = c.view.Operand(inline) })
	if object == nil || object.CreationTimestamp.IsZero() {
		return false
	}
	return c.request.Status.LastCondition.After(object.CreationTimestamp.Add(durations.ClockMargin))
}
