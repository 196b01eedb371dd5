package view

import (
	"cmp"
	"slices"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

// RequestsOf lists the requests that use a registry. If it may not look everywhere,
// it looks in the registry's namespace, in those that its status lists, and in the given ones.
func (v *View) RequestsOf(registry *odlm.Registry, namespaces ...string) (users []*odlm.Request, gap *Gap) {
	namespaces = slices.Concat(namespaces, registry.Status.RequestNamespaces, []string{registry.Namespace})
	if _, gap := v.Source.Read(Query{Kind: RequestKind}); gap == nil || gap.Obstacle == Loading || gap.IsOutage() {
		namespaces = []string{""}
	}
	slices.Sort(namespaces)
	for _, namespace := range slices.Compact(namespaces) {
		requests, hidden := v.Requests(namespace)
		gap = cmp.Or(gap, hidden)
		users = append(users, slices.DeleteFunc(requests, func(r *odlm.Request) bool {
			return !slices.Contains(r.Registries(), registry.Key())
		})...)
	}
	return users, gap
}

// RecreatedByWake lists the operands that ODLM deletes and creates again when it is woken for a registry.
// The namespaces are as in RequestsOf.
func (v *View) RecreatedByWake(registry *odlm.Registry, namespaces ...string) (operands []odlm.Resource, gap *Gap) {
	requests, gap := v.RequestsOf(registry, namespaces...)
	for _, request := range requests {
		operands = append(operands, request.RecreatedOperands()...)
	}
	return operands, gap
}
