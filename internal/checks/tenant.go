package checks

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Tenants says whether a request may show text from any namespace. Anyone who may create a request or a registry can name any.
type Tenants int

const (
	// Together is for the plugin, which reads as its user.
	Together Tenants = iota
	// Apart keeps each request to its tenant.
	Apart
	// ApartWhereSeen is the same for a manager with Roles alone. That may not be allowed to read NamespaceScopes, and then knows of none.
	ApartWhereSeen
)

// outside returns a gap unless the namespace is of the request's tenant. A namespace joins only by something that is written in it.
func (c *requestCheck) outside(namespace string) *view.Gap {
	if c.options.Tenants == Together || c.joinedDirectly(namespace) || c.joinedByScope(namespace) {
		return nil
	}
	return &view.Gap{Obstacle: view.OtherTenant, Namespace: namespace}
}

func (c *requestCheck) joinedDirectly(namespace string) bool {
	return namespace == c.request.Namespace || c.registryNamespaces[namespace] || c.recordedIn(namespace)
}

// recordedIn reports whether ODLM has recorded the request on a Subscription there.
func (c *requestCheck) recordedIn(namespace string) bool {
	if c.options.Installer == Helm {
		return false
	}
	var subs []*olm.Subscription
	c.view.Optional(func() { subs, _ = c.view.Subscriptions(namespace) })
	for _, order := range c.request.Spec.Requests {
		for _, operand := range order.Operands {
			if slices.ContainsFunc(subs, func(sub *olm.Subscription) bool {
				_, recorded := sub.Annotations[c.request.ChannelAnnotation(operand.Name)]
				return recorded || c.request.ServedByFirstVersion(sub)
			}) {
				return true
			}
		}
	}
	return false
}

func (c *requestCheck) joinedByScope(namespace string) bool {
	scopes, _ := c.view.Scopes(namespace)
	return slices.ContainsFunc(scopes, func(scope *odlm.Scope) bool { return slices.ContainsFunc(scope.Spec.Members, c.joinedDirectly) })
}

// outsider finds a request for the registry of a Cloud Pak that does not list its namespace. Nearly all of such a registry's entries are public.
func (c *requestCheck) outsider(registry *odlm.Registry) *finding.Finding {
	if c.options.Tenants == Together || registry.Namespace == c.request.Namespace {
		return nil
	}
	var excluding *odlm.Scope
	var hidden *view.Gap
	for _, namespace := range registry.Namespaces() {
		scopes, gap := c.view.Scopes(namespace)
		hidden = cmp.Or(hidden, gap)
		for _, scope := range scopes {
			if scope.Lists(registry.Namespace) && scope.Lists(c.request.Namespace) {
				return nil
			} else if scope.Lists(registry.Namespace) {
				excluding = cmp.Or(excluding, scope)
			}
		}
	}
	switch {
	case excluding != nil:
		return finding.New(conditions.ReasonRequestNotReconciled, finding.RefOf(view.ScopeKind, excluding),
			"ODLM does not watch the request's namespace. NamespaceScope %s does not list namespace %s.", excluding.Name, c.request.Namespace).
			In(reasons.OutOfScope).WithSince(c.request.CreationTimestamp.Time).WithFallback(c.waitingForODLM())
	case hidden != nil && (c.options.Tenants == Apart || hidden.IsOutage()):
		return finding.Unobservable(finding.New(conditions.ReasonWaitingForODLM, finding.RefOf(view.RegistryKind, registry), "The registry may be another tenant's."), hidden, "")
	default:
		return nil
	}
}

// withholds reports whether only the entry's operator may be shown.
func (s *service) withholds(entry *odlm.Entry) bool {
	return s.options.Tenants != Together && s.registry.Hides(entry, s.request)
}

// readOperand reads one that is inside the tenant.
func (c *requestCheck) readOperand(resource odlm.Resource) (*view.Operand, *view.Gap) {
	if gap := c.outside(resource.Namespace); gap != nil {
		return nil, gap
	}
	return c.view.Operand(resource)
}
