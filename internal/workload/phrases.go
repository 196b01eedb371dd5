package workload

import (
	"regexp"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Phrase is a message or a word of another program, and the reason that a check gives for it.
type Phrase struct {
	Pattern   *regexp.Regexp
	Reason    string
	Situation reasons.Situation
}

// Words matches any of the words, whole.
func Words[T ~string](words ...T) *regexp.Regexp {
	var all []string
	for _, word := range words {
		all = append(all, string(word))
	}
	return regexp.MustCompile(`\b(` + strings.Join(all, "|") + `)\b`)
}

// Means makes a phrase of any of the words.
func Means[T ~string](reason string, words ...T) Phrase {
	return Phrase{Pattern: Words(words...), Reason: reason}
}

// In adds the situation that the words show.
func (p Phrase) In(situation reasons.Situation) Phrase {
	p.Situation = situation
	return p
}

// Phrases lists what Kubernetes says of a pod, a cause before its symptom.
func Phrases() []Phrase {
	return []Phrase{
		Means(conditions.ReasonOutOfMemory, "OOMKilled"),
		Means(conditions.ReasonImagePullFailed, "Failed to pull image", "Back-off pulling image", "Mirrors also failed",
			"manifest unknown", "pinging container registry", "unable to retrieve auth token", "failed to authorize",
			"unable to parse auth field", "pull access denied", `[\w-]+\.\w+(:\d+)?/[\w./-]+:[\w.-]+: not found`),
		Means(conditions.ReasonImagePullFailed, pullReasons...),
		Means(conditions.ReasonContainerConfigError, createReasons...),
		Means(conditions.ReasonCrashLooping, "(Liveness|Startup) probe failed").In(reasons.KilledByKubelet),
		Means(conditions.ReasonCrashLooping, "CrashLoopBackOff", "PostStartHookError",
			`(?i:back-off (\S+ )?restarting failed container)`),
		Means(conditions.ReasonPodCreationForbidden, `pods "[^"]*" is forbidden`, "FailedCreate",
			"violates PodSecurity", "unable to validate against any security context constraint",
			"error looking up service account", "(exceeded|failed) quota"),
		Means(conditions.ReasonVolumeNotBound, "ProvisioningFailed", "FailedBinding", "ExternalProvisioning",
			"unbound immediate PersistentVolumeClaims", `storageclass\S* "[^"]*" not found`, "no storage class is set",
			"(?i:waiting for a volume to be created|failed to provision volume)",
			`persistentvolumeclaim/\S+ Pending`),
		Means(conditions.ReasonPodUnschedulable, corev1.PodReasonUnschedulable, corev1.PodReasonSchedulingGated,
			"FailedScheduling", `0/\d+ nodes are available`),
		Means(conditions.ReasonPodEvicted, "Evicted", "The node was low on resource",
			"ephemeral local storage usage exceeds"),
		Means(conditions.ReasonPodNotReady, "FailedAttachVolume", "Multi-Attach error").In(reasons.VolumeNotAttached),
		Means(conditions.ReasonPodNotReady, "FailedMount", "MountVolume.SetUp failed", "Unable to attach or mount",
			"FailedCreatePodSandBox", "(?i:failed to create pod sandbox)", "Readiness probe failed"),
		Means(conditions.ReasonContainerConfigError, `(secret|configmap) "[^"]*" not found`, "couldn't find key",
			"container has runAsNonRoot"),
		Means(conditions.ReasonJobFailed, batchv1.JobReasonBackoffLimitExceeded,
			"Job has reached the specified backoff limit"),
		Means(conditions.ReasonVolumeFull, "(?i:no space left on (device|volume)|not enough disk space)"),
		Means(conditions.ReasonDeletionBlocked, "SomeFinalizersRemain", "has finalizers remaining"),
	}
}
