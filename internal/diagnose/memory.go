package diagnose

import (
	"slices"
	"time"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/when"
)

const (
	// longestBridge is how long a pod's fault is kept without evidence, for example while the pod is replaced.
	longestBridge = time.Minute
	// longestDetail is how long a message keeps a detail that the objects no longer show.
	// The kubelet tries again at least every five minutes, and each try shows the detail anew.
	longestDetail = 10 * time.Minute
	// oldAge is the age that a single look gives to a fault that nothing dates, in a service whose install is older.
	oldAge = 24 * time.Hour
)

// memory is what a row hands to the next: when its causes began, and enough to bridge a gap in the evidence.
type memory struct {
	finding *finding.Finding
	// detailLostAt and evidenceLostAt start the two limits of bridge. Each has its own, because one loss can follow the other.
	detailLostAt, evidenceLostAt time.Time
	freshStart                   time.Time
	sightings                    []sighting
	// channelChanged is when the Subscription was seen to move to another channel, while OLM has not acted on that.
	channelChanged time.Time
	recurrence     *recurrence
	// wasUp is set once the service has been seen to work.
	wasUp bool
	// pause is set, and nothing else, while an outage hides the row's objects.
	pause *pause
}

type sighting struct {
	cause       Cause
	since       time.Time
	approximate bool
	// unseen is how long outages have hidden the cause. That time does not use up its patience.
	unseen time.Duration
}

// after returns when the cause will have been seen for that long.
func (s sighting) after(patience time.Duration) time.Time { return s.since.Add(s.unseen + patience) }

// bridge returns the previous finding if the new one shows the same fault with less evidence.
func (c *rowClock) bridge(f *finding.Finding) *finding.Finding {
	c.memory.finding = f
	if c.previous == nil {
		return f
	}
	before := c.previous.memory
	switch {
	case f.LacksDetail && !before.finding.LacksDetail && sameFault(f, before.finding):
		if began := when.FirstKnown(before.detailLostAt, c.now); !c.reached(began.Add(longestDetail)) {
			c.memory.finding, c.memory.detailLostAt = before.finding, began
		}
	case f.Inconclusive && before.finding.Reason.Family.Bridged() && f.Stage == before.finding.Stage:
		if began := when.FirstKnown(before.evidenceLostAt, c.now); !c.reached(began.Add(longestBridge)) {
			c.memory.finding, c.memory.evidenceLostAt, c.memory.detailLostAt = before.finding, began, before.detailLostAt
		}
	}
	return c.memory.finding
}

// sameFault ignores the culprit of a failed unpack, because its Job comes and goes.
func sameFault(a, b *finding.Finding) bool {
	return a.Reason.Name == b.Reason.Name && (a.Culprit == b.Culprit || a.Reason.Family == reasons.UnpackFamily)
}

// withChannelChange shows an upgrade from a change of channel until OLM acts. It is needed only where the channel's head is not known.
func (c *rowClock) withChannelChange(v finding.Result) finding.Result {
	if !v.HeadUnknown || !v.Running {
		return v
	}
	changed := v.ChannelChanged
	if c.previous != nil && c.previous.CSV == v.Details.CSV {
		if changed = when.Latest(changed, c.previous.memory.channelChanged); c.previous.Channel != v.Details.Channel {
			changed = c.now
		}
	}
	if changed.IsZero() || c.reached(changed.Add(c.ErrorAfter)) {
		return v
	}
	if c.memory.channelChanged = changed; v.Reason.Status.Settled() {
		v.Finding, v.Upgrading = olmchecks.AwaitingOLM(v), true
	}
	return v
}

// sight finds when a finding's cause began, and remembers the date for the next row.
func (c *rowClock) sight(f *finding.Finding) sighting {
	seen := c.recall(f)
	seen.cause = Cause{f.Reason.Name, f.Culprit}
	c.memory.sightings = append(c.memory.sightings, seen)
	return seen
}

func (c *rowClock) recall(f *finding.Finding) sighting {
	if !f.Reason.Patience.Escalates() && !f.Since.IsZero() {
		return sighting{since: when.Earliest(f.Since, c.now)}
	}
	if seen, ok := c.seenBefore(f); ok {
		return seen
	}
	switch stored := c.storedSince(f); {
	case !stored.IsZero() && f.Reason.Patience.Escalates():
		return sighting{since: when.Earliest(stored, c.now), approximate: !stored.Equal(f.Since.Truncate(time.Second))}
	case f.Since.After(c.now):
		return sighting{since: c.now, approximate: true}
	case c.predates(f):
		return sighting{since: c.memory.freshStart, approximate: true}
	case !f.AsOldAs.IsZero() && !c.Watching:
		// A single look would never see such a fault outlast its patience.
		patience := c.Grace
		if f.Reason.IsFault() {
			_, patience = c.patience(f)
		}
		return sighting{since: when.Latest(f.AsOldAs, when.Earliest(f.Since, c.now.Add(-patience))), approximate: true}
	case !f.Since.IsZero():
		return sighting{since: f.Since, approximate: !f.AsOldAs.IsZero()}
	case c.Watching && f.Reason.Patience.Escalates():
		return sighting{since: c.now, approximate: true}
	default:
		since := when.Earliest(when.FirstKnown(f.NotBefore, c.created), c.now)
		if _, patience := c.patience(f); f.Reason.Patience.Escalates() && !c.firstInstall {
			since = when.Latest(since, c.now.Add(-max(oldAge, patience)))
		}
		return sighting{since: since, approximate: true}
	}
}

func (c *rowClock) seenBefore(f *finding.Finding) (sighting, bool) {
	if c.previous == nil {
		return sighting{}, false
	}
	cause, family := Cause{f.Reason.Name, f.Culprit}, f.Reason.Family
	for _, seen := range c.previous.memory.sightings {
		if seen.cause == cause {
			return seen, true
		}
		if family != reasons.NoFamily && family == reasons.Get(seen.cause.Reason).Family {
			return sighting{since: seen.since, approximate: seen.approximate, unseen: seen.unseen}, true
		}
	}
	return sighting{}, false
}

// freshStart is the last time that the row was seen installed, or held by a fault or a person.
func (c *rowClock) freshStart() time.Time {
	switch {
	case c.previous == nil:
		return time.Time{}
	case c.previous.Announced(), c.previous.Status == Installed:
		return c.now
	default:
		return c.previous.memory.freshStart
	}
}

// predates reports whether the finding's date belongs to what came before it.
// An install that a fault held for an hour passes through the usual steps once
// it is fixed, and those must get their full patience. A pod's fault or a failed plan is not such a step.
func (c *rowClock) predates(f *finding.Finding) bool {
	isStep := slices.Contains([]reasons.Patience{reasons.Short, reasons.Slow, reasons.Waiting, reasons.Delayed}, f.Reason.Patience)
	return isStep && !f.Since.IsZero() && f.Since.Add(c.Grace).Before(c.memory.freshStart)
}
