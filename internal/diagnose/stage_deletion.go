package diagnose

import (
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func deletionBlocked(resource odlm.Resource, operand *view.Operand) *finding {
	return found(conditions.ReasonDeletionBlocked, operandCulprit(resource),
		"%s %s cannot be deleted while it has the finalizer %s.", resource.Kind, resource.Name, names(operand.Finalizers)).
		dated(operand.DeletionTimestamp.Time)
}

func (c *requestCheck) deletionVerdicts(services []service) (verdicts []verdict) {
	for _, s := range services {
		expected, _ := c.expectedOperands(s)
		for _, e := range expected {
			operand, _ := c.view.Operand(e.Resource)
			if operand == nil || operand.DeletionTimestamp == nil || len(operand.Finalizers) == 0 {
				continue
			}
			deleting := found(conditions.ReasonDeleting, operandCulprit(e.Resource), "%s %s is being deleted.", e.Kind, e.Name).dated(operand.DeletionTimestamp.Time)
			verdicts = append(verdicts, operandVerdict(s, e.Resource, deletionBlocked(e.Resource, operand).until(deleting)))
		}
	}
	deleting := found(conditions.ReasonDeleting, c.requestCulprit(), "The request is being deleted, and waits for the finalizer %s.", names(c.request.Finalizers)).
		dated(c.request.DeletionTimestamp.Time)
	if len(verdicts) > 0 {
		// The operand is the cause, so its symptom never turns into a second error.
		deleting.waits(reasons.Never).asBystander(true)
	}
	for _, s := range services {
		verdicts = append(verdicts, verdict{finding: deleting, service: s.operand.Name, facts: s.operator.facts, outage: s.operator.outage})
	}
	for i := range verdicts {
		verdicts[i].deleting = true
	}
	return verdicts
}
