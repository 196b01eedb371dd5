package controller

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

func TestHold(t *testing.T) {
	const (
		blank      = `{}`
		pending    = `{"status":{"phase":"Pending"}}`
		installing = `{"status":{"phase":"Installing","conditions":[{"type":"Creating","lastUpdateTime":"1"}]}}`
		again      = `{"status":{"phase":"Installing","conditions":[{"type":"Creating","lastUpdateTime":"2"}]}}`
		withOurs   = `{"status":{"phase":"Installing","conditions":[{"type":"Creating","lastUpdateTime":"1"},{"type":"Stalled"}]}}`
		running    = `{"status":{"phase":"Running","conditions":[{"type":"Ready"}]}}`
		edited     = `{"metadata":{"generation":2},"status":{"phase":"Running","conditions":[{"type":"Ready"}]}}`
		caughtUp   = `{"metadata":{"generation":2},"status":{"phase":"Running","conditions":[{"type":"Ready"},{"type":"Ready"}]}}`
		deleting   = `{"metadata":{"deletionTimestamp":"2026-01-01T00:00:00Z"},"status":{"phase":"Installing"}}`
	)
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
		at := func(seconds int) time.Time { return time.Unix(int64(1000+seconds), 0) }
		h := hold{waitingSince: at(c.changed)}
		for i, version := range c.versions {
			request := &odlm.Request{}
			require.NoError(t, json.Unmarshal([]byte(version), request))
			h.observe(request, at(i))
		}
		assert.Equal(t, at(c.due), h.due(at(c.now), 2*time.Minute), name)
		assert.False(t, h.due(at(c.now), 0).After(at(c.now)), "%s, with the hold off", name)
	}
}
