package controller

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/odlm"
)

const (
	writeWorkers = 4
	writeTimeout = 30 * time.Second
)

// writer stores our conditions when the hold allows it. It has workers of its
// own, so that Events, logs and metrics never wait for a write.
type writer struct {
	client  *live.StatusClient
	maxHold time.Duration
	queue   workqueue.TypedRateLimitingInterface[types.NamespacedName]

	mutex   sync.Mutex
	targets map[types.NamespacedName]*target
}

type target struct {
	hold    hold
	request *odlm.Request
	want    []metav1.Condition
	// spent is a resourceVersion that a write has replaced or found replaced. The watch will bring the next.
	spent string
}

func newWriter(client *live.StatusClient, maxHold time.Duration) *writer {
	retries := workqueue.NewTypedItemExponentialFailureRateLimiter[types.NamespacedName](200*time.Millisecond, 30*time.Second)
	return &writer{
		client: client, maxHold: maxHold, targets: map[types.NamespacedName]*target{},
		queue: workqueue.NewTypedRateLimitingQueueWithConfig(retries, workqueue.TypedRateLimitingQueueConfig[types.NamespacedName]{Name: "conditions"}),
	}
}

// offer takes the latest version of a request, and the conditions that it should have, or nil if those are not known yet.
func (w *writer) offer(request *odlm.Request, want []metav1.Condition, now time.Time) {
	key := types.NamespacedName{Namespace: request.Namespace, Name: request.Name}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	t := w.targets[key]
	if t == nil || t.request.UID != request.UID {
		t = &target{}
		w.targets[key] = t
	}
	t.request, t.want = request, want
	t.hold.observe(request, now)
	switch {
	case want == nil, request.ResourceVersion == t.spent:
	case !request.Status.Stored.Differs(want):
		t.hold.waitingSince = time.Time{}
	default:
		if t.hold.waitingSince.IsZero() {
			t.hold.waitingSince = now
		}
		w.queue.AddAfter(key, t.hold.due(now, w.maxHold).Sub(now))
	}
}

func (w *writer) forget(key types.NamespacedName) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.targets, key)
}

func (w *writer) run(ctx context.Context) {
	var running sync.WaitGroup
	for range writeWorkers {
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

// claim returns what to write if that is due now. The hold is asked again, for the queue may have been long.
func (w *writer) claim(key types.NamespacedName) (t *target, request *odlm.Request, want []metav1.Condition) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	t = w.targets[key]
	if t == nil || t.want == nil || t.hold.waitingSince.IsZero() || t.request.ResourceVersion == t.spent {
		return nil, nil, nil
	}
	now := time.Now()
	if wait := t.hold.due(now, w.maxHold).Sub(now); wait > 0 {
		w.queue.AddAfter(key, wait)
		return nil, nil, nil
	}
	// Whatever comes of this write, the next one waits by the same rule from the start.
	t.spent, t.hold.waitingSince = t.request.ResourceVersion, time.Time{}
	return t, t.request, t.want
}

func (w *writer) write(ctx context.Context, key types.NamespacedName) {
	t, request, want := w.claim(key)
	if t == nil {
		return
	}
	attempt, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	err := w.client.Store(attempt, request, want)
	if err == nil || apierrors.IsConflict(err) || apierrors.IsNotFound(err) || ctx.Err() != nil {
		w.queue.Forget(key)
		return
	}
	if w.queue.NumRequeues(key) == 0 {
		logr.FromContextOrDiscard(ctx).Error(err, "Cannot write conditions; will retry", "request", key.String())
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if t.spent = ""; t.request.ResourceVersion == request.ResourceVersion {
		t.hold.waitingSince = time.Now()
		w.queue.AddRateLimited(key)
	}
}
