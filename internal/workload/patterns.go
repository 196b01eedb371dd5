package workload

import (
	"regexp"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

var (
	refusedPod   = regexp.MustCompile(`^.*?pods "[^"]*" is forbidden: `)
	aboutVolumes = regexp.MustCompile(`(?i)volume`)
	killingProbe = regexp.MustCompile(`^(Liveness|Startup) probe (failed|errored)`)
	failedPull   = regexp.MustCompile(`^Failed to pull image "([^"]*)": .`)
	// pullPreamble is the part of the error that only repeats the image, once for each layer of the runtime.
	pullPreamble = regexp.MustCompile(
		`^(?:(?:(?:Back-off pulling|[Ff]ailed to (?:pull and unpack|pull|resolve)) (?:image|reference) ` +
			`"[^"]*"|ErrImagePull|initializing source \S+?)(?:: |$)|rpc error: code = \w+ desc = )+`)
	registryUnreachable = regexp.MustCompile(
		`no such host|i/o timeout|connection refused|network is unreachable|no route to host|x509: `)
	bareTimeout     = regexp.MustCompile(`timed out waiting for the condition$`)
	unusableSCC     = regexp.MustCompile(`provider "[^"]*": Forbidden: not usable by user or serviceaccount(?:, )?`)
	unnamedTaint    = regexp.MustCompile(`untolerated taint\(s\)`)
	imageNotFound   = regexp.MustCompile(`(?i)not found|manifest unknown`)
	crashBackOff    = regexp.MustCompile(`(?is)^back-off (\S+) restarting.*`)
	schedulerAsides = regexp.MustCompile(`(?:,? no new claims to deallocate,?| preemption: ).*$`)
)

// ShortRefusal leaves out the pod's name, which is new at each try, and the SCCs that its account may not use at all.
func ShortRefusal(refusal string) string {
	return strings.Replace(unusableSCC.ReplaceAllString(refusedPod.ReplaceAllString(refusal, ""), ""), ", ]", "]", 1)
}

// Phrase is a message or a word of another program, and the reason that a check gives for it.
type Phrase struct {
	Pattern *regexp.Regexp
	Reason  string
}

// Words matches any of the words, whole.
func Words[T ~string](words ...T) *regexp.Regexp {
	var all []string
	for _, word := range words {
		all = append(all, string(word))
	}
	return regexp.MustCompile(`\b(` + strings.Join(all, "|") + `)\b`)
}

var (
	pullReasons = []string{
		"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull",
		"ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed",
	}
	createReasons = []string{"CreateContainerConfigError", "CreateContainerError", "RunContainerError"}
)

// Phrases lists what Kubernetes says of a pod, a cause before its symptom.
func Phrases() []Phrase {
	return []Phrase{
		{Words("OOMKilled"), conditions.ReasonOutOfMemory},
		{
			Words(append([]string{"Failed to pull image", "Back-off pulling image"}, pullReasons...)...),
			conditions.ReasonImagePullFailed,
		},
		{Words(createReasons...), conditions.ReasonContainerConfigError},
		{
			Words("CrashLoopBackOff", "PostStartHookError", "(?i:back-off (\\S+ )?restarting failed container)"),
			conditions.ReasonCrashLooping,
		},
		{refusedPod, conditions.ReasonPodCreationForbidden},
		{
			Words("ProvisioningFailed", "FailedBinding", "unbound immediate PersistentVolumeClaims"),
			conditions.ReasonVolumeNotBound,
		},
		{
			Words(corev1.PodReasonUnschedulable, corev1.PodReasonSchedulingGated, "FailedScheduling",
				`0/\d+ nodes are available`),
			conditions.ReasonPodUnschedulable,
		},
		{Words("Evicted", "The node was low on resource"), conditions.ReasonPodEvicted},
		{
			Words(batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit"),
			conditions.ReasonJobFailed,
		},
		{Words("FailedMount", "Readiness probe failed"), conditions.ReasonPodNotReady},
		{Words("SomeFinalizersRemain", "has finalizers remaining"), conditions.ReasonDeletionBlocked},
	}
}
