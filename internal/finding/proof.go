package finding

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Proof is an object that was read, and that shows a success. The zero value proves nothing.
type Proof struct{ object metav1.Object }

// ProofBy takes the object. One that is nil gives no proof.
func ProofBy[T any, P interface {
	*T
	metav1.Object
}](object P) Proof {
	if object == nil {
		return Proof{}
	}
	return Proof{object}
}

// Succeeded is the finding for something that works.
func (p Proof) Succeeded(subject Ref, format string, args ...any) *Finding {
	return p.prove(New(conditions.ReasonSucceeded, subject, format, args...))
}

// Created is the finding for an operand that has no health to report.
func (p Proof) Created(subject Ref, format string, args ...any) *Finding {
	return p.prove(New(conditions.ReasonCreated, subject, format, args...))
}

func (p Proof) prove(f *Finding) *Finding {
	f.proven = p != Proof{}
	return f
}

// Proven returns the result with nothing left that would count as available without proof.
// Every row of a diagnosis is made from this.
func (r Result) Proven() Result {
	r.Finding = r.proven(r.Finding)
	if r.HealthGap != nil && r.Finding != nil && r.Reason.Status != reasons.Unknown && r.Details.OperandOf != "" {
		r.Finding = r.Each(func(f *Finding) {
			if f.Reason.Status != reasons.Unknown {
				f.Append("Not all that it depends on was read, because " + r.HealthGap.String() + ".")
			}
		})
	}
	return r
}

func (r Result) proven(f *Finding) *Finding {
	if f == nil || f.Reason.Status == reasons.Unknown {
		return f
	}
	switch {
	case r.HealthGap != nil && r.servesWith(f):
		return r.unknown(Unobservable(f, r.HealthGap, ""))
	case r.HealthGap != nil && f.ReportOnlyOnEscalation && !f.Reason.IsFault():
		// A doubt that rests on a part of the objects must not become an Error.
		return r.proven(f.Fallback)
	case f.Reason.Status == reasons.Installed && !f.proven:
		return r.unknown(New(conditions.ReasonNotObservable, f.Culprit, "No object shows that it works."))
	case r.HealthGap != nil && r.Details.OperandOf != "" && f.Depth == Symptom && !f.Reason.IsFault():
		// The cause may be in what is hidden. The operand's own word still becomes an Error in time.
		own := *f
		own.ReportOnlyOnEscalation = true
		return own.WithFallback(r.unknown(Unobservable(f, r.HealthGap, "")))
	}
	if fallback := r.proven(f.Fallback); fallback != f.Fallback {
		own := *f
		return own.WithFallback(fallback)
	}
	return f
}

func (r Result) unknown(f *Finding) *Finding {
	f.Stage = reasons.CSV
	if r.Details.OperandOf != "" {
		f.Stage = reasons.Operand
	}
	return f
}

// UpgradeUnknown is what hides whether a running operator is as new as it should be, or nil.
func (r Result) UpgradeUnknown() *view.Gap {
	if !r.Running() || r.UpToDate {
		return nil
	}
	return r.UpgradeGap
}
