package controllers

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/logs"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// NotPassedOn is for a request that ODLM has never seen, in a namespace that a NamespaceScope lists.
// The scope's operator stops at the first member in which it may not make Roles, and then tells ODLM of no new one.
// It can seldom send its Event about that, so often only its log has the member's name.
func (s Set) NotPassedOn(odlmNamespace string) *finding.Finding {
	v := s.view
	namespace := s.request.Namespace
	if odlmNamespace == "" || odlmNamespace == namespace || s.odlmIsDown() ||
		(s.ODLM != nil && view.Watches(s.ODLM, namespace)) {
		return nil
	}
	scopes, _ := v.Scopes(odlmNamespace)
	i := slices.IndexFunc(scopes, func(scope *odlm.Scope) bool { return scope.Lists(namespace) })
	if i < 0 || wasWatched(v, namespace) {
		return nil
	}
	scope := scopes[i]
	f := finding.New(conditions.ReasonRequestNotReconciled, finding.RefOf(view.ScopeKind, scope),
		"ODLM has never reconciled a request in namespace %s, although NamespaceScope %s lists it.",
		namespace, scope.Name)
	if refusals := tenant.Refusals(v, scope); len(refusals) > 0 {
		f.Quoting("The scope", refusals[0].Message)
	} else if s.ODLM != nil {
		f.Append("Probably a member lacks the Role nss-managed-role-from-" + scope.Namespace + ".")
	} else {
		return nil
	}
	return withScopesLog(f, scope).In(reasons.NotAuthorized)
}

func (s Set) odlmIsDown() bool {
	return slices.ContainsFunc(s.All, func(m Controller) bool { return m.Name == odlm.Operator && m.Down != nil })
}

// wasWatched looks for something that the tenant's operators have written in the namespace.
func wasWatched(v *view.View, namespace string) bool {
	var requests []*odlm.Request
	v.Optional(func() { requests, _ = v.Requests(namespace) })
	copies, _ := v.Operands(view.CommonServiceKind, namespace)
	return slices.ContainsFunc(requests, (*odlm.Request).Reconciled) ||
		slices.ContainsFunc(copies, func(service *view.Operand) bool { return service.Status.Present })
}

func withScopesLog(f *finding.Finding, scope *odlm.Scope) *finding.Finding {
	f.Log = &logs.Query{
		Namespace:  scope.Namespace,
		Deployment: odlm.ScopeOperator,
		Focus:      logs.Focus{Namespace: scope.Namespace, Name: scope.Name},
	}
	return f
}

// JudgeScope gives the finding on a NamespaceScope itself. Its status has no health.
func JudgeScope(v *view.View, scope *odlm.Scope) *finding.Finding {
	ref := finding.RefOf(view.ScopeKind, scope)
	exists := finding.ProofBy(scope).Created(ref, "NamespaceScope %s exists, and reports no health.", scope.Name).
		WithSince(scope.CreationTimestamp.Time)
	var refusals []*corev1.Event
	v.Require(func() { refusals = tenant.Refusals(v, scope) })
	// The operator repeats the Event at each try, so an older one is about a fault that is over.
	if len(refusals) == 0 || v.Passed(refusals[0].LastTimestamp.Add(durations.ODLMSilentAfterError)) {
		return exists
	}
	refusal := refusals[0]
	f := finding.New(conditions.ReasonRequestNotReconciled, ref,
		"NamespaceScope %s passes no new member on to the operators.", scope.Name).Quoting("It", refusal.Message)
	return withScopesLog(f, scope).In(reasons.NotAuthorized).
		WithSince(refusal.CreationTimestamp.Time).WithFallback(exists)
}
