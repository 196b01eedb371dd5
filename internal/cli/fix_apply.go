package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/when"
)

const (
	// confirmFor is how long the reports must call for the same steps, or show success, before that is believed.
	confirmFor = 3 * time.Second
	// staleFor is how long a fault may still show after its repair. OLM clears some messages only when an install has gone on.
	staleFor = 3 * time.Minute
)

func (c *fixCommand) runApply(args []string) error {
	if len(c.files) > 0 || c.nowFlag != "" || c.complete {
		return errors.New("--apply needs a cluster, and goes with none of -f, --now and --complete")
	}
	// A fault that was there before the command began is dated by its objects, as in status. Later ones get their full patience.
	c.loop.firstLookIsSingle = true
	ctx, cancel := context.WithCancel(c.command.Context())
	defer cancel()
	c.command.SetContext(ctx)
	c.catchSignals = func() {
		signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		context.AfterFunc(signalled, func() {
			stop()
			cancel()
		})
	}
	err := c.wait(args, c.decide)
	if err != nil && ctx.Err() != nil {
		c.tell("error: interrupted")
		err = exitUnavailable
	}
	if err != nil && len(c.done) > 0 {
		err = cmp.Or(c.tellChanges(), err)
	}
	if len(c.done) > 0 {
		err = cmp.Or(c.tellAfterwards(), err)
	}
	if errors.Is(err, exitUnknown) {
		return exitUnavailable
	}
	return err
}

// decide runs after each look. It returns nil to go on waiting.
func (c *fixCommand) decide(reports []*diagnose.Report) error {
	if len(reports) == 0 {
		return c.noneLeft()
	}
	if c.last == nil {
		c.last, c.firstLook, c.untouched = reports, c.now, true
	}
	c.untouched = c.untouched && repaired(reports)
	if err := c.showProgress(reports); err != nil {
		return err
	}
	w := c.untried(runnable(reports))
	switch {
	case c.loop.outage != nil, c.until == forDelete && repaired(reports):
		c.pending = ""
		return nil
	case repaired(reports) && !c.stable(reports):
		c.pending = ""
		return nil
	case repaired(reports) && c.untouched:
		return cmp.Or(c.print("Nothing to fix.\n"), errFinished)
	case repaired(reports) && !c.awaitsUpgrade(reports):
		if !c.hasLasted("success", confirmFor) {
			return nil
		}
		return cmp.Or(c.print("Every request is available.\n"), errFinished)
	case len(w.steps) > 0:
		return c.consider(w, reports)
	case !slices.ContainsFunc(reports, needsPerson):
		c.pending = ""
		return nil
	case c.ranAt.IsZero() || slices.ContainsFunc(reports, c.failedAgain) || slices.ContainsFunc(reports, c.meetsFailOn) || c.hasLasted("fault", staleFor):
		return c.giveUp()
	default:
		return nil
	}
}

// consider runs the steps once they have been called for long enough. Healthy installs pass through states that look as if they needed some.
func (c *fixCommand) consider(w work, reports []*diagnose.Report) error {
	patience := confirmFor
	if c.ranAt.IsZero() {
		// Even the shortest timeout leaves time for this.
		c.loop.deadline = when.Latest(c.loop.deadline, c.firstLook.Add(2*confirmFor))
	} else {
		patience = max(min(max(c.options.Grace, 10*confirmFor), c.timeout/2), confirmFor)
	}
	if !c.hasLasted(fmt.Sprint(w.actions()), patience) {
		return nil
	}
	return c.carryOut(w, reports)
}

// untried allows a second remedy only if it follows from the first: nothing is deleted, assumed or done twice.
func (c *fixCommand) untried(w work) work {
	if c.ranAt.IsZero() {
		return w
	}
	fresh := false
	for _, action := range w.actions() {
		if action.Deletes() || len(w.assumed) > 0 || (slices.Contains(remedy.Actions(c.done), action) && action.Verb != remedy.Annotate) {
			return work{}
		}
		fresh = fresh || action.Verb != remedy.Annotate
	}
	if !fresh {
		return work{}
	}
	return w
}

// hasLasted reports whether the reports have called for the same thing for that long.
func (c *fixCommand) hasLasted(what string, duration time.Duration) bool {
	if c.pending != what {
		c.pending, c.steadySince = what, c.now
	}
	return c.reached(c.steadySince.Add(duration))
}

func needsPerson(r *diagnose.Report) bool {
	return slices.ContainsFunc(r.Rows, (*diagnose.Row).IsProblem)
}

// failedAgain reports whether a fault that never clears by itself has begun since the steps.
func (c *fixCommand) failedAgain(r *diagnose.Report) bool {
	return slices.ContainsFunc(r.Rows, func(row *diagnose.Row) bool {
		return row.Announced() && reasons.Get(row.Reason).Patience.ErrorAfter == reasons.AtOnce && !row.SinceApproximate && row.Since.After(c.ranAt)
	})
}

// meetsFailOn gives the cause that the steps were for a little time to clear.
func (c *fixCommand) meetsFailOn(r *diagnose.Report) bool {
	return slices.ContainsFunc(r.Rows, func(row *diagnose.Row) bool {
		return slices.Contains(c.failOn, string(row.Status)) && (!slices.Contains(c.treated, row.Cause()) || c.reached(c.ranAt.Add(c.options.Grace)))
	})
}

func (c *fixCommand) awaitsUpgrade(reports []*diagnose.Report) bool {
	if !slices.ContainsFunc(reports, func(r *diagnose.Report) bool {
		return slices.ContainsFunc(r.Rows, func(row *diagnose.Row) bool {
			return slices.ContainsFunc(c.done, func(step remedy.Step) bool { return step.UpgradesFrom != "" && step.UpgradesFrom == row.CSV })
		})
	}) {
		return false
	}
	// The channel's newest version is not known, so it may be that no upgrade comes.
	return !c.reached(c.ranAt.Add(staleFor))
}

func (c *fixCommand) giveUp() error {
	if err := c.printCauses(); err != nil {
		return err
	}
	if c.ranAt.IsZero() {
		c.tell("error: nothing was changed, because the first step is yours")
	} else {
		c.tell("error: the steps have run, and a fault remains")
	}
	return exitUnavailable
}
