package cli

import (
	"errors"
	"time"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

var (
	errFinished = errors.New("finished")
	errDeadline = errors.New("the time is up")
)

// watch calls show with the reports at first and whenever they may have changed, until show
// fails or returns errFinished. A deadline counts only after the first reports are shown.
func (s *session) watch(args []string, deadline <-chan time.Time, show func([]*diagnose.Report) error) error {
	if err := s.prepare(args); err != nil {
		return err
	}
	s.options.Watching = true
	woken := make(chan struct{}, 1)
	cluster, err := s.connect(func([]watchers.Subject) {
		select {
		case woken <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return err
	}
	var armed, recheck <-chan time.Time
	for shown := false; ; {
		pass := cluster.Pass(watchers.Subject{})
		s.source, s.now = pass, time.Now()
		reports, err := s.lookAgain(!shown)
		if err == nil {
			shown, armed, recheck = true, deadline, nextRecheck(reports)
			err = show(reports)
		}
		pass.Done()
		if errors.Is(err, errFinished) {
			return nil
		} else if err != nil && !errors.Is(err, errLoading) {
			return err
		}
		select {
		case <-s.command.Context().Done():
			return s.command.Context().Err()
		case <-armed:
			return errDeadline
		case <-recheck:
		case <-woken:
			// Changes come in bursts, and one look does for all.
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (s *session) lookAgain(first bool) ([]*diagnose.Report, error) {
	if s.diagnoser == nil {
		if err := s.detectOLM(); err != nil {
			return nil, err
		}
	}
	reports, gaps, err := s.look()
	if err == nil && first {
		s.tellGaps(gaps)
	}
	return reports, err
}

func nextRecheck(reports []*diagnose.Report) <-chan time.Time {
	var next time.Time
	for _, r := range reports {
		next = when.Earliest(next, r.Recheck)
	}
	if next.IsZero() {
		return nil
	}
	return time.After(time.Until(next))
}
