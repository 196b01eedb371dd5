package report

import (
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Log writes the manager's tables. It is safe for concurrent use.
type Log struct {
	out io.Writer
	// records is set for --log-format=json, which gives a record for each row in place of a table.
	records *slog.Logger

	mutex sync.Mutex
	// logged holds, for each cause, the requests that got a table since windowStart.
	logged      map[diagnose.Cause]map[string]bool
	windowStart time.Time
}

// When a thousand requests change for one cause, only the first few get a table. The periodic one counts them all.
const (
	tablesPerCause  = 5
	summariesPerRun = 50
	window          = time.Minute
)

// NewLog writes tables to out, or records to the logger if that is not nil.
func NewLog(out io.Writer, records *slog.Logger) *Log { return &Log{out: out, records: records} }

func (l *Log) admit(r *diagnose.Report, cause diagnose.Cause, limit int, now time.Time) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.logged == nil || now.Sub(l.windowStart) > window {
		l.logged = map[diagnose.Cause]map[string]bool{}
		l.windowStart = now
	}
	if l.logged[cause] == nil {
		l.logged[cause] = map[string]bool{}
	}
	requests := l.logged[cause]
	name := Heading(r)
	if admitted, known := requests[name]; known {
		return admitted
	}
	if len(requests) == limit {
		const notice = "More requests changed for the same cause; leaving out their tables for a minute"
		if l.records != nil {
			l.records.Info(notice, "reason", cause.Reason)
		} else {
			l.print(now, notice+": "+cause.Reason+"\n")
		}
	}
	requests[name] = len(requests) < limit
	return requests[name]
}

func (l *Log) print(now time.Time, table string) {
	// There is nowhere to report a log that fails.
	_, _ = io.WriteString(l.out, now.UTC().Format(time.RFC3339)+" "+table)
}

// Change logs the table of a request that has changed.
func (l *Log) Change(r *diagnose.Report, now time.Time) {
	if len(r.Rows) == 0 || !l.admit(r, r.Rows[0].Cause(), tablesPerCause, now) {
		return
	}
	if l.records == nil {
		l.print(now, Style{}.Table(Heading(r), r.Rows, now))
		return
	}
	for _, row := range r.Rows {
		l.records.Info("Service changed", append(rowFields(row, now), "namespace", r.Namespace, "request", r.Name)...)
	}
}

// Summary logs each service's install time.
func (l *Log) Summary(r *diagnose.Report, now time.Time) {
	if !l.admit(r, diagnose.Cause{Reason: conditions.ReasonInstallCompleted}, summariesPerRun, now) {
		return
	}
	if l.records == nil {
		l.print(now, Style{}.Summary(r))
		return
	}
	for _, row := range r.Rows {
		fields := append(rowFields(row, now), "namespace", r.Namespace, "request", r.Name)
		if took, known := r.InstallTime(row); known {
			fields = append(fields, "installSeconds", int(took.Seconds()))
		}
		l.records.Info("Install completed", fields...)
	}
}

// Unfinished logs one table across all requests, grouped by cause, or nothing if all is well.
func (l *Log) Unfinished(reports []*diagnose.Report, now time.Time) {
	causes := causesOf(reports, func(row *diagnose.Row) bool { return Unsettled(row) && !row.AwaitsUpgradeApproval() })
	cells := [][]string{append(columns[:len(columns):len(columns)], "REQUESTS", "CULPRIT")}
	for _, c := range causes {
		row := c.rows[0]
		services := text.List(c.rows.Services(), 2)
		if l.records != nil {
			l.records.Info("Unfinished",
				append(rowFields(row, now), "requests", len(c.blocks), "examples", text.List(c.blocks, namesShown))...)
		}
		requests := c.blocks[0]
		if len(c.blocks) > 1 {
			requests = strconv.Itoa(len(c.blocks)) + ", such as " + requests
		}
		cells = append(cells, []string{
			services,
			string(row.Status),
			row.Reason,
			elapsed(row, now),
			requests,
			row.Culprit.String(),
		})
	}
	if len(causes) > 0 && l.records == nil {
		l.print(now, fmt.Sprintf("Unfinished, by cause\n%s", Style{}.table(cells)))
	}
}

func rowFields(row *diagnose.Row, now time.Time) []any {
	fields := []any{
		"service", row.Service, "status", row.Status, "reason", row.Reason,
		"elapsedSeconds", int(row.Elapsed(now).Seconds()),
	}
	if Unsettled(row) {
		fields = append(fields, "culprit", row.Culprit.String(), "message", row.Message)
	}
	return fields
}
