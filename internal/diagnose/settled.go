package diagnose

import (
	"maps"
	"weak"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// settledRows lets a thousand requests hold one row for a healthy operator or operand.
// Those rows are most of the manager's memory.
type settledRows map[settledKey]weak.Pointer[Row]

type settledKey struct{ service, namespace string }

// dropUnused forgets the rows that no report holds.
func (s settledRows) dropUnused() {
	maps.DeleteFunc(s, func(_ settledKey, row weak.Pointer[Row]) bool { return row.Value() == nil })
}

// share returns an equal row that an earlier request has, or else the row itself.
func (s settledRows) share(subject schema.GroupVersionKind, row *Row) *Row {
	// A Subscription's row is completed later, and a row that remembers a crash is its request's own.
	if subject != view.RequestKind || !row.Status.Settled() || row.Faulty || row.Doubt != "" ||
		row.memory.recurrence != nil {
		return row
	}
	key := settledKey{row.Service, row.OperatorNamespace}
	if earlier := s[key].Value(); earlier != nil && sameSettledRow(earlier, row) {
		return earlier
	}
	// A settled row's memory is not used, and its finding would keep the objects of its own look alive.
	row.memory = memory{finding: &finding.Finding{Reason: row.memory.finding.Reason}}
	s[key] = weak.Make(row)
	return row
}

func sameSettledRow(a, b *Row) bool {
	detailsA := a.Details
	detailsB := b.Details
	detailsA.Times = nil
	detailsB.Times = nil
	return detailsA == detailsB && ptr.Equal(a.Times, b.Times) && ptr.Equal(a.UpgradeUnknown, b.UpgradeUnknown) &&
		a.upToDate == b.upToDate &&
		a.Status == b.Status && a.Reason == b.Reason && a.Message == b.Message &&
		a.Since.Equal(b.Since) && a.SinceApproximate == b.SinceApproximate
}
