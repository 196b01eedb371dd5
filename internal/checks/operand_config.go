package checks

import (
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func (s *service) configInvalid(object finding.Ref, format string, args ...any) *finding.Finding {
	return finding.New(conditions.ReasonOperandConfigInvalid, object, format, args...).
		WithFallback(s.waitingAfterFailure())
}

// serviceInvalid finds a service of the config on which ODLM fails.
// It needs ODLM's word too, because a saved file may have been trimmed.
func (s *service) serviceInvalid(config *odlm.Config) *finding.Finding {
	service := config.Service(s.Entry)
	object := finding.RefOf(view.ConfigKind, config)
	if service == nil || !s.mayHaveFailed() || s.operator.Reason.IsFault() {
		return nil
	}
	for i, item := range service.Resources {
		if item.APIVersion == "" || item.Kind == "" || item.Name == "" {
			return s.configInvalid(object,
				"Resource %d of service %s lacks its apiVersion, kind or name.", i+1, service.Name)
		}
	}
	switch {
	case len(service.Spec) == 0:
		return nil
	case s.Entry.UserManaged && !s.odlmAllowsSpec():
		return s.configInvalid(object,
			"Service %s has a spec, which ODLM does not allow for a user-managed operator.", service.Name)
	case s.operator.Examples == nil && !s.Entry.UserManaged:
		return s.configInvalid(object,
			"Service %s has a spec, but its operator has no valid alm-examples annotation to apply it to.",
			service.Name)
	default:
		return nil
	}
}

func (s *service) inlineOperandInvalid(e odlm.Expected) *finding.Finding {
	return finding.New(conditions.ReasonOperandConfigInvalid, s.requestCulprit(),
		"The request gives no apiVersion for %s %s, so ODLM cannot create it.", e.Kind, e.Name).
		WithFallback(s.waitingForOperand(e.Resource))
}

// odlmAllowsSpec is for ODLM 4.3.5 to 4.5.3, which does not fail a user-managed operator whose service has a spec.
func (s *service) odlmAllowsSpec() bool {
	if s.request.Status.Member(s.Operand.Name).Phase.Operator != odlm.Running {
		return false
	}
	if s.foresight == nil || s.foresight.Before == nil {
		return true
	}
	// The phase is from before the change, so it shows nothing unless the same held then.
	registry, _ := s.foresight.Before.Registry(s.Registry.Namespace, s.Registry.Name)
	config, _ := s.foresight.Before.Config(s.Registry.Namespace, s.Registry.Name)
	if registry == nil || config == nil {
		return false
	}
	entry := registry.Entry(s.Operand.Name)
	return entry != nil && entry.UserManaged && config.Service(entry) != nil && len(config.Service(entry).Spec) > 0
}
