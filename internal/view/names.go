package view

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

type namedObject interface{ GetName() string }

// Named returns the object of that name, or nil.
func Named[T namedObject](objects []T, name string) (none T) {
	for _, object := range objects {
		if object.GetName() == name {
			return object
		}
	}
	return none
}

// Names lists the objects' names.
func Names[T namedObject](objects []T) []string {
	all := make([]string, len(objects))
	for i, object := range objects {
		all[i] = object.GetName()
	}
	return all
}

// ByCreation puts the older object first.
func ByCreation[T metav1.Object](a, b T) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
		cmp.Compare(a.GetName(), b.GetName()))
}

// KeyOf returns an object's namespace and name.
func KeyOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}
