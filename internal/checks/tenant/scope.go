package tenant

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// OutOfScope returns a NamespaceScope of the operators' namespace that leaves out a namespace,
// and a sentence that says so.
// It returns no sentence if there is no scope, or if any of them has the namespace.
func OutOfScope(v *view.View, operatorNamespace, namespace string) (finding.Ref, string) {
	var scopes []*odlm.Scope
	if operatorNamespace != namespace && operatorNamespace != "" {
		v.Unfenced(func() { scopes, _ = v.Scopes(operatorNamespace) })
	}
	// IBM's scope has the same name in every tenant, so that name tells nothing.
	scopes = slices.DeleteFunc(scopes, func(scope *odlm.Scope) bool {
		return scope.Name != odlm.CommonService && !v.InTenant(scope.Namespace)
	})
	if len(scopes) == 0 {
		return finding.Ref{}, ""
	}
	about := func(scope *odlm.Scope, layout string, more ...any) (finding.Ref, string) {
		return finding.RefOf(view.ScopeKind, scope), "NamespaceScope " + scope.Name + " " + fmt.Sprintf(layout, more...)
	}
	for _, scope := range scopes {
		// A newer scope counts the namespace as validated, and names the refusal only in an Event.
		for _, event := range Refusals(v, scope) {
			namesIt := slices.Contains(strings.Fields(strings.ReplaceAll(event.Message, ".", " ")), namespace)
			if namesIt && !reconciledSince(v, namespace, event.LastTimestamp.Time) {
				return about(scope, "has no permission in namespace %s. %s",
					namespace, finding.Quote("It", event.Message))
			}
		}
	}
	validated := func(scope *odlm.Scope) bool { return slices.Contains(scope.Status.Validated, namespace) }
	if slices.ContainsFunc(scopes, validated) {
		return finding.Ref{}, ""
	}
	for _, scope := range scopes {
		if slices.Contains(scope.Spec.Members, namespace) {
			return about(scope, "lists namespace %s, but not in status.validatedMembers.", namespace)
		}
	}
	return about(scopes[0], "does not list namespace %s.", namespace)
}

// Refusals lists the Events in which a scope's operator says that it lacks a permission, the newest first.
func Refusals(v *view.View, scope *odlm.Scope) (events []*corev1.Event) {
	v.Optional(func() { events = v.Events(view.ScopeKind, scope) })
	return slices.DeleteFunc(events, func(event *corev1.Event) bool { return event.Reason != "Forbidden" })
}

// reconciledSince reports whether ODLM has written to a request in the namespace after that time.
func reconciledSince(v *view.View, namespace string, since time.Time) (reconciled bool) {
	v.Optional(func() {
		requests, _ := v.Requests(namespace)
		for _, request := range requests {
			reconciled = reconciled || request.Status.LastCondition.After(since)
		}
	})
	return reconciled
}
