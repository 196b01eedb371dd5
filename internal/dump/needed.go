package dump

import (
	"slices"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/forecast"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// ReadAllThatIsNeeded diagnoses the given objects, and every request and Subscription that gets into the dump,
// because a reader will do the same. With options.ForSurvey, it adds the rest of the namespace's tenant.
// The view must read through the recorder.
func (r *Recorder) ReadAllThatIsNeeded(
	v *view.View,
	namespace string,
	starts []odlm.Resource,
	options diagnose.Options,
	now time.Time,
) (reports []*diagnose.Report) {
	// A reader may have less patience, and then needs what a fault's remedy reads.
	moments := []time.Time{now, now.Add(max(options.Grace, options.ErrorAfter, options.StallAfter))}
	diagnoser := diagnose.New(options)
	for _, start := range starts {
		v.Any(start.GroupVersionKind(), start.Namespace, start.Name)
		object, _ := (&view.View{Source: r.Source}).Operand(start)
		for _, moment := range moments {
			reports = append(reports, diagnoser.Object(v, start, object, nil, moment))
		}
	}
	if options.ForSurvey {
		for _, moment := range moments {
			reports = append(reports, diagnoser.Survey(v, namespace, nil, nil, moment)...)
		}
	}
	done := map[metav1.Object]bool{}
	for {
		objects := slices.DeleteFunc(r.Objects(), func(object metav1.Object) bool { return done[object] })
		if len(objects) == 0 {
			return reports
		}
		for _, object := range objects {
			done[object] = true
			for _, moment := range moments {
				switch object := object.(type) {
				case *odlm.Request:
					reports = append(reports, diagnoser.Request(v, object, nil, moment))
				case *odlm.Registry:
					forecast.ReadForChange(&view.View{Source: r}, object, options.Options.Options)
				case *olm.Subscription:
					reports = append(reports, diagnoser.Subscription(v, object, nil, moment))
				}
			}
		}
	}
}

// Quotations lists the log lines that the rows quote, each once.
func Quotations(reports []*diagnose.Report) (all []Quotation) {
	for _, r := range reports {
		for _, row := range r.Rows {
			if row.Log != nil && !slices.ContainsFunc(all, func(q Quotation) bool { return q.Of == *row.LogQuery }) {
				all = append(all, Quotation{Of: *row.LogQuery, Excerpt: *row.Log})
			}
		}
	}
	return all
}
