package logs

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/opreqstatus/opreq-status/internal/text"

	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/util/cache"
)

// Query names a log: a container's, or else the present one of a Deployment. Saved dumps hold it.
type Query struct {
	Namespace  string `json:"namespace"`
	Pod        string `json:"pod,omitempty"`
	Container  string `json:"container,omitempty"`
	Previous   bool   `json:"previous,omitempty"`
	Deployment string `json:"deployment,omitempty"`
	Focus      Focus  `json:"focus,omitzero"`
}

// Excerpt is the lines that were chosen from one log. Its JSON is a public contract.
type Excerpt struct {
	Namespace string   `json:"namespace"`
	Pod       string   `json:"pod"`
	Container string   `json:"container"`
	Previous  bool     `json:"previous"`
	Lines     []string `json:"lines"`
}

// Safe returns a copy that can be printed.
func (e Excerpt) Safe() *Excerpt {
	e.Namespace = text.Clean(e.Namespace)
	e.Pod = text.Clean(e.Pod)
	e.Container = text.Clean(e.Container)
	e.Lines = slices.Clone(e.Lines[:min(len(e.Lines), maxLines)])
	for i, line := range e.Lines {
		e.Lines[i] = text.CutMiddle(text.Clean(line), maxLine)
	}
	return &e
}

// Tail is the end of one container's log.
type Tail struct {
	Pod, Container string
	Text           []byte
}

// Source finds a log, and ignores the query's focus. It returns nil if there is no such log.
type Source func(context.Context, Query) (*Tail, error)

// Reader reads each log once in a while, however many rows ask for it. It is safe for concurrent use.
type Reader struct {
	source Source
	calls  singleflight.Group
	recent *cache.LRUExpireCache
}

// NewReader wraps a Source.
func NewReader(source Source) *Reader {
	const tailsKept = 64
	return &Reader{source: source, recent: cache.NewLRUExpireCache(tailsKept)}
}

type reading struct {
	tail *Tail
	err  error
}

// Quote returns nil if the log has no line that fits.
func (r *Reader) Quote(ctx context.Context, q Query) (*Excerpt, error) {
	focus := q.Focus
	q.Focus = Focus{}
	result, _, _ := r.calls.Do(fmt.Sprint(q), func() (any, error) {
		result, known := r.recent.Get(q)
		if !known {
			tail, err := r.source(ctx, q)
			result = reading{tail, err}
			r.recent.Add(q, result, time.Minute)
		}
		return result, nil
	})
	tail := result.(reading).tail
	err := result.(reading).err
	if tail == nil {
		return nil, err
	}
	lines := Choose(tail.Text, focus)
	if len(lines) == 0 {
		return nil, nil
	}
	return Excerpt{
		Namespace: q.Namespace,
		Pod:       tail.Pod,
		Container: tail.Container,
		Previous:  q.Previous,
		Lines:     lines,
	}.Safe(), nil
}

// Last returns a copy of as much of a log's end as is looked at, in whole lines where it has any.
func Last(log []byte) []byte {
	if len(log) >= TailBytes {
		log = log[len(log)-TailBytes:]
		if _, whole, _ := bytes.Cut(log, []byte("\n")); len(whole) > 0 {
			log = whole
		}
	}
	return bytes.Clone(log)
}

// MainContainer picks an operator's own container from those of its pod.
func MainContainer(names []string) string {
	i := slices.IndexFunc(names, func(name string) bool { return !strings.Contains(name, "proxy") })
	return names[max(i, 0)]
}

// IsPodOf goes by the name, which is the Deployment's and two suffixes. Kubernetes cuts a long one short.
func IsPodOf(pod, deployment string) bool {
	const kept = 57
	suffixes, ours := strings.CutPrefix(pod, (deployment + "-")[:min(len(deployment)+1, kept)])
	return ours && strings.Count(suffixes, "-") <= 1
}

// IsGone recognizes the error that the kubelet sends in place of a log, with no error status.
func IsGone(log []byte) bool {
	return bytes.HasPrefix(log, []byte("unable to retrieve container logs for "))
}
