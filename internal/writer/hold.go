package writer

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// ODLM drops its own status update when it meets a conflict.
// Nothing shows that it is in a reconcile, so we write just after one ends.
// These times only make a conflict less likely. None of them ends a wait for an update whose loss cannot be repaired.
const (
	afterODLMWrite = 2 * time.Second
	// momentLength is how late a write may be and still count as just after ODLM's.
	momentLength     = 3 * time.Second
	whenODLMIsDone   = 5 * time.Second
	beforeODLMWrites = 30 * time.Second
)

// Hold decides when the status of one request may be written, and when ODLM must be woken for it.
// It is given the time, and has no clock.
type Hold struct {
	// MaxHold limits the wait for a quiet moment. Zero turns all waiting off.
	MaxHold time.Duration

	// request is the version that was last seen.
	request   *odlm.Request
	lastWrite time.Time
	// edited is set from an edit of the spec until ODLM's next write.
	edited       bool
	odlmHasNoPod bool
	// urgent is set while a row has reached its Warning.
	urgent bool

	pending []pendingUpdate
	// pendingChanged is when the updates, or what they allow, last changed.
	// The wait for a quiet moment then starts again.
	pendingChanged time.Time
	// waitingSince is when a write was first needed, or zero.
	waitingSince time.Time
	silence
}

// Observe takes in each version of the request that is seen, with its report, or nil if that is not known yet.
func (h *Hold) Observe(request *odlm.Request, report *diagnose.Report, now time.Time) {
	before := slices.Clone(h.pending)
	h.observeWrite(request, now)
	if report != nil {
		h.urgent = report.Warns()
		h.odlmHasNoPod = report.ODLMHasNoPod
		h.pending = carryOver(h.pending, report)
	}
	if !slices.EqualFunc(before, h.pending, pendingUpdate.allowsSameAs) {
		h.pendingChanged = now
	}
	if h.pendingPhase() == nil {
		h.wakes = 0
	}
}

func (h *Hold) observeWrite(request *odlm.Request, now time.Time) {
	previous := h.request
	h.request = request
	if previous == nil {
		// An earlier manager may have made the last write.
		if len(request.Status.Stored.Ours()) > 0 {
			h.silentSince = now
		}
		return
	}
	others, digest := request.Status.Stored.Others()
	_, previousDigest := previous.Status.Stored.Others()
	switch {
	case request.Generation != previous.Generation:
		h.edited = true
		h.lastWrite = time.Time{}
	// ODLM's first write, of Pending alone, comes before the real work and does not count.
	case digest != previousDigest && others > 0:
		h.edited = false
		h.lastWrite = now
		h.silentSince = time.Time{}
		for i := range h.pending {
			h.pending[i].countWrite(&request.Status)
		}
	}
}

// Need says whether a write is needed now. The wait starts at the first of a row of calls with true.
func (h *Hold) Need(needed bool, now time.Time) {
	if needed {
		h.waitingSince = when.FirstKnown(h.waitingSince, now)
	} else {
		h.waitingSince = time.Time{}
	}
}

// WaitingSince is zero unless a write is needed.
func (h *Hold) WaitingSince() time.Time { return h.waitingSince }

// Writing notes a write of ours. Whatever comes of it, the next one waits by the same rules from the start.
func (h *Hold) Writing(now time.Time) {
	h.waitingSince = time.Time{}
	h.silentSince = now
}

// NeedsWake reports whether a write now could cost ODLM the phase Running,
// so that it matters whether ODLM can be woken.
func (h *Hold) NeedsWake() bool {
	return h.MaxHold > 0 && !h.odlmHasNoPod && h.request.Status.Phase != odlm.Running && h.pendingPhase() != nil
}

func (h *Hold) pendingPhase() *pendingUpdate {
	for i, update := range h.pending {
		if update.IsPhase() && !update.neverComes() {
			return &h.pending[i]
		}
	}
	return nil
}

// Awaited lists the updates that a write could lose for good. No time limit ends the wait for them.
func (h *Hold) Awaited(canWake bool) (awaited []odlm.PendingUpdate) {
	for _, update := range h.atRisk(canWake) {
		awaited = append(awaited, update.PendingUpdate)
	}
	return awaited
}

func (h *Hold) atRisk(canWake bool) []pendingUpdate {
	if h.MaxHold == 0 || h.odlmHasNoPod {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(h.pending), func(update pendingUpdate) bool {
		repairable := update.IsPhase() && (canWake || h.request.Status.Phase == odlm.Running)
		return repairable || update.neverComes() || update.stuck
	})
}

// Due returns when to write want, if nothing changes. It is zero if no write is needed, or if no time is safe.
func (h *Hold) Due(now time.Time, want []metav1.Condition, canWake bool) time.Time {
	if h.waitingSince.IsZero() || h.MaxHold == 0 {
		return h.waitingSince
	}
	if atRisk := h.atRisk(canWake); len(atRisk) > 0 {
		mayStillCome := func(update pendingUpdate) bool { return !update.keepsFailing() }
		if slices.ContainsFunc(atRisk, mayStillCome) || sameVerdict(h.request.Status.Stored.Ours(), want) {
			return time.Time{}
		}
		return h.justAfterODLM(now)
	}
	start := when.Latest(h.waitingSince, h.pendingChanged)
	if phase := h.pendingPhase(); phase != nil && !phase.Blocked && !h.urgent && !h.odlmHasNoPod {
		return start.Add(h.MaxHold)
	}
	return h.quietMoment(start, now)
}

// sameVerdict ignores the messages, so that one fault is written once.
func sameVerdict(stored, want []metav1.Condition) bool {
	for _, conditionType := range []string{conditions.Stalled, conditions.Available} {
		a := meta.FindStatusCondition(stored, conditionType)
		b := meta.FindStatusCondition(want, conditionType)
		if a == nil || b == nil || a.Status != b.Status || a.Reason != b.Reason {
			return false
		}
	}
	return true
}

// justAfterODLM is zero if that moment has passed.
func (h *Hold) justAfterODLM(now time.Time) time.Time {
	moment := h.lastWrite.Add(afterODLMWrite)
	if !now.Before(moment.Add(momentLength)) {
		return time.Time{}
	}
	return moment
}

func (h *Hold) quietMoment(start, now time.Time) time.Time {
	limit := h.MaxHold
	if others, _ := h.request.Status.Stored.Others(); others == 0 {
		limit = min(limit, beforeODLMWrites)
	}
	due := start.Add(limit)
	if moment := h.justAfterODLM(now); !start.After(moment) {
		return when.Earliest(due, moment)
	}
	if h.odlmHasNoPod || h.request.DeletionTimestamp != nil || (h.request.Status.Phase == odlm.Running && !h.edited) {
		return when.Earliest(due, start.Add(whenODLMIsDone))
	}
	return due
}
