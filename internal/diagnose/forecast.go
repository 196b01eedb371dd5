package diagnose

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/forecast"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Forecast turns a forecast into rows as they would be once all patience is used up.
// They have no dates, and no steps to run.
func Forecast(options Options, v *view.View, foreseen *forecast.Forecast) *Report {
	subject := foreseen.Subject
	report := &Report{
		Kind:       subject.Kind,
		Namespace:  subject.Namespace,
		Name:       subject.Name,
		Conditions: []metav1.Condition{},
		Rows:       []*Row{},
	}
	clock := rowClock{Options: &options, view: v, inTenant: func(string) bool { return false }}
	for _, result := range foreseen.Results {
		f := *result.Finding
		f.Cause = nil
		result.Service = text.Clean(result.Service)
		result.Details.Times = nil
		row := clock.row(result, &f, causeStart{}, f.Reason.IsFault())
		row.Remedy = nil
		if row.Outcome.Passes() && row.Outcome != finding.Approval {
			row.Reason = ""
			row.Culprit = finding.Ref{}
			row.Advice = ""
			row.Link = ""
		}
		report.Rows = append(report.Rows, row)
	}
	slices.SortStableFunc(report.Rows, func(a, b *Row) int {
		return cmp.Or(a.Outcome.Rank()-b.Outcome.Rank(), Compare(a, b))
	})
	return report
}

// Outcome is that of a forecast's worst row.
func (r *Report) Outcome() finding.Outcome {
	if len(r.Rows) == 0 {
		return finding.Unchanged
	}
	return r.Rows[0].Outcome
}

// DeletesOperand reports whether a forecast's row is an operand that ODLM would delete.
func (r *Row) DeletesOperand() bool { return r.Outcome == finding.Remove && r.OperandOf != "" }
