package operator

import (
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// HidesEntry reports whether an entry is private to another tenant. Neither its name nor its operands are then shown.
func HidesEntry(v *view.View, request *odlm.Request, registry *odlm.Registry, entry *odlm.Entry) bool {
	return demand.ModeOf(request, registry, entry) == demand.Private && !v.InTenant(registry.Namespace)
}

// homes lists the namespaces in which the operator is, or else the one in which it is wanted.
func (s *Subject) homes() (namespaces []string) {
	for _, sub := range s.Subscriptions.SoFar() {
		namespaces = append(namespaces, sub.Namespace)
	}
	if len(namespaces) == 0 {
		return []string{s.Namespace}
	}
	return namespaces
}

// judgeForTenant reads the operator wherever it is, and then takes out what the request may not show.
func (s *Subject) judgeForTenant(judge func() olmchecks.Verdict) (verdict olmchecks.Verdict) {
	homes := s.homes()
	opened := slices.Concat(homes, view.GlobalCatalogNamespaces)
	if s.Mode != demand.Private {
		opened = append(opened, s.Registry.Namespace)
	}
	s.View.Opening(opened, func() {
		verdict = judge()
		if i := slices.IndexFunc(homes, func(home string) bool { return !s.mayShow(home) }); i >= 0 {
			isPrivate := verdict.Is(conditions.ReasonOperandPrivate)
			verdict = verdict.Withheld(homes[i])
			if isPrivate {
				verdict.Finding = operandPrivate(s).WithNotBefore(verdict.NotBefore).WithFallback(verdict.Fallback)
			}
		}
	})
	return verdict
}

func (s *Subject) mayShow(home string) bool {
	usable := s.Mode != demand.Private
	if (usable && home == s.Registry.Namespace) || s.View.InTenant(home) {
		return true
	}
	if sub := s.Subscription(); sub != nil {
		return demand.IsRecorded(sub, s.Request, s.Operand.Name)
	}
	if !usable || len(s.Subscriptions.SoFar()) > 0 {
		return false
	}
	return !s.hasTraceIn(home)
}

// hasTraceIn is for an operator with no Subscription.
// Without a trace, the verdict rests on the entry and on the global catalogs alone.
func (s *Subject) hasTraceIn(home string) (found bool) {
	s.View.Excusing(view.AnyGap, func() {
		if s.WithoutOLM {
			found = s.HelmDeployment(s.View).SoFar() != nil
			return
		}
		var catalogs []*olm.CatalogSource
		s.View.Optional(func() { catalogs, _ = s.View.Catalogs(home) })
		found = s.Entry.UserManaged || len(catalogs) > 0 || len(s.csvsLeft()) > 0
	})
	return found
}
