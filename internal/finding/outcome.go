package finding

import (
	"slices"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Outcome is what a change would do to one service. The values are a public contract.
type Outcome string

// The outcomes.
const (
	Fail      Outcome = "Fail"
	Unknown   Outcome = "Unknown"
	Approval  Outcome = "Approval"
	Remove    Outcome = "Remove"
	Upgrade   Outcome = "Upgrade"
	Install   Outcome = "Install"
	Unchanged Outcome = "Unchanged"
)

// Rank is lower for the outcome that a person must see first.
func (o Outcome) Rank() int {
	return slices.Index([]Outcome{Fail, Unknown, Approval, Remove, Upgrade, Install, Unchanged}, o)
}

// Passes reports whether the change is known to go through.
func (o Outcome) Passes() bool { return o != Fail && o != Unknown }

// OutcomeOr returns the outcome that the finding stands for, or the given one if nothing stands in the way.
func (f *Finding) OutcomeOr(otherwise Outcome) Outcome {
	switch {
	case f.Reason.Status == reasons.Unknown:
		return Unknown
	case f.Reason.Status == reasons.Pending:
		return Approval
	case f.Reason.IsFault():
		return Fail
	default:
		return otherwise
	}
}

// UnknownIf turns a result that passes into Unknown if something that decides it was not read. The gap may be nil.
func (r *Result) UnknownIf(gap *view.Gap) {
	if gap != nil && r.Details.Outcome.Passes() {
		r.Finding = Unobservable(r.Finding, gap, "")
		r.Details.Outcome = Unknown
	}
}
