package operand

import (
	"fmt"
	"slices"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// OutOfScope returns a NamespaceScope of the operators' namespace that leaves out a namespace, and a sentence that says so.
// It returns no sentence if there is no scope, or if any of them has the namespace.
func OutOfScope(v *view.View, operatorNamespace, namespace string) (finding.Ref, string) {
	var scopes []*odlm.Scope
	if operatorNamespace != namespace && operatorNamespace != "" {
		scopes, _ = v.Scopes(operatorNamespace)
	}
	if len(scopes) == 0 || slices.ContainsFunc(scopes, func(scope *odlm.Scope) bool { return slices.Contains(scope.Status.Validated, namespace) }) {
		return finding.Ref{}, ""
	}
	for _, scope := range scopes {
		if slices.Contains(scope.Spec.Members, namespace) {
			return finding.RefOf(view.ScopeKind, scope), fmt.Sprintf("NamespaceScope %s lists namespace %s, but not in status.validatedMembers.", scope.Name, namespace)
		}
	}
	return finding.RefOf(view.ScopeKind, scopes[0]), fmt.Sprintf("NamespaceScope %s does not list namespace %s.", scopes[0].Name, namespace)
}
