package install

import (
	"cmp"
	"maps"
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

// HoldersOf lists the requests that are recorded on a Subscription, and still ask for the operand. Keep selects them by their recorded channel.
func HoldersOf(v *view.View, sub *olm.Subscription, keep func(channel string) bool) (holders []Holder, gap *view.Gap) {
	for _, key := range slices.Sorted(maps.Keys(sub.Annotations)) {
		asker, isChannel := strings.CutSuffix(key, odlm.ChannelAnnotationSuffix)
		if !isChannel || !keep(sub.Annotations[key]) {
			continue
		}
		// Of NAMESPACE.REQUEST.OPERAND only the namespace cannot hold a dot.
		namespace, rest, _ := strings.Cut(asker, ".")
		// ODLM 1.x writes NAMESPACE.REQUEST, and names the Subscription after the operand.
		if sub.Annotations[key] == "true" {
			request, hidden := v.Request(namespace, rest)
			if gap = cmp.Or(gap, hidden); request != nil {
				holders = append(holders, holdersIn(v, request, sub.Name, sub.Spec.Channel)...)
			}
			continue
		}
		for i, r := range rest {
			if r != '.' {
				continue
			}
			request, hidden := v.Request(namespace, rest[:i])
			if gap = cmp.Or(gap, hidden); request != nil {
				holders = append(holders, holdersIn(v, request, rest[i+1:], sub.Annotations[key])...)
			}
		}
	}
	return holders, gap
}

func holdersIn(v *view.View, request *odlm.Request, operandName, channel string) (holders []Holder) {
	for _, order := range request.Spec.Requests {
		if !slices.ContainsFunc(order.Operands, func(operand odlm.Operand) bool { return operand.Name == operandName }) {
			continue
		}
		holder := Holder{Request: request, Channel: channel}
		if holder.Registry, holder.RegistryGap = v.Registry(request.RegistryNamespace(order), order.Registry); holder.Registry != nil {
			holder.Entry = holder.Registry.Entry(operandName)
		}
		holders = append(holders, holder)
	}
	return holders
}

func (g gatherer) holders() ([]Holder, *view.Gap) {
	switch {
	case g.brief:
		return nil, nil
	case g.Subscription == nil:
		return g.sharingRegistries()
	}
	holders, gap := HoldersOf(g.view, g.Subscription, func(string) bool { return true })
	for _, holder := range holders {
		gap = cmp.Or(gap, holder.RegistryGap)
	}
	return slices.DeleteFunc(holders, func(h Holder) bool { return h.Request.DeletionTimestamp != nil }), gap
}

func (g gatherer) sharingRegistries() (holders []Holder, gap *view.Gap) {
	registries, gap := g.view.Registries("")
	for _, registry := range registries {
		for i := range registry.Spec.Operators {
			if entry := &registry.Spec.Operators[i]; entry.PackageName == g.Package && registry.OperatorNamespace(entry, g.ClusterOperatorNamespace) == g.Home {
				holders = append(holders, Holder{Registry: registry, Entry: entry})
			}
		}
	}
	// A tenant's administrator cannot list all registries. Only an operator for the whole cluster is meant to be shared with other tenants.
	if g.Home != g.ClusterOperatorNamespace {
		return holders, nil
	}
	return holders, gap
}
