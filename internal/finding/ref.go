package finding

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
)

// RefToResource names an operand.
func RefToResource(resource odlm.Resource) Ref {
	return RefTo(resource.GroupVersionKind(), resource.Namespace, resource.Name)
}

// Ref is the object to look at.
type Ref struct {
	Group     string `json:"-"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// RefTo names an object that need not exist.
func RefTo(kind schema.GroupVersionKind, namespace, name string) Ref {
	const longestName = 253
	return Ref{kind.Group, text.Clean(kind.Kind), text.Clean(namespace), text.Cut(text.Clean(name), longestName)}
}

// RefOf names an object.
func RefOf(kind schema.GroupVersionKind, object metav1.Object) Ref {
	return RefTo(kind, object.GetNamespace(), object.GetName())
}

func (c Ref) String() string {
	if c.Namespace == "" {
		return c.Kind + " " + c.Name
	}
	return c.Kind + " " + c.Namespace + "/" + c.Name
}
