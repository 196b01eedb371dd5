package workload

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// manyRestarts prove a crash loop.
const manyRestarts = 3

// lateStart is when the pod got its node or its sandbox, if that was long after its creation,
// as it is after a shutdown. Otherwise it is zero.
func lateStart(pod *corev1.Pod) (latest time.Time) {
	for _, step := range []corev1.PodConditionType{corev1.PodScheduled, corev1.PodReadyToStartContainers} {
		c := view.PodCondition(pod, step)
		if c.Status == corev1.ConditionTrue &&
			c.LastTransitionTime.Sub(pod.CreationTimestamp.Time) > durations.BackOffReset {
			latest = when.Latest(latest, c.LastTransitionTime.Time)
		}
	}
	return latest
}

// LastStart is when the newest of the pods began, or began again after its node was down.
func LastStart(pods []*corev1.Pod) (latest time.Time) {
	for _, pod := range pods {
		latest = when.Latest(latest, pod.CreationTimestamp.Time, lateStart(pod))
		for _, status := range ContainerStatuses(pod) {
			for _, ended := range []*corev1.ContainerStateTerminated{
				status.State.Terminated,
				status.LastTerminationState.Terminated,
			} {
				if ended != nil && lostWithNode(ended) {
					latest = when.Latest(latest, ended.FinishedAt.Time)
				}
			}
			running := status.State.Running
			last := status.LastTerminationState.Terminated
			if running != nil &&
				(last == nil || running.StartedAt.Sub(last.FinishedAt.Time) > durations.LongestBackOff ||
					lostWithNode(last)) {
				latest = when.Latest(latest, running.StartedAt.Time)
			}
		}
	}
	return latest
}

// LastStop is when the last of the pods that are being deleted stopped being ready.
func LastStop(pods []*corev1.Pod) (latest time.Time) {
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil {
			latest = when.Latest(latest, unreadySince(pod))
		}
	}
	return latest
}
