package writer

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/when"
)

const (
	// WakeInterval is the shortest time between two wakes of a registry.
	// It is also how long ODLM may be silent, which is three times its own period.
	WakeInterval = time.Minute
	// After this time ODLM looks at a request by itself.
	longestWakeInterval = 3 * time.Hour
)

// Waker has ODLM reconcile a request again.
type Waker interface {
	// Find returns a registry through which ODLM can be woken for the request. Its error says why there is none.
	Find(ctx context.Context, request *odlm.Request) (registry types.NamespacedName, err error)
	Wake(ctx context.Context, registry types.NamespacedName) error
}

// silence is what has happened since a write of ours that may have cost ODLM its own.
type silence struct {
	// silentSince is the time of that write. It is zero once ODLM has written after it.
	silentSince time.Time
	// wakes counts those that have not brought the phase Running.
	wakes    int
	lastWake time.Time
}

// WakeDue returns when to wake ODLM, if nothing changes, or zero.
func (h *Hold) WakeDue() time.Time {
	phase := h.pendingPhase()
	if h.silentSince.IsZero() || phase == nil || phase.Blocked || h.odlmHasNoPod {
		return time.Time{}
	}
	const mostDoublings = 8
	interval := min(WakeInterval<<min(h.wakes, mostDoublings), longestWakeInterval)
	return when.Latest(h.silentSince.Add(WakeInterval), h.lastWake.Add(interval))
}

func (h *Hold) woken(at time.Time) {
	h.wakes++
	h.lastWake = at
}

// wakeTimes are those of the last try for a registry, and of the last that worked.
type wakeTimes struct{ tried, succeeded time.Time }

// requestIf returns the latest version of a request if the condition holds, or else nil.
func (w *Writer) requestIf(key types.NamespacedName, holds func(*target) bool) *odlm.Request {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if t := w.targets[key]; t != nil && holds(t) {
		return t.request
	}
	return nil
}

// canWake is asked before each write. It calls the API only if the answer matters.
func (w *Writer) canWake(ctx context.Context, key types.NamespacedName) bool {
	request := w.requestIf(key, func(t *target) bool { return !t.due(time.Now(), true).IsZero() && t.hold.NeedsWake() })
	if request == nil {
		// The safe answer, in case the request changes before the write.
		return false
	}
	_, found := w.findRegistry(ctx, key, request)
	return found
}

func (w *Writer) findRegistry(
	ctx context.Context,
	key types.NamespacedName,
	request *odlm.Request,
) (registry types.NamespacedName, found bool) {
	registry, err := w.waker.Find(ctx, request)
	if err == nil {
		return registry, true
	}
	w.wakeLog.Do(func() {
		logr.FromContextOrDiscard(ctx).Info("Cannot wake ODLM, so conditions wait for the phase Running",
			"request", key.String(), "because", err.Error())
	})
	w.queue.AddAfter(key, WakeInterval)
	return registry, false
}

func (w *Writer) wakeIfSilent(ctx context.Context, key types.NamespacedName) {
	request := w.requestIf(key, func(t *target) bool {
		due := t.hold.WakeDue()
		if due.After(time.Now()) {
			w.addAt(key, due)
			return false
		}
		return !due.IsZero()
	})
	if request == nil {
		return
	}
	attempt, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	registry, found := w.findRegistry(attempt, key, request)
	if !found || !w.claimWake(key, registry) {
		return
	}
	if err := w.waker.Wake(attempt, registry); err != nil {
		w.failures.Failed(ctx, err, "Cannot wake ODLM; will retry", "registry", registry.String())
		return
	}
	logr.FromContextOrDiscard(ctx).Info("Woke ODLM, because it may have lost its write of the phase Running",
		"request", key.String(), "registry", registry.String())
	w.finishWake(registry)
}

// claimWake is true if the registry must be woken now. One wake serves all its requests, so each of them counts it.
func (w *Writer) claimWake(key, registry types.NamespacedName) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	t := w.targets[key]
	last := w.wakes[registry]
	now := time.Now()
	if t == nil || t.hold.WakeDue().IsZero() {
		return false
	}
	if last.succeeded.After(when.Latest(t.hold.silentSince, t.hold.lastWake)) {
		t.hold.woken(last.succeeded)
	}
	if due := when.Latest(t.hold.WakeDue(), last.tried.Add(WakeInterval)); due.After(now) {
		w.addAt(key, due)
		return false
	}
	w.wakes[registry] = wakeTimes{tried: now, succeeded: last.succeeded}
	w.addAt(key, now.Add(WakeInterval))
	return true
}

func (w *Writer) finishWake(registry types.NamespacedName) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	last := w.wakes[registry]
	last.succeeded = last.tried
	w.wakes[registry] = last
}
