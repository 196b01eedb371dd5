package diagnose

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

const (
	// longestBridge is how long a pod's fault outlives its evidence, as when the pod is replaced.
	longestBridge = time.Minute
	// longestDetail is how long a message keeps a detail that the objects no longer show.
	// The kubelet tries again at least every five minutes, and each try shows the detail anew.
	longestDetail = 10 * time.Minute
	// relapseWindow is how soon a crash must come back to be the same loop. A
	// container with no readiness probe is Ready each time that it starts.
	relapseWindow = 2 * time.Minute
)

// memory is what a row hands to the next: when its causes began, and enough to bridge a gap in the evidence.
type memory struct {
	finding      *finding
	bridgedSince time.Time
	freshStart   time.Time
	sightings    []sighting
	lastCrash    *pastCrash
	// pause is set, and nothing else, while an outage hides the row's objects.
	pause *pause
}

type sighting struct {
	cause       Cause
	since       time.Time
	approximate bool
	relapse     bool
	// unseen is how long outages have hidden the cause. That time does not use up its patience.
	unseen time.Duration
}

// after returns when the cause will have been seen for that long.
func (s sighting) after(patience time.Duration) time.Time { return s.since.Add(s.unseen + patience) }

type pastCrash struct {
	sighting
	ended time.Time
}

// A family is a set of reasons among which one fault moves, keeping its since.
type family int

const (
	noFamily family = iota
	podFamily
	// The resolver shows one conflict at a time, and not always the same.
	resolverFamily
)

func familyOf(reason string) family {
	switch reason {
	case conditions.ReasonImagePullFailed, conditions.ReasonCrashLooping, conditions.ReasonOutOfMemory,
		conditions.ReasonContainerConfigError, conditions.ReasonPodUnschedulable:
		return podFamily
	case conditions.ReasonPackageNotFound, conditions.ReasonChannelNotFound, conditions.ReasonStartingCSVNotFound,
		conditions.ReasonDependencyNotFound, conditions.ReasonResolutionFailed, conditions.ReasonBlockedByOtherSubscription:
		return resolverFamily
	default:
		return noFamily
	}
}

// bridge returns the previous finding if the new one is only a poorer look at the same fault.
func (c *rowClock) bridge(f *finding) *finding {
	c.memory.finding = f
	if c.previous == nil {
		return f
	}
	before := c.previous.memory
	var limit time.Duration
	switch {
	case f.vague && f.reason == before.finding.reason && f.culprit == before.finding.culprit && !before.finding.vague:
		limit = longestDetail
	case f.inconclusive && familyOf(before.finding.reason.Name) == podFamily:
		limit = longestBridge
	default:
		return f
	}
	if began := when.FirstKnown(before.bridgedSince, c.now); !c.reached(began.Add(limit)) {
		c.memory.finding, c.memory.bridgedSince = before.finding, began
	}
	return c.memory.finding
}

// sight dates a finding, and remembers the date for the next row.
func (c *rowClock) sight(f *finding) sighting {
	seen := c.recall(f)
	seen.cause = Cause{f.reason.Name, f.culprit}
	c.memory.sightings = append(c.memory.sightings, seen)
	return seen
}

func (c *rowClock) recall(f *finding) sighting {
	if f.patience == reasons.Never && !f.since.IsZero() {
		return sighting{since: when.Earliest(f.since, c.now)}
	}
	if seen, ok := c.seenBefore(f); ok {
		return seen
	}
	switch {
	case f.since.After(c.now):
		return sighting{since: c.now, approximate: true}
	case c.predates(f):
		return sighting{since: c.memory.freshStart, approximate: true}
	case !f.since.IsZero():
		return sighting{since: f.since}
	case c.Watching && f.patience != reasons.Never:
		return sighting{since: when.Earliest(c.storedSince(f), c.now), approximate: true}
	default:
		return sighting{since: when.Earliest(when.FirstKnown(f.notBefore, c.created), c.now), approximate: true}
	}
}

func (c *rowClock) seenBefore(f *finding) (sighting, bool) {
	if c.previous == nil {
		return sighting{}, false
	}
	cause, family := Cause{f.reason.Name, f.culprit}, familyOf(f.reason.Name)
	for _, seen := range c.previous.memory.sightings {
		if seen.cause == cause {
			return seen, true
		}
		if family != noFamily && family == familyOf(seen.cause.Reason) {
			return sighting{since: seen.since, approximate: seen.approximate, unseen: seen.unseen}, true
		}
	}
	if crash := c.previous.memory.lastCrash; crash != nil && crash.cause == cause && c.now.Sub(crash.ended) < relapseWindow {
		return sighting{since: crash.since, approximate: crash.approximate, relapse: true}, true
	}
	return sighting{}, false
}

// freshStart is the last time that the row was seen installed, or held by a fault or a person.
func (c *rowClock) freshStart() time.Time {
	switch {
	case c.previous == nil:
		return time.Time{}
	case c.previous.Warn, c.previous.Status == Installed, c.previous.Pinned():
		return c.now
	default:
		return c.previous.memory.freshStart
	}
}

// predates reports whether the finding's date belongs to what came before it.
// An install that a fault held for an hour passes through the usual steps once
// it is mended, and those must get their full patience. A pod's fault or a failed plan is no such step.
func (c *rowClock) predates(f *finding) bool {
	isStep := f.patience == reasons.Short || f.patience == reasons.Slow || f.patience == reasons.Waiting
	return isStep && !f.since.IsZero() && f.since.Add(c.Grace).Before(c.memory.freshStart)
}

func (c *rowClock) rememberCrash(row *Row, seen sighting) {
	switch {
	case isCrash(row.Reason):
		c.memory.lastCrash = &pastCrash{sighting: seen}
	case c.previous != nil && c.previous.memory.lastCrash != nil:
		crash := *c.previous.memory.lastCrash
		if crash.ended = when.FirstKnown(crash.ended, c.now); c.now.Sub(crash.ended) < relapseWindow {
			c.memory.lastCrash = &crash
		}
	}
}

// storedSince recovers when an undated cause began from the conditions that an
// earlier manager stored, so that a restart changes no verdict. It is zero if they do not know the cause.
func (c *rowClock) storedSince(f *finding) (since time.Time) {
	name, turn := c.waits(f)
	for _, condition := range c.stored {
		at := condition.LastTransitionTime.Time
		named := condition.Reason == f.reason.Name || strings.Contains(condition.Message, reasonTag(f.reason.Name))
		turned := condition.Status == metav1.ConditionTrue &&
			(condition.Type == conditions.Stalled || condition.Type == conditions.UpgradeBlocked)
		switch {
		case at.IsZero():
		case turned && (named || (f.isFault() && moreCauses.MatchString(condition.Message))):
			return at.Add(-turn)
		case named:
			since = when.Latest(since, when.Earliest(at, c.now.Add(-name)))
		}
	}
	return since
}
