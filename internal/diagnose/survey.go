package diagnose

import (
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/checks"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Survey reports on the rest of a namespace's tenant, or of all tenants: see checks.Checker.Survey.
// It leaves out what has a row in the given reports, which must be made with ForSurvey.
// While something is loading, its answer is not valid.
func (d *Diagnoser) Survey(
	v *view.View,
	namespace string,
	given []*Report,
	previous map[finding.Ref]*Report,
	now time.Time,
) (reports []*Report) {
	v.Now = now
	shown := map[finding.Ref]bool{}
	culprits := map[finding.Ref]bool{}
	note := func(report *Report) {
		for _, object := range report.covers {
			shown[object] = true
		}
		for _, row := range report.Select(func(row *Row) bool { return row.Status == Error }) {
			culprits[row.Culprit] = true
		}
	}
	for _, report := range given {
		if report != nil {
			note(report)
		}
	}
	subjects := d.checker.Survey(v, namespace)
	slices.SortStableFunc(subjects, func(a, b checks.Subject) int {
		return finding.FalseFirst(a.Secondary, b.Secondary)
	})
	for _, subject := range subjects {
		ref := finding.RefOf(subject.Kind, subject.Object)
		if shown[ref] {
			continue
		}
		report := d.single(v, subject.Kind, subject.Object,
			func() []finding.Result { return []finding.Result{subject.Check()} }, previous[ref], now)
		if report != nil && (!subject.Secondary || !culprits[report.Rows[0].Culprit]) {
			note(report)
			reports = append(reports, report)
		}
	}
	return reports
}

func covered(results []finding.Result) (objects []finding.Ref) {
	for _, result := range results {
		switch {
		case result.Details.OperandOf != "":
			objects = append(objects, finding.RefToResource(result.Operand))
		case result.Site == nil:
		case result.Site.Subscription != nil:
			objects = append(objects, finding.RefOf(view.SubscriptionKind, result.Site.Subscription))
		default:
			objects = append(objects, result.Site.Deployment)
		}
	}
	return objects
}
