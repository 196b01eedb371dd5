// Package writer stores our conditions on a request, at a moment when that cannot harm ODLM,
// and wakes ODLM if it may have lost a write.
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
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/when"
)

const (
	workers      = 4
	writeTimeout = 30 * time.Second
	firstRetry   = 200 * time.Millisecond
	slowestRetry = 30 * time.Second
	// After a conflict or a 404 the watch normally brings the reason: a new version, or the deletion.
	waitForWatch  = 5 * time.Second
	tellWaitAfter = 5 * time.Minute
)

// Store replaces our conditions with want. It fails with a conflict if the request has changed since it was read.
type Store func(ctx context.Context, request *odlm.Request, want []metav1.Condition) error

// Writer has workers of its own, so that Events, logs and metrics never wait for a write.
type Writer struct {
	store    Store
	waker    Waker
	maxHold  time.Duration
	queue    workqueue.TypedDelayingInterface[types.NamespacedName]
	failures *brake.Brake
	rivalLog rate.Sometimes
	wakeLog  rate.Sometimes

	mutex   sync.Mutex
	targets map[types.NamespacedName]*target
	// wakes has the last wake of each registry.
	wakes map[types.NamespacedName]wakeTimes
}

type target struct {
	hold    Hold
	rivalry rivalry
	request *odlm.Request
	want    []metav1.Condition
	// toldWait is the start of the wait that the log has told of.
	toldWait time.Time
	// patchedVersion is the resourceVersion that the last write replaced. The watch will bring the next.
	patchedVersion string

	// Nothing is written before retryAt. If outdatedVersion is set, that holds only for this version of the request.
	retryAt         time.Time
	outdatedVersion string
	backoff         time.Duration
}

// New returns a Writer. Run it to write.
func New(store Store, waker Waker, maxHold time.Duration) *Writer {
	return &Writer{
		store:   store,
		waker:   waker,
		maxHold: maxHold,
		targets: map[types.NamespacedName]*target{},
		wakes:   map[types.NamespacedName]wakeTimes{},
		queue: workqueue.NewTypedDelayingQueueWithConfig(
			workqueue.TypedDelayingQueueConfig[types.NamespacedName]{Name: "conditions"}),
		failures: brake.New(),
		rivalLog: rate.Sometimes{Interval: time.Minute},
		wakeLog:  rate.Sometimes{Interval: time.Minute},
	}
}

// Offer takes the latest version of a request and its report, or nil if that is not known yet. It never waits.
func (w *Writer) Offer(ctx context.Context, request *odlm.Request, report *diagnose.Report) {
	key := types.NamespacedName{Namespace: request.Namespace, Name: request.Name}
	now := time.Now()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	t := w.targets[key]
	if t == nil || t.request.UID != request.UID {
		t = &target{hold: Hold{MaxHold: w.maxHold}}
		w.targets[key] = t
	}
	t.request = request
	t.want = nil
	t.hold.Observe(request, report, now)
	if report == nil {
		return
	}
	t.want = report.Conditions
	if t.rivalry.observe(request.Status.Stored, t.want, now) {
		w.rivalLog.Do(func() {
			logr.FromContextOrDiscard(ctx).
				Info("Another manager has replaced our conditions; backing off. "+
					"Run one manager for each namespace, or use --leader-elect",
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
					w.wakeIfSilent(ctx, key)
				}
				w.queue.Done(key)
			}
		})
	}
	<-ctx.Done()
	w.queue.ShutDown()
	running.Wait()
}

// schedule needs the mutex. It counts on a wake, and the worker checks that before it writes.
func (w *Writer) schedule(key types.NamespacedName, t *target, now time.Time) {
	w.addAt(key, when.Earliest(t.due(now, true), t.hold.WakeDue(), t.tellWaitAt()))
}

// tellWaitAt is when to log that the conditions are out of date, or zero.
func (t *target) tellWaitAt() time.Time {
	since := t.hold.WaitingSince()
	if since.IsZero() || since.Equal(t.toldWait) {
		return time.Time{}
	}
	return since.Add(tellWaitAfter)
}

// addAt does nothing if the time is zero.
func (w *Writer) addAt(key types.NamespacedName, due time.Time) {
	if !due.IsZero() {
		w.queue.AddAfter(key, time.Until(due))
	}
}

// due returns when to write, or zero if there is nothing to write or no time is safe.
func (t *target) due(now time.Time, canWake bool) time.Time {
	if t.want == nil || t.request.ResourceVersion == t.patchedVersion {
		return time.Time{}
	}
	differs := t.request.Status.Stored.Differs(t.want)
	notBefore := t.rivalry.yieldsUntil(t.want)
	if t.outdatedVersion == "" || t.outdatedVersion == t.request.ResourceVersion {
		notBefore = when.Latest(notBefore, t.retryAt)
	}
	// The hold starts after those waits, so that the write still comes at a quiet moment.
	t.hold.Need(differs && !notBefore.After(now), now)
	if differs && notBefore.After(now) {
		return notBefore
	}
	return t.hold.Due(now, t.want, canWake)
}

// claim returns what to write if that is due now. It asks again, because the queue may have been long.
func (w *Writer) claim(
	ctx context.Context,
	key types.NamespacedName,
	canWake bool,
) (t *target, request *odlm.Request, want []metav1.Condition) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	now := time.Now()
	t = w.targets[key]
	if t == nil {
		return nil, nil, nil
	}
	if due := t.due(now, canWake); due.IsZero() || due.After(now) {
		w.addAt(key, due)
		w.tellLongWait(ctx, key, t, canWake)
		return nil, nil, nil
	}
	t.hold.Writing(now)
	t.patchedVersion = t.request.ResourceVersion
	t.rivalry.sending(t.want)
	return t, t.request, t.want
}

// tellLongWait logs once that the stored conditions are out of date. It needs the mutex.
func (w *Writer) tellLongWait(ctx context.Context, key types.NamespacedName, t *target, canWake bool) {
	if at := t.tellWaitAt(); at.IsZero() || at.After(time.Now()) {
		w.addAt(key, at)
		return
	}
	t.toldWait = t.hold.WaitingSince()
	if awaited := t.hold.Awaited(canWake); len(awaited) > 0 {
		logr.FromContextOrDiscard(ctx).Info("The conditions are out of date, and wait for ODLM",
			"request", key.String(), "waitingFor", text.Clean(awaited[0].String()))
	}
}

func (w *Writer) write(ctx context.Context, key types.NamespacedName) {
	attempt, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	t, request, want := w.claim(ctx, key, w.canWake(attempt, key))
	if t == nil {
		return
	}
	if err := w.finish(key, t, w.store(attempt, request, want)); err != nil {
		w.failures.Failed(ctx, err, "Cannot write conditions; will retry", "request", key.String())
	}
}

// finish plans the retry of a write that failed. It returns the error unless the watch may yet explain it.
func (w *Writer) finish(key types.NamespacedName, t *target, err error) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	version := t.patchedVersion
	now := time.Now()
	if err == nil {
		t.backoff = 0
		return nil
	}
	outdated := (apierrors.IsConflict(err) || apierrors.IsNotFound(err)) && version != t.outdatedVersion
	t.patchedVersion = ""
	if outdated {
		t.outdatedVersion = version
		t.retryAt = now.Add(waitForWatch)
		err = nil
	} else {
		t.backoff = min(max(2*t.backoff, firstRetry), slowestRetry)
		t.retryAt = now.Add(t.backoff)
		if version != t.outdatedVersion {
			t.outdatedVersion = ""
		}
	}
	w.schedule(key, t, now)
	return err
}
