package diagnose

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// rowClock turns one verdict into a row, as of now.
type rowClock struct {
	*Options
	now      time.Time
	previous *Row
	// stored holds our conditions as found on first sight of the request.
	stored  []metav1.Condition
	created time.Time

	memory  memory
	recheck time.Time
}

// waits returns how long a finding lasts before it is named, and before its status turns.
func (c *rowClock) waits(f *finding) (name, turn time.Duration) {
	switch f.patience {
	case reasons.Short:
		return c.Grace, c.Grace
	case reasons.Long:
		return min(c.Grace, c.ErrorAfter), c.ErrorAfter
	case reasons.Slow:
		return c.ErrorAfter, c.ErrorAfter
	case reasons.Waiting:
		if f.hushed {
			return min(c.Grace, c.StallAfter), c.StallAfter
		}
		return 0, c.StallAfter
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

func (c *rowClock) settle(v verdict) *Row {
	c.resume()
	c.memory.freshStart = c.freshStart()
	f := c.bridge(v.finding)
	for {
		if !f.expires.IsZero() && c.reached(f.expires) {
			f = f.otherwise
		}
		seen := c.sight(f)
		name, turn := c.waits(f)
		// A running operator with no upgrade under way is left in peace: catalogs often blink.
		if v.running && !v.upgrading && !f.leavesUnserved() {
			name = turn
		}
		if f.otherwise == nil || (c.GuessedNow && (f.isFault() || !v.running)) || c.reached(seen.after(name)) {
			return c.row(v, f, seen, f.patience != reasons.Never && c.reached(seen.after(turn)))
		}
		f = f.otherwise
	}
}

// leavesUnserved reports whether the request goes unserved even beside a running operator.
func (f *finding) leavesUnserved() bool {
	return f.stage == reasons.Request || f.is(conditions.ReasonDuplicateSubscription) || f.is(conditions.ReasonOrphanedCSV)
}

func statusOf(v verdict, f *finding, turned bool) Status {
	serves := v.running && !f.leavesUnserved()
	switch {
	case f.is(conditions.ReasonSucceeded), f.is(conditions.ReasonCreated):
		return Installed
	case f.is(conditions.ReasonNoOp), f.is(conditions.ReasonUserManaged):
		return Skipped
	case f.is(conditions.ReasonNotObservable):
		return Unknown
	case turned && serves:
		return UpgradeBlocked
	case f.is(conditions.ReasonApprovalRequired):
		return Pending
	case turned:
		return Error
	case v.deleting:
		return Deleting
	case serves && v.upgrading:
		return Upgrading
	case serves:
		return Installed
	default:
		return Installing
	}
}

func (c *rowClock) row(v verdict, f *finding, seen sighting, turned bool) *Row {
	row := &Row{
		Service: v.service, Status: statusOf(v, f, turned), Reason: f.reason.Name, Message: f.message,
		Since: seen.since.UTC().Truncate(time.Second), SinceApproximate: seen.approximate,
		Facts: v.facts, Relapse: seen.relapse,
		stage: f.stage, bystander: f.bystander,
	}
	row.Warn = (turned || f.isFault()) && !row.Pinned()
	c.rememberCrash(row, seen)
	row.memory = c.memory
	if f.reason.Mend == "" {
		return row
	}
	row.Culprit = f.culprit
	row.Link = f.reason.LinkUnder(c.DocsBaseURL)
	target := reasons.Target{
		Resource:  view.Resource(schema.GroupKind{Group: f.culprit.Group, Kind: f.culprit.Kind}),
		Namespace: f.culprit.Namespace, Name: f.culprit.Name, Source: v.source,
	}
	if f.culprit.Kind == namespaceKind.Kind {
		target.Namespace = f.culprit.Name
	}
	row.Advice = f.reason.Advice(target)
	if advice := adviceOnGap(f.gap); advice != "" {
		row.Advice = advice
	}
	if f.doomed {
		row.Advice = "Install what provides the missing API first: OLM never retries a plan that has failed. " + row.Advice
	}
	return row
}
