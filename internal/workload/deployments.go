// Package workload explains a Pod, Deployment, Job or claim, whoever owns it.
package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// Deployments is an operator's Deployments.
type Deployments struct {
	View   *view.View
	Items  []*appsv1.Deployment
	Absent []finding.Ref
	// Unseen is a Deployment that Gap hides.
	Unseen finding.Ref
	Gap    *view.Gap
}

// Add appends the Deployments of an older version. Absent, Unseen and Gap stay those of the newest version,
// because OLM may already have deleted the Deployments of an older one.
func (w *Deployments) Add(other Deployments) {
	if w.View == nil {
		*w = other
		return
	}
	for _, deployment := range other.Items {
		if !slices.Contains(w.Items, deployment) {
			w.Items = append(w.Items, deployment)
		}
	}
}

// Wanted is the Deployment's number of replicas.
func Wanted(d *appsv1.Deployment) int32 {
	if d.Spec.Replicas == nil {
		return 1
	}
	return max(*d.Spec.Replicas, 0)
}

// DeploymentCondition returns the condition of that type, or a zero one.
func DeploymentCondition(
	d *appsv1.Deployment,
	conditionType appsv1.DeploymentConditionType,
) appsv1.DeploymentCondition {
	for _, c := range d.Status.Conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return appsv1.DeploymentCondition{}
}

// IsDown is false for a Deployment with no status, because nothing is known of that.
func IsDown(d *appsv1.Deployment) bool {
	observed := len(d.Status.Conditions) > 0 || d.Status.Replicas > 0
	return observed && Wanted(d) > 0 && d.Status.AvailableReplicas == 0 &&
		(d.Status.UnavailableReplicas > 0 ||
			DeploymentCondition(d, appsv1.DeploymentAvailable).Status != corev1.ConditionTrue)
}

func isRollingOut(d *appsv1.Deployment) bool {
	return d.Status.UnavailableReplicas > 0 && d.Status.Replicas > d.Status.UpdatedReplicas
}

// IsTroubled reports whether the Deployment is short of pods, or replaces some.
func IsTroubled(d *appsv1.Deployment) bool {
	return d.Status.AvailableReplicas < Wanted(d) || d.Status.UnavailableReplicas > 0 ||
		d.Status.Replicas > max(d.Status.UpdatedReplicas, Wanted(d))
}

// IsUpdating reports whether some pod is not of the present spec yet, or the controller has not seen that spec.
// A status with no observedGeneration was written by hand, and says neither.
func IsUpdating(d *appsv1.Deployment) bool {
	status := d.Status
	return status.ObservedGeneration > 0 && (status.ObservedGeneration < d.Generation ||
		status.UpdatedReplicas < status.Replicas)
}

// Down reports whether any of the Deployments has no available pod.
func (w *Deployments) Down() bool { return slices.ContainsFunc(w.Items, IsDown) }

// RollingOut reports whether a new pod has yet to replace an old one.
func (w *Deployments) RollingOut() bool { return slices.ContainsFunc(w.Items, isRollingOut) }

// ScaledToZero reports whether any of the Deployments wants no pod.
func (w *Deployments) ScaledToZero() bool {
	return slices.ContainsFunc(w.Items, func(d *appsv1.Deployment) bool { return Wanted(d) == 0 })
}

// Troubled lists the Deployments that IsTroubled accepts.
func (w *Deployments) Troubled() []*appsv1.Deployment {
	return slices.DeleteFunc(slices.Clone(w.Items), func(d *appsv1.Deployment) bool { return !IsTroubled(d) })
}

// KnownHealthy reports whether all the Deployments are seen, and none is troubled.
func (w *Deployments) KnownHealthy() bool { return w.Gap == nil && len(w.Troubled()) == 0 }

// AvailableSince is when the last of the Deployments became available.
func (w *Deployments) AvailableSince() (since time.Time) {
	for _, d := range w.Items {
		if c := DeploymentCondition(d, appsv1.DeploymentAvailable); c.Status == corev1.ConditionTrue {
			since = when.Latest(since, c.LastTransitionTime.Time)
		}
	}
	return since
}

// UnavailableSince is zero while an older pod keeps the Deployment available.
func UnavailableSince(d *appsv1.Deployment) time.Time {
	if c := DeploymentCondition(d, appsv1.DeploymentAvailable); c.Status == corev1.ConditionFalse {
		return c.LastTransitionTime.Time
	}
	return time.Time{}
}

// Pods lists one Deployment's pods.
func (w *Deployments) Pods(d *appsv1.Deployment) ([]*corev1.Pod, *view.Gap) {
	pods, gap := w.View.Pods(d.Namespace, d.Spec.Selector)
	return podsOf(d, pods), gap
}

// podsOf leaves out the pods of other Deployments, because many operators use the same selector.
func podsOf(d *appsv1.Deployment, pods []*corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		if len(pod.OwnerReferences) == 0 {
			return false
		}
		owner := pod.OwnerReferences[0]
		hash, ours := strings.CutPrefix(owner.Name, d.Name+"-")
		return owner.Kind != "ReplicaSet" || !ours || strings.Contains(hash, "-")
	})
}

// HasRun reports whether the Deployment's last rollout was complete.
func HasRun(d *appsv1.Deployment) bool {
	return DeploymentCondition(d, appsv1.DeploymentProgressing).Reason == "NewReplicaSetAvailable"
}

// NewestStart is when the newest of the Deployments' containers began to run. All is false while one does not.
func (w *Deployments) NewestStart() (newest time.Time, all bool, gap *view.Gap) {
	all = true
	for _, d := range w.Items {
		pods, hidden := w.Pods(d)
		gap = cmp.Or(gap, hidden)
		for _, pod := range pods {
			for _, status := range pod.Status.ContainerStatuses {
				running := status.State.Running
				switch {
				case pod.DeletionTimestamp != nil || pod.Status.Phase != corev1.PodRunning:
				case running == nil:
					all = false
				default:
					newest = when.Latest(newest, running.StartedAt.Time)
				}
			}
		}
	}
	return newest, all, gap
}
