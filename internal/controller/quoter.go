package controller

import (
	"context"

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
	if row == nil || row.Witness == nil {
		return false
	}
	select {
	case q.waiting <- unquoted{event, *row.Witness}:
		return true
	default:
		return false
	}
}

func (q *quoter) work(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-q.waiting:
			if excerpt, err := q.reader.Quote(ctx, next.log); excerpt != nil {
				next.Event = announce.WithLogLine(next.Event, excerpt.Lines[0])
			} else if err != nil {
				logr.FromContextOrDiscard(ctx).Info("Cannot read a log; the Warning is sent without it", "namespace", next.log.Namespace, "err", live.Describe(err))
			}
			q.sender.Send(ctx, next.Event)
		}
	}
}
