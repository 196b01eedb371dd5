package operand

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// Parts are the objects that an operand owns, or lists in status.service. Custom has those that a lineage shows.
type Parts struct {
	*Object
	Claims       []*corev1.PersistentVolumeClaim
	Workload     workload.Deployments
	StatefulSets []*appsv1.StatefulSet
	Pods         []*corev1.Pod
	Jobs         []*batchv1.Job
	Requests     []finding.Ref
	Custom       []*Object

	namespaces  []string
	listedNames map[listedKey][]string
}

// Parts reads all of the object's parts.
func (o *Object) Parts() *Parts {
	p := o.located()
	p.readBuiltIn(allTrouble)
	if o.Object.Health.State > health.Paused {
		p.readCustom(allWorkloads)
	} else {
		p.readCustom(allTrouble)
	}
	if o.Object.Health.Short != "" {
		// Saved files need not have pods, unless some are known to be missing.
		view.Parts[*corev1.Pod](o.View, view.AllOf(view.PodKind, o.Namespace), view.Owner{}, nil)
	}
	return p
}

// partsIfTroubled is for an object that seems well. While its parts are too, it needs no watch in their namespaces.
func (o *Object) partsIfTroubled(r reach) *Parts {
	p := o.located()
	p.readCustom(r)
	if len(p.Custom) > 0 || p.hasTrouble(r) {
		p.readBuiltIn(r)
	}
	return p
}

func (p *Parts) hasTrouble(r reach) (found bool) {
	p.View.Optional(func() {
		for _, namespace := range p.namespaces {
			for _, kind := range r.kinds() {
				parts := partsIn[metav1.Object](p, view.AllOf(kind, namespace).OnlyTroubled())
				found = found || slices.ContainsFunc(parts, workload.InTrouble)
			}
		}
	})
	return found
}

// located finds the namespaces of the object's parts, and the requests among them.
func (o *Object) located() *Parts {
	p := &Parts{Object: o, Workload: workload.Deployments{View: o.View}, listedNames: map[listedKey][]string{}}
	namespaces := []string{o.Namespace}
	considered := map[string]bool{o.Namespace: true}
	for _, listed := range o.listed() {
		key := listedKey{listed.Kind, cmp.Or(listed.Namespace, o.Namespace)}
		p.listedNames[key] = append(p.listedNames[key], listed.Name)
		mayHideTrouble := slices.Contains(
			[]string{view.DeploymentKind.Kind, view.StatefulSetKind.Kind, view.RequestKind.Kind}, listed.Kind)
		if !considered[key.namespace] && (listed.Troubled() || mayHideTrouble) {
			considered[key.namespace] = true
			namespaces = append(namespaces, key.namespace)
		}
	}
	p.namespaces = slices.DeleteFunc(namespaces, func(namespace string) bool { return !o.mayRead(namespace) })
	o.View.Optional(func() {
		for _, namespace := range p.namespaces {
			// A request's own phase does not show whether it is in trouble.
			for _, request := range appendParts[metav1.Object](nil, p, view.RequestKind, namespace) {
				p.Requests = append(p.Requests, finding.RefOf(view.RequestKind, request))
			}
		}
	})
	return p
}

func (p *Parts) readCustom(r reach) {
	if p.Object.Object.BuiltIn != nil || !slices.Contains(p.namespaces, p.Namespace) {
		return
	}
	for _, part := range p.lineageIn(p.Namespace, r).partsOf(p.asOwner()) {
		current := part.DeletionTimestamp == nil && !health.DialectOf(part.GroupVersionKind()).OnlyRecord
		if current && (part.Health.State == health.Ready || p.takesPart()) {
			p.Custom = append(p.Custom, p.examinePart(part))
		}
	}
}

func (o *Object) asOwner() view.Owner {
	return view.Owner{Kind: o.GroupVersionKind().GroupKind(), Name: o.Name}
}

type listedKey struct{ kind, namespace string }

func (o *Object) listed() []health.Service {
	if o.Object.BuiltIn != nil {
		return []health.Service{{Kind: o.Kind, Name: o.Name}}
	}
	if service := o.Object.Status.Service; service != nil {
		return service.Managed
	}
	return nil
}

func (e *Examiner) mayRead(namespace string) bool {
	if !e.Enters(namespace) {
		return false
	}
	gap := e.View.Outside(namespace)
	e.Withheld(gap)
	return gap == nil
}

func (p *Parts) readBuiltIn(r reach) {
	p.View.Optional(func() {
		for _, namespace := range p.namespaces {
			p.Workload.Items = appendParts(p.Workload.Items, p, view.DeploymentKind, namespace)
			p.StatefulSets = appendParts(p.StatefulSets, p, view.StatefulSetKind, namespace)
			if r != troubledWorkloads {
				p.Claims = appendParts(p.Claims, p, view.ClaimKind, namespace)
				p.Pods = appendParts(p.Pods, p, view.PodKind, namespace)
				p.Jobs = appendParts(p.Jobs, p, view.JobKind, namespace)
			}
		}
	})
}

// isShort reports whether a workload lacks pods, or replaces some.
func (p *Parts) isShort() bool {
	return len(p.Workload.Troubled()) > 0 || slices.ContainsFunc(p.StatefulSets, workload.IsShort)
}

func partsIn[T metav1.Object](p *Parts, query view.Query) []T {
	var owner view.Owner
	if query.Namespace == p.Namespace {
		owner = p.asOwner()
	}
	parts, _ := view.Parts[T](p.View, query, owner, p.listedNames[listedKey{query.Kind.Kind, query.Namespace}])
	return parts
}

func appendParts[T metav1.Object](parts []T, p *Parts, kind schema.GroupVersionKind, namespace string) []T {
	for _, candidate := range partsIn[T](p, view.AllOf(kind, namespace)) {
		// A pod that cannot finish its deletion may be the cause.
		counts := candidate.GetDeletionTimestamp() == nil || kind == view.PodKind
		if counts && (!workload.InTrouble(candidate) || p.takesPart()) {
			parts = append(parts, candidate)
		}
	}
	return parts
}

// PodsOfSet lists the pods that a StatefulSet owns.
func (e *Examiner) PodsOfSet(set *appsv1.StatefulSet) []*corev1.Pod {
	pods, _ := view.Parts[*corev1.Pod](e.View, view.AllOf(view.PodKind, set.Namespace), view.Owner{
		Kind: view.StatefulSetKind.GroupKind(),
		Name: set.Name,
	}, nil)
	return pods
}
