// Package tenant keeps one tenant's text off the requests of another.
package tenant

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/demand"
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
	// That may not be allowed to read NamespaceScopes, and then knows of none.
	ApartWhereSeen
)

// Tenant is the namespaces whose text one request may show.
type Tenant struct {
	View       *view.View
	Request    *odlm.Request
	Separation Separation
	// WithoutOLM is set if no Subscription may be read.
	WithoutOLM bool

	// registryNamespaces holds those whose registry has an entry that the request may use.
	registryNamespaces []string
}

// Join adds the namespace of a service's registry, if the request may use its entry.
func (t *Tenant) Join(s *demand.Service) {
	usable := s.Mode != demand.Unlisted && s.Mode != demand.Private
	if usable && !slices.Contains(t.registryNamespaces, s.Registry.Namespace) {
		t.registryNamespaces = append(t.registryNamespaces, s.Registry.Namespace)
	}
}

// Withholds reports whether only the entry's operator may be shown, and neither its name nor its operands.
func (t *Tenant) Withholds(registry *odlm.Registry, entry *odlm.Entry) bool {
	return t.Separation != Together && demand.ModeOf(t.Request, registry, entry) == demand.Private
}

// Outside returns a gap unless the namespace is of the request's tenant.
// A namespace joins only by something that is written in it.
func (t *Tenant) Outside(namespace string) *view.Gap {
	if t.Separation == Together || t.joinedDirectly(namespace) || t.joinedByScope(namespace) {
		return nil
	}
	return &view.Gap{Obstacle: view.OtherTenant, Namespace: namespace}
}

func (t *Tenant) joinedDirectly(namespace string) bool {
	return namespace == t.Request.Namespace || slices.Contains(t.registryNamespaces, namespace) ||
		t.recordedIn(namespace)
}

// recordedIn reports whether ODLM has recorded the request on a Subscription there.
func (t *Tenant) recordedIn(namespace string) bool {
	if t.WithoutOLM {
		return false
	}
	var subs []*olm.Subscription
	t.View.Optional(func() { subs, _ = t.View.Subscriptions(namespace) })
	for _, order := range t.Request.Spec.Requests {
		for _, operand := range order.Operands {
			hasRecord := func(sub *olm.Subscription) bool { return demand.IsRecorded(sub, t.Request, operand.Name) }
			if slices.ContainsFunc(subs, hasRecord) {
				return true
			}
		}
	}
	return false
}

func (t *Tenant) joinedByScope(namespace string) bool {
	scopes, _ := t.View.Scopes(namespace)
	return slices.ContainsFunc(scopes, func(scope *odlm.Scope) bool {
		return slices.ContainsFunc(scope.Spec.Members, t.joinedDirectly)
	})
}

// Outsider finds a request for the registry of a Cloud Pak that does not list its namespace.
// Nearly all of such a registry's entries are public.
func (t *Tenant) Outsider(registry *odlm.Registry) *finding.Finding {
	if t.Separation == Together || registry.Namespace == t.Request.Namespace {
		return nil
	}
	var excluding *odlm.Scope
	var hidden *view.Gap
	for _, namespace := range registry.Namespaces() {
		scopes, gap := t.View.Scopes(namespace)
		hidden = cmp.Or(hidden, gap)
		for _, scope := range scopes {
			if scope.Lists(registry.Namespace) && scope.Lists(t.Request.Namespace) {
				return nil
			} else if scope.Lists(registry.Namespace) {
				excluding = cmp.Or(excluding, scope)
			}
		}
	}
	switch {
	case excluding != nil:
		return finding.New(conditions.ReasonRequestNotReconciled, finding.RefOf(view.ScopeKind, excluding),
			"ODLM does not watch the request's namespace. NamespaceScope %s does not list namespace %s.",
			excluding.Name, t.Request.Namespace).
			In(reasons.OutOfScope).WithSince(t.Request.CreationTimestamp.Time).
			WithFallback(finding.WaitingForODLM(t.Request))
	case hidden != nil && (t.Separation == Apart || hidden.IsOutage()):
		return finding.Unobservable(finding.New(conditions.ReasonWaitingForODLM,
			finding.RefOf(view.RegistryKind, registry), "The registry may be another tenant's."), hidden, "")
	default:
		return nil
	}
}
