package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// ScaledDown is the finding for an operator whose Deployment wants no pod. Only an Event dates that.
func ScaledDown(v *view.View, d *appsv1.Deployment) *finding.Finding {
	f := finding.New(conditions.ReasonOperatorScaledDown, finding.RefOf(view.DeploymentKind, d),
		"Deployment %s is scaled to zero replicas, so the operator does not run.", d.Name).
		WithNotBefore(view.SpecChanged(d))
	v.Optional(func() {
		events := v.Events(view.DeploymentKind, d)
		if len(events) > 0 && strings.HasPrefix(events[0].Message, "Scaled down") {
			f.Since = when.Latest(events[0].LastTimestamp.Time, f.NotBefore)
		}
	})
	return f
}

// rollout is one Deployment that is not as it should be.
type rollout struct {
	*Deployments
	deployment *appsv1.Deployment
}

// Fault explains the first Deployment whose pods cannot run.
func (w *Deployments) Fault() *finding.Finding {
	for _, d := range w.Troubled() {
		if f := finding.First(rollout{w, d}, deploymentChecks()); f != nil {
			return f
		}
	}
	return nil
}

func podCreationForbidden(r rollout) *finding.Finding {
	c := DeploymentCondition(r.deployment, appsv1.DeploymentReplicaFailure)
	if c.Status != corev1.ConditionTrue || c.Reason == "FailedDelete" {
		return nil
	}
	return finding.New(conditions.ReasonPodCreationForbidden, finding.RefOf(view.DeploymentKind, r.deployment),
		"Deployment %s is not allowed to create its pod. %s", r.deployment.Name,
		finding.Quote("The API server", ShortRefusal(c.Message))).
		WithSince(c.LastTransitionTime.Time)
}

// podFault prefers the Deployment's date, because that stays when a pod is replaced.
func podFault(r rollout) *finding.Finding {
	pods, _ := r.Pods(r.deployment)
	unready := UnreadyPods(pods)
	down := UnavailableSince(r.deployment)
	f := FirstPodFault(r.View, unready)
	switch {
	case f == nil:
		return nil
	case !slices.ContainsFunc(unready, func(pod *corev1.Pod) bool { return !lateStart(pod).After(down) }):
		// The Deployment was down for another reason before its pods could begin.
		return f
	case f.Reason.Crash:
		// A container that is Ready at each start resets the Deployment's date too.
		return f.WithSince(when.Earliest(down, f.Since))
	default:
		return f.WithSince(when.FirstKnown(down, f.Since))
	}
}

// PodNotReady describes the first pod that is not ready, and shows no fault.
func (w *Deployments) PodNotReady() *finding.Finding {
	for _, d := range w.Troubled() {
		pods, _ := w.Pods(d)
		unready := UnreadyPods(pods)
		if len(unready) == 0 {
			continue
		}
		f := NotReadyPod(w.View, unready[0])
		f.Down = IsDown(d)
		// After a shutdown the Deployment has been down for hours, and a pod that has just begun needs its time.
		f.Since = when.Latest(when.FirstKnown(UnavailableSince(d), f.Since), LastStart(unready))
		return f
	}
	return nil
}

// Waiting names the Deployment that is waited for. The rollout began no earlier than start.
func (w *Deployments) Waiting(start time.Time) *finding.Finding {
	const message = "Deployment %s has not finished its rollout."
	unfinished := func(d *appsv1.Deployment) bool { return IsTroubled(d) || IsUpdating(d) }
	if i := slices.IndexFunc(w.Items, unfinished); i >= 0 {
		d := w.Items[i]
		f := finding.New(conditions.ReasonWaitingForDeployment, finding.RefOf(view.DeploymentKind, d), message, d.Name).
			WithSince(when.FirstKnown(UnavailableSince(d), start)).WithNotBefore(d.CreationTimestamp.Time)
		pods, gap := w.Pods(d)
		if started := LastStart(UnreadyPods(pods)); started.After(f.Since.Add(durations.BackOffReset)) {
			f.Since = started
		}
		f.Down = IsDown(d)
		f.Inconclusive = gap == nil && !slices.ContainsFunc(pods, view.PodReady)
		return f
	}
	if w.Gap != nil {
		return finding.New(conditions.ReasonWaitingForDeployment, w.Unseen,
			"The CSV waits for Deployment %s.", w.Unseen.Name).WithSince(start)
	}
	return nil
}

// HiddenCause returns what could hide a fault of the Deployments, or nil.
func (w *Deployments) HiddenCause() *view.Gap {
	gap := w.Gap
	for _, d := range w.Troubled() {
		_, podsGap := w.Pods(d)
		gap = cmp.Or(gap, podsGap)
	}
	return gap
}

// evictedAgainAndAgain needs two recent evictions, because an evicted pod is kept for days.
func evictedAgainAndAgain(r rollout) *finding.Finding {
	pods, _ := r.Pods(r.deployment)
	down := UnavailableSince(r.deployment)
	evicted := slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return pod.Status.Reason != "Evicted" || unreadySince(pod).Add(durations.UnrelatedFailure).Before(down)
	})
	if len(evicted) < 2 || down.IsZero() {
		return nil
	}
	slices.SortFunc(evicted, view.ByCreation[*corev1.Pod])
	// Each pod is replaced, so the culprit is the first of the series.
	return finding.New(conditions.ReasonPodEvicted, finding.RefOf(view.PodKind, evicted[0]),
		"The pods of Deployment %s keep being evicted. %s",
		r.deployment.Name, finding.Quote("The kubelet", evicted[0].Status.Message)).WithSince(down)
}

// RolloutFault explains the Deployments of a Helm operator, or of a running one that replaces its pod.
func (w *Deployments) RolloutFault() *finding.Finding {
	if f := w.Fault(); f != nil {
		return f
	}
	return w.PodNotReady()
}
