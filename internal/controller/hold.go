package controller

import (
	"time"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// ODLM drops its own status update when it meets a conflict, and may not try
// again for three hours. Nothing shows that it is in a reconcile, so we write just after one ends.
const (
	afterODLMWrite = 2 * time.Second
	// momentLength is how late a write may be and still count as just after ODLM's.
	momentLength    = 3 * time.Second
	whenODLMIsDone  = 5 * time.Second
	beforeODLMSpoke = 30 * time.Second
)

// hold decides when our conditions may be written to one request.
type hold struct {
	seen       bool
	generation int64
	digest     uint64

	odlmSpoke bool
	lastWrite time.Time
	// writeOwed is set from an edit of the spec until ODLM's next write.
	writeOwed bool
	odlmDone  bool

	// waitingSince is when the conditions first needed a write, or zero.
	waitingSince time.Time
}

// observe takes in each version of the request that is seen.
func (h *hold) observe(request *odlm.Request, now time.Time) {
	others, digest := request.Status.Stored.Others()
	h.odlmSpoke = others > 0
	switch {
	case !h.seen:
	case request.Generation != h.generation:
		h.writeOwed, h.lastWrite = true, time.Time{}
	case digest != h.digest && h.odlmSpoke:
		// ODLM's first write, of Pending alone, comes before the real work and does not count.
		h.writeOwed, h.lastWrite = false, now
	}
	h.seen, h.generation, h.digest = true, request.Generation, digest
	h.odlmDone = request.DeletionTimestamp != nil || (request.Status.Phase == odlm.Running && !h.writeOwed)
}

// due returns when to write, as things stand.
func (h *hold) due(now time.Time, maxHold time.Duration) time.Time {
	if !h.odlmSpoke {
		maxHold = min(maxHold, beforeODLMSpoke)
	}
	due := h.waitingSince.Add(maxHold)
	moment := h.lastWrite.Add(afterODLMWrite)
	if !h.waitingSince.After(moment) && now.Before(moment.Add(momentLength)) {
		return when.Earliest(due, moment)
	}
	if h.odlmDone {
		return when.Earliest(due, h.waitingSince.Add(whenODLMIsDone))
	}
	return due
}
