package diagnose

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/checks/controllers"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// Report is the verdict on one request, plain Subscription or other object. Its JSON
// is a public contract. It is never changed once made.
type Report struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Phase is ODLM's own.
	Phase      string             `json:"phase,omitempty"`
	Conditions []metav1.Condition `json:"conditions"`
	// Rows are sorted worst first.
	Rows []*Row `json:"services"`

	// Kind and Group are those of the subject.
	Kind  string `json:"-"`
	Group string `json:"-"`
	// Controllers lists the operators that serve the request, as far as they are found.
	Controllers     []controllers.Controller `json:"-"`
	UID             types.UID                `json:"-"`
	ResourceVersion string                   `json:"-"`
	Generation      int64                    `json:"-"`
	Deleting        bool                     `json:"-"`
	Created         time.Time                `json:"-"`
	// Recheck is when time alone would change a verdict, or zero.
	Recheck time.Time `json:"-"`
	// PendingUpdates and ODLMHasNoPod are as in checks.Answer.
	PendingUpdates []odlm.PendingUpdate `json:"-"`
	ODLMHasNoPod   bool                 `json:"-"`

	// covers lists the operators and operands that have a row.
	covers []finding.Ref
}

// Subject names what the report is about.
func (r *Report) Subject() finding.Ref {
	return finding.Ref{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// Row returns the service's row. It returns nil if there is none, or no report.
func (r *Report) Row(service string) *Row {
	if r == nil {
		return nil
	}
	for _, row := range r.Rows {
		if row.Service == service {
			return row
		}
	}
	return nil
}

// Worst is the status of the worst row. A request for nothing is Installed.
func (r *Report) Worst() Status {
	if len(r.Rows) == 0 {
		return Installed
	}
	return r.Rows[0].Status
}

// Complete reports whether the request is Available and no longer Reconciling.
// A fault that is still within its patience keeps it from being complete.
func (r *Report) Complete() bool {
	return r.Worst().Available() && !r.Worst().InProgress() &&
		!slices.ContainsFunc(r.Rows, func(row *Row) bool { return row.Doubt != "" })
}

// Delivered reports whether the request is complete, and each operator is known to be as new as it may be.
// It is what `wait` waits for.
func (r *Report) Delivered() bool {
	return r.Complete() &&
		!slices.ContainsFunc(r.Rows, func(row *Row) bool { return row.MissesUpgrade() || row.UpgradeUnknown != nil })
}

// Provisional reports whether a row waits for an outage to end.
// The report then keeps the generation of the one before it.
func (r *Report) Provisional() bool {
	return slices.ContainsFunc(r.Rows, func(row *Row) bool { return row.provisional })
}

// Warns reports whether any row has reached its Warning.
func (r *Report) Warns() bool {
	return slices.ContainsFunc(r.Rows, func(row *Row) bool { return row.Warn })
}

// Select returns the rows that keep accepts.
func (r *Report) Select(keep func(*Row) bool) (rows []*Row) {
	for _, row := range r.Rows {
		if keep(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// InstallTime is how long the request waited for a row, as its objects date it.
// For an operator that was there before the request, that is zero.
func (r *Report) InstallTime(row *Row) (took time.Duration, known bool) {
	if row.Times == nil || row.Times.Finished.IsZero() {
		return 0, false
	}
	return max(row.Times.Finished.Sub(when.Latest(r.Created, row.Times.Started())), 0), true
}

// HasProblem reports whether any row needs a person.
func (r *Report) HasProblem() bool { return slices.ContainsFunc(r.Rows, (*Row).IsProblem) }
