package operand

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/finding"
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
	pods := slices.Clone(p.Pods)
	for _, set := range p.StatefulSets {
		pods = append(pods, p.PodsOfSet(set)...)
	}
	return workload.UnreadyPods(pods)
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
		if p.mayRead(resource.Namespace) && p.takesPart() {
			deepest = finding.Better(deepest, p.Deeper(func() *finding.Finding { return p.faultOf(resource) }))
		}
	}
	return deepest
}

func (e *Examiner) faultOf(resource odlm.Resource) *finding.Finding {
	var object *view.Operand
	var gap *view.Gap
	if e.View.Speculating(func() { object, gap = e.View.Operand(resource) }); object == nil {
		e.Missed(gap)
		return nil
	}
	if f := e.Examine(odlm.Expected{Resource: resource}, object).explain(); !f.Reason.Status.Settled() {
		return f
	}
	return nil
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
