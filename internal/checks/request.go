package checks

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// requestCheck makes a request's own checks, and joins them with its operators'.
type requestCheck struct {
	*Checker
	view    *view.View
	request *odlm.Request
	// descent is nil unless the request is nested below an operand.
	descent *operand.Descent
	// registryNamespaces holds those whose registry has a public entry that the request uses.
	registryNamespaces map[string]bool
	controllers        []Controller
	// stop is an error that ends ODLM's reconcile: later orders get no Subscription, and no entry gets operands.
	stop *finding.Finding
}

// service is one operand of a request, resolved as far as its registry allows.
type service struct {
	*requestCheck
	operand odlm.Operand
	// index is the operand's place in its own order.
	index    int
	registry *odlm.Registry
	// registryFault is set if there is no registry.
	registryFault *finding.Finding
	entry         *odlm.Entry
	// namespace is the operator's.
	namespace string
	// subscriptions are those that ODLM would use. With gap, there may be more, or a Helm Deployment.
	subscriptions []*olm.Subscription
	gap           *view.Gap

	// usersCSV is that of a user-managed operator with no Subscription here. ODLM 4.3.5 to 4.5.3 takes the examples from it.
	usersCSV *olm.ClusterServiceVersion

	operator olmchecks.Verdict
	expected []odlm.Expected
}

func (c *requestCheck) run() Answer {
	services := c.services()
	pending := c.pendingUpdates(services)
	results := c.results(services)
	// Every row depends on the request itself.
	outage := c.view.Outage(func() { c.view.Request(c.request.Namespace, c.request.Name) })
	return Answer{
		Results: finding.AffectedBy(outage, results), Controllers: c.controllers,
		PendingUpdates: pending, ODLMHasNoPod: len(pending) > 0 && c.odlmHasNoPod(services[0].operator.Site.ODLM),
		InTenant: func(namespace string) bool { return c.outside(namespace) == nil },
	}
}

func (c *requestCheck) services() (services []*service) {
	c.registryNamespaces = map[string]bool{}
	for _, order := range c.request.Spec.Requests {
		var registry *odlm.Registry
		var problem *finding.Finding
		registryOutage := c.view.Outage(func() { registry, problem = c.registry(order) })
		for index, operand := range order.Operands {
			s := &service{requestCheck: c, operand: operand, index: index, registry: registry, registryFault: problem}
			outage := view.OlderOutage(registryOutage, c.view.Outage(func() { s.operator = s.findOperator() }))
			s.operator.Service, s.operator.Outage = operand.Name, view.OlderOutage(s.operator.Outage, outage)
			if services = append(services, s); s.entry != nil && !registry.Hides(s.entry, c.request) {
				c.registryNamespaces[registry.Namespace] = true
			}
		}
		for _, s := range services[len(services)-len(order.Operands):] {
			if c.stop == nil && s.stopsODLM() {
				c.stop = s.operator.InheritedThrough()
			}
		}
	}
	c.findControllers(services)
	return services
}

func (c *requestCheck) results(services []*service) []finding.Result {
	return c.blameControllers(c.ownResults(services))
}

func (c *requestCheck) ownResults(services []*service) (results []finding.Result) {
	switch {
	case c.request.Unreadable != "":
		return []finding.Result{{Finding: c.unreadableSpec(), Service: c.request.Name}}
	case c.request.DeletionTimestamp != nil:
		outage := c.view.Outage(func() { results = c.deletionResults(services) })
		return finding.AffectedBy(outage, results)
	case !c.request.Reconciled():
		return c.unreconciledResults(services)
	}
	rows := make([][]finding.Result, len(services))
	for i, s := range services {
		rows[i] = s.results()
	}
	c.addFailedPhase(services, rows)
	c.addUnwrittenPhase(services, rows)
	return slices.Concat(append(rows, c.otherOperands(services))...)
}

func (c *requestCheck) unreadableSpec() *finding.Finding {
	f := finding.New(conditions.ReasonNotObservable, c.requestCulprit(), "The request's spec cannot be read: %s", text.Sentence(c.request.Unreadable))
	f.Stage = reasons.Request
	return f.In(reasons.InvalidObject)
}

func (c *requestCheck) requestCulprit() finding.Ref {
	return finding.RefOf(view.RequestKind, c.request)
}

func (c *requestCheck) waitingForODLM() *finding.Finding {
	return finding.New(conditions.ReasonWaitingForODLM, c.requestCulprit(), "ODLM has not acted on the request yet.")
}

func (c *requestCheck) unreconciledResults(services []*service) (results []finding.Result) {
	f := c.neverReconciled(services).WithSince(c.request.CreationTimestamp.Time).WithFallback(c.waitingForODLM())
	for _, s := range services {
		s.operator.Finding = f
		results = append(results, s.operator.Result)
	}
	return results
}

func (c *requestCheck) registry(order odlm.Order) (*odlm.Registry, *finding.Finding) {
	ref := types.NamespacedName{Namespace: c.request.RegistryNamespace(order), Name: order.Registry}
	registry, gap := c.view.Registry(ref.Namespace, ref.Name)
	object := finding.RefTo(view.RegistryKind, ref.Namespace, ref.Name)
	var f *finding.Finding
	switch {
	case registry != nil:
		if f = c.outsider(registry); f != nil {
			return nil, f
		}
		return registry, nil
	case gap != nil:
		return nil, finding.Unobservable(finding.New(conditions.ReasonWaitingForODLM, object, "The request needs OperandRegistry %s.", ref), gap, "")
	case ref.Name == "":
		f = finding.New(conditions.ReasonRegistryNotFound, c.requestCulprit(), "The request names no OperandRegistry.")
	default:
		f = finding.New(conditions.ReasonRegistryNotFound, object, "OperandRegistry %s does not exist.", ref)
		if c.terminating(ref.Namespace) != nil {
			f = f.WithNote("Its namespace is being deleted.").In(reasons.NamespaceTerminating)
		}
	}
	c.stop = cmp.Or(c.stop, f.WithFallback(c.waitingForODLM()))
	return nil, f
}

func registryFault(s *service) *finding.Finding { return s.registryFault }

func (s *service) registryCulprit() finding.Ref { return finding.RefOf(view.RegistryKind, s.registry) }

func operandNotInRegistry(s *service) *finding.Finding {
	if s.entry != nil {
		return nil
	}
	var offered []string
	for _, entry := range s.registry.Spec.Operators {
		if !s.withholds(&entry) {
			offered = append(offered, entry.Name)
		}
	}
	return finding.New(conditions.ReasonOperandNotInRegistry, s.registryCulprit(),
		"OperandRegistry %s/%s has no operator %q. %s", s.registry.Namespace, s.registry.Name, s.operand.Name,
		finding.OnOffer("Similar names", text.Nearest(s.operand.Name, offered))).WithFallback(s.waitingForODLM())
}

func noOp(s *service) *finding.Finding {
	if !s.entry.NoOp() {
		return nil
	}
	return finding.New(conditions.ReasonNoOp, finding.Ref{}, "The registry's entry is no-op, so ODLM installs nothing.")
}

func userManaged(s *service) *finding.Finding {
	if !s.entry.UserManaged {
		return nil
	}
	return finding.New(conditions.ReasonUserManaged, finding.Ref{}, "The operator is user-managed, so ODLM does not install it.")
}

func (s *service) findOperator() olmchecks.Verdict {
	site := &finding.Site{Request: s.request, Registry: s.registry, BehindError: s.stop != nil, ClusterOperatorNamespace: s.options.ClusterOperatorNamespace}
	own := olmchecks.Verdict{Result: finding.Result{Site: site}}
	if s.registry != nil {
		s.entry = s.registry.Entry(s.operand.Name)
	}
	if s.entry != nil {
		s.namespace = s.registry.OperatorNamespace(s.entry, s.options.ClusterOperatorNamespace)
		own.Details.OperatorNamespace, site.Entry, site.Namespace = s.namespace, s.entry, s.namespace
	}
	if own.Finding = finding.First(s, entryChecks()); own.Finding != nil {
		return own
	}
	if s.options.Installer != Helm {
		s.findSubscriptions()
	}
	switch {
	case s.comesFromHelm():
		return s.helmOperator(site)
	case len(s.subscriptions) != 1:
		if own.Finding = finding.First(s, noSubscriptionChecks()); s.usersCSV != nil && s.request.Status.Member(s.operand.Name).Phase.Operator != odlm.Failed {
			own.Examples = odlm.Examples(s.usersCSV.Annotations)
		}
		return own
	default:
		return s.subscribedOperator(site)
	}
}

func (s *service) findSubscriptions() {
	for _, namespace := range slices.Compact([]string{s.namespace, s.registry.Namespace}) {
		subs, gap := s.view.Subscriptions(namespace)
		s.gap = cmp.Or(s.gap, gap)
		for _, sub := range subs {
			if s.entry.ServedBy(sub) {
				s.subscriptions = append(s.subscriptions, sub)
			}
		}
	}
}

func (c *requestCheck) neverReconciled(services []*service) *finding.Finding {
	for _, s := range services {
		if s.registryFault.Is(conditions.ReasonRequestNotReconciled) {
			return s.registryFault
		} else if s.registry == nil {
			continue
		}
		if scope, why := operand.OutOfScope(c.view, s.operator.Site.ODLMNamespace(), c.request.Namespace); why != "" {
			return finding.New(conditions.ReasonRequestNotReconciled, scope, "ODLM has never reconciled the request, because it does not watch its namespace. %s", why).
				In(reasons.OutOfScope)
		}
	}
	return finding.New(conditions.ReasonRequestNotReconciled, c.requestCulprit(),
		"ODLM has never reconciled the request: it is down, or does not watch namespace %s.", c.request.Namespace)
}
