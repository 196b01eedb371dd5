package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

var (
	errFinished = errors.New("finished")
	errDeadline = errors.New("the time is up")
)

// watch is the state of a command that looks at the cluster again and again.
type watch struct {
	// started is when the command began. Like all times here, it is by the API server's clock.
	started time.Time
	// timeout, if set, gives the deadline.
	timeout *time.Duration
	// deadline, if set, ends the command with errDeadline. It counts only after the first look.
	deadline time.Time
	// firstLook, if set, limits the wait for the first look.
	firstLook time.Duration
	// firstLookIsSingle dates the causes of the first look by their objects, and not from now.
	firstLookIsSingle bool
	// wakeAt, if set, asks for one more look at that time.
	wakeAt time.Time

	cluster *live.Cluster
	// answered stops the limit on the first look.
	answered func() bool
	// outage is set while the latest look is not based on current objects.
	outage *view.Gap
}

func (w *watch) describeOutage() string {
	return fmt.Sprintf("%s (API server %s)", w.outage, w.cluster.Server)
}

// checkCurrent fails if the latest look may be out of date.
// It asks the server, because a watch that hangs is noticed only after a minute.
func (w *watch) checkCurrent(ctx context.Context) error {
	if w.outage != nil {
		return errors.New(w.describeOutage())
	}
	return w.cluster.Ping(ctx, time.Second)
}

// watch calls show with the reports at first and whenever they may have changed,
// until show fails or returns errFinished.
func (s *session) watch(args []string, w *watch, show func([]*diagnose.Report) error) error {
	began := time.Now()
	if err := s.prepare(args); err != nil {
		return err
	}
	if strings.Contains(s.name, "/") {
		once, err := s.withoutWatches()
		if err == nil {
			err = once.resolveSlash()
		}
		if err != nil {
			return err
		}
		s.scope = once.scope
		s.subscriptions = once.subscriptions
	}
	s.options.Watching = !w.firstLookIsSingle
	ctx, cancel := context.WithCancelCause(s.command.Context())
	defer cancel(nil)
	errSlow := fmt.Errorf("no complete answer within %s", w.firstLook)
	slow := time.AfterFunc(w.firstLook, func() {
		if w.firstLook > 0 {
			cancel(errSlow)
		}
	})
	defer slow.Stop()
	w.answered = slow.Stop

	woken := make(chan struct{}, 1)
	cluster, err := s.connect(ctx, func([]watchers.Subject) {
		select {
		case woken <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return err
	}
	w.cluster = cluster
	w.started = cluster.Clock.At(began)
	if w.timeout != nil {
		w.deadline = w.started.Add(*w.timeout)
	}
	for answered := false; ; {
		pass := cluster.Pass(watchers.Subject{})
		s.source = pass
		s.now = cluster.Clock.Now()
		next, err := s.lookAgain(w, !answered, show)
		pass.Done()
		switch {
		case errors.Is(err, errFinished):
			return nil
		case err == nil:
			answered = true
			slow.Stop()
		case !errors.Is(err, errLoading):
			return err
		}
		if answered {
			if !w.deadline.IsZero() && !s.now.Before(w.deadline) {
				return errDeadline
			}
			next = when.Earliest(next, w.deadline, w.wakeAt)
		}
		if err := w.sleep(ctx, next, woken); err != nil {
			return fmt.Errorf("cannot read from the API server at %s: %w", w.cluster.Server, err)
		}
	}
}

// sleep waits for a change, or until next if that is set.
func (w *watch) sleep(ctx context.Context, next time.Time, woken <-chan struct{}) error {
	var timer <-chan time.Time
	if !next.IsZero() {
		timer = time.After(w.cluster.Clock.Until(next))
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-timer:
	case <-woken:
		// Changes come in bursts, and one look covers them all.
		time.Sleep(50 * time.Millisecond)
	}
	return nil
}

// lookAgain returns when time alone would change a verdict.
func (s *session) lookAgain(w *watch, first bool, show func([]*diagnose.Report) error) (recheck time.Time, err error) {
	reports, gaps, err := s.look()
	if unlisted, ok := errors.AsType[gapError](err); ok && unlisted.IsOutage() {
		s.tellOutage(w, unlisted.Gap)
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	s.diagnoser.DropStale()
	if !s.options.Watching {
		s.options.Watching = true
		s.diagnoser = diagnose.New(s.options)
	}
	if first {
		s.tellControllers(reports)
		s.tellGaps(slices.DeleteFunc(gaps, func(gap view.Gap) bool { return gap.IsOutage() }))
	}
	var outage *view.Gap
	for _, r := range reports {
		recheck = when.Earliest(recheck, r.Recheck)
		for _, row := range r.Rows {
			outage = view.OlderOutage(outage, row.Outage)
		}
	}
	s.tellOutage(w, outage)
	// The caller may take long, for example to ask a question.
	w.answered()
	return recheck, show(reports)
}

// tellOutage says when an outage begins, changes its error, or ends.
func (s *session) tellOutage(w *watch, outage *view.Gap) {
	before := w.outage
	w.outage = outage
	switch {
	case outage != nil && (before == nil || before.Obstacle != outage.Obstacle || before.Detail != outage.Detail):
		s.tell("warning: what is shown may be out of date: %s", w.describeOutage())
	case outage == nil && before != nil:
		s.tell("note: the API server at %s can be read again", w.cluster.Server)
	}
}
