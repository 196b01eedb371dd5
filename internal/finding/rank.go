package finding

import (
	"cmp"
	"slices"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Definite reports whether the finding names a fault that needs nothing deeper to explain it.
func (f *Finding) Definite() bool { return f != nil && f.Reason.IsFault() && f.Depth != Symptom }

// MayLackAnother reports whether the fault is one that a client has too when its database is down.
// The finding may be nil.
func (f *Finding) MayLackAnother() bool {
	return f.Is(conditions.ReasonCrashLooping) || f.Is(conditions.ReasonJobFailed)
}

// Rank is how close a finding is to the root cause. Findings and rows are ordered by it alone.
type Rank struct {
	definite, fault bool
	Depth           Depth
	Stage           reasons.Stage
}

// Rank returns the finding's place in that order.
func (f *Finding) Rank() Rank { return Rank{f.Definite(), f.Reason.IsFault(), f.Depth, f.Stage} }

// Compare puts first a definite fault, then any fault, then a row's own finding, and then the earlier stage.
func (r Rank) Compare(other Rank) int {
	return cmp.Or(
		FalseFirst(!r.definite, !other.definite),
		FalseFirst(!r.fault, !other.fault),
		cmp.Compare(r.Depth, other.Depth),
		cmp.Compare(r.Stage, other.Stage),
	)
}

// Compare puts the finding that is closer to the root cause first.
func Compare(a, b *Finding) int { return a.Rank().Compare(b.Rank()) }

// Better returns the finding that is closer to the root cause, and the first of two equals. Either may be nil.
func Better(a, b *Finding) *Finding {
	if a == nil || (b != nil && Compare(b, a) < 0) {
		return b
	}
	return a
}

// ExplainedBy returns the cause at f's stage. Until the cause or one of its fallbacks is reported, the row shows f.
func (f *Finding) ExplainedBy(cause *Finding) *Finding {
	if cause == nil || cause.Reason.Status.Settled() {
		return f
	}
	own := *f
	deeper := *cause
	own.NotBefore = when.Latest(f.NotBefore, cause.Since)
	deeper.Stage = f.Stage
	deeper.Fallback = own.ExplainedBy(cause.Fallback)
	return &deeper
}

// ContradictedBy is like ExplainedBy for an object that says it is well.
// Only a cause that can become an error counts, and only once it has.
func (f *Finding) ContradictedBy(cause *Finding) *Finding {
	if cause == nil || cause.Reason.Status != "" || !cause.Reason.Patience.Escalates() {
		return f
	}
	deeper := *cause
	deeper.Stage = reasons.Operand
	deeper.ReportOnlyOnEscalation = true
	deeper.Fallback = f
	return &deeper
}

// InheritedThrough returns the result's finding and its fallbacks for another row that it holds up,
// through the given requests.
func (r Result) InheritedThrough(through ...Ref) *Finding {
	if r.Finding == nil {
		return nil
	}
	f := *r.Finding
	f.Depth = max(f.Depth, Inherited)
	f.NestedRequests = slices.Concat(through, f.NestedRequests)
	f.Site = cmp.Or(f.Site, r.Site)
	r.Finding = f.Fallback
	f.Fallback = r.InheritedThrough(through...)
	return &f
}

// Borrowed is like InheritedThrough, for an operator that the row's request has not asked for.
// It leaves out the cause, so that no repair of the request touches that operator.
func (r Result) Borrowed() *Finding {
	return r.InheritedThrough().Each(func(f *Finding) { f.Cause = nil })
}

// FalseFirst compares two truth values.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}
