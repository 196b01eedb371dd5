package cli

import (
	"k8s.io/client-go/util/workqueue"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/logs"
)

// quoting is what a command knows of logs.
type quoting struct {
	readsLogs bool
	logReader *logs.Reader
	// unreadLogs holds the errors that have been told.
	unreadLogs map[string]bool
}

func (s *session) bindLogs() {
	s.command.Flags().BoolVar(&s.readsLogs, "logs", true,
		"Quote the lines of a log that explain a fault; false reads no log")
}

// quote gives each faulty row the lines of its log. A log that cannot be read is only a note.
func (s *session) quote(reports []*diagnose.Report) error {
	if !s.readsLogs {
		return nil
	}
	if err := s.openLogs(); err != nil {
		return err
	}
	var rows []*diagnose.Row
	for _, r := range reports {
		rows = append(rows, r.Select(func(row *diagnose.Row) bool {
			return row.LogQuery != nil && row.Outage == nil
		})...)
	}
	const atOnce = 8
	failures := make([]error, len(rows))
	workqueue.ParallelizeUntil(s.command.Context(), atOnce, len(rows), func(i int) {
		var excerpt *logs.Excerpt
		excerpt, failures[i] = s.excerpt(*rows[i].LogQuery, rows[i].OtherLogs...)
		rows[i].Quote(excerpt)
	})
	for i, err := range failures {
		const mostTold = 3
		q := rows[i].LogQuery
		if err != nil && !s.unreadLogs[err.Error()] && len(s.unreadLogs) < mostTold {
			s.unreadLogs[err.Error()] = true
			s.tell("note: the log of %s/%s was not read: %s", q.Namespace, q.Pod+q.Deployment, live.Describe(err))
		}
	}
	return nil
}

func (s *session) excerpt(q logs.Query, others ...logs.Query) (*logs.Excerpt, error) {
	excerpt, err := s.logReader.Quote(s.command.Context(), q, others...)
	if excerpt == nil && s.input != nil {
		excerpt = s.input.Quoted(q)
	}
	return q.OrLastWords(excerpt), err
}

// logRepeats is for diagnose.Options.LogRepeats. It leaves it to quote to tell of an error.
func (s *session) logRepeats(q logs.Query) (repeats, known bool) {
	if !s.readsLogs || s.openLogs() != nil {
		return false, false
	}
	excerpt, _ := s.excerpt(q)
	return excerpt != nil && excerpt.Repeats, true
}

func (s *session) openLogs() error {
	if s.logReader != nil {
		return nil
	}
	s.unreadLogs = map[string]bool{}
	if s.input != nil {
		s.logReader = logs.NewReader(s.input.Log)
		return nil
	}
	config, err := s.kubeconfig.ToRESTConfig()
	if err != nil {
		return err
	}
	source, err := live.Logs(config)
	if err == nil {
		s.logReader = logs.NewReader(source)
	}
	return err
}
