package view

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Overlay is a Source as it would be after a change. The Source below it stays as it is.
type Overlay struct {
	Source
	// edits holds the objects of each kind by namespace, and then by name. A removed object is nil.
	edits map[schema.GroupKind]map[string]map[string]metav1.Object
	// newNamespaces hold nothing but their edits, whatever the Source can see.
	newNamespaces sets.Set[string]
}

// NewOverlay begins with no change.
func NewOverlay(below Source) *Overlay {
	return &Overlay{below, map[schema.GroupKind]map[string]map[string]metav1.Object{}, sets.New[string]()}
}

// Put adds or replaces an object.
func (o *Overlay) Put(kind schema.GroupVersionKind, object metav1.Object) {
	o.editsOf(kind.GroupKind(), object.GetNamespace())[object.GetName()] = object
}

// Remove takes an object out.
func (o *Overlay) Remove(kind schema.GroupVersionKind, object metav1.Object) {
	o.editsOf(kind.GroupKind(), object.GetNamespace())[object.GetName()] = nil
}

// MarkNew declares that a namespace does not exist below the overlay.
func (o *Overlay) MarkNew(namespace string) { o.newNamespaces.Insert(namespace) }

func (o *Overlay) editsOf(kind schema.GroupKind, namespace string) map[string]metav1.Object {
	if o.edits[kind] == nil {
		o.edits[kind] = map[string]map[string]metav1.Object{}
	}
	if o.edits[kind][namespace] == nil {
		o.edits[kind][namespace] = map[string]metav1.Object{}
	}
	return o.edits[kind][namespace]
}

// Read implements Source.
func (o *Overlay) Read(query Query) (objects []metav1.Object, gap *Gap) {
	byNamespace := o.edits[query.Kind.GroupKind()]
	if edit, edited := byNamespace[query.Namespace][query.Name]; edited {
		if edit == nil {
			return nil, nil
		}
		return []metav1.Object{edit}, nil
	}
	// A new namespace sees the packages of the global catalogs.
	if !o.newNamespaces.Has(query.Namespace) || query.Kind == PackageKind {
		objects, gap = o.Source.Read(query)
	}
	if query.Name != "" || len(byNamespace) == 0 {
		return objects, gap
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(old metav1.Object) bool {
		_, edited := byNamespace[old.GetNamespace()][old.GetName()]
		return edited
	})
	namespaces := []string{query.Namespace}
	if query.Namespace == "" {
		namespaces = slices.Collect(maps.Keys(byNamespace))
	}
	for _, namespace := range namespaces {
		for _, edit := range byNamespace[namespace] {
			if edit != nil {
				objects = append(objects, edit)
			}
		}
	}
	slices.SortFunc(objects, func(a, b metav1.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects, gap
}

// Reuse implements Source. An edit may have come in between.
func (*Overlay) Reuse(Receipt) bool { return false }
