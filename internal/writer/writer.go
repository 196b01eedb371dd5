// Package writer stores our conditions on a request, at a moment when that cannot harm ODLM.
package writer

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/opreqstatus/opreq-status/internal/brake"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/when"
)

const (
	workers      = 4
	writeTimeout = 30 * time.Second
	firstRetry   = 200 * time.Millisecond
	slowestRetry = 30 * time.Second
	// After a conflict or a 404 the watch normally brings the reason: a new version, or the deletion.
	waitForWatch = 5 * time.Second
)

// Store replaces our conditions with want. It fails with a conflict if the request has changed since it was read.
type Store func(ctx context.Context, request *odlm.Request, want []metav1.Condition) error

// Writer has workers of its own, so that Events, logs and metrics never wait for a write.
type Writer struct {
	store    Store
	limits   Limits
	queue    workqueue.TypedDelayingInterface[types.NamespacedName]
	failures *brake.Brake
	rivalLog rate.Sometimes

	mutex   sync.Mutex
	targets map[types.NamespacedName]*target
}

type target struct {
	hold    Hold
	rivalry rivalry
	request *odlm.Request
	want    []metav1.Condition
	// patchedVersion is the resourceVersion that the last write replaced. The watch will bring the next.
	patchedVersion string

	// Nothing is written before retryAt. If outdatedVersion is set, that holds only for this version of the request.
	retryAt         time.Time
	outdatedVersion string
	backoff         time.Duration
}

// New returns a Writer. Run it to write.
func New(store Store, limits Limits) *Writer {
	return &Writer{
		store: store, limits: limits, targets: map[types.NamespacedName]*target{},
		queue:    workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[types.NamespacedName]{Name: "conditions"}),
		failures: brake.New(), rivalLog: rate.Sometimes{Interval: time.Minute},
	}
}

// Offer takes the latest version of a request and its report, or nil if that is not known yet. It never waits.
func (w *Writer) Offer(ctx context.Context, request *odlm.Request, report *diagnose.Report) {
	key, now := types.NamespacedName{Namespace: request.Namespace, Name: request.Name}, time.Now()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	t := w.targets[key]
	if t == nil || t.request.UID != request.UID {
		t = &target{hold: Hold{Limits: w.limits}}
		w.targets[key] = t
	}
	t.request, t.want = request, nil
	if t.hold.Observe(request, report, now); report == nil {
		return
	}
	t.want = report.Conditions
	if t.rivalry.observe(request.Status.Stored, t.want, now) {
		w.rivalLog.Do(func() {
			logr.FromContextOrDiscard(ctx).Info("Another manager has replaced our conditions; backing off. Run one manager for each namespace, or use --leader-elect",
				"request", key.String(), "for", t.rivalry.yield.String())
		})
	}
	w.schedule(key, t, now)
}

// Forget drops a request that is deleted.
func (w *Writer) Forget(key types.NamespacedName) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.targets, key)
}

// Run writes until ctx ends. It logs to the logger of ctx.
func (w *Writer) Run(ctx context.Context) {
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for key, shutdown := w.queue.Get(); !shutdown; key, shutdown = w.queue.Get() {
				if ctx.Err() == nil {
					w.write(ctx, key)
				}
				w.queue.Done(key)
			}
		})
	}
	<-ctx.Done()
	w.queue.ShutDown()
	running.Wait()
}

// schedule needs the mutex.
func (w *Writer) schedule(key types.NamespacedName, t *target, now time.Time) {
	if due := t.due(now); !due.IsZero() {
		w.queue.AddAfter(key, due.Sub(now))
	}
}

// due returns when to write, or zero if there is nothing to write.
func (t *target) due(now time.Time) time.Time {
	if t.want == nil || t.request.ResourceVersion == t.patchedVersion {
		return time.Time{}
	}
	differs := t.request.Status.Stored.Differs(t.want)
	notBefore := t.rivalry.yieldsUntil(t.want)
	if t.outdatedVersion == "" || t.outdatedVersion == t.request.ResourceVersion {
		notBefore = when.Latest(notBefore, t.retryAt)
	}
	// The hold starts after those waits, so that the write still comes at a quiet moment.
	if t.hold.Need(differs && !notBefore.After(now), now); differs && notBefore.After(now) {
		return notBefore
	}
	return t.hold.Due(now)
}

// claim returns what to write if that is due now. It asks again, because the queue may have been long.
func (w *Writer) claim(key types.NamespacedName) (t *target, request *odlm.Request, want []metav1.Condition) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	now := time.Now()
	if t = w.targets[key]; t == nil {
		return nil, nil, nil
	}
	if due := t.due(now); due.IsZero() || due.After(now) {
		w.schedule(key, t, now)
		return nil, nil, nil
	}
	// Whatever comes of this write, the next one waits by the same rule from the start.
	t.hold.Need(false, now)
	t.patchedVersion = t.request.ResourceVersion
	t.rivalry.sending(t.want)
	return t, t.request, t.want
}

func (w *Writer) write(ctx context.Context, key types.NamespacedName) {
	t, request, want := w.claim(key)
	if t == nil {
		return
	}
	attempt, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if err := w.finish(key, t, w.store(attempt, request, want)); err != nil {
		w.failures.Failed(ctx, err, "Cannot write conditions; will retry", "request", key.String())
	}
}

// finish plans the retry of a write that failed. It returns the error unless the watch may yet explain it.
func (w *Writer) finish(key types.NamespacedName, t *target, err error) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	version, now := t.patchedVersion, time.Now()
	if err == nil {
		t.backoff = 0
		return nil
	}
	outdated := (apierrors.IsConflict(err) || apierrors.IsNotFound(err)) && version != t.outdatedVersion
	if t.patchedVersion = ""; outdated {
		t.outdatedVersion, t.retryAt, err = version, now.Add(waitForWatch), nil
	} else {
		t.backoff = min(max(2*t.backoff, firstRetry), slowestRetry)
		if t.retryAt = now.Add(t.backoff); version != t.outdatedVersion {
			t.outdatedVersion = ""
		}
	}
	w.schedule(key, t, now)
	return err
}
