package forecast

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/checks"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Write is an operand that ODLM would create or update.
type Write struct {
	odlm.Expected
	Service *demand.Service
	// Exists is set for an update.
	Exists bool
	// Operator is the CSV or the Deployment that has the operand's example.
	Operator finding.Ref

	forecast *Forecast
}

// Source names the request or the config that has the operand's settings.
func (w Write) Source() (schema.GroupVersionKind, types.NamespacedName) {
	if w.Service.Operand.Kind != "" {
		return view.RequestKind, view.KeyOf(w.Service.Request)
	}
	return view.ConfigKind, w.Service.Registry.Key()
}

// Refuse adds a row that says that the API server would refuse the operand.
func (w Write) Refuse(message string) {
	// These are the reasons that `status` would give.
	reason := conditions.ReasonOperandNotCreated
	verb := "create"
	if w.Exists {
		reason = conditions.ReasonRequestFailed
		verb = "update"
	}
	kind, source := w.Source()
	f := finding.New(reason, finding.RefTo(kind, source.Namespace, source.Name),
		"ODLM could not %s %s. %s", verb, finding.RefToResource(w.Resource),
		finding.Quote("The API server", text.Mask(message)))
	w.forecast.Results = append(w.forecast.Results, finding.Result{
		Finding: f.In(reasons.OperandRefused),
		Service: finding.OperandRow(w.Service.Operand.Name, w.Resource),
		Details: finding.Details{Outcome: finding.Fail, OperandOf: w.Service.Operand.Name},
	})
}

func (t *table) addWrites(forecast *Forecast, row checks.Foreseen) {
	if len(t.change) == 0 {
		return
	}
	for _, e := range row.Operands {
		if t.written.Has(e.Resource) {
			continue
		}
		t.written.Insert(e.Resource)
		object, mayExist := t.lookUp(e)
		// Of a kind that is never read, only ODLM's word shows that an object exists.
		exists := object != nil || (mayExist && e.State == odlm.Running)
		w := Write{Expected: e, Service: row.Service, Exists: exists, Operator: row.Site.Deployment, forecast: forecast}
		if sub := row.Service.Subscription(); sub != nil {
			w.Operator = finding.RefTo(view.CSVKind, sub.Namespace, sub.Status.InstalledCSV)
		}
		if !exists || t.updates(w, object) {
			t.answer.Writes = append(t.answer.Writes, w)
		}
	}
}

// updates reports whether the change may make ODLM update an operand that exists.
func (t *table) updates(w Write, object metav1.Object) bool {
	// ODLM creates a Job anew if its settings change, so its fields are never updated.
	skipped := w.Kind == view.JobKind.Kind || (w.Item != nil && !w.Item.Updated()) ||
		(object != nil && view.IsForeign(object))
	return !skipped && t.change.position(w.Source()) >= 0
}
