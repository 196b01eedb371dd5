package checks

import (
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// expectedOperands lists those that get a row.
func (s *service) expectedOperands() ([]odlm.Expected, *view.Gap) {
	var expected []odlm.Expected
	var gap *view.Gap
	switch {
	case s.entry == nil || s.entry.NoOp():
	case s.operand.Kind != "":
		expected = []odlm.Expected{s.request.InlineOperand(s.operand, s.index)}
	default:
		var config *odlm.Config
		if config, gap = s.view.Config(s.registry.Namespace, s.registry.Name); config != nil {
			expected = config.Operands(s.entry, s.operator.examples)
		}
	}
	return slices.DeleteFunc(expected, func(e odlm.Expected) bool {
		return e.APIVersion == "" || e.Kind == "" || e.Name == "" || !view.IsOperandKind(e.GroupVersionKind().GroupKind())
	}), gap
}

func operandResult(s *service, resource odlm.Resource, f *Finding) Result {
	return Result{
		Finding: f,
		Service: s.operand.Name + "/" + resource.Kind + "/" + resource.Name,
		Facts:   Facts{OperandOf: s.operand.Name, OperatorNamespace: s.operator.Facts.OperatorNamespace},
	}
}

func operandCulprit(resource odlm.Resource) Culprit {
	return culprit(resource.GroupVersionKind(), resource.Namespace, resource.Name)
}

// operandResults also returns an outage of the config, which leaves it open which operands the operator has.
func (s *service) operandResults() (results []Result, configOutage *view.Gap) {
	if (!s.operator.Running && !s.operator.is(conditions.ReasonUserManaged)) || skipsOperands(s.operator.Finding) {
		return nil, nil
	}
	var expected []odlm.Expected
	var gap *view.Gap
	configOutage = s.view.Outage(func() { expected, gap = s.expectedOperands() })
	if gap != nil && gap.Obstacle != view.NotCollected && configOutage == nil {
		config := odlm.Resource{APIVersion: odlm.GroupVersion.String(), Kind: view.ConfigKind.Kind, Namespace: s.registry.Namespace, Name: s.registry.Name}
		known := found(conditions.ReasonWaitingForOperand, operandCulprit(config), "The operator runs, and its config lists its operands.")
		return []Result{operandResult(s, config, unobservable(known, gap, "none, if the operator has no operands"))}, nil
	}
	for _, e := range expected {
		var operand *view.Operand
		outage := s.view.Outage(func() { operand, gap = s.view.Operand(e.Resource) })
		v := operandResult(s, e.Resource, nil)
		if operand != nil {
			v.Finding, v.Facts.Times = existingOperand(e, operand)
		} else {
			v.Finding, v.Facts.Times = first(&missingOperand{s, e, gap}, missingOperandChecks()), &Times{Open: true}
			// Whether it is missing depends on the operator and on what the config says of it.
			outage = view.OlderOutage(outage, view.OlderOutage(s.operator.Outage, configOutage))
		}
		if v.Outage = outage; v.Finding != nil {
			results = append(results, v)
		}
	}
	return results, configOutage
}

func existingOperand(e odlm.Expected, operand *view.Operand) (*Finding, *Times) {
	object, created := operandCulprit(e.Resource), operand.CreationTimestamp.Time
	state := operand.Health
	// Some operators copy a condition's time from elsewhere, and it cannot precede the operand.
	if state.Since.Before(created) {
		state.Since = time.Time{}
	}
	times := &Times{Created: created, Open: state.State > health.Ready}
	var f *Finding
	switch state.State {
	case health.Failed:
		f = found(conditions.ReasonOperandFailed, object, "%s %s has failed. %s", e.Kind, e.Name, quote("It", state.Message)).
			withFallback(found(conditions.ReasonWaitingForOperand, object, "%s %s is not ready yet.", e.Kind, e.Name).withSince(state.Since).withNotBefore(created))
	case health.NotReady:
		f = found(conditions.ReasonOperandNotReady, object, "%s %s is not ready. %s", e.Kind, e.Name, quote("It", state.Message))
	case health.Paused:
		f = found(conditions.ReasonOperandNotReady, object, "%s %s is paused. %s", e.Kind, e.Name, quote("It", state.Message)).in(reasons.OperandPaused)
	case health.Ready:
		f = found(conditions.ReasonSucceeded, object, "%s %s is ready.", e.Kind, e.Name)
		times.Finished = state.Since
	default:
		f = found(conditions.ReasonCreated, object, "%s %s exists, and reports no health.", e.Kind, e.Name)
		state.Since, times.Finished = created, created
	}
	f.withSince(state.Since).withNotBefore(created)
	if operand.DeletionTimestamp != nil && len(operand.Finalizers) > 0 {
		return deletionBlocked(e.Resource, operand).withFallback(f), times
	}
	return f, times
}

// skipsOperands reports whether a finding of the request stage keeps ODLM from creating the operands.
func skipsOperands(f *Finding) bool {
	return f.Stage == reasons.Request && (f.Fallback == nil || f.Fallback.Stage == reasons.Request)
}
