package workload

import "regexp"

var (
	refusedPod      = regexp.MustCompile(`^.*?pods "[^"]*" is forbidden: `)
	aboutVolumes    = regexp.MustCompile(`(?i)volume`)
	killingProbe    = regexp.MustCompile(`^(Liveness|Startup) probe (failed|errored)`)
	pullBackOff     = regexp.MustCompile(`^Back-off pulling image "[^"]*"(?:: (?:ErrImagePull: )?)?`)
	imageNotFound   = regexp.MustCompile(`(?i)not found|manifest unknown`)
	longestBackOff  = regexp.MustCompile(`(?i)back-off 5m0s restarting`)
	schedulerAsides = regexp.MustCompile(`(?:,? no new claims to deallocate,?| preemption: ).*$`)
)

// WithoutPodName shortens the refusal of a pod, because the pod has a new name at each try.
func WithoutPodName(refusal string) string { return refusedPod.ReplaceAllString(refusal, "") }
