package operand

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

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
	p := o.workloadsAlone()
	o.View.Optional(func() {
		for _, namespace := range p.namespaces {
			p.readPods(namespace)
		}
	})
	if o.Object.Health.State > health.Paused {
		p.readCustom(allWorkloads)
	} else {
		p.readCustom(allTrouble)
	}
	if o.Object.Health.Short != "" {
		// Saved files need not have pods, unless some are known to be missing.
		view.Parts[*corev1.Pod](o.View, view.PodKind, o.Namespace, view.Owner{}, nil)
	}
	return p
}

// workloads reads only the parts that are watched while all is well.
func (o *Object) workloads() *Parts {
	p := o.workloadsAlone()
	p.readCustom(troubledWorkloads)
	return p
}

func (o *Object) workloadsAlone() *Parts {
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

func (p *Parts) readWorkloads(namespace string) {
	p.Workload.Items = appendParts(p.Workload.Items, p, view.DeploymentKind, namespace, workload.IsTroubled)
	p.StatefulSets = appendParts(p.StatefulSets, p, view.StatefulSetKind, namespace, isShort)
	// A request's own phase does not show whether it is in trouble.
	for _, request := range appendParts(nil, p, view.RequestKind, namespace, always[metav1.Object]) {
		p.Requests = append(p.Requests, finding.RefOf(view.RequestKind, request))
	}
}

func (p *Parts) readPods(namespace string) {
	p.Claims = appendParts(p.Claims, p, view.ClaimKind, namespace, isUnbound)
	p.Pods = appendParts(p.Pods, p, view.PodKind, namespace, func(pod *corev1.Pod) bool { return !view.PodReady(pod) })
	p.Jobs = appendParts(p.Jobs, p, view.JobKind, namespace, isUnfinished)
}

func isUnbound(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Status.Phase != corev1.ClaimBound
}

func isUnfinished(job *batchv1.Job) bool {
	return workload.JobCondition(job, batchv1.JobComplete) == nil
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
		owner = p.asOwner()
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
