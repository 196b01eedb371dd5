package operand

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// ofOperand selects the advice for an operand's pod. The finding may be nil.
func ofOperand(f *finding.Finding) *finding.Finding {
	if f == nil {
		return nil
	}
	return f.In(reasons.OperandsPod)
}

// Parts are the objects that an operand owns, or lists in status.service. They are read only while it is in trouble.
type Parts struct {
	*Object
	Claims       []*corev1.PersistentVolumeClaim
	Workload     workload.Deployments
	StatefulSets []*appsv1.StatefulSet
	Pods         []*corev1.Pod
	Jobs         []*batchv1.Job
	Requests     []finding.Ref
}

// Parts reads the object's parts.
func (o *Object) Parts() *Parts {
	v := o.View
	p := &Parts{Object: o, Workload: workload.Deployments{View: v}}
	namespaces := []string{o.Namespace}
	for _, listed := range o.listed() {
		if listed.Troubled() && listed.Namespace != "" && !slices.Contains(namespaces, listed.Namespace) {
			namespaces = append(namespaces, listed.Namespace)
		}
	}
	v.Speculating(func() {
		for _, namespace := range namespaces {
			p.Claims = appendParts(p.Claims, o, view.ClaimKind, namespace, v.Claims)
			p.Workload.Items = appendParts(p.Workload.Items, o, view.DeploymentKind, namespace, v.Deployments)
			p.StatefulSets = appendParts(p.StatefulSets, o, view.StatefulSetKind, namespace, v.StatefulSets)
			p.Pods = appendParts(p.Pods, o, view.PodKind, namespace, v.AllPods)
			p.Jobs = appendParts(p.Jobs, o, view.JobKind, namespace, v.Jobs)
			for _, request := range appendParts(nil, o, view.RequestKind, namespace, v.Requests) {
				p.Requests = append(p.Requests, finding.RefOf(view.RequestKind, request))
			}
		}
	})
	return p
}

func (o *Object) listed() []health.Service {
	if service := o.Object.Status.Service; service != nil {
		return service.Managed
	}
	return nil
}

func appendParts[T metav1.Object](parts []T, o *Object, kind schema.GroupVersionKind, namespace string, list func(string) ([]T, *view.Gap)) []T {
	candidates, _ := list(namespace)
	for _, candidate := range candidates {
		listed := slices.ContainsFunc(o.listed(), func(part health.Service) bool {
			return part.Kind == kind.Kind && part.Name == candidate.GetName() && cmp.Or(part.Namespace, o.Namespace) == namespace
		})
		// A pod that cannot finish its deletion may be the cause.
		counts := candidate.GetDeletionTimestamp() == nil || kind == view.PodKind
		if counts && (listed || (namespace == o.Namespace && view.OwnedBy(candidate, o.GroupVersionKind().GroupKind(), o.Name))) {
			parts = append(parts, candidate)
		}
	}
	return parts
}

// dated gives the operand's own finding the latest date of its parts, because status.service has none.
func (p *Parts) dated(own *finding.Finding) *finding.Finding {
	for _, d := range p.Workload.Items {
		own.NotBefore = when.Latest(own.NotBefore, workload.DeploymentCondition(d, appsv1.DeploymentAvailable).LastTransitionTime.Time)
	}
	for _, job := range p.Jobs {
		own.NotBefore = when.Latest(own.NotBefore, job.CreationTimestamp.Time)
	}
	own.Inconclusive = len(p.Workload.Troubled()) > 0
	return own
}

func (p *Parts) firstClaimFault(accept func(*finding.Finding) bool) *finding.Finding {
	for _, claim := range p.Claims {
		if f := workload.ClaimFault(p.View, claim); f != nil && accept(f) {
			return f
		}
	}
	return nil
}

func claimRefused(p *Parts) *finding.Finding {
	return p.firstClaimFault(func(f *finding.Finding) bool { return !f.LacksDetail })
}

// claimPending comes late, because a claim with no Events may only wait for a pod that cannot start.
func claimPending(p *Parts) *finding.Finding {
	return p.firstClaimFault(func(*finding.Finding) bool { return true })
}

func deploymentPartFault(p *Parts) *finding.Finding { return ofOperand(p.Workload.Fault()) }

// unreadyPods leaves out those of Deployments and Jobs.
func (p *Parts) unreadyPods() []*corev1.Pod {
	pods := p.Pods
	for _, set := range p.StatefulSets {
		pods = slices.Concat(pods, p.PodsOfSet(set))
	}
	return workload.UnreadyPods(pods)
}

// PodsOfSet lists the pods that a StatefulSet owns.
func (p *Parts) PodsOfSet(set *appsv1.StatefulSet) []*corev1.Pod {
	all, _ := p.View.AllPods(set.Namespace)
	return slices.DeleteFunc(all, func(pod *corev1.Pod) bool { return !view.OwnedBy(pod, view.StatefulSetKind.GroupKind(), set.Name) })
}

func podPartFault(p *Parts) *finding.Finding {
	return ofOperand(workload.FirstPodFault(p.View, p.unreadyPods()))
}

func statefulSetRefused(p *Parts) *finding.Finding {
	for _, set := range p.StatefulSets {
		if set.Status.Replicas < ptr.Deref(set.Spec.Replicas, 1) {
			if f := workload.PodRefused(p.View, view.StatefulSetKind, set); f != nil {
				return ofOperand(f)
			}
		}
	}
	return nil
}

func jobPartFault(p *Parts) *finding.Finding {
	for _, job := range p.Jobs {
		// The operand has been ready since an old Job failed, such as a backup, so that Job is not the cause.
		if failed := workload.JobCondition(job, batchv1.JobFailed); failed != nil && failed.LastTransitionTime.Add(time.Hour).Before(p.since()) {
			continue
		}
		if f := workload.JobFault(p.View, job); f != nil {
			return ofOperand(f)
		}
	}
	return nil
}

// customPartFault follows a listed part that is a custom resource, such as a Certificate or a Route.
func customPartFault(p *Parts) (deepest *finding.Finding) {
	for _, listed := range p.listed() {
		resource := odlm.Resource{APIVersion: listed.APIVersion, Kind: listed.Kind, Namespace: cmp.Or(listed.Namespace, p.Namespace), Name: listed.Name}
		if !listed.Troubled() || !strings.Contains(resource.APIVersion, "/") || !IsRead(resource) || resource.Kind == view.JobKind.Kind || resource == p.Resource {
			continue
		}
		var object *view.Operand
		if p.View.Speculating(func() { object, _ = p.View.Operand(resource) }); object == nil {
			continue
		}
		if f := p.Examine(odlm.Expected{Resource: resource}, object).explain(); !f.Reason.Status.Settled() {
			deepest = finding.Better(deepest, f)
		}
	}
	return deepest
}

func ownedRequestFault(p *Parts) (deepest *finding.Finding) {
	for _, request := range p.Requests {
		deepest = finding.Better(deepest, p.CauseIn(request))
	}
	return deepest
}

func partNotReady(p *Parts) *finding.Finding {
	f := p.Workload.PodNotReady()
	if pods := p.unreadyPods(); f == nil && len(pods) > 0 {
		f = workload.NotReadyPod(p.View, pods[0])
	}
	if f != nil {
		// Pods that keep being replaced must not hide how long the operand has been down.
		f.Since, f.Depth = when.Earliest(f.Since, p.since()), finding.Symptom
	}
	return f
}
