package forecast

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// drop cleans up after a member that the request no longer asks for.
// ODLM looks for its entry in each registry that the request uses now.
func (m *model) drop(request *odlm.Request, name string, inline []odlm.Resource) {
	key := serviceKey{view.KeyOf(request), name}
	listed := false
	for _, order := range request.Spec.Requests {
		order.Operands = []odlm.Operand{{Name: name}}
		services, gap := m.resolve(request, order)
		m.noteHidden(key, gap)
		if s := &services[0]; s.Entry != nil {
			listed = true
			m.noting(s, func() { m.leave(s, inline) })
		}
	}
	if !listed {
		m.noteDrop(key, drop{
			unlisted:   true,
			whyItStays: "None of its registries lists the entry, and ODLM cleans up only what they list.",
		})
	}
}

// leaving is what ODLM removes when a request leaves an operator.
type leaving struct{ operator, operands bool }

// judgeLeaving decides by the records that remain. The namespace is the operator's.
func judgeLeaving(s *demand.Service, own demand.Record, others iter.Seq[demand.Record], namespace string) leaving {
	var remain, held, shared bool
	for other := range others {
		remain = true
		held = held || wantsIn(other, namespace)
		shared = shared || other.Operand() == s.Operand.Name || other.Config == own.Config || other.IsOfFirstVersion()
		if held && shared {
			break
		}
	}
	// Records that want the operator elsewhere show that it is being moved.
	spared := shared || (!held && remain) || (held && s.Entry.NoOp())
	return leaving{operator: !held, operands: !spared}
}

func (m *model) leave(s *demand.Service, inline []odlm.Resource) {
	sub := s.Subscription()
	switch {
	case s.Entry.UserManaged:
		m.leaveUserManaged(s, inline)
	case s.WithoutOLM:
		m.leaveHelmOperator(s, inline)
	case sub == nil:
		m.noteDrop(keyOf(s), drop{whyItStays: "It has no single Subscription."})
	case !odlm.Owns(sub):
		m.noteDrop(keyOf(s), drop{whyItStays: "ODLM did not create its Subscription.", subscription: sub})
	default:
		m.leaveSubscription(s, inline)
	}
}

func (m *model) leaveSubscription(s *demand.Service, inline []odlm.Resource) {
	sub := m.edit(s.Subscription())
	own, recorded := s.Record()
	own.Config = cmp.Or(own.Config, s.NewRecord("").Config)
	own.RemoveFrom(sub)
	// Later ODLM ignores the records of ODLM 1.x, which ignores all others.
	isFirstVersion := !recorded && demand.ServedByFirstVersion(s.Request, sub)
	judge := func(records iter.Seq[demand.Record]) leaving {
		return judgeLeaving(s, own, func(yield func(demand.Record) bool) {
			for other := range records {
				counts := other.IsOfFirstVersion() == isFirstVersion &&
					other.Key != s.Request.Namespace+"."+s.Request.Name
				if counts && !yield(other) {
					return
				}
			}
		}, sub.Namespace)
	}
	certain := judge(demand.EachRecord(sub))
	possible := judge(m.reliableRecords(s.Request, sub))

	// ODLM deletes no operands for a request that it has never recorded, or while the operator has no CSV.
	hasOperands := (recorded || s.Mode != demand.Private) && len(s.InstalledCSVs(m.now)) > 0
	if hasOperands && (certain.operands || possible.operands) {
		m.removeOperandsOf(s, inline, !certain.operands)
	}
	left := drop{whyItStays: "Other entries or requests hold it.", subscription: sub}
	kept := view.IsKept(sub) || sub.Labels[odlm.ControlLabel] != "true"
	if kept {
		left.whyItStays = "The labels of its Subscription keep it."
	}
	m.noteDrop(keyOf(s), left)
	if !kept && (certain.operator || possible.operator) {
		m.noteUninstall(s, "No other request holds the operator, so ODLM would uninstall it.",
			!certain.operator || m.joiners[s.Operand.Name] > 0)
	}
	switch {
	case !kept && certain.operator:
		m.uninstall(s)
	case demand.SharedChannel(sub) != sub.Spec.Channel:
		m.moved[view.KeyOf(sub)] = sub
	}
}

// reliableRecords yields those that are there whichever request ODLM reconciles first.
// They are the request's own, and those that exist both before and after the change.
func (m *model) reliableRecords(request *odlm.Request, sub *olm.Subscription) iter.Seq[demand.Record] {
	var own []string
	for name := range memoryOfSpec(request) {
		own = append(own, demand.RecordKey(request, name))
	}
	return func(yield func(demand.Record) bool) {
		for _, keys := range [][]string{own, m.stayingOn(view.KeyOf(sub))} {
			for _, key := range keys {
				if record, found := demand.RecordAt(sub, key); found && !yield(record) {
					return
				}
			}
		}
	}
}

// stayingOn lists the keys of the records that a Subscription has before the change, and that the change leaves.
func (r *run) stayingOn(sub types.NamespacedName) []string {
	keys, known := r.staying[sub]
	if known {
		return keys
	}
	if old, _ := r.before.Subscription(sub.Namespace, sub.Name); old != nil {
		for record := range demand.EachRecord(old) {
			if !r.leaving.Has(record.Key) {
				keys = append(keys, record.Key)
			}
		}
	}
	r.staying[sub] = keys
	return keys
}

// askers lists who asks the service's registry for its package now, and whether each did before the change too.
func (m *model) askers(s *demand.Service) (all []demand.Holder, askedBefore func(demand.Holder) bool) {
	all = demand.Askers(m.currentUsers(s.Registry.Key()), s.Registry, s.Entry.PackageName)
	return all, func(asker demand.Holder) bool {
		_, asked := m.memoryBefore(view.KeyOf(asker.Request))[asker.Entry.Name]
		return asked
	}
}

// leaveHelmOperator works out the records, because ODLM keeps them in a ConfigMap, which is never read.
func (m *model) leaveHelmOperator(s *demand.Service, inline []odlm.Resource) {
	var others, reliable []demand.Record
	askers, askedBefore := m.askers(s)
	for _, asker := range askers {
		if demand.ModeOf(asker.Request, asker.Registry, asker.Entry) == demand.Private ||
			asker.Registry.NamespaceOf(asker.Entry) != s.Namespace {
			continue
		}
		other := demand.Service{
			Request: asker.Request,
			Operand: odlm.Operand{Name: asker.Entry.Name},
			Entry:   asker.Entry,
		}
		record := other.NewRecord("")
		others = append(others, record)
		if view.KeyOf(asker.Request) == view.KeyOf(s.Request) || (askedBefore(asker) && !m.leaving.Has(record.Key)) {
			reliable = append(reliable, record)
		}
	}
	own := s.NewRecord("")
	if judgeLeaving(s, own, slices.Values(reliable), s.Namespace).operands {
		m.removeOperandsOf(s, inline, !judgeLeaving(s, own, slices.Values(others), s.Namespace).operands)
	}
	m.noteDrop(keyOf(s), drop{whyItStays: "Helm has installed it."})
}

// leaveUserManaged is a race inside ODLM. It deletes the operands if the registry's status lists one request,
// and that has this request's name. Another of its controllers takes the request off that list at the same time.
func (m *model) leaveUserManaged(s *demand.Service, inline []odlm.Resource) {
	m.noteDrop(keyOf(s), drop{whyItStays: "It is user-managed."})
	askers, askedBefore := m.askers(s)
	others := sets.New[types.NamespacedName]()
	for _, asker := range askers {
		if asker.Entry == s.Entry && askedBefore(asker) &&
			!m.leaving.Has(demand.RecordKey(asker.Request, s.Entry.Name)) {
			others.Insert(view.KeyOf(asker.Request))
		}
	}
	spared := others.Len() > 1 || (others.Len() == 1 && others.UnsortedList()[0].Name != s.Request.Name)
	if !spared && m.hasUsersOperator(s) {
		m.removeOperandsOf(s, inline, true)
	}
}

func (m *model) hasUsersOperator(s *demand.Service) bool {
	if s.WithoutOLM {
		return s.HelmDeployment(m.now).SoFar() != nil
	}
	csvs, _ := m.now.CSVsAndCopies(s.Namespace)
	// ODLM also takes a CSV that only requires the package.
	return slices.ContainsFunc(csvs, func(csv *olm.ClusterServiceVersion) bool {
		return view.PackageOf(csv) == s.Entry.PackageName || view.Requires(csv, s.Entry.PackageName, nil)
	})
}

// removeOperandsOf deletes a dropped member's inline operands, and all that the config has for its entry.
func (m *model) removeOperandsOf(s *demand.Service, inline []odlm.Resource, byOrder bool) {
	cause := removal{service: keyOf(s), why: "the request no longer asks for " + s.Operand.Name}
	if s.Request.DeletionTimestamp != nil {
		cause.why = "it deletes the nested request that asks for " + s.Operand.Name
	}
	// Of several requests that leave an entry, only the last loses its inline operands.
	byOrder = byOrder || m.joiners[s.Operand.Name] > 0
	cause.byOrder = byOrder || m.leavers[s.Operand.Name] > 1
	for _, resource := range inline {
		m.remove(odlm.Expected{Resource: resource}, cause)
	}
	cause.byOrder = byOrder
	// ODLM has put the labels of the earlier config on the resources that it updates.
	labelled := sets.New[odlm.Resource]()
	for _, e := range s.ConfiguredOperands(m.before, nil).SoFar().Expected {
		if e.Item.Labels.Keep == "true" && e.Item.Updated() {
			labelled.Insert(e.Resource)
		}
	}
	for _, e := range s.ConfiguredOperands(m.now, s.InstalledExamples(m.now)).SoFar().Expected {
		cause.labelledByODLM = labelled.Has(e.Resource)
		m.remove(e, cause)
	}
}

// dropInlineOperands deletes those that the request no longer has under the same entry, kind and name.
func (m *model) dropInlineOperands(request *odlm.Request, remembered memory) {
	wanted := memoryOfSpec(request)
	recreated := request.RecreatedOperands()
	for _, name := range slices.Sorted(maps.Keys(remembered)) {
		// ODLM forgets a dropped member, and so its operands. It does not if the request is left with no registry.
		_, stillAsked := wanted[name]
		if !stillAsked && len(request.Spec.Requests) > 0 && request.DeletionTimestamp == nil {
			continue
		}
		for _, resource := range remembered[name] {
			cause := removal{
				service: serviceKey{view.KeyOf(request), name},
				why:     "the request no longer has that inline operand",
			}
			isSame := func(other odlm.Resource) bool {
				return other.Kind == resource.Kind && other.Name == resource.Name
			}
			switch {
			case slices.ContainsFunc(recreated, isSame):
				cause.why = "it has no instanceName. " +
					"ODLM deletes such an operand on each reconcile, and creates it again"
			case slices.ContainsFunc(wanted[name], isSame):
				continue
			}
			m.remove(odlm.Expected{Resource: resource}, cause)
		}
	}
}
