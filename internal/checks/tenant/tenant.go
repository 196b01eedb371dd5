// Package tenant says where a tenant is, and keeps one tenant's text off the requests of another.
package tenant

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Separation says whether a request may show text from any namespace.
// Anyone who may create a request or a registry can name any.
type Separation int

const (
	// Together is for the plugin, which reads as its user.
	Together Separation = iota
	// Apart keeps each request to its tenant.
	Apart
	// ApartWhereSeen is the same for a manager with Roles alone.
	// If that may not read NamespaceScopes, it takes the namespaces that it was given for one tenant.
	ApartWhereSeen
)

// Of returns a test for the namespaces whose text may be shown in the given one.
// Another namespace joins only if its own NamespaceScope lists both.
func (s Separation) Of(v *view.View, own string) func(namespace string) bool {
	type answer struct {
		joined bool
		outage *view.Gap
	}
	answers := map[string]answer{}
	return func(namespace string) bool {
		if s == Together || namespace == own {
			return true
		}
		a, known := answers[namespace]
		if !known {
			a.outage = v.Track(func() {
				scopes, hidden := ownScopes(v, namespace)
				a.joined = slices.ContainsFunc(scopes, func(scope *odlm.Scope) bool { return scope.Lists(own) }) ||
					(s == ApartWhereSeen && isRefused(hidden, namespace))
			}).Outage
			answers[namespace] = a
		}
		v.Recall(view.Unseen{Outage: a.outage})
		return a.joined
	}
}

// isRefused also holds for a namespace that is not watched. Nothing there can be read, and the row should say why.
func isRefused(gap *view.Gap, namespace string) bool {
	return gap != nil && gap.Namespace == namespace && !gap.IsOutage() &&
		(gap.Obstacle == view.Forbidden || gap.Obstacle == view.NotWatched)
}

// ownScopes lists those that speak for a namespace: in it, or where one of its registries puts operators.
// Any other scope may list it without its consent.
func ownScopes(v *view.View, namespace string) (own []*odlm.Scope, hidden *view.Gap) {
	read := func() {
		var homes []string
		var registries []*odlm.Registry
		v.Optional(func() { registries, _ = v.Registries(namespace) })
		for _, registry := range registries {
			homes = append(homes, registry.Namespaces()...)
		}
		for _, home := range append([]string{namespace}, sets.List(sets.New(homes...).Delete(namespace))...) {
			scopes, gap := v.Scopes(home)
			hidden = cmp.Or(hidden, gap)
			own = append(own, slices.DeleteFunc(scopes, func(s *odlm.Scope) bool { return !s.Lists(namespace) })...)
		}
	}
	v.Unfenced(func() { v.Excusing(view.AnyGap, read) })
	return own, hidden
}

// Outsider finds a request for the registry of a Cloud Pak that does not list its namespace.
// Nearly all of such a registry's entries are public.
func (s Separation) Outsider(v *view.View, request *odlm.Request, registry *odlm.Registry) *finding.Finding {
	if s == Together {
		return nil
	}
	isOwn := registry.Namespace == request.Namespace
	if v.InTenant(registry.Namespace) && (isOwn || s.Of(v, request.Namespace)(registry.Namespace)) {
		return nil
	}
	scopes, hidden := ownScopes(v, registry.Namespace)
	listsRequest := func(scope *odlm.Scope) bool { return scope.Lists(request.Namespace) }
	switch {
	case slices.ContainsFunc(scopes, listsRequest):
		// The request is nested below one of another tenant.
		hidden = &view.Gap{Obstacle: view.OtherTenant, Namespace: registry.Namespace}
	case len(scopes) > 0:
		return finding.New(conditions.ReasonRequestNotReconciled, finding.RefOf(view.ScopeKind, scopes[0]),
			"ODLM does not watch the request's namespace. NamespaceScope %s does not list namespace %s.",
			scopes[0].Name, request.Namespace).
			In(reasons.OutOfScope).WithSince(request.CreationTimestamp.Time).
			WithFallback(finding.WaitingForODLM(request))
	case hidden == nil, s == ApartWhereSeen && !hidden.IsOutage():
		return nil
	}
	return finding.Unobservable(finding.New(conditions.ReasonWaitingForODLM,
		finding.RefOf(view.RegistryKind, registry), "The registry may be another tenant's."), hidden, "")
}
