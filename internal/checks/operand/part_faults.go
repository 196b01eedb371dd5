package operand

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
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
		own.NotBefore = when.Latest(own.NotBefore,
			workload.DeploymentCondition(d, appsv1.DeploymentAvailable).LastTransitionTime.Time)
	}
	for _, job := range p.Jobs {
		own.NotBefore = when.Latest(own.NotBefore, job.CreationTimestamp.Time)
	}
	own.NotBefore = when.Latest(own.NotBefore, workload.LastStart(p.Pods), workload.LastStop(p.podsOfShortParts()))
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

func deploymentPartFault(p *Parts) *finding.Finding {
	return p.markIfOldPodsServe(ofOperand(p.Workload.Fault()))
}

// markIfOldPodsServe marks the fault of a rollout, during which every Deployment still has all its pods.
// The finding may be nil.
func (p *Parts) markIfOldPodsServe(f *finding.Finding) *finding.Finding {
	if f != nil && p.Object.Object.Health.State <= health.Ready {
		f.OldPodsStillServe = len(p.Workload.Troubled()) > 0 &&
			!slices.ContainsFunc(p.Workload.Items, func(d *appsv1.Deployment) bool {
				return d.Status.AvailableReplicas < workload.Wanted(d)
			})
	}
	return f
}

// deepestCause blames what the operand depends on before a pod that may only crash for the lack of it.
func (p *Parts) deepestCause() *finding.Finding {
	cause := p.WithCertificate(finding.Deepest(p, partChecks()))
	if cause.MayLackAnother() {
		needed := finding.Better(customPartFault(p), ownedRequestFault(p))
		if pod := podPartFault(p); !pod.MayLackAnother() {
			needed = finding.Better(needed, pod)
		}
		if needed.Definite() && needed.Culprit != cause.Culprit {
			return cause.ExplainedBy(needed)
		}
	}
	return cause
}

var diskFull = regexp.MustCompile(
	`(?i)no space left on device|not enough disk space|\b(disk|volume) (is )?full\b|out of disk space`)

// withVolumeFull gives its own reason to a fault whose pod or operand says that.
// A node's full disk shows as an eviction or a failed pull, and is left as it is.
func (p *Parts) withVolumeFull(f *finding.Finding) *finding.Finding {
	if f == nil || len(f.NestedRequests) > 0 || (f.Depth != finding.Symptom && !f.MayLackAnother()) ||
		!diskFull.MatchString(f.Quoted) {
		return f
	}
	full := *f
	claims := view.Names(p.Claims)
	if pod := view.Named(p.unreadyPods(), f.Culprit.Name); pod != nil {
		claims = workload.ClaimNames(pod)
	}
	full.Reason = reasons.Get(conditions.ReasonVolumeFull)
	full.Depth = finding.Root
	full.ReportOnlyOnEscalation = false
	full.Culprit = finding.RefToResource(p.Resource)
	if len(claims) == 1 {
		full.Culprit = finding.RefTo(view.ClaimKind, p.Namespace, claims[0])
	}
	return &full
}

func issuerPartFault(p *Parts) *finding.Finding {
	if p.Object.Object.Health.State <= health.Ready {
		return nil
	}
	return p.issuerFault()
}

// podsOfShortParts leaves out those of Deployments and Jobs.
func (p *Parts) podsOfShortParts() []*corev1.Pod {
	pods := slices.Clone(p.Pods)
	for _, set := range p.StatefulSets {
		if workload.IsShort(set) {
			pods = append(pods, p.PodsOfSet(set)...)
		}
	}
	return pods
}

func (p *Parts) unreadyPods() []*corev1.Pod { return workload.UnreadyPods(p.podsOfShortParts()) }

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
		failed := workload.JobCondition(job, batchv1.JobFailed)
		if failed != nil && failed.LastTransitionTime.Add(durations.UnrelatedFailure).Before(p.since()) {
			continue
		}
		if f := workload.JobFault(p.View, job); f != nil {
			return ofOperand(f)
		}
	}
	return nil
}

// customPartFault follows a part that is a custom resource, such as a Certificate or a database.
func customPartFault(p *Parts) (deepest *finding.Finding) {
	for _, part := range p.Custom {
		// A part that is paused never becomes an error, and must not hide a failure.
		if part.Object.Health.State != health.Paused || p.Object.Object.Health.State != health.Failed {
			deepest = finding.Better(deepest, p.Deeper(part.fault))
		}
	}
	for _, listed := range p.listed() {
		resource := odlm.Resource{
			APIVersion: listed.APIVersion,
			Kind:       listed.Kind,
			Namespace:  cmp.Or(listed.Namespace, p.Namespace),
			Name:       listed.Name,
		}
		if !listed.Troubled() || !strings.Contains(resource.APIVersion, "/") || !IsRead(resource) ||
			resource.Kind == view.JobKind.Kind || resource == p.Resource {
			continue
		}
		if p.mayRead(resource.Namespace) && p.takesPart() {
			deepest = finding.Better(deepest, p.Deeper(func() *finding.Finding { return p.faultOf(resource) }))
		}
	}
	return markIfForeign(deepest, p.GroupVersionKind().Group)
}

// markIfForeign keeps the advice on a part away from its owner's operator, which does not manage it.
// The finding may be nil.
func markIfForeign(fault *finding.Finding, ownersGroup string) *finding.Finding {
	return fault.Each(func(f *finding.Finding) {
		if f.Culprit.Group != ownersGroup && len(f.Controllers) == 0 && f.Reason.Situation == "" &&
			len(f.NestedRequests) == 0 {
			f.In(reasons.ForeignPart)
		}
	})
}

func (e *Examiner) faultOf(resource odlm.Resource) *finding.Finding {
	var object *view.Operand
	e.View.Optional(func() { object, _ = e.View.Operand(resource) })
	if object == nil {
		return nil
	}
	return e.Examine(odlm.Expected{Resource: resource}, object).fault()
}

func (o *Object) fault() *finding.Finding {
	if f := o.explain(); !f.Reason.Status.Settled() {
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
	f := p.markIfOldPodsServe(p.Workload.PodNotReady())
	if pods := p.unreadyPods(); len(pods) > 0 {
		// A lost node is a cause, and another pod's failing probe may be its effect.
		lost := slices.IndexFunc(pods, workload.NodeMayBeLost)
		if f == nil || lost >= 0 {
			pod := pods[max(lost, 0)]
			f = workload.NotReadyPod(p.View, pod)
			f.Down = p.isDownWith(pod)
		}
	}
	if f == nil {
		return nil
	}
	// Pods that keep being replaced must not hide how long the operand has been down.
	if state := p.Object.Object.Health; state.State > health.Ready && !state.InStages {
		f.Since = when.Earliest(f.Since, p.since())
	}
	f.Depth = finding.Symptom
	return f
}

// jobStillRuns names the Job that an operand is at work with, because only its log can say why that takes long.
func jobStillRuns(p *Parts) *finding.Finding {
	state := p.Object.Object.Health
	if (state.State != health.NotReady && state.Short == "") || state.InStages || state.Outdated {
		return nil
	}
	for _, job := range p.Jobs {
		// A Job that began long after the trouble, such as a backup, is not its cause.
		late := !p.since().IsZero() && job.CreationTimestamp.After(p.since().Add(durations.UnrelatedFailure))
		if f := workload.JobRuns(p.View, job); f != nil && !late {
			f.Since = when.Earliest(f.Since, p.since())
			f.Down = state.Down
			return f
		}
	}
	return nil
}

// isDownWith reports whether no peer of a pod serves. It goes by the owner, because saved files lack the ready pods.
func (p *Parts) isDownWith(pod *corev1.Pod) bool {
	for _, set := range p.StatefulSets {
		if slices.Contains(p.PodsOfSet(set), pod) {
			return set.Status.ReadyReplicas == 0
		}
	}
	return p.Object.Object.Health.Down || p.Object.Object.BuiltIn == pod
}
