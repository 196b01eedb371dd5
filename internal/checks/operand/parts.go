package operand

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// Parts are the objects that an operand owns, or lists in status.service.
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
	p := o.workloads()
	o.View.Optional(func() {
		for _, namespace := range p.namespaces {
			p.readPods(namespace)
		}
	})
	if o.Object.Health.Short != "" {
		// Saved files need not have pods, unless some are known to be missing.
		view.Parts[*corev1.Pod](o.View, view.PodKind, o.Namespace, view.Owner{}, nil)
	}
	return p
}

// workloads reads only the parts that are watched while all is well.
func (o *Object) workloads() *Parts {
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
			p.readWorkloads(namespace)
		}
	})
	p.readCustom()
	return p
}

func (p *Parts) readCustom() {
	for _, kind := range p.dialect().Parts {
		candidates, _ := p.View.Operands(kind, p.Namespace)
		for _, part := range candidates {
			owned := slices.ContainsFunc(part.OwnerReferences, func(owner metav1.OwnerReference) bool {
				return owner.Kind == p.Kind && owner.Name == p.Name
			})
			if owned || slices.Contains(slices.Collect(maps.Values(part.Labels)), p.Name) {
				resource := odlm.Resource{
					APIVersion: kind.GroupVersion().String(),
					Kind:       kind.Kind,
					Namespace:  p.Namespace,
					Name:       part.Name,
				}
				p.Custom = append(p.Custom, p.Examine(odlm.Expected{Resource: resource}, part))
			}
		}
	}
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
	if !e.enters(namespace) {
		return false
	}
	gap := e.Outside(namespace)
	e.Withheld(gap)
	return gap == nil
}

func (p *Parts) readWorkloads(namespace string) {
	p.Workload.Items = appendParts(p.Workload.Items, p, view.DeploymentKind, namespace, workload.IsTroubled)
	p.StatefulSets = appendParts(p.StatefulSets, p, view.StatefulSetKind, namespace, isShort)
	// A request's own phase does not show whether it is in trouble.
	for _, request := range appendParts(nil, p, view.RequestKind, namespace, func(metav1.Object) bool { return true }) {
		p.Requests = append(p.Requests, finding.RefOf(view.RequestKind, request))
	}
}

func (p *Parts) readPods(namespace string) {
	p.Claims = appendParts(p.Claims, p, view.ClaimKind, namespace, func(c *corev1.PersistentVolumeClaim) bool {
		return c.Status.Phase != corev1.ClaimBound
	})
	p.Pods = appendParts(p.Pods, p, view.PodKind, namespace, func(pod *corev1.Pod) bool { return !view.PodReady(pod) })
	p.Jobs = appendParts(p.Jobs, p, view.JobKind, namespace, func(job *batchv1.Job) bool {
		return workload.JobCondition(job, batchv1.JobComplete) == nil
	})
}

func isShort(set *appsv1.StatefulSet) bool {
	return set.Status.ReadyReplicas < ptr.Deref(set.Spec.Replicas, 1)
}

// isShort reports whether a workload lacks pods, or replaces some.
func (p *Parts) isShort() bool {
	return len(p.Workload.Troubled()) > 0 || slices.ContainsFunc(p.StatefulSets, isShort)
}

func appendParts[T metav1.Object](
	parts []T,
	p *Parts,
	kind schema.GroupVersionKind,
	namespace string,
	troubled func(T) bool,
) []T {
	var owner view.Owner
	if namespace == p.Namespace {
		owner = view.Owner{Kind: p.GroupVersionKind().GroupKind(), Name: p.Name}
	}
	candidates, _ := view.Parts[T](p.View, kind, namespace, owner, p.listedNames[listedKey{kind.Kind, namespace}])
	for _, candidate := range candidates {
		// A pod that cannot finish its deletion may be the cause.
		counts := candidate.GetDeletionTimestamp() == nil || kind == view.PodKind
		if counts && (!troubled(candidate) || p.takesPart()) {
			parts = append(parts, candidate)
		}
	}
	return parts
}

// PodsOfSet lists the pods that a StatefulSet owns.
func (e *Examiner) PodsOfSet(set *appsv1.StatefulSet) []*corev1.Pod {
	pods, _ := view.Parts[*corev1.Pod](e.View, view.PodKind, set.Namespace, view.Owner{
		Kind: view.StatefulSetKind.GroupKind(),
		Name: set.Name,
	}, nil)
	return pods
}
