package workload

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/logs"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

const jobLabel = "job-name"

// JobCondition returns the Job's condition if it is True.
func JobCondition(job *batchv1.Job, conditionType batchv1.JobConditionType) *batchv1.JobCondition {
	for i, c := range job.Status.Conditions {
		if c.Type == conditionType && c.Status == corev1.ConditionTrue {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// PodsOfJob lists those of the Job's pods that can be seen.
func PodsOfJob(v *view.View, job *batchv1.Job) (pods []*corev1.Pod) {
	v.Optional(func() {
		// Only a Job with a manual selector lacks this label.
		pods, _ = v.Pods(job.Namespace, &metav1.LabelSelector{MatchLabels: map[string]string{jobLabel: job.Name}})
		if len(pods) == 0 {
			pods, _ = v.Pods(job.Namespace, job.Spec.Selector)
		}
	})
	return pods
}

// JobFault explains a Job that has given up, or whose pod cannot run.
func JobFault(v *view.View, job *batchv1.Job) *finding.Finding {
	if JobCondition(job, batchv1.JobComplete) != nil || JobCondition(job, batchv1.JobSuspended) != nil {
		return nil
	}
	pods := PodsOfJob(v, job)
	failed := JobCondition(job, batchv1.JobFailed)
	if failed == nil {
		// An Event outlives the refusal, and a saved file's ready pods are not kept.
		if len(pods) == 0 && job.Status.Active == 0 {
			return PodRefused(v, view.JobKind, job)
		}
		return FirstPodFault(v, UnreadyPods(pods))
	}
	f := finding.New(conditions.ReasonJobFailed, finding.RefOf(view.JobKind, job),
		"Job %s has failed with reason %s.", job.Name, failed.Reason).
		WithSince(failed.LastTransitionTime.Time).WithNotBefore(job.CreationTimestamp.Time)
	if exit := LastExit(pods); exit != nil {
		how := describeCode(exit.ExitCode)
		if exit.Reason == "OOMKilled" {
			how = "reason " + exit.Reason
		}
		f.Append(fmt.Sprintf("Container %s of Pod %s exited with %s.", exit.Log.Container, exit.Log.Pod, how))
		f.Log = &exit.Log
		return f.Quoting(lastSpeaker(exit.ContainerStateTerminated), exit.Message)
	}
	if refused := PodRefused(v, view.JobKind, job); refused != nil {
		return f.WithNote(refused.Message)
	}
	return f.Quoting("It", failed.Message)
}

// Exit is how a container has ended.
type Exit struct {
	*corev1.ContainerStateTerminated
	Log logs.Query
}

// LastExit returns that of the newest pod that has failed, or nil.
func LastExit(pods []*corev1.Pod) *Exit {
	for _, pod := range slices.Backward(slices.SortedFunc(slices.Values(pods), view.ByCreation[*corev1.Pod])) {
		for _, status := range ContainerStatuses(pod) {
			if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 {
				return &Exit{ended, logs.Query{Namespace: pod.Namespace, Pod: pod.Name, Container: status.Name}}
			}
		}
	}
	return nil
}

// PodRefused reads the Events of a Job or a StatefulSet that lacks a pod, because neither has a condition for that.
func PodRefused(v *view.View, kind schema.GroupVersionKind, owner metav1.Object) *finding.Finding {
	for _, event := range v.Events(kind, owner) {
		if event.Reason == "FailedCreate" {
			return finding.New(conditions.ReasonPodCreationForbidden, finding.RefOf(kind, owner),
				"%s %s is not allowed to create its pod. %s",
				kind.Kind, owner.GetName(), finding.Quote("The API server", ShortRefusal(event.Message))).
				WithNotBefore(when.Latest(owner.GetCreationTimestamp().Time, event.CreationTimestamp.Time))
		}
	}
	return nil
}
