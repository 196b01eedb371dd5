package diagnose

import (
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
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
func (c *rowClock) duringOutage(v verdict, subject Culprit) *Row {
	p := &pause{lastSeen: c.previous, began: when.FirstKnown(v.outage.Since, c.now), stoppedAt: c.now}
	if c.previous != nil && c.previous.memory.pause != nil {
		p = c.previous.memory.pause
	}
	provisional := c.Watching && !c.reached(p.began.Add(watchers.StaleAfter+c.ErrorAfter))
	var row Row
	if provisional && p.lastSeen != nil {
		row = *p.lastSeen
	} else {
		f := found(conditions.ReasonNotObservable, subject, "Cannot tell the current state, because %s.", v.outage)
		f.stage, f.gap = hiddenStage(v), v.outage
		row = *c.row(v, f, sighting{since: when.Earliest(p.began, c.now)}, false)
	}
	row.Outage, row.provisional, row.memory = v.outage, provisional, memory{pause: p}
	return &row
}

// resume goes on from the last row before an outage, with the patience that was left then.
func (c *rowClock) resume() {
	if c.previous == nil || c.previous.memory.pause == nil {
		return
	}
	p := c.previous.memory.pause
	if c.previous = nil; p.lastSeen == nil {
		return
	}
	row := *p.lastSeen
	row.memory.sightings = slices.Clone(row.memory.sightings)
	for i := range row.memory.sightings {
		row.memory.sightings[i].unseen += c.now.Sub(p.stoppedAt)
	}
	c.previous = &row
}

func hiddenStage(v verdict) reasons.Stage {
	switch kind := v.outage.Kind; {
	case v.facts.OperandOf != "", kind == view.ConfigKind.GroupKind():
		return reasons.Operand
	case kind == view.CSVKind.GroupKind(), kind == view.DeploymentKind.GroupKind(), kind == view.PodKind.GroupKind():
		return reasons.CSV
	case kind == view.InstallPlanKind.GroupKind():
		return reasons.Plan
	default:
		return reasons.Subscription
	}
}

func affectedBy(outage *view.Gap, verdicts []verdict) []verdict {
	for i := range verdicts {
		verdicts[i].outage = view.OlderOutage(verdicts[i].outage, outage)
	}
	return verdicts
}

// withHiddenOperands keeps the operands' rows of an operator that cannot be seen. Losing a row could clear its fault.
func withHiddenOperands(verdicts []verdict, previous *Report) []verdict {
	for _, operator := range verdicts {
		if operator.outage == nil || previous == nil {
			continue
		}
		for _, row := range previous.Select(func(row *Row) bool { return row.OperandOf == operator.service }) {
			if !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.service == row.Service }) {
				verdicts = append(verdicts, verdict{service: row.Service, facts: row.Facts, outage: operator.outage})
			}
		}
	}
	return verdicts
}

// adviceOnGap replaces the table's advice where no permission, flag or file would help.
func adviceOnGap(gap *view.Gap) string {
	switch {
	case gap == nil:
		return ""
	case gap.Cause == view.Unavailable:
		return "Fix the error in the message. It comes from the API server, or from the APIService or conversion webhook of that kind. " +
			"To look: kubectl get " + text.ShellWord(view.Resource(gap.Kind)) + " -n " + text.ShellWord(gap.Namespace)
	case gap.Cause == view.NotServed:
		return "Install the CRD or the APIService that the message names. To look: kubectl api-resources"
	case gap.Cause == view.Unreadable:
		return "Correct the field that the message names."
	default:
		return ""
	}
}
