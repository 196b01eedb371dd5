package view

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fence keeps look-ups to the namespaces whose text may be shown, so that no check can forget to ask.
// The zero value lets all through.
type fence struct {
	inTenant func(namespace string) bool
	opened   []string
	answers  Answers
}

// Answers says of some namespaces whether they are in the tenant.
type Answers map[string]bool

// Fenced runs read, whose look-ups in other namespaces get a gap. With nil, it may read all.
func (v *View) Fenced(inTenant func(namespace string) bool, read func()) {
	outer := v.fence
	v.fence = fence{inTenant: inTenant}
	read()
	v.fence = outer
}

// Unfenced runs read, whose caller must show nothing of what it finds.
func (v *View) Unfenced(read func()) { v.Fenced(nil, read) }

// Opening runs read, which may also look into those namespaces. What a caller has opened is closed meanwhile,
// because a name leads only into the namespace of its author.
func (v *View) Opening(namespaces []string, read func()) {
	outer := v.fence.opened
	v.fence.opened = namespaces
	read()
	v.fence.opened = outer
}

// InTenant reports whether all of a namespace's text may be shown.
func (v *View) InTenant(namespace string) bool {
	if v.fence.inTenant == nil {
		return true
	}
	inside := v.fence.inTenant(namespace)
	if v.fence.answers != nil {
		v.fence.answers[namespace] = inside
	}
	return inside
}

// Outside returns a gap for a namespace that is neither opened nor in the tenant.
func (v *View) Outside(namespace string) *Gap {
	if namespace == "" || slices.Contains(v.fence.opened, namespace) || v.InTenant(namespace) {
		return nil
	}
	return &Gap{Obstacle: OtherTenant, Namespace: namespace}
}

// Asking runs read, and returns what it was told about the tenant.
func (v *View) Asking(read func()) Answers {
	outer := v.fence.answers
	inner := Answers{}
	v.fence.answers = inner
	read()
	v.fence.answers = outer
	if outer != nil {
		maps.Copy(outer, inner)
	}
	return inner
}

// Agrees reports whether the present tenant gives the same answers, and so may share a result.
func (v *View) Agrees(earlier Answers) bool {
	for namespace, inside := range earlier {
		if v.InTenant(namespace) != inside {
			return false
		}
	}
	return true
}

func (v *View) readInside(query Query) ([]metav1.Object, *Gap) {
	if gap := v.Outside(query.Namespace); gap != nil {
		return nil, gap
	}
	objects, gap := v.Source.Read(query)
	if query.Namespace == "" && v.fence.inTenant != nil {
		objects = slices.DeleteFunc(slices.Clone(objects), func(object metav1.Object) bool {
			return v.Outside(object.GetNamespace()) != nil
		})
	}
	return objects, gap
}
