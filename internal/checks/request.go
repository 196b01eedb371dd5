package checks

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/checks/controllers"
	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/checks/operator"
	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// requestCheck makes a request's own checks, and joins them with those of its operators and operands.
type requestCheck struct {
	*Checker
	view    *view.View
	request *odlm.Request
	// descent is nil unless the request is nested below an operand.
	descent *operand.Descent

	// These are set by the constructor, and not changed afterwards.
	services    []*service
	controllers controllers.Set
	// stop is an error that ends ODLM's reconcile: later orders get no Subscription, and no entry gets operands.
	stop *finding.Finding
	// leftOut counts the operands that are past the limit, and have no service.
	leftOut        int
	leftOutUpdates []odlm.PendingUpdate
}

// service is what ODLM wants for one operand of a request, and the verdict on its operator. Checks only read it.
type service struct {
	*requestCheck
	*demand.Service
	// registryFault is set if there is no registry.
	registryFault *finding.Finding
	operator      olmchecks.Verdict
	// hidden is the first thing that the verdict needs, and that could not be read.
	hidden *view.Gap
}

// newRequestCheck resolves the request, and judges its operators.
func (c *Checker) newRequestCheck(v *view.View, request *odlm.Request, descent *operand.Descent) *requestCheck {
	check := &requestCheck{Checker: c, view: v, request: request, descent: descent}
	var registries []*odlm.Registry
	for _, order := range request.Spec.Requests {
		order = check.withinLimit(order)
		if len(order.Operands) == 0 && check.leftOut > 0 {
			continue
		}
		if registry := check.addOrder(order); registry != nil {
			registries = append(registries, registry)
		}
	}
	v.Excusing(view.AnyGap, func() { check.controllers = controllers.Find(v, request, registries, check.reached()) })
	for _, s := range check.services {
		s.operator.Site.ODLM = check.controllers.ODLM
		s.operator.Site.ClusterOperatorNamespace = c.options.ClusterOperatorNamespace
		if s.operator.Is(conditions.ReasonSubscriptionNotFound) {
			if f := finding.By(operatorNotWatched, s); f != nil {
				s.operator.Finding = f.WithNotBefore(s.LastChange()).WithFallback(s.operator.Fallback)
			}
		}
	}
	return check
}

func (c *requestCheck) addOrder(order odlm.Order) (registry *odlm.Registry) {
	var fault *finding.Finding
	ofRegistry := c.view.Track(func() { registry, fault = c.registry(order) })
	var resolved []demand.Service
	c.view.Unfenced(func() { resolved = demand.Resolve(c.view, c.request, order, registry, c.options.Options) })
	var stop *finding.Finding
	for i := range resolved {
		s := &service{requestCheck: c, Service: &resolved[i], registryFault: fault}
		unseen := trackOperator(c.view, func() { s.hidden = c.view.Hidden(func() { s.operator = s.judgeOperator() }) })
		s.operator.Service = s.Operand.Name
		s.operator.Unseen = ofRegistry.And(s.Unseen).And(unseen)
		c.services = append(c.services, s)
		if stop == nil && s.stopsODLM() {
			stop = s.operator.InheritedThrough()
		}
	}
	// ODLM handles all the entries of an order before it looks at their errors.
	c.stop = cmp.Or(c.stop, stop)
	return registry
}

// reached lists the namespaces of the registries and operators that the request may use.
func (c *requestCheck) reached() (namespaces []string) {
	for _, s := range c.services {
		if s.Entry == nil || s.withheld() {
			continue
		}
		namespaces = append(namespaces, s.Registry.Namespace)
		if s.Subscription() != nil && !s.operator.OfOtherTenant {
			namespaces = append(namespaces, s.Subscription().Namespace)
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

func (s *service) judgeOperator() olmchecks.Verdict {
	subject := operator.Subject{
		Service:       s.Service,
		View:          s.view,
		RegistryFault: s.registryFault,
		EarlierError:  s.stop,
		MayHaveFailed: s.mayHaveFailed(),
	}
	return operator.Judge(subject, func(sub *olm.Subscription) olmchecks.Verdict {
		return s.sharedOperator(s.view, sub)
	})
}

func (c *requestCheck) results() []finding.Result {
	return c.controllers.Blame(c.ownResults(), c.judgeIn(c.view))
}

func (c *requestCheck) run() Answer {
	var pending []odlm.PendingUpdate
	var odlmHasNoPod bool
	// These decide when conditions are written, and no verdict.
	c.view.Excusing(view.AnyGap, func() {
		pending = c.pendingUpdates()
		odlmHasNoPod = len(pending) > 0 && c.controllers.ODLMHasNoPod()
	})
	results := c.results()
	// Every row depends on the request itself.
	unseen := c.view.Track(func() { c.view.Request(c.request.Namespace, c.request.Name) })
	return Answer{
		Results: finding.AffectedBy(unseen, results), Controllers: c.controllers.All,
		PendingUpdates: pending, ODLMHasNoPod: odlmHasNoPod,
	}
}

func (c *requestCheck) ownResults() (results []finding.Result) {
	switch {
	case c.request.Unreadable != "":
		return []finding.Result{{Finding: c.unreadableSpec(), Service: c.request.Name}}
	case c.request.DeletionTimestamp != nil:
		unseen := c.view.Track(func() { results = c.deletionResults() })
		return finding.AffectedBy(unseen, results)
	case !c.request.Reconciled():
		return c.unreconciledResults()
	}
	rows := make([][]finding.Result, len(c.services))
	room := c.mostOperands()
	for i, s := range c.services {
		rows[i] = s.results(room)
		room = max(room-len(rows[i][1:]), 0)
	}
	c.addFailedPhase(rows)
	c.addUnwrittenPhase(rows)
	return slices.Concat(append(rows, c.otherOperands(), c.leftOutResults())...)
}

func (c *requestCheck) unreadableSpec() *finding.Finding {
	f := finding.New(conditions.ReasonNotObservable, c.requestCulprit(),
		"The request's spec cannot be read: %s", text.Sentence(c.request.Unreadable))
	f.Stage = reasons.Request
	return f.In(reasons.InvalidObject)
}

func (c *requestCheck) requestCulprit() finding.Ref {
	return finding.RefOf(view.RequestKind, c.request)
}

func (c *requestCheck) unreconciledResults() (results []finding.Result) {
	f := finding.First(c, unreconciledChecks()).WithSince(c.request.CreationTimestamp.Time).
		WithFallback(finding.WaitingForODLM(c.request))
	for _, s := range c.services {
		result := s.operator.Result
		result.Finding = f
		results = append(results, result)
	}
	return results
}

func (c *requestCheck) registry(order odlm.Order) (*odlm.Registry, *finding.Finding) {
	ref := c.request.RegistryOf(order)
	var registry *odlm.Registry
	var gap *view.Gap
	c.view.Unfenced(func() { registry, gap = c.view.Registry(ref.Namespace, ref.Name) })
	object := finding.RefTo(view.RegistryKind, ref.Namespace, ref.Name)
	var f *finding.Finding
	switch {
	case registry != nil:
		if f := c.options.Tenants.Outsider(c.view, c.request, registry); f != nil {
			return nil, f
		}
		return registry, nil
	case gap != nil:
		return nil, finding.Unobservable(finding.New(conditions.ReasonWaitingForODLM, object,
			"The request needs OperandRegistry %s.", ref), gap, "")
	case ref.Name == "":
		f = finding.New(conditions.ReasonRegistryNotFound, c.requestCulprit(), "The request names no OperandRegistry.")
	default:
		f = finding.New(conditions.ReasonRegistryNotFound, object, "OperandRegistry %s does not exist.", ref)
		if c.terminating(ref.Namespace) != nil {
			f = f.WithNote("Its namespace is being deleted.").In(reasons.NamespaceTerminating)
		}
	}
	c.stop = cmp.Or(c.stop, f.WithFallback(finding.WaitingForODLM(c.request)))
	return nil, f
}

func requestNeverReconciled(c *requestCheck) *finding.Finding {
	return finding.New(conditions.ReasonRequestNotReconciled, c.requestCulprit(),
		"ODLM has never reconciled the request: it is down, or does not watch namespace %s.", c.request.Namespace)
}

func requestOutOfScope(c *requestCheck) *finding.Finding {
	for _, s := range c.services {
		if s.registryFault.Is(conditions.ReasonRequestNotReconciled) {
			return s.registryFault
		}
		if s.Registry == nil {
			continue
		}
		if scope, why := tenant.OutOfScope(c.view, s.operator.Site.ODLMNamespace(), c.request.Namespace); why != "" {
			return finding.New(conditions.ReasonRequestNotReconciled, scope,
				"ODLM has never reconciled the request, because it does not watch its namespace. %s", why).
				In(reasons.OutOfScope)
		}
	}
	return nil
}

func requestNotWatched(c *requestCheck) *finding.Finding {
	return c.controllers.NotWatching(c.request.Namespace, "it never sees the request")
}

func requestNotPassedOn(c *requestCheck) *finding.Finding {
	var homes []string
	for _, s := range c.services {
		homes = append(homes, s.operator.Site.ODLMNamespace())
	}
	for _, home := range slices.Compact(homes) {
		if f := c.controllers.NotPassedOn(home); f != nil {
			return f
		}
	}
	return nil
}

// operatorNotWatched exists because ODLM reads Subscriptions from a cache, which refuses any other namespace.
func operatorNotWatched(s *service) *finding.Finding {
	return s.controllers.NotWatching(s.Namespace, "it fails each time that it looks for the operator there")
}
