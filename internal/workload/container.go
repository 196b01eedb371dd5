package workload

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

type container struct {
	podState
	status corev1.ContainerStatus
}

func (c container) spec() corev1.Container {
	for _, spec := range slices.Concat(c.pod.Spec.InitContainers, c.pod.Spec.Containers) {
		if spec.Name == c.status.Name {
			return spec
		}
	}
	return corev1.Container{}
}

func (c container) found(reason, what string) *finding.Finding {
	return finding.New(reason, finding.RefOf(view.PodKind, c.pod), "Container %s of Pod %s %s", c.status.Name, c.pod.Name, what)
}

func (c container) fault() *finding.Finding {
	state, last := c.status.State, c.status.LastTerminationState.Terminated
	switch {
	case c.status.Ready:
		return nil
	case state.Waiting != nil:
		return c.waitingFault(*state.Waiting, last)
	case state.Terminated != nil && state.Terminated.ExitCode != 0 && (c.status.RestartCount > 0 || state.Terminated.Reason == "OOMKilled"):
		return c.crash(state.Terminated)
	case state.Running != nil && c.status.RestartCount > 1 && last != nil && !last.FinishedAt.Add(time.Minute).Before(unreadySince(c.pod)):
		// The container runs between two back-offs. The kubelet resets its back-off after a run of ten minutes, so the finding expires.
		f := c.crash(last)
		if f != nil && !state.Running.StartedAt.IsZero() {
			f.Expires = state.Running.StartedAt.Add(15 * time.Minute)
		}
		return f
	default:
		return nil
	}
}

func (c container) waitingFault(waiting corev1.ContainerStateWaiting, last *corev1.ContainerStateTerminated) *finding.Finding {
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		message := pullBackOff.ReplaceAllString(waiting.Message, "")
		f := c.found(conditions.ReasonImagePullFailed, fmt.Sprintf("cannot pull image %s. %s", cmp.Or(c.spec().Image, c.status.Image), finding.Quote("The kubelet", message)))
		f.LacksDetail, f.OfVersion = message == "", waiting.Reason == "InvalidImageName" || imageNotFound.MatchString(message)
		return f
	case "CrashLoopBackOff":
		if last == nil || lostWithNode(last) {
			return c.found(conditions.ReasonCrashLooping, "keeps exiting.")
		}
		f := c.crash(last)
		// A container that is Ready at each start resets the pod's condition, but the longest back-off proves the loop old.
		if longestBackOff.MatchString(waiting.Message) && !last.FinishedAt.IsZero() {
			f.Since = last.FinishedAt.Add(-5 * time.Minute)
		}
		return f
	case "PostStartHookError":
		return c.found(conditions.ReasonCrashLooping, "is stopped because its postStart hook fails.").In(reasons.KilledByKubelet)
	case "RunContainerError":
		if last != nil {
			return c.crash(last)
		}
		fallthrough
	case "CreateContainerConfigError", "CreateContainerError":
		return c.found(conditions.ReasonContainerConfigError, "cannot be created. "+finding.Quote("The kubelet", waiting.Message))
	default:
		return nil
	}
}

func lostWithNode(ended *corev1.ContainerStateTerminated) bool {
	return ended.Reason == "Unknown" || ended.Reason == "ContainerStatusUnknown"
}

func (c container) crash(ended *corev1.ContainerStateTerminated) *finding.Finding {
	switch limit, limited := c.spec().Resources.Limits[corev1.ResourceMemory]; {
	case lostWithNode(ended):
		return nil
	case ended.Reason == "OOMKilled" && limited:
		return c.found(conditions.ReasonOutOfMemory, fmt.Sprintf("is killed at its memory limit of %s.", &limit))
	case ended.Reason == "OOMKilled":
		return c.found(conditions.ReasonOutOfMemory, "is killed because its node is out of memory. It has no limit of its own.")
	}
	if event := c.killEvent(ended); event != nil {
		return c.found(conditions.ReasonCrashLooping, "keeps being stopped by the kubelet. "+finding.Quote("It", event.Message)).In(reasons.KilledByKubelet)
	}
	return c.found(conditions.ReasonCrashLooping, fmt.Sprintf("keeps exiting, with code %d. %s", ended.ExitCode, finding.Quote("The runtime", ended.Message))).BlamingVersion()
}

const killedBySIGKILL, killedBySIGTERM = 137, 143

// killEvent finds a failed probe or hook of the last run. The exit code cannot tell, because a container may exit cleanly when it is stopped.
func (c container) killEvent(ended *corev1.ContainerStateTerminated) *corev1.Event {
	var events []*corev1.Event
	c.view.Speculating(func() { events = c.view.Events(view.PodKind, c.pod) })
	for _, event := range events {
		// The kubelet may hold back an Event that repeats, for five minutes.
		recent := !event.LastTimestamp.Add(longestBackOffGap).Before(ended.StartedAt.Time)
		// A container that crashes fails its probes too, but then exits with an error code of its own.
		stopped := slices.Contains([]int32{0, killedBySIGKILL, killedBySIGTERM}, ended.ExitCode)
		if recent && (event.Reason == "FailedPostStartHook" || (stopped && killingProbe.MatchString(event.Message))) {
			return event
		}
	}
	return nil
}
