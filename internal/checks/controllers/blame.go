package controllers

import (
	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// waitsFor names the controller that must act for the finding to end, or returns nothing.
func waitsFor(f *finding.Finding) string {
	switch {
	case f.Reason.Situation == reasons.OutOfScope, f.Reason.Situation == reasons.NotAuthorized:
		return odlm.ScopeOperator
	case f.Is(conditions.ReasonRegistryNotFound) && f.Culprit.Name == odlm.CommonService:
		return odlm.CommonServiceOperator
	case f.Reason.Situation == reasons.NotWatched:
		return ""
	case f.Reason.OfODLM && len(f.NestedRequests) == 0:
		return odlm.Operator
	default:
		return ""
	}
}

// Blame gives a row the cause that it has in the tenant's machinery, if it has one there.
func (s Set) Blame(results []finding.Result, judge Judge) []finding.Result {
	for i, r := range results {
		awaited := waitsFor(r.Finding)
		for _, m := range s.All {
			if m.Down != nil && m.Name == awaited {
				results[i].Finding = m.holdingUp(r)
			}
		}
		if results[i].Finding == r.Finding && (awaited != "" || missesIBMsCatalog(r)) {
			s.view.Excusing(view.AnyGap, func() { results[i].Finding = s.inCommonService(r, judge) })
		}
	}
	return results
}

func (m Controller) holdingUp(r finding.Result) *finding.Finding {
	cause := *m.Down
	cause.Message = m.Title() + " does not run, and the request waits for it. " + cause.Message
	// A pod that is only starting explains nothing yet.
	cause.Stage = r.Stage
	cause.StopsService = r.FailsRequest()
	cause.ReportOnlyOnEscalation = !cause.Definite()
	cause.Fallback = r.Finding
	cause.Site = &finding.Site{
		Namespace:  m.Namespace,
		Deployment: finding.RefTo(view.DeploymentKind, m.Namespace, m.Name),
		Registry:   r.Site.Registry,
		ODLM:       r.Site.ODLM,
	}
	return &cause
}

func missesIBMsCatalog(r finding.Result) bool {
	return (r.Is(conditions.ReasonCatalogSourceNotFound) || r.Is(conditions.ReasonCatalogSourceNotVisible)) &&
		r.Site.Registry != nil && r.Site.Registry.ManagedByIBM()
}

// inCommonService returns the row's own finding unless the tenant's CommonService leads further.
func (s Set) inCommonService(r finding.Result, judge Judge) *finding.Finding {
	awaited := waitsFor(r.Finding)
	if awaited == odlm.ScopeOperator || (awaited == odlm.Operator && s.ODLM != nil) {
		return r.Finding
	}
	service := s.commonService()
	switch {
	case service == nil:
		return r.Finding
	case awaited == odlm.Operator:
		return withoutODLM(r, service.WhyNoODLM(judge))
	case awaited == odlm.CommonServiceOperator:
		return r.Each(func(f *finding.Finding) {
			if f.Is(conditions.ReasonRegistryNotFound) && service.hasFailed() {
				service.takeBlame(f)
			}
		})
	default:
		return r.Each(func(f *finding.Finding) {
			if f.Culprit.Kind == view.CatalogKind.Kind && f.Culprit.Name == service.Spec.CatalogName {
				f.Culprit = service.ref()
				f.In(reasons.NamedByCommonService).Append("The name is from spec.catalogName of the CommonService.")
			}
		})
	}
}

func (s Set) commonService() *CommonService {
	namespaces := []string{s.request.Namespace}
	for _, registry := range s.request.Registries() {
		namespaces = append(namespaces, registry.Namespace)
	}
	for _, namespace := range namespaces {
		for _, home := range tenant.LayoutOf(s.view, namespace).Homes {
			if !home.Certain || !s.view.InTenant(home.Namespace) {
				continue
			}
			if service := CommonServiceIn(s.view, home.Namespace); service != nil {
				return service
			}
		}
	}
	return nil
}

// withoutODLM gives a row that waits for ODLM the reason why there is none. That may be nil.
func withoutODLM(r finding.Result, why *finding.Finding) *finding.Finding {
	if why == nil {
		return r.Finding
	}
	if r.Serves() {
		return r.WithNote(why.Message)
	}
	f := *why
	if r.Deleting {
		f.Reason = reasons.Get(conditions.ReasonDeletionBlocked).In(reasons.ODLMNotInstalled)
		f.Append("So nothing removes the request's finalizer " + odlm.RequestFinalizer + ".")
	}
	f.Stage = r.Stage
	f.StopsService = r.FailsRequest()
	f.Since = when.Latest(f.Since, r.Since)
	f.NotBefore = when.Latest(f.NotBefore, r.NotBefore)
	return f.WithFallback(r.Finding)
}
