package diagnose

import (
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// pause is what a row remembers while an outage hides its objects.
type pause struct {
	// lastSeen is the last row that was based on current objects, or nil.
	lastSeen *Row
	// began is when the first watch failed, and stoppedAt when the row's patience stopped.
	began, stoppedAt time.Time
}

// duringOutage ignores the finding, because it may mix old and new objects. The row keeps its
// last verdict for a while, and is Unknown after that or if it has none.
func (c *rowClock) duringOutage(v finding.Result, unknown *finding.Finding) *Row {
	p := &pause{lastSeen: c.previous, began: when.FirstKnown(v.Outage.Since, c.now), stoppedAt: c.now}
	if c.previous != nil && c.previous.memory.pause != nil {
		p = c.previous.memory.pause
	}
	provisional := c.Watching && !c.reached(p.began.Add(watchers.StaleAfter+c.ErrorAfter))
	var row Row
	if provisional && p.lastSeen != nil {
		row = *p.lastSeen
	} else {
		row = *c.row(v, unknown, causeStart{since: when.Earliest(p.began, c.now)}, false)
	}
	row.Outage = v.Outage
	row.provisional = provisional
	row.memory = memory{pause: p}
	return &row
}

// resume goes on from the last row before an outage, with the patience that was left then.
func (c *rowClock) resume() {
	if c.previous == nil || c.previous.memory.pause == nil {
		return
	}
	p := c.previous.memory.pause
	c.previous = nil
	if p.lastSeen == nil {
		return
	}
	row := *p.lastSeen
	row.memory.starts = slices.Clone(row.memory.starts)
	for i := range row.memory.starts {
		row.memory.starts[i].unseen += c.now.Sub(p.stoppedAt)
	}
	c.previous = &row
}

// withHiddenOperands keeps the operands' rows of an operator that cannot be seen. Losing a row could clear its fault.
// One that was down gains none, because it may only seem to run.
func withHiddenOperands(results []finding.Result, previous *Report) []finding.Result {
	var hidden []finding.Result
	for _, result := range results {
		if result.Outage != nil && previous != nil {
			hidden = append(hidden, result)
		}
	}
	for _, operator := range hidden {
		if before := previous.Row(operator.Service); before != nil && !before.Status.Available() {
			results = slices.DeleteFunc(results, func(v finding.Result) bool {
				return v.Details.OperandOf == operator.Service && previous.Row(v.Service) == nil
			})
		}
		for _, row := range previous.Select(func(row *Row) bool { return row.OperandOf == operator.Service }) {
			if !slices.ContainsFunc(results, func(v finding.Result) bool { return v.Service == row.Service }) {
				results = append(results, finding.Result{
					Service: row.Service,
					Details: row.Details,
					Unseen:  view.Unseen{Outage: operator.Outage},
				})
			}
		}
	}
	return results
}
