package operand

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func jobOperand(o *Object) *finding.Finding {
	job, isJob := o.Object.BuiltIn.(*batchv1.Job)
	if !isJob {
		return nil
	}
	unfinished := workload.Unfinished(job)
	if unfinished == "" {
		return o.ready().WithSince(workload.JobCondition(job, batchv1.JobComplete).LastTransitionTime.Time)
	}
	if workload.JobCondition(job, batchv1.JobSuspended) != nil {
		return o.found(conditions.ReasonOperandNotReady, "is suspended.").In(reasons.OperandPaused)
	}
	return o.found(conditions.ReasonOperandNotReady, unfinished+".").
		ExplainedBy(o.WithCertificate(ofOperand(workload.JobFault(o.View, job))))
}

// workloadAsObject is for a built-in object that the user names. It is its own only part.
func workloadAsObject(o *Object) *finding.Finding {
	object := o.Object.BuiltIn
	if object == nil {
		return nil
	}
	if pod, isPod := object.(*corev1.Pod); isPod && pod.Status.Phase == corev1.PodFailed {
		return workload.PodFailed(pod)
	}
	unfinished := workload.Unfinished(object)
	if unfinished == "" {
		return o.unlessCrashing(o.ready())
	}
	own := o.notReady(unfinished + ".").WithNotBefore(when.Latest(o.created(), view.SpecChanged(object)))
	// The user asks about this spec, so it does not help that the pods of an earlier one serve.
	return o.explainSymptom(own).Each(func(f *finding.Finding) { f.OldPodsStillServe = false })
}

// unlessCrashing finds a container that is Ready only between two crashes.
func (o *Object) unlessCrashing(ready *finding.Finding) *finding.Finding {
	for _, pod := range o.ownPods() {
		if loop := workload.BetweenCrashes(o.View, pod); loop != nil && !loop.Unconfirmed {
			return ofOperand(loop).WithFallback(o.waiting("has a container that has crashed again and again."))
		}
	}
	return ready
}

func (o *Object) ownPods() (pods []*corev1.Pod) {
	o.View.Optional(func() {
		switch object := o.Object.BuiltIn.(type) {
		case *corev1.Pod:
			pods = []*corev1.Pod{object}
		case *appsv1.Deployment:
			pods, _ = (&workload.Deployments{View: o.View}).Pods(object)
		case *appsv1.StatefulSet:
			pods = o.PodsOfSet(object)
		}
	})
	return pods
}
