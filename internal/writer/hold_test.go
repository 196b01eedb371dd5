package writer_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/writer"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

const (
	blank      = `{}`
	pending    = `{"status":{"phase":"Pending"}}`
	installing = `{"status":{"phase":"Installing","conditions":[{"type":"Creating","lastUpdateTime":"1"}]}}`
	again      = `{"status":{"phase":"Installing","conditions":[{"type":"Creating","lastUpdateTime":"2"}]}}`
	withOurs   = `{"status":{"phase":"Installing","conditions":[{"type":"Creating","lastUpdateTime":"1"},` +
		`{"type":"Stalled"}]}}`
	running  = `{"status":{"phase":"Running","conditions":[{"type":"Ready"}]}}`
	running2 = `{"status":{"phase":"Running","conditions":[{"type":"Ready","lastUpdateTime":"2"}]}}`
	edited   = `{"metadata":{"generation":2},"status":{"phase":"Running","conditions":[{"type":"Ready"}]}}`
	caughtUp = `{"metadata":{"generation":2},"status":{"phase":"Running","conditions":[{"type":"Ready"},` +
		`{"type":"Ready"}]}}`
	licensed = `{"status":{"phase":"Running","members":[{"name":"x"}],"conditions":[{"type":"Ready"}]}}`
	failed   = `{"status":{"phase":"Failed","members":[{"name":"db","phase":{"operandPhase":"Failed"}}],` +
		`"conditions":[{"type":"Ready"}]}}`
	failed2 = `{"status":{"phase":"Failed","members":[{"name":"db","phase":{"operandPhase":"Failed"}}],` +
		`"conditions":[{"type":"Ready"},{"type":"Ready"}]}}`
	deleting = `{"metadata":{"deletionTimestamp":"2026-01-01T00:00:00Z"},"status":{"phase":"Installing"}}`
)

const maxHold = 2 * time.Minute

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
		h := writer.Hold{MaxHold: maxHold}
		h.Need(true, at(c.changed))
		for i, version := range c.versions {
			h.Observe(parse(t, version), &diagnose.Report{}, at(i))
		}
		assert.Equal(t, at(c.due), h.Due(at(c.now), nil, true), name)
	}
}

func TestHoldWaitsForPendingUpdates(t *testing.T) {
	const never = -1
	phase := odlm.PendingUpdate{Members: []string{"db"}}
	record := odlm.PendingUpdate{Members: []string{"db"}, Inline: odlm.Resource{Kind: "Table", Name: "a"}}
	blocked := func(update odlm.PendingUpdate) odlm.PendingUpdate {
		update.Blocked = true
		return update
	}
	awaits := func(updates ...odlm.PendingUpdate) *diagnose.Report { return &diagnose.Report{PendingUpdates: updates} }
	warns := func(service string, update odlm.PendingUpdate) *diagnose.Report {
		return &diagnose.Report{
			PendingUpdates: []odlm.PendingUpdate{update},
			Rows: []*diagnose.Row{{
				Service: service,
				Reason:  conditions.ReasonCatalogSourceNotFound,
				Warn:    true,
			}},
		}
	}
	late := warns("db", blocked(record))
	late.Rows[0].Reason = conditions.ReasonRequestNotReconciled
	stopped := &diagnose.Report{PendingUpdates: []odlm.PendingUpdate{record, phase}, ODLMHasNoPod: true}
	otherFailed := strings.ReplaceAll(failed, "db", "ui")
	otherFailed2 := strings.ReplaceAll(failed2, "db", "ui")
	faultStored := strings.Replace(failed2, `[{"type"`,
		`[{"type":"Stalled","status":"True"},{"type":"Available","status":"False"},{"type"`, 1)
	fault := []metav1.Condition{
		{Type: "Stalled", Status: "True", Message: "new words"},
		{Type: "Available", Status: "False"},
	}
	type look struct {
		at      int
		version string
		report  *diagnose.Report
	}
	// A write is needed from second 0. It is due at one time if ODLM can be woken, and at another if not.
	for name, c := range map[string]struct {
		looks              []look
		due, dueWithNoWake int
	}{
		"a record has no time limit": {
			[]look{{0, installing, awaits(record)}, {9000, again, awaits(record)}},
			never,
			never,
		},
		"no Warning ends that wait": {
			[]look{{0, installing, awaits(record)}, {9, again, warns("db", record)}},
			never,
			never,
		},
		"it is recorded": {
			[]look{{0, installing, awaits(record)}, {900, running, awaits()}},
			902,
			902,
		},
		"a report that is loading ends nothing": {
			[]look{{0, installing, awaits(record)}, {9, again, nil}},
			never,
			never,
		},
		"Running once without it": {
			[]look{{0, installing, awaits(record)}, {9, running, awaits(record)}},
			never,
			never,
		},
		"Running twice without it": {
			[]look{{0, installing, awaits(record)}, {9, running, awaits(record)}, {900, running2, awaits(record)}},
			902,
			902,
		},
		"a third writer does not count": {
			[]look{{0, installing, awaits(record)}, {9, running, awaits(record)}, {20, licensed, awaits(record)}},
			never,
			never,
		},
		"earlier writes do not count": {
			[]look{{0, installing, awaits()}, {1, running, awaits(record)}, {2, running2, awaits(record)}},
			never,
			never,
		},
		"ODLM has no pod": {
			[]look{{0, installing, awaits(record)}, {9, installing, stopped}},
			14,
			14,
		},

		"Failed once": {
			[]look{{0, installing, warns("db", record)}, {9, failed, warns("db", record)}},
			never,
			never,
		},
		"Failed twice": {
			[]look{
				{0, installing, warns("db", record)},
				{9, failed, warns("db", record)},
				{20, failed2, warns("db", record)},
			},
			22,
			22,
		},
		"Failed twice, and the moment is gone": {
			[]look{
				{0, installing, awaits(record)},
				{9, failed, awaits(record)},
				{20, failed2, awaits(record)},
				{30, failed2, warns("db", record)},
			},
			never,
			never,
		},
		"Failed twice, with no fault": {
			[]look{{0, installing, awaits(record)}, {9, failed, awaits(record)}, {20, failed2, awaits(record)}},
			never,
			never,
		},
		"Failed twice, for another member": {
			[]look{
				{0, installing, warns("db", record)},
				{9, otherFailed, warns("db", record)},
				{20, otherFailed2, warns("db", record)},
			},
			never,
			never,
		},
		"Failed twice, and the fault is stored": {
			[]look{
				{0, installing, warns("db", record)},
				{9, failed, warns("db", record)},
				{20, faultStored, warns("db", record)},
			},
			never,
			never,
		},

		"the operator may come at any time": {
			[]look{{0, installing, awaits(blocked(record))}, {9, again, warns("ui", blocked(record))}},
			never,
			never,
		},
		"ODLM is only late": {[]look{{0, pending, late}}, never, never},
		"the operator is stuck": {
			[]look{{0, installing, awaits(blocked(record))}, {900, again, warns("db", blocked(record))}},
			902,
			902,
		},

		"the phase": {
			[]look{{0, installing, awaits(phase)}, {9, again, awaits(phase)}},
			120,
			never,
		},
		"the phase, with a Warning": {
			[]look{{0, installing, awaits(phase)}, {9, again, warns("db", phase)}},
			11,
			never,
		},
		"the phase, once it is possible": {
			[]look{{0, installing, awaits(blocked(phase))}, {100, installing, awaits(phase)}},
			220,
			never,
		},
		"the phase, with an operator to come": {
			[]look{{0, installing, awaits(blocked(phase))}, {9, again, awaits(blocked(phase))}},
			11,
			never,
		},
		"the phase, with a stuck operator": {
			[]look{{0, installing, awaits(blocked(phase))}, {9, again, warns("db", blocked(phase))}},
			11,
			11,
		},
		"the phase keeps failing": {
			[]look{
				{0, installing, warns("db", phase)},
				{9, failed, warns("db", phase)},
				{20, failed2, warns("db", phase)},
			},
			22,
			22,
		},
		"a member of a Running request": {[]look{{0, running, awaits(phase)}}, 120, 120},
	} {
		h := writer.Hold{MaxHold: maxHold}
		h.Need(true, at(0))
		var now time.Time
		for _, l := range c.looks {
			now = at(l.at)
			h.Observe(parse(t, l.version), l.report, now)
		}
		for canWake, due := range map[bool]int{true: c.due, false: c.dueWithNoWake} {
			want := at(due)
			if due == never {
				want = time.Time{}
			}
			assert.Equal(t, want, h.Due(now, fault, canWake), "%s, canWake=%t", name, canWake)
		}
		h.MaxHold = 0
		assert.Equal(t, at(0), h.Due(now, fault, false), "%s, with --max-hold=0", name)
	}
}
