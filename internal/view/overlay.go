package view

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Overlay is a Source as it would be after a change. The Source below it stays as it is.
type Overlay struct {
	Source
	edits map[overlayKey]metav1.Object
}

type overlayKey struct {
	kind            schema.GroupKind
	namespace, name string
}

// NewOverlay begins with no change.
func NewOverlay(below Source) *Overlay { return &Overlay{below, map[overlayKey]metav1.Object{}} }

// Put adds or replaces an object.
func (o *Overlay) Put(kind schema.GroupVersionKind, object metav1.Object) {
	o.edits[overlayKey{kind.GroupKind(), object.GetNamespace(), object.GetName()}] = object
}

// Read implements Source.
func (o *Overlay) Read(query Query) ([]metav1.Object, *Gap) {
	objects, gap := o.Source.Read(query)
	for key, edit := range o.edits {
		if key.kind != query.Kind.GroupKind() || cmp.Or(query.Namespace, key.namespace) != key.namespace || cmp.Or(query.Name, key.name) != key.name {
			continue
		}
		objects = slices.DeleteFunc(slices.Clone(objects), func(old metav1.Object) bool { return old.GetNamespace() == key.namespace && old.GetName() == key.name })
		objects = append(objects, edit)
		slices.SortFunc(objects, func(a, b metav1.Object) int {
			return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
		})
	}
	return objects, gap
}

// Reuse implements Source. An edit may have come in between.
func (*Overlay) Reuse(Receipt) bool { return false }
