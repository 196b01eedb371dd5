package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/repair"
	"github.com/opreqstatus/opreq-status/internal/when"
)

func (c *fixCommand) runApply(args []string) error {
	if len(c.files) > 0 || c.nowFlag != "" || c.complete {
		return errors.New("--apply needs a cluster, and goes with none of -f, --now and --complete")
	}
	// A fault that was there before the command began is dated by its objects, as in status.
	// Later ones get their full patience.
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
	if err != nil && len(c.policy.Done) > 0 {
		err = cmp.Or(c.tellChanges(), err)
	}
	if len(c.policy.Done) > 0 {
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
		c.last = reports
		c.policy = repair.Policy{Grace: c.options.Grace, Timeout: c.timeout, FailOn: c.failOn, Reached: c.reached}
	}
	if err := c.showProgress(reports); err != nil {
		return err
	}
	trusted := c.loop.outage == nil && (!repair.Repaired(reports) || (c.until != forDelete && c.stable(reports)))
	decision, work := c.policy.Decide(reports, c.now, trusted)
	c.loop.deadline = when.Latest(c.loop.deadline, c.policy.EarliestDeadline)
	switch decision {
	case repair.NothingToFix:
		return cmp.Or(c.print("Nothing to fix.\n"), errFinished)
	case repair.Succeed:
		return cmp.Or(c.print("Every request is available.\n"), errFinished)
	case repair.RunSteps:
		return c.carryOut(work, reports)
	case repair.GiveUp:
		return c.giveUp()
	default:
		return nil
	}
}

func (c *fixCommand) giveUp() error {
	if err := c.printCauses(); err != nil {
		return err
	}
	if !c.policy.HasRun() {
		c.tell("error: nothing was changed, because the first step is yours")
	} else {
		c.tell("error: the steps have run, and a fault remains")
	}
	return exitUnavailable
}
