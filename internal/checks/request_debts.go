package checks

import (
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// debts lists what ODLM will write in its next reconcile that it has not written yet.
func (c *requestCheck) debts(services []*service) (debts []odlm.Debt) {
	if c.request.DeletionTimestamp != nil {
		return nil // ODLM writes no status then.
	}
	status, allExist := &c.request.Status, true
	for _, s := range services {
		// What cannot be seen may exist, and a late write is safer than a harmful one.
		exists := s.operator.Exists || s.operator.Outage != nil ||
			s.operator.Is(conditions.ReasonNotObservable) || s.operator.Is(conditions.ReasonUserManaged)
		refused := !exists && s.entry != nil && s.registry.Hides(s.entry, c.request)
		skipped := refused || s.operator.Is(conditions.ReasonNoOp) || s.operator.Is(conditions.ReasonOperandNotInRegistry)
		allExist = allExist && (exists || skipped)
		if !refused && !status.HasMember(s.operand.Name) {
			debts = append(debts, odlm.Debt{Member: s.operand.Name})
		}
		if exists && s.operand.Kind != "" {
			if inline := c.request.InlineOperand(s.operand, s.index); inline.State != odlm.Running {
				debts = append(debts, odlm.Debt{Inline: inline.Resource})
			}
		}
	}
	if allExist && status.Phase != odlm.Running {
		debts = append(debts, odlm.Debt{})
	}
	return debts
}
