package odlm

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Scope is a NamespaceScope: the namespaces that ODLM and the operators beside it watch.
type Scope struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Members []string `json:"namespaceMembers,omitempty"`
	} `json:"spec"`
	Status struct {
		// Validated leaves out the members that do not exist.
		// Older versions also leave out those in which they have no permissions.
		Validated []string `json:"validatedMembers,omitempty"`
	} `json:"status"`
}

// Lists reports whether the namespace is a member. The scope's own always is.
func (s *Scope) Lists(namespace string) bool {
	return namespace == s.Namespace || slices.Contains(s.Spec.Members, namespace)
}
