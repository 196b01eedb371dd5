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

// HasCustomOwner reports whether a custom resource owns the object.
func HasCustomOwner(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(),
		func(ref metav1.OwnerReference) bool { return IsCustom(OwnerOf(ref).Kind) })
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

// AllOf selects the objects of a kind in a namespace, whoever has made them.
func AllOf(kind schema.GroupVersionKind, namespace string) Query {
	return Query{Kind: kind, Namespace: namespace, Thorough: kind == DeploymentKind || !HasOwnType(kind.GroupKind())}
}

// OnlyTroubled returns the query for a caller that looks at no healthy object.
func (q Query) OnlyTroubled() Query {
	q.Only = Troubled
	return q
}

// Each goes through the query's objects, and copies nothing.
func Each[T metav1.Object](v *View, query Query) iter.Seq[T] {
	return func(yield func(T) bool) {
		objects, _ := v.read(query)
		for _, object := range objects {
			if typed, ok := object.(T); ok && !yield(typed) {
				return
			}
		}
	}
}

// Picker is a Source that wants to know which objects of a list Parts has chosen.
type Picker interface{ Pick(metav1.Object) }

// Parts lists those of the query's objects that have the owner, or one of the names.
func Parts[T metav1.Object](v *View, query Query, owner Owner, names []string) (parts []T, gap *Gap) {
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
		if picker, ok := v.Source.(Picker); ok {
			picker.Pick(objects[i])
		}
	}
	return parts, gap
}

// ReleaseIndexes frees what Parts has built. A shared finding keeps its View long after the look has ended.
func (v *View) ReleaseIndexes() { v.indexes = nil }
