package controller

import (
	"context"
	"sync"

	"github.com/go-logr/logr"

	"github.com/opreqstatus/opreq-status/internal/announce"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/logs"
	"github.com/opreqstatus/opreq-status/pkg/events"
)

// quoter adds a line of the log to a Warning. It has workers of its own, so that no reconcile waits for a kubelet.
type quoter struct {
	reader  *logs.Reader
	sender  *events.Sender
	waiting chan unquoted

	mutex   sync.Mutex
	stopped bool
}

type unquoted struct {
	events.Event
	log logs.Query
}

func newQuoter(source logs.Source, sender *events.Sender) *quoter {
	const longestQueue = 1000
	return &quoter{reader: logs.NewReader(source), sender: sender, waiting: make(chan unquoted, longestQueue)}
}

// take is false if the caller must send the Event as it is. The quoter may be nil.
func (q *quoter) take(event events.Event, report *diagnose.Report) bool {
	if q == nil {
		return false
	}
	row := announce.RowOf(event, report)
	if row == nil || row.LogQuery == nil {
		return false
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.stopped {
		return false
	}
	select {
	case q.waiting <- unquoted{event, *row.LogQuery}:
		return true
	default:
		return false
	}
}

// run quotes until ctx ends. It then hands the Warnings that still wait to the sender, as they are.
func (q *quoter) run(ctx context.Context) {
	const logReaders = 4
	var readers sync.WaitGroup
	for range logReaders {
		readers.Go(func() {
			for next := range q.waiting {
				q.sender.Send(q.quote(ctx, next))
			}
		})
	}
	<-ctx.Done()
	q.mutex.Lock()
	q.stopped = true
	close(q.waiting)
	q.mutex.Unlock()
	readers.Wait()
}

func (q *quoter) quote(ctx context.Context, next unquoted) events.Event {
	if ctx.Err() != nil {
		return next.Event
	}
	excerpt, err := q.reader.Quote(ctx, next.log)
	if excerpt != nil {
		return announce.WithLogLine(next.Event, excerpt.Lines[0])
	}
	if err != nil {
		logr.FromContextOrDiscard(ctx).Info("Cannot read a log; the Warning is sent without it",
			"namespace", next.log.Namespace, "err", live.Describe(err))
	}
	return next.Event
}
