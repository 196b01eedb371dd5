package operand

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
		scopes, _ = v.Scopes(operatorNamespace)
	}
	for _, scope := range scopes {
		// A newer scope counts the namespace as validated, and names the refusal only in an Event.
		var events []*corev1.Event
		v.Optional(func() { events = v.Events(view.ScopeKind, scope) })
		for _, event := range events {
			namesIt := slices.Contains(strings.Fields(strings.ReplaceAll(event.Message, ".", " ")), namespace)
			if event.Reason == "Forbidden" && namesIt && !reconciledSince(v, namespace, event.LastTimestamp.Time) {
				return finding.RefOf(view.ScopeKind,
						scope), fmt.Sprintf("NamespaceScope %s has no permission in namespace %s. %s",
						scope.Name, namespace, finding.Quote("It", event.Message))
			}
		}
	}
	if len(scopes) == 0 ||
		slices.ContainsFunc(scopes,
			func(scope *odlm.Scope) bool { return slices.Contains(scope.Status.Validated, namespace) }) {
		return finding.Ref{}, ""
	}
	for _, scope := range scopes {
		if slices.Contains(scope.Spec.Members, namespace) {
			return finding.RefOf(view.ScopeKind,
					scope), fmt.Sprintf("NamespaceScope %s lists namespace %s, but not in status.validatedMembers.",
					scope.Name, namespace)
		}
	}
	return finding.RefOf(view.ScopeKind, scopes[0]), fmt.Sprintf("NamespaceScope %s does not list namespace %s.",
		scopes[0].Name, namespace)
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
