package finding

import (
	"cmp"
	"slices"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/pkg/conditions"

	"github.com/opreqstatus/opreq-status/internal/when"
)

// Definite reports whether the finding names a fault that needs nothing deeper to explain it.
func (f *Finding) Definite() bool { return f != nil && f.Reason.IsFault() && f.Depth != Symptom }

// MayLackAnother reports whether the fault is one that a client has too when its database is down. The finding may be nil.
func (f *Finding) MayLackAnother() bool {
	return f.Is(conditions.ReasonCrashLooping) || f.Is(conditions.ReasonJobFailed)
}

// Compare puts the finding that is closer to the root cause first.
func Compare(a, b *Finding) int {
	return cmp.Or(
		FalseFirst(!a.Definite(), !b.Definite()), FalseFirst(!a.Reason.IsFault(), !b.Reason.IsFault()),
		cmp.Compare(a.Depth, b.Depth), cmp.Compare(a.Stage, b.Stage),
	)
}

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
	own, deeper := *f, *cause
	own.NotBefore = when.Latest(f.NotBefore, cause.Since)
	deeper.Stage, deeper.Fallback = f.Stage, own.ExplainedBy(cause.Fallback)
	return &deeper
}

// ContradictedBy is like ExplainedBy for an object that says it is well. Only a cause that can become an error counts, and only once it has.
func (f *Finding) ContradictedBy(cause *Finding) *Finding {
	if cause == nil || cause.Reason.Status != "" || !cause.Reason.Patience.Escalates() {
		return f
	}
	deeper := *cause
	deeper.Stage, deeper.Late, deeper.Fallback = reasons.Operand, true, f
	return &deeper
}

// Borrowed returns the result's finding and its fallbacks for another row that it holds up, through the given requests.
func (r Result) Borrowed(through ...Ref) *Finding {
	if r.Finding == nil {
		return nil
	}
	f := *r.Finding
	f.Depth, f.Through, f.Site = max(f.Depth, Borrowed), slices.Concat(through, f.Through), cmp.Or(f.Site, r.Site)
	r.Finding = f.Fallback
	f.Fallback = r.Borrowed(through...)
	return &f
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
