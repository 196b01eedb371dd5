package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// InTrouble reports whether a part needs a closer look. An object of any other kind always does.
func InTrouble(object metav1.Object) bool {
	switch object := object.(type) {
	case *corev1.Pod:
		return IsUnready(object)
	case *corev1.PersistentVolumeClaim:
		return object.Status.Phase != corev1.ClaimBound
	case *batchv1.Job:
		return JobCondition(object, batchv1.JobComplete) == nil
	case *appsv1.Deployment:
		return IsTroubled(object)
	case *appsv1.StatefulSet:
		return IsShort(object)
	default:
		return true
	}
}

// IsShort reports whether the StatefulSet lacks a ready pod.
func IsShort(set *appsv1.StatefulSet) bool {
	return set.Status.ReadyReplicas < ptr.Deref(set.Spec.Replicas, 1)
}

// Unfinished says what keeps a built-in object from being ready. It returns nothing only if its status proves that.
func Unfinished(object metav1.Object) string {
	if object.GetDeletionTimestamp() != nil {
		return "is being deleted"
	}
	switch object := object.(type) {
	case *corev1.Pod:
		if view.PodReady(object) && object.Status.Phase == corev1.PodRunning ||
			object.Status.Phase == corev1.PodSucceeded {
			return ""
		}
	case *corev1.PersistentVolumeClaim:
		if object.Status.Phase == corev1.ClaimBound {
			return ""
		}
		return "is not bound"
	case *batchv1.Job:
		if JobCondition(object, batchv1.JobComplete) != nil {
			return ""
		}
		return "has not finished"
	case *appsv1.Deployment:
		status := object.Status
		return unfinishedRollout(object, status.ObservedGeneration, counts{
			wanted:  Wanted(object),
			all:     status.Replicas,
			ready:   min(status.ReadyReplicas, status.AvailableReplicas),
			updated: status.UpdatedReplicas >= Wanted(object),
		})
	case *appsv1.StatefulSet:
		status := object.Status
		return unfinishedRollout(object, status.ObservedGeneration, counts{
			wanted:  ptr.Deref(object.Spec.Replicas, 1),
			all:     status.Replicas,
			ready:   status.ReadyReplicas,
			updated: setIsUpdated(object),
		})
	}
	return "is not ready"
}

type counts struct {
	wanted, all, ready int32
	updated            bool
}

func unfinishedRollout(object metav1.Object, observedGeneration int64, pods counts) string {
	switch {
	// A status that counts pods and has no observedGeneration was written by hand.
	case observedGeneration < object.GetGeneration() && (observedGeneration > 0 || pods.all == 0):
		return "has a spec on which its controller has not acted yet"
	case pods.ready < pods.wanted:
		return "is not ready"
	case !pods.updated, pods.all != pods.wanted:
		return "has not finished its rollout"
	default:
		return ""
	}
}

// setIsUpdated counts only the pods that Kubernetes would replace. An earlier dump has no revision, and no such count.
func setIsUpdated(set *appsv1.StatefulSet) bool {
	strategy := set.Spec.UpdateStrategy
	due := ptr.Deref(set.Spec.Replicas, 1)
	if strategy.RollingUpdate != nil {
		due -= ptr.Deref(strategy.RollingUpdate.Partition, 0)
	}
	return strategy.Type == appsv1.OnDeleteStatefulSetStrategyType || set.Status.UpdateRevision == "" ||
		set.Status.UpdatedReplicas >= due
}

// PodFailed explains a pod that has ended for good, or returns nil.
func PodFailed(pod *corev1.Pod) *finding.Finding {
	if pod.Status.Phase != corev1.PodFailed {
		return nil
	}
	object := finding.RefOf(view.PodKind, pod)
	if pod.Status.Reason == "Evicted" {
		return finding.New(conditions.ReasonPodEvicted, object, "Pod %s was evicted.", pod.Name).
			Quoting("The kubelet", pod.Status.Message).WithSince(unreadySince(pod)).In(reasons.PodEnded)
	}
	f := finding.New(conditions.ReasonOperandFailed, object, "Pod %s has failed.", pod.Name).
		Quoting("It", pod.Status.Message).WithSince(unreadySince(pod)).In(reasons.PodEnded)
	if exit := LastExit([]*corev1.Pod{pod}); exit != nil {
		return exit.addTo(f)
	}
	return f
}
