package dump

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// Diagnosis goes through all the pods of a namespace to find an operand's. The others may be another product's.

func podKey(pod *corev1.Pod) objectKey {
	return objectKey{view.PodKind.GroupKind(), pod.Namespace, pod.Name}
}

// Pick implements view.Picker.
func (r *Recorder) Pick(object metav1.Object) {
	if pod, isPod := object.(*corev1.Pod); isPod {
		r.objects[podKey(pod)] = pod
	}
}

// passOver keeps only the name and the owners of a pod that leads up to a custom resource, until the pod is picked.
func (r *Recorder) passOver(pod *corev1.Pod) {
	if r.objects[podKey(pod)] == nil && workload.IsUnready(pod) && view.HasCustomOwner(pod) {
		r.objects[podKey(pod)] = &corev1.Pod{
			TypeMeta: pod.TypeMeta,
			ObjectMeta: metav1.ObjectMeta{
				Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels, OwnerReferences: pod.OwnerReferences,
			},
		}
	}
}

func withoutLogText(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	for _, status := range workload.ContainerStatuses(pod) {
		for _, ended := range []*corev1.ContainerStateTerminated{
			status.State.Terminated,
			status.LastTerminationState.Terminated,
		} {
			if ended != nil && view.EndsWithLog(pod, status.Name, ended) {
				ended.Message = ""
			}
		}
	}
	return pod
}
