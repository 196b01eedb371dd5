package writer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// ODLM drops its own status update when it meets a conflict, and may not try
// again for three hours. Nothing shows that it is in a reconcile, so we write just after one ends.
const (
	afterODLMWrite = 2 * time.Second
	// momentLength is how late a write may be and still count as just after ODLM's.
	momentLength     = 3 * time.Second
	whenODLMIsDone   = 5 * time.Second
	beforeODLMWrites = 30 * time.Second
	// A debt is never paid if, for example, the inline operand existed already.
	unpaidWritesLimit = 2
)

// Limits say how long a write may wait.
type Limits struct {
	// MaxHold limits the wait for a quiet moment. Zero turns all waiting off.
	MaxHold time.Duration
	// MaxDebt limits the wait for news that ODLM still has to write.
	MaxDebt time.Duration
}

// Hold decides when the status of one request may be written. It is given the time, and has no clock.
type Hold struct {
	Limits

	seen       bool
	generation int64
	digest     uint64

	odlmHasWritten bool
	lastWrite      time.Time
	// edited is set from an edit of the spec until ODLM's next write.
	edited   bool
	odlmDone bool

	debts map[odlm.Debt]debt
	// lastPaid is when a debt last ended.
	lastPaid time.Time
	// urgent is set while a row has reached its Warning. A person then needs the conditions more than ODLM needs its write.
	urgent bool

	// waitingSince is when a write was first needed, or zero.
	waitingSince time.Time
}

type debt struct {
	firstSeen time.Time
	// unpaidWrites counts ODLM's writes of Running that did not hold the news.
	unpaidWrites int
}

// Observe takes in each version of the request that is seen, with its report, or nil if that is not known yet.
func (h *Hold) Observe(request *odlm.Request, report *diagnose.Report, now time.Time) {
	others, digest := request.Status.Stored.Others()
	h.odlmHasWritten = others > 0
	switch {
	case !h.seen:
	case request.Generation != h.generation:
		h.edited, h.lastWrite = true, time.Time{}
	case digest != h.digest && h.odlmHasWritten:
		// ODLM's first write, of Pending alone, comes before the real work and does not count.
		h.edited, h.lastWrite = false, now
		if request.Status.Phase == odlm.Running {
			h.countUnpaidWrite(now)
		}
	}
	h.seen, h.generation, h.digest = true, request.Generation, digest
	h.odlmDone = request.DeletionTimestamp != nil || (request.Status.Phase == odlm.Running && !h.edited)
	if report != nil {
		h.urgent = report.Warns()
		h.observeDebts(report.Debts, now)
	}
}

func (h *Hold) countUnpaidWrite(now time.Time) {
	for news, d := range h.debts {
		if d.unpaidWrites++; d.unpaidWrites == unpaidWritesLimit {
			h.lastPaid = now
		}
		h.debts[news] = d
	}
}

func (h *Hold) observeDebts(owed []odlm.Debt, now time.Time) {
	var debts map[odlm.Debt]debt
	for _, news := range owed {
		if debts == nil {
			debts = map[odlm.Debt]debt{}
		}
		debts[news] = cmp.Or(h.debts[news], debt{firstSeen: now})
	}
	for news := range h.debts {
		if _, open := debts[news]; !open {
			h.lastPaid = now
		}
	}
	h.debts = debts
}

// Need says whether a write is needed now. The wait starts at the first of a row of calls with true.
func (h *Hold) Need(needed bool, now time.Time) {
	if h.waitingSince = when.FirstKnown(h.waitingSince, now); !needed {
		h.waitingSince = time.Time{}
	}
}

// Due returns when to write, if nothing changes, or zero if no write is needed.
func (h *Hold) Due(now time.Time) time.Time {
	if h.waitingSince.IsZero() || h.MaxHold == 0 {
		return h.waitingSince
	}
	due := h.quietMoment(now)
	if h.urgent {
		return due
	}
	for _, d := range h.debts {
		due = when.Latest(due, h.lapse(d))
	}
	// After a long debt the limit has passed, and the write must still not follow ODLM's at once.
	return when.Latest(due, h.lastPaid.Add(min(afterODLMWrite, h.MaxHold)))
}

// Awaited lists the news that the write waits for, in a fixed order.
func (h *Hold) Awaited(now time.Time) []odlm.Debt {
	awaited := slices.SortedFunc(maps.Keys(h.debts), func(a, b odlm.Debt) int { return cmp.Compare(a.String(), b.String()) })
	return slices.DeleteFunc(awaited, func(news odlm.Debt) bool { return h.urgent || !h.lapse(h.debts[news]).After(now) })
}

func (h *Hold) lapse(d debt) time.Time {
	if d.unpaidWrites >= unpaidWritesLimit {
		return time.Time{}
	}
	return d.firstSeen.Add(h.MaxDebt)
}

func (h *Hold) quietMoment(now time.Time) time.Time {
	limit := h.MaxHold
	if !h.odlmHasWritten {
		limit = min(limit, beforeODLMWrites)
	}
	due := h.waitingSince.Add(limit)
	moment := h.lastWrite.Add(afterODLMWrite)
	if !h.waitingSince.After(moment) && now.Before(moment.Add(momentLength)) {
		return when.Earliest(due, moment)
	}
	if h.odlmDone {
		return when.Earliest(due, h.waitingSince.Add(whenODLMIsDone))
	}
	return due
}
