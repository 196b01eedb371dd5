package diagnose

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// rowClock turns one result into a row, as of now.
type rowClock struct {
	*Options
	now      time.Time
	service  string
	previous *Row
	// stored holds our conditions as found on first sight of the request.
	stored  []metav1.Condition
	created time.Time
	view    *view.View

	memory  memory
	recheck time.Time
}

// patience returns how long a finding lasts before the row shows it, and before the row's status escalates.
func (c *rowClock) patience(f *finding.Finding) (reportAfter, escalateAfter time.Duration) {
	switch f.Reason.Patience {
	case reasons.Short:
		return c.Grace, c.Grace
	case reasons.Long:
		return min(c.Grace, c.ErrorAfter), c.ErrorAfter
	case reasons.Slow:
		return c.ErrorAfter, c.ErrorAfter
	case reasons.Waiting:
		return 0, c.StallAfter
	case reasons.Delayed:
		return min(c.Grace, c.StallAfter), c.StallAfter
	case reasons.Quiet:
		return c.Grace, 0
	default:
		return 0, 0
	}
}

// reached reports whether the moment has come, and otherwise asks for a look then.
func (c *rowClock) reached(moment time.Time) bool {
	if c.now.Before(moment) {
		c.recheck = when.Earliest(c.recheck, moment)
		return false
	}
	return true
}

func (c *rowClock) settle(v finding.Result) *Row {
	c.resume()
	c.memory.freshStart = c.freshStart()
	v = c.withChannelChange(c.withRestarts(v))
	f := c.bridge(v.Finding)
	for {
		if !f.Expires.IsZero() && c.reached(f.Expires) {
			f = f.Fallback
		}
		seen := c.sight(f)
		reportAfter, escalateAfter := c.patience(f)
		// Catalogs often fail for a moment, so a running operator with no upgrade in progress shows a fault only when it escalates.
		if v.Running && !v.Upgrading && !f.FailsRequest() {
			reportAfter = escalateAfter
		}
		if f.Fallback == nil || (c.GuessedNow && (f.Reason.IsFault() || !v.Running)) || c.reached(seen.after(reportAfter)) {
			return c.row(v, f, seen, f.Reason.Patience.Escalates() && c.reached(seen.after(escalateAfter)))
		}
		f = f.Fallback
	}
}

// withRestarts puts a crash loop in front, until the container has outlived its last run.
func (c *rowClock) withRestarts(v finding.Result) finding.Result {
	if v.Restarts != nil && !v.Deleting && !c.reached(v.Restarts.Expires) {
		f := *v.Restarts
		f.Fallback, v.Finding = v.Finding, &f
	}
	return v
}

func statusOf(v finding.Result, f *finding.Finding, escalated bool) Status {
	serves := v.Running && !f.FailsRequest()
	switch {
	case escalated && serves:
		return UpgradeBlocked
	case f.Reason.Status != "":
		return f.Reason.Status
	case escalated:
		return Error
	case v.Deleting:
		return Deleting
	case serves && v.Upgrading:
		return Upgrading
	case serves:
		return Installed
	default:
		return Installing
	}
}

func (c *rowClock) row(v finding.Result, f *finding.Finding, seen sighting, escalated bool) *Row {
	row := &Row{
		Service: v.Service, Status: statusOf(v, f, escalated), Reason: f.Reason.Name, Message: f.FullMessage(),
		Since: seen.since.UTC().Truncate(time.Second), SinceApproximate: seen.approximate,
		Details: v.Details, Relapse: seen.relapse,
		stage: f.Stage, depth: f.Depth, unread: f.Unread, fault: f.Message,
	}
	row.Warn = (escalated || f.Reason.IsFault()) && !row.AwaitsUpgradeApproval()
	row.Faulty = row.Warn || (v.Finding != nil && v.Reason.IsFault())
	c.rememberCrash(f, seen)
	row.memory = c.memory
	if f.Reason.Fix != "" {
		c.advise(row, f, cmp.Or(f.Site, v.Site))
	}
	return row
}
