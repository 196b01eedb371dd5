package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// expectedOperands lists those that get a row.
func (c *requestCheck) expectedOperands(s service) ([]odlm.Expected, *view.Gap) {
	var expected []odlm.Expected
	var gap *view.Gap
	switch {
	case s.entry == nil || s.entry.NoOp():
	case s.operand.Kind != "":
		expected = []odlm.Expected{c.request.InlineOperand(s.operand, s.index)}
	default:
		var config *odlm.Config
		if config, gap = c.view.Config(s.registry.Namespace, s.registry.Name); config != nil {
			expected = config.Operands(s.entry, s.operator.examples)
		}
	}
	return slices.DeleteFunc(expected, func(e odlm.Expected) bool {
		return e.APIVersion == "" || e.Kind == "" || e.Name == "" || !view.IsOperandKind(e.GroupVersionKind().GroupKind())
	}), gap
}

func operandVerdict(s service, resource odlm.Resource, f *finding) verdict {
	return verdict{
		finding: f,
		service: s.operand.Name + "/" + resource.Kind + "/" + resource.Name,
		facts:   Facts{OperandOf: s.operand.Name, OperatorNamespace: s.operator.facts.OperatorNamespace},
	}
}

func operandCulprit(resource odlm.Resource) Culprit {
	return culprit(resource.GroupVersionKind(), resource.Namespace, resource.Name)
}

// operandVerdicts also returns an outage of the config, which leaves it open which operands the operator has.
func (c *requestCheck) operandVerdicts(s service) (verdicts []verdict, configOutage *view.Gap) {
	if (!s.operator.running && !s.operator.is(conditions.ReasonUserManaged)) || skipsOperands(s.operator.finding) {
		return nil, nil
	}
	var expected []odlm.Expected
	var gap *view.Gap
	configOutage = c.view.Outage(func() { expected, gap = c.expectedOperands(s) })
	if gap != nil && gap.Cause != view.NotCollected && configOutage == nil {
		config := odlm.Resource{APIVersion: odlm.GroupVersion.String(), Kind: view.ConfigKind.Kind, Namespace: s.registry.Namespace, Name: s.registry.Name}
		known := found(conditions.ReasonWaitingForOperand, operandCulprit(config), "The operator runs, and its config lists its operands.")
		return []verdict{operandVerdict(s, config, unobservable(known, gap, "none, if the operator has no operands"))}, nil
	}
	for _, e := range expected {
		var operand *view.Operand
		outage := c.view.Outage(func() { operand, gap = c.view.Operand(e.Resource) })
		v := operandVerdict(s, e.Resource, nil)
		if operand != nil {
			v.finding, v.facts.Times = existingOperand(e, operand)
		} else {
			v.finding, v.facts.Times = c.unseenOperand(s, e, gap), &Times{Open: true}
			// Whether it is missing depends on the operator and on what the config says of it.
			outage = view.OlderOutage(outage, view.OlderOutage(s.operator.outage, configOutage))
		}
		if v.outage = outage; v.finding != nil {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts, configOutage
}

func existingOperand(e odlm.Expected, operand *view.Operand) (*finding, *Times) {
	blamed, created := operandCulprit(e.Resource), operand.CreationTimestamp.Time
	state := operand.Verdict
	// Some operators copy a condition's time from elsewhere, and it cannot precede the operand.
	if state.Since.Before(created) {
		state.Since = time.Time{}
	}
	times := &Times{Created: created, Open: state.State > health.Ready}
	var f *finding
	switch state.State {
	case health.Failed:
		f = found(conditions.ReasonOperandFailed, blamed, "%s %s has failed. %s", e.Kind, e.Name, says("It", state.Words)).
			until(found(conditions.ReasonWaitingForOperand, blamed, "%s %s is not ready yet.", e.Kind, e.Name).dated(state.Since).after(created))
	case health.NotReady:
		f = found(conditions.ReasonOperandNotReady, blamed, "%s %s is not ready. %s", e.Kind, e.Name, says("It", state.Words))
	case health.Paused:
		f = found(conditions.ReasonOperandNotReady, blamed, "%s %s is paused. %s", e.Kind, e.Name, says("It", state.Words)).waits(reasons.Never)
	case health.Ready:
		f = found(conditions.ReasonSucceeded, blamed, "%s %s is ready.", e.Kind, e.Name)
		times.Finished = state.Since
	default:
		f = found(conditions.ReasonCreated, blamed, "%s %s exists, and reports no health.", e.Kind, e.Name)
		state.Since, times.Finished = created, created
	}
	f.dated(state.Since).after(created)
	if operand.DeletionTimestamp != nil && len(operand.Finalizers) > 0 {
		return deletionBlocked(e.Resource, operand).until(f), times
	}
	return f, times
}

// unseenOperand returns nil if nothing shows that the operand is missed.
func (c *requestCheck) unseenOperand(s service, e odlm.Expected, gap *view.Gap) *finding {
	blamed := operandCulprit(e.Resource)
	created := func(why string) *finding {
		return found(conditions.ReasonCreated, blamed, "ODLM has created %s %s. %s", e.Kind, e.Name, why)
	}
	waiting := found(conditions.ReasonWaitingForOperand, blamed, "ODLM has yet to create %s %s.", e.Kind, e.Name)
	if times := s.operator.facts.Times; times != nil {
		waiting.notBefore = when.Latest(times.Finished, c.request.CreationTimestamp.Time)
	}
	satisfied := c.request.Status.Phase == odlm.Running
	switch {
	case gap != nil && e.State == odlm.Running:
		return created("Its health is not known, because " + gap.String() + ".")
	case e.Recreated && (satisfied || e.State == odlm.Running):
		return created("ODLM deletes and creates it again on each reconcile, because it has no instanceName.")
	case e.State == odlm.Running && e.GroupVersionKind().GroupKind() == view.JobKind.GroupKind():
		return created("The Job has since been cleaned up.")
	case e.Unlisted && satisfied, s.operator.is(conditions.ReasonChannelConflict):
		// ODLM passes over the resources that it may not manage, and all operands in a conflict.
		return nil
	case gap != nil && e.State != odlm.Creating:
		if gap.Cause == view.NotCollected {
			return nil
		}
		known := found(conditions.ReasonWaitingForOperand, blamed, "ODLM does not say that it has created %s %s.", e.Kind, e.Name)
		return unobservable(known, gap, "ODLM has yet to create it")
	}
	if blocker := cmp.Or(c.missingRegistry, s.operator.operandBlocker); blocker != nil {
		held := behind(blocker)
		held.stage = reasons.Operand
		return held.until(waiting)
	}
	return found(conditions.ReasonOperandNotCreated, blamed, "The operator runs, but ODLM has not created %s %s in namespace %s.", e.Kind, e.Name, e.Namespace).
		after(waiting.notBefore).until(waiting)
}
