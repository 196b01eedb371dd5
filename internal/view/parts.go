package view

import (
	"iter"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Owner names an object as an ownerReference does.
// It has the group too, because two databases can both be a Cluster of one name.
type Owner struct {
	Kind schema.GroupKind
	Name string
}

// OwnerOf reads an ownerReference.
func OwnerOf(ref metav1.OwnerReference) Owner {
	return Owner{schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind(), ref.Name}
}

// partIndex keeps a thousand owners from each going through the whole of their namespace.
type partIndex struct {
	objects []metav1.Object
	byOwner map[Owner][]int
	byName  map[string]int
}

// covers relies on a Source making a new slice for each change.
func (i *partIndex) covers(objects []metav1.Object) bool {
	return i != nil && len(i.objects) == len(objects) && &i.objects[0] == &objects[0]
}

func newPartIndex(objects []metav1.Object) *partIndex {
	index := &partIndex{objects, map[Owner][]int{}, map[string]int{}}
	for i, object := range objects {
		index.byName[object.GetName()] = i
		for _, ref := range object.GetOwnerReferences() {
			owner := OwnerOf(ref)
			index.byOwner[owner] = append(index.byOwner[owner], i)
		}
	}
	return index
}

func partsQuery(kind schema.GroupVersionKind, namespace string) Query {
	return Query{Kind: kind, Namespace: namespace, Thorough: kind == DeploymentKind || !HasOwnType(kind.GroupKind())}
}

// Each goes through all that Parts chooses from, and copies nothing.
func Each[T metav1.Object](v *View, kind schema.GroupVersionKind, namespace string) iter.Seq[T] {
	return func(yield func(T) bool) {
		objects, _ := v.read(partsQuery(kind, namespace))
		for _, object := range objects {
			if typed, ok := object.(T); ok && !yield(typed) {
				return
			}
		}
	}
}

// Parts lists the objects of a kind in a namespace that have the owner, or one of the names.
func Parts[T metav1.Object](
	v *View,
	kind schema.GroupVersionKind,
	namespace string,
	owner Owner,
	names []string,
) (parts []T, gap *Gap) {
	query := partsQuery(kind, namespace)
	objects, gap := v.read(query)
	if len(objects) == 0 {
		return nil, gap
	}
	if v.indexes == nil {
		v.indexes = map[Query]*partIndex{}
	}
	if !v.indexes[query].covers(objects) {
		v.indexes[query] = newPartIndex(objects)
	}
	positions := slices.Clone(v.indexes[query].byOwner[owner])
	for _, name := range names {
		if i, exists := v.indexes[query].byName[name]; exists {
			positions = append(positions, i)
		}
	}
	slices.Sort(positions)
	for _, i := range slices.Compact(positions) {
		if part, ok := objects[i].(T); ok {
			parts = append(parts, part)
		}
	}
	return parts, gap
}

// ReleaseIndexes frees what Parts has built. A shared finding keeps its View long after the look has ended.
func (v *View) ReleaseIndexes() { v.indexes = nil }
