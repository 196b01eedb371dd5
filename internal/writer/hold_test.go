package writer_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/writer"
)

const (
	blank      = `{}`
	pending    = `{"status":{"phase":"Pending"}}`
	installing = `{"status":{"phase":"Installing","conditions":[{"type":"Creating","lastUpdateTime":"1"}]}}`
	again      = `{"status":{"phase":"Installing","conditions":[{"type":"Creating","lastUpdateTime":"2"}]}}`
	withOurs   = `{"status":{"phase":"Installing","conditions":[{"type":"Creating","lastUpdateTime":"1"},{"type":"Stalled"}]}}`
	running    = `{"status":{"phase":"Running","conditions":[{"type":"Ready"}]}}`
	running2   = `{"status":{"phase":"Running","conditions":[{"type":"Ready","lastUpdateTime":"2"}]}}`
	edited     = `{"metadata":{"generation":2},"status":{"phase":"Running","conditions":[{"type":"Ready"}]}}`
	caughtUp   = `{"metadata":{"generation":2},"status":{"phase":"Running","conditions":[{"type":"Ready"},{"type":"Ready"}]}}`
	deleting   = `{"metadata":{"deletionTimestamp":"2026-01-01T00:00:00Z"},"status":{"phase":"Installing"}}`
)

var defaults = writer.Limits{MaxHold: 2 * time.Minute, MaxDebt: 5 * time.Minute}

func at(seconds int) time.Time { return time.Unix(int64(1000+seconds), 0) }

func parse(t *testing.T, version string) *odlm.Request {
	t.Helper()
	request := &odlm.Request{}
	require.NoError(t, json.Unmarshal([]byte(version), request))
	return request
}

func TestHoldWaitsForAQuietMoment(t *testing.T) {
	// All times are in seconds. One version of the request is seen each second, from 0.
	for name, c := range map[string]struct {
		versions          []string
		changed, now, due int
	}{
		"after ODLM's write":             {[]string{pending, installing}, 0, 1, 3},
		"a further write restarts it":    {[]string{pending, installing, again}, 0, 2, 4},
		"Pending alone is no write":      {[]string{blank, pending}, 0, 1, 30},
		"our own write is none either":   {[]string{installing, withOurs}, 1, 1, 121},
		"a change that missed the time":  {[]string{installing, again}, 4, 4, 124},
		"a write that the queue delayed": {[]string{installing, again}, 0, 9, 120},
		"Running on first sight":         {[]string{running}, 0, 0, 5},
		"Running, but edited since":      {[]string{running, edited}, 1, 1, 121},
		"Running, edited and caught up":  {[]string{running, edited, caughtUp}, 10, 10, 15},
		"being deleted":                  {[]string{installing, deleting}, 1, 1, 6},
	} {
		h := writer.Hold{Limits: defaults}
		h.Need(true, at(c.changed))
		for i, version := range c.versions {
			h.Observe(parse(t, version), &diagnose.Report{}, at(i))
		}
		assert.Equal(t, at(c.due), h.Due(at(c.now)), name)
	}
}

func TestHoldWaitsWhileODLMOwesNews(t *testing.T) {
	owes := func(debts ...odlm.Debt) *diagnose.Report { return &diagnose.Report{Debts: debts} }
	db, ui := odlm.Debt{Member: "db"}, odlm.Debt{Member: "ui"}
	warns := &diagnose.Report{Debts: []odlm.Debt{db}, Rows: []*diagnose.Row{{Warn: true}}}
	type look struct {
		at      int
		version string
		report  *diagnose.Report
	}
	// A write is needed from second 0.
	for name, c := range map[string]struct {
		looks []look
		due   int
	}{
		"past --max-hold":                       {[]look{{0, installing, owes(db)}}, 300},
		"not even after ODLM's write":           {[]look{{0, installing, owes(db)}, {9, again, owes(db)}}, 300},
		"paid":                                  {[]look{{0, installing, owes(db)}, {9, running, owes()}}, 11},
		"paid after --max-hold":                 {[]look{{0, installing, owes(db)}, {200, running, owes()}}, 202},
		"each debt has its own start":           {[]look{{0, installing, owes(db)}, {100, installing, owes(db, ui)}}, 400},
		"a debt that returns starts again":      {[]look{{0, running, owes(db)}, {1, running, owes()}, {2, running, owes(db)}}, 302},
		"a report that is loading pays nothing": {[]look{{0, installing, owes(db)}, {9, again, nil}}, 300},
		"Running once without the news":         {[]look{{0, installing, owes(db)}, {9, running, owes(db)}}, 300},
		"Running twice without the news":        {[]look{{0, installing, owes(db)}, {9, running, owes(db)}, {20, running2, owes(db)}}, 22},
		"writes before the debt do not count":   {[]look{{0, installing, owes()}, {1, running, owes(db)}, {2, running2, owes(db)}}, 301},
		"other phases do not count":             {[]look{{0, installing, owes(db)}, {9, again, owes(db)}, {20, installing, owes(db)}}, 300},
		"a Warning leaves only the timing rule": {[]look{{0, installing, owes(db)}, {9, again, warns}}, 11},
	} {
		h := writer.Hold{Limits: defaults}
		h.Need(true, at(0))
		var now time.Time
		for _, l := range c.looks {
			now = at(l.at)
			h.Observe(parse(t, l.version), l.report, now)
		}
		assert.Equal(t, at(c.due), h.Due(now), name)
		h.MaxHold = 0
		assert.False(t, h.Due(now).After(now), "%s, with --max-hold=0", name)
	}
}
