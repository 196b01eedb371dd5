package operator

import (
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func registryFault(s *Subject) *finding.Finding { return s.RegistryFault }

func (s *Subject) registryCulprit() finding.Ref { return finding.RefOf(view.RegistryKind, s.Registry) }

func operandNotInRegistry(s *Subject) *finding.Finding {
	if s.Entry != nil {
		return nil
	}
	var offered []string
	for _, entry := range s.Registry.Spec.Operators {
		if !HidesEntry(s.View, s.Request, s.Registry, &entry) {
			offered = append(offered, entry.Name)
		}
	}
	return finding.New(conditions.ReasonOperandNotInRegistry, s.registryCulprit(),
		"OperandRegistry %s/%s has no operator %q. %s", s.Registry.Namespace, s.Registry.Name, s.Operand.Name,
		finding.OnOffer("Similar names", text.Nearest(s.Operand.Name, offered))).
		WithFallback(finding.WaitingForODLM(s.Request))
}

func noOp(s *Subject) *finding.Finding {
	if !s.Entry.NoOp() {
		return nil
	}
	return finding.New(conditions.ReasonNoOp, finding.Ref{}, "The registry's entry is no-op, so ODLM installs nothing.")
}

func userManaged(s *Subject) *finding.Finding {
	if !s.Entry.UserManaged {
		return nil
	}
	return finding.New(conditions.ReasonUserManaged, finding.Ref{},
		"The operator is user-managed, so ODLM does not install it.")
}
