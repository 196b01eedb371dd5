package demand

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Holder is a request that ODLM has recorded on a Subscription. ODLM uninstalls the operator when the last one leaves.
type Holder struct {
	// Request is nil if the Subscription is gone, so that only the registries show who may share the operator.
	Request *odlm.Request
	// Registry and Entry are nil if they do not exist, or if RegistryGap hides them.
	Registry    *odlm.Registry
	Entry       *odlm.Entry
	RegistryGap *view.Gap
	// Channel is the one that ODLM has recorded.
	Channel string
}

// Holders yields the requests that are recorded on a Subscription, and still ask for the operand.
// Keep selects them by their recorded channel. A request that cannot be read is yielded as a gap.
func Holders(v *view.View, sub *olm.Subscription, keep func(channel string) bool) iter.Seq2[Holder, *view.Gap] {
	return func(yield func(Holder, *view.Gap) bool) {
		for _, record := range Records(sub) {
			if !keep(record.Channel) {
				continue
			}
			holders, gap := holdersOf(v, sub, record)
			if gap != nil && !yield(Holder{}, gap) {
				return
			}
			for _, holder := range holders {
				if !yield(holder, nil) {
					return
				}
			}
		}
	}
}

// AllHolders lists every one of the Holders.
func AllHolders(v *view.View, sub *olm.Subscription) view.Known[[]Holder] {
	var all []Holder
	var firstGap *view.Gap
	for holder, gap := range Holders(v, sub, func(string) bool { return true }) {
		firstGap = cmp.Or(firstGap, gap, holder.RegistryGap)
		if gap == nil {
			all = append(all, holder)
		}
	}
	return view.Know(all, firstGap)
}

func holdersOf(v *view.View, sub *olm.Subscription, record Record) (holders []Holder, gap *view.Gap) {
	// Of NAMESPACE.REQUEST.OPERAND only the namespace cannot hold a dot, so each other dot is tried.
	namespace, rest, _ := strings.Cut(record.Key, ".")
	add := func(requestName, operandName, channel string) {
		request, hidden := v.Request(namespace, requestName)
		gap = cmp.Or(gap, hidden)
		if request != nil {
			holders = append(holders, holdersIn(v, request, operandName, channel)...)
		}
	}
	if record.IsOfFirstVersion() {
		// ODLM 1.x names the Subscription after the operand.
		add(rest, sub.Name, sub.Spec.Channel)
		return holders, gap
	}
	for i, r := range rest {
		if r == '.' {
			add(rest[:i], rest[i+1:], record.Channel)
		}
	}
	return holders, gap
}

func holdersIn(v *view.View, request *odlm.Request, operandName, channel string) (holders []Holder) {
	for _, order := range request.Spec.Requests {
		if !slices.ContainsFunc(order.Operands,
			func(operand odlm.Operand) bool { return operand.Name == operandName }) {
			continue
		}
		holder := Holder{Request: request, Channel: channel}
		holder.Registry, holder.RegistryGap = v.Registry(request.RegistryOf(order).Namespace, order.Registry)
		if holder.Registry != nil {
			holder.Entry = holder.Registry.Entry(operandName)
		}
		holders = append(holders, holder)
	}
	return holders
}

// Askers lists those among the requests that ask the registry for a package, once for each entry.
func Askers(requests []*odlm.Request, registry *odlm.Registry, pkg string) (askers []Holder) {
	for _, request := range requests {
		for _, order := range request.Spec.Requests {
			if request.RegistryOf(order) != registry.Key() {
				continue
			}
			for _, operand := range order.Operands {
				if entry := registry.Entry(operand.Name); entry != nil && entry.PackageName == pkg {
					askers = append(askers, Holder{Request: request, Registry: registry, Entry: entry})
				}
			}
		}
	}
	return askers
}

// EntriesOf lists the entries of all registries that install a package in a namespace. They have no Request.
func EntriesOf(v *view.View, pkg, namespace string, options Options) (entries []Holder, gap *view.Gap) {
	registries, gap := v.Registries("")
	for _, registry := range registries {
		for i := range registry.Spec.Operators {
			entry := &registry.Spec.Operators[i]
			if entry.PackageName == pkg && options.OperatorNamespace(registry, entry) == namespace {
				entries = append(entries, Holder{Registry: registry, Entry: entry})
			}
		}
	}
	// A tenant's administrator cannot list all registries.
	// Only an operator for the whole cluster is meant to be shared with other tenants.
	if namespace != options.ClusterOperatorNamespace {
		return entries, nil
	}
	return entries, gap
}
