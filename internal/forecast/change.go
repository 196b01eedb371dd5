package forecast

import (
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/view"
)

// Object is one object of a change, as the API server would store it.
type Object struct {
	Kind schema.GroupVersionKind
	metav1.Object
}

// Change is a list of objects to apply, in the order of the input.
type Change []Object

func (c Change) ofKind(kinds ...schema.GroupVersionKind) Change {
	return slices.DeleteFunc(slices.Clone(c), func(o Object) bool { return !slices.Contains(kinds, o.Kind) })
}

// position is -1 if the change does not have the object.
func (c Change) position(kind schema.GroupVersionKind, key types.NamespacedName) int {
	return slices.IndexFunc(c, func(o Object) bool { return o.Kind == kind && view.KeyOf(o) == key })
}

// orders lists the ways in which ODLM may meet a change.
// Each is a list of steps, after each of which ODLM comes to rest.
// The first has one step, and is the usual way.
func (c Change) orders() [][]Change {
	all := [][]Change{{c.ofKind(view.RegistryKind, view.ConfigKind, view.RequestKind)}}
	var steps []Change
	for _, kind := range []schema.GroupVersionKind{view.RegistryKind, view.ConfigKind, view.RequestKind} {
		if step := c.ofKind(kind); len(step) > 0 {
			steps = append(steps, step)
		}
	}
	if len(steps) < 2 {
		return all
	}
	return append(all, permutations(steps)...)
}

func permutations(steps []Change) (all [][]Change) {
	if len(steps) == 1 {
		return [][]Change{steps}
	}
	for i, first := range steps {
		for _, rest := range permutations(slices.Concat(steps[:i], steps[i+1:])) {
			all = append(all, append([]Change{first}, rest...))
		}
	}
	return all
}

// unreadCatalogs lists the catalogs that are new, or that get other content.
func (c Change) unreadCatalogs(before *view.View) (unread []types.NamespacedName) {
	for _, object := range c {
		catalog, isCatalog := object.Object.(*olm.CatalogSource)
		if !isCatalog {
			continue
		}
		old, _ := before.Catalog(catalog.Namespace, catalog.Name)
		if old == nil || contentOf(old) != contentOf(catalog) {
			unread = append(unread, view.KeyOf(catalog))
		}
	}
	return unread
}

func contentOf(catalog *olm.CatalogSource) [3]string {
	return [3]string{catalog.Spec.Image, catalog.Spec.Address, catalog.Spec.ConfigMap}
}
