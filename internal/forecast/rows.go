package forecast

import (
	"cmp"
	"maps"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/checks"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// answer joins what the checks say of the usual order with the effects of all orders. Before is nil for a survey.
func (r *run) answer(m *model, before *view.View) *Answer {
	var requests []*odlm.Request
	for _, key := range m.woken {
		request := m.request(key)
		if !m.deleted.Has(key) {
			requests = append(requests, request)
		}
	}
	outlook := checks.Outlook{Before: before, After: m.now}
	outlook.Changed = m.changes
	outlook.Kubernetes = r.options.Kubernetes
	outlook.UnreadCatalogs = r.change.unreadCatalogs(r.before)

	t := &table{
		model:     m,
		answer:    &Answer{After: m.now},
		byRequest: map[types.NamespacedName]*Forecast{},
		shown:     sets.New[serviceKey](),
		written:   sets.New[odlm.Resource](),
		sharers:   map[*olm.Subscription][]string{},
	}
	for i, rows := range checks.Foresee(r.options.Options, outlook, requests) {
		t.addRequest(requests[i], rows)
	}
	t.addDrops()
	t.addRemovals()
	m.now.Gaps = append(m.now.Gaps, r.before.Gaps...)
	return t.answer
}

// table builds the rows of an answer.
type table struct {
	*model
	answer    *Answer
	byRequest map[types.NamespacedName]*Forecast
	shown     sets.Set[serviceKey]
	written   sets.Set[odlm.Resource]
	sharers   map[*olm.Subscription][]string
}

func (t *table) forecastOf(request types.NamespacedName) *Forecast {
	if t.byRequest[request] == nil {
		t.byRequest[request] = &Forecast{Subject: finding.RefTo(view.RequestKind, request.Namespace, request.Name)}
		t.answer.Forecasts = append(t.answer.Forecasts, t.byRequest[request])
	}
	return t.byRequest[request]
}

func (t *table) add(request types.NamespacedName, result finding.Result) {
	forecast := t.forecastOf(request)
	forecast.Results = append(forecast.Results, result)
}

func plainResult(service string, object finding.Ref, outcome finding.Outcome, message string) finding.Result {
	return finding.Result{
		Finding: finding.New(conditions.ReasonSucceeded, object, "%s", message),
		Service: service,
		Details: finding.Details{Outcome: outcome},
	}
}

func (t *table) addRequest(request *odlm.Request, rows []checks.Foreseen) {
	key := view.KeyOf(request)
	forecast := t.forecastOf(key)
	for _, row := range rows {
		if row.Service != nil {
			t.addEffects(&row)
			t.addWrites(forecast, row)
		}
		t.add(key, row.Result)
	}
	if gap := t.hidden[serviceKey{request: key}]; gap != nil {
		result := plainResult(request.Name, forecast.Subject, finding.Unchanged,
			"The request may drop something that it has now.")
		result.UnknownIf(gap)
		t.add(key, result)
	}
}

// addEffects completes the row of a service that the request still asks for.
func (t *table) addEffects(row *checks.Foreseen) {
	key := keyOf(row.Service)
	sub := row.Service.Subscription()
	t.shown.Insert(key)
	if why := t.uninstalls[key]; why != "" {
		row.Finding = row.Each(func(f *finding.Finding) { f.Message = text.Clean(why) + " " + f.Message })
		if row.Details.Outcome.Passes() {
			row.Details.Outcome = finding.Remove
		}
	}
	if sub != nil && t.changes(sub) && row.Details.Outcome != finding.Fail {
		row.Finding = row.WithNote(t.describeSharers(sub, key.request))
		row.UnknownIf(t.hiddenHolders[view.KeyOf(sub)])
	}
	var abandoned []string
	for _, resource := range t.abandoned[key] {
		if !t.removed.Has(resource) {
			abandoned = append(abandoned, resource.Kind+" "+resource.Name)
		}
	}
	row.Finding = row.WithNote(
		finding.OnOffer("ODLM would leave these operands, and no longer update or delete them", abandoned))
	row.UnknownIf(t.hidden[key])
}

// describeSharers names the other requests that ODLM has recorded on the Subscription, readable or not.
func (t *table) describeSharers(sub *olm.Subscription, request types.NamespacedName) string {
	if _, known := t.sharers[sub]; !known {
		t.sharers[sub] = demand.RecordedRequests(sub)
	}
	all := t.sharers[sub]
	if i, recorded := slices.BinarySearch(all, request.String()); recorded {
		all = slices.Concat(all[:i], all[i+1:])
	}
	return finding.OnOffer("These requests share the operator", all)
}

func compareServices(a, b serviceKey) int {
	return cmp.Or(compareKeys(a.request, b.request), cmp.Compare(a.name, b.name))
}

func (t *table) addDrops() {
	lostOperands := map[serviceKey][]string{}
	for _, removal := range t.removals {
		object := finding.RefToResource(removal.resource)
		lostOperands[removal.service] = append(lostOperands[removal.service], object.String())
	}
	for _, key := range slices.SortedFunc(maps.Keys(t.drops), compareServices) {
		if t.shown.Has(key) {
			continue
		}
		result := t.describeDrop(key, lostOperands[key])
		if sub := t.drops[key].subscription; sub != nil {
			result.Details.CSV = text.Clean(sub.Status.InstalledCSV)
			result.Details.Channel = text.Clean(sub.Spec.Channel)
			if version := view.VersionInName(sub.Status.InstalledCSV); version != nil {
				result.Details.Version = version.String()
			}
			result.UnknownIf(t.hiddenHolders[view.KeyOf(sub)])
		}
		result.UnknownIf(t.hidden[key])
		t.add(key.request, result)
	}
}

func (t *table) describeDrop(key serviceKey, lostOperands []string) finding.Result {
	const dropped = "The request no longer asks for it. "
	d := t.drops[key]
	request := t.forecastOf(key.request).Subject
	uninstall := t.uninstalls[key]
	losesOperands := len(lostOperands) > 0
	if (uninstall != "" || losesOperands) && t.isUnlistedFirst(key) {
		result := plainResult(key.name, request, finding.Unknown, "")
		result.Finding = finding.New(conditions.ReasonNotObservable, request,
			"The entry leaves the registry and the request together. "+
				"ODLM cleans up after it only if it meets the request first.").
			In(reasons.DependsOnOrder).
			WithNote(finding.OnOffer("It would then delete", lostOperands))
		if uninstall != "" {
			result.Append("It would then uninstall the operator.")
		}
		return result
	}
	if uninstall != "" {
		return plainResult(key.name, request, finding.Remove, dropped+uninstall)
	}
	outcome := finding.Unchanged
	effect := "ODLM would leave the operator and its operands. "
	if losesOperands {
		outcome = finding.Remove
		effect = "ODLM would delete its operands, and leave the operator. "
	}
	result := plainResult(key.name, request, outcome, dropped+effect+d.whyItStays)
	if d.subscription != nil {
		result.Finding = result.WithNote(t.describeSharers(d.subscription, key.request))
	}
	return result
}

// isUnlistedFirst reports whether a dropped entry leaves its registry earlier in the input.
// Nobody can tell whether such a change is meant to delete the service,
// so it gets no Remove that --allow-delete would pass.
func (t *table) isUnlistedFirst(key serviceKey) bool {
	if !t.drops[key].unlisted {
		return false
	}
	position := max(t.change.position(view.RequestKind, key.request), 0)
	return slices.ContainsFunc(t.request(key.request).Registries(), func(registry types.NamespacedName) bool {
		return t.change[:position].position(view.RegistryKind, registry) >= 0
	})
}

func (t *table) addRemovals() {
	for _, removal := range t.removals {
		if removal.byOrder && t.isUnlistedFirst(removal.service) {
			continue
		}
		object := finding.RefToResource(removal.resource)
		result := plainResult(finding.OperandRow(removal.service.name, removal.resource), object, finding.Remove,
			"ODLM would delete "+object.String()+", because "+removal.why+".")
		result.Details.OperandOf = removal.service.name
		if removal.mayBeKept {
			result.Append("It stays if the object itself has the label " + odlm.KeepLabel + ", which is not read.")
		}
		if removal.byOrder {
			result.Append(dependsOnOrder)
		}
		t.add(removal.service.request, result)
	}
}
