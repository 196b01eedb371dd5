package workload

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/logs"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Exit is how a container has ended.
type Exit struct {
	*corev1.ContainerStateTerminated
	Log logs.Query
}

func (c container) exit(ended *corev1.ContainerStateTerminated) *Exit {
	// The kubelet keeps one dead run. While it waits, that is both the present and the previous one.
	e := &Exit{ended, logs.Query{
		Namespace: c.pod.Namespace,
		Pod:       c.pod.Name,
		Container: c.status.Name,
		Previous:  c.status.State.Terminated == nil,
	}}
	if view.EndsWithLog(c.pod, c.status.Name, ended) {
		e.Log.LastWords = ended.Message
	}
	return e
}

// LastExit returns that of the newest pod that has failed, or nil.
func LastExit(pods []*corev1.Pod) *Exit {
	for _, pod := range slices.Backward(slices.SortedFunc(slices.Values(pods), view.ByCreation[*corev1.Pod])) {
		for _, status := range ContainerStatuses(pod) {
			if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 {
				return container{podState{pod: pod}, status}.exit(ended)
			}
		}
	}
	return nil
}

// addTo adds how the container has ended, and its log.
func (e *Exit) addTo(f *finding.Finding) *finding.Finding {
	how := describeCode(e.ExitCode)
	if e.Reason == "OOMKilled" {
		how = "reason " + e.Reason
	}
	f.Append(fmt.Sprintf("Container %s of Pod %s exited with %s.", e.Log.Container, e.Log.Pod, how))
	f.Log = &e.Log
	return e.quoteIn(f)
}

// quoteIn adds the termination message. If that is log text, it may decide the reason, and stays out of the message.
func (e *Exit) quoteIn(f *finding.Finding) *finding.Finding {
	switch {
	case e.Log.LastWords != "":
		f.Quoted += e.Message + "\n"
		return f
	case view.NeverRan(e.ContainerStateTerminated):
		return f.Quoting("The runtime", e.Message)
	default:
		return f.Quoting("It", e.Message)
	}
}
