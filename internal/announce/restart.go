package announce

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/events"
)

// Stored conditions do not prove that a Warning was delivered.
// So a new manager sends each Warning that it inherits, unless the API server has it.

func inTrouble(row *diagnose.Row) bool { return row.Faulty || !row.Status.Settled() }

func (m *Memory) inherit(options Options, report *diagnose.Report) {
	if m.last != nil || report.Created.After(options.Leading) {
		return
	}
	for _, row := range report.Select(inTrouble) {
		if m.inherited == nil {
			m.inherited = map[string]bool{}
		}
		m.inherited[row.Service] = false
	}
}

func (m *Memory) isInherited(row *diagnose.Row) bool {
	_, inherited := m.inherited[row.Service]
	return inherited
}

func (m *Memory) forgetInherited(report *diagnose.Report) {
	for service, warned := range m.inherited {
		row := report.Row(service)
		if row == nil || !inTrouble(row) || (warned && !row.Faulty) {
			delete(m.inherited, service)
		} else if row.Warn {
			m.inherited[service] = true
		}
	}
}

// earlierWarning describes the Warning that an earlier manager would have sent.
// One from before the fault began was for an earlier time that it occurred.
func earlierWarning(options Options, group diagnose.Group, stored []metav1.Condition, now time.Time) *events.Earlier {
	var began time.Time
	for _, row := range group {
		// This manager cannot know when an undated fault began, unless the conditions say so.
		if row.SinceApproximate && !diagnose.StoredCause(stored, row.Cause()) {
			began = time.Time{}
			break
		}
		began = when.Earliest(began, row.Since)
	}
	// A message may have only the start of a long culprit.
	const longest = 200
	culprit := culpritLabel + group[0].Culprit.String() + ". "
	// An older Warning is due to be repeated.
	oldest := now.Add(-options.Repeat - options.Repeat/10)
	return &events.Earlier{Since: when.Latest(began, oldest), Contains: culprit[:min(len(culprit), longest)]}
}
