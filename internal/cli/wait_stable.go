package cli

import (
	"time"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// stability keeps a container with no readiness probe from passing,
// because that is Ready from its start until it crashes.
type stability struct {
	stableFor time.Duration
	// newest is the latest start so far, and seenAt when it was first seen. A node's clock may be ahead of ours.
	newest, seenAt            time.Time
	toldUnstable, toldSkipped bool
}

// stable reports whether the newest container of every operator has run for long enough.
func (c *waitCommand) stable(reports []*diagnose.Report) bool {
	if c.stableFor == 0 {
		return true
	}
	if c.timeout == 0 {
		c.skipStability("--timeout=0 looks only once")
		return true
	}
	v := &view.View{Source: c.source, Now: c.now}
	allRun := true
	for _, r := range reports {
		request, _ := v.Request(r.Namespace, r.Name)
		if request == nil || r.Kind != view.RequestKind.Kind {
			continue
		}
		started, running, gap := c.diagnoser.Operators(v, request).NewestStart()
		allRun = allRun && running
		if started.After(c.newest) {
			c.newest = started
			c.seenAt = c.now
		}
		if gap != nil && gap.Obstacle != view.Loading {
			c.skipStability(gap.String())
		}
	}
	if v.Loading() {
		return false
	}
	stable := c.reached(when.Earliest(c.newest, c.seenAt).Add(c.stableFor)) && allRun
	if !stable && !c.toldUnstable {
		c.toldUnstable = true
		c.tell("note: waiting until each operator's container has run for %s", c.stableFor)
	}
	return stable
}

func (c *waitCommand) skipStability(because string) {
	if !c.toldSkipped {
		c.toldSkipped = true
		c.tell("note: --stable-for is skipped, because %s", because)
	}
}

// reached reports whether the moment has come, and otherwise asks for a look then.
func (c *waitCommand) reached(moment time.Time) bool {
	if c.now.Before(moment) {
		c.loop.wakeAt = when.Earliest(c.loop.wakeAt, moment)
	}
	return !c.now.Before(moment)
}
