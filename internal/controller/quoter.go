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
	reader *logs.Reader
	sender *events.Sender
	// waiting holds the work that needs a log.
	waiting chan func(context.Context)

	mutex   sync.Mutex
	stopped bool
}

func newQuoter(source logs.Source, sender *events.Sender) *quoter {
	const longestQueue = 1000
	return &quoter{
		reader:  logs.NewReader(source),
		sender:  sender,
		waiting: make(chan func(context.Context), longestQueue),
	}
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
	return q.later(func(ctx context.Context) { q.sender.Send(q.quote(ctx, event, row)) })
}

// repeats is for diagnose.Options.LogRepeats.
func (q *quoter) repeats(log logs.Query) (repeats, known bool) {
	repeats, known = q.reader.Repeats(log)
	if !known {
		// The reader keeps an error as its answer, which is then no.
		q.later(func(ctx context.Context) { _, _ = q.reader.Quote(ctx, log) })
	}
	return repeats, known
}

// later is false if there is no room for the work.
func (q *quoter) later(work func(context.Context)) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.stopped {
		return false
	}
	select {
	case q.waiting <- work:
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
			for work := range q.waiting {
				work(ctx)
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

func (q *quoter) quote(ctx context.Context, event events.Event, row *diagnose.Row) events.Event {
	if ctx.Err() != nil {
		return event
	}
	excerpt, err := q.reader.Quote(ctx, *row.LogQuery, row.OtherLogs...)
	excerpt = row.LogQuery.OrLastWords(excerpt)
	if row.Quotes(excerpt) {
		return announce.WithLogLine(event, row, excerpt.Lines[0])
	}
	if err != nil {
		logr.FromContextOrDiscard(ctx).Info("Cannot read a log; the Warning is sent without it",
			"namespace", row.LogQuery.Namespace, "err", live.Describe(err))
	}
	return event
}
