package diagnose

import (
	"cmp"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// requestCheck makes a request's own checks, and joins them with its operators'.
type requestCheck struct {
	*Diagnoser
	view    *view.View
	request *odlm.Request
	// missingRegistry stops ODLM: later entries get no Subscription, and no entry gets operands.
	missingRegistry *finding
}

// service is one operand of a request, resolved as far as its registry allows.
type service struct {
	operand odlm.Operand
	// index is the operand's place in its own order.
	index    int
	registry *odlm.Registry
	entry    *odlm.Entry
	operator operator
}

func (c *requestCheck) run() ([]verdict, []odlm.Debt) {
	services := c.services()
	verdicts := c.verdicts(services)
	// Every row rests on the request itself.
	outage := c.view.Outage(func() { c.view.Request(c.request.Namespace, c.request.Name) })
	return affectedBy(outage, verdicts), c.debts(services)
}

func (c *requestCheck) services() (services []service) {
	for _, order := range c.request.Spec.Requests {
		var registry *odlm.Registry
		var problem *finding
		registryOutage := c.view.Outage(func() { registry, problem = c.registry(order) })
		for index, operand := range order.Operands {
			s := service{operand: operand, index: index, registry: registry}
			if problem != nil {
				s.operator.finding = problem
			} else if s.entry = registry.Entry(operand.Name); s.entry == nil {
				s.operator.finding = c.notInRegistry(s)
			} else {
				outage := c.view.Outage(func() { s.operator = c.entryOperator(s) })
				s.operator.outage = view.OlderOutage(s.operator.outage, outage)
			}
			s.operator.service, s.operator.outage = operand.Name, view.OlderOutage(s.operator.outage, registryOutage)
			services = append(services, s)
		}
	}
	return services
}

func (c *requestCheck) verdicts(services []service) (verdicts []verdict) {
	switch {
	case c.request.Unreadable != "":
		return []verdict{{finding: c.unreadableSpec(), service: c.request.Name}}
	case c.request.DeletionTimestamp != nil:
		outage := c.view.Outage(func() { verdicts = c.deletionVerdicts(services) })
		return affectedBy(outage, verdicts)
	case !c.request.Reconciled():
		return c.unreconciledVerdicts(services)
	}
	verdicts = make([]verdict, 0, len(services))
	for _, s := range services {
		operands, configOutage := c.operandVerdicts(s)
		s.operator.outage = view.OlderOutage(s.operator.outage, configOutage)
		verdicts = append(append(verdicts, s.operator.verdict), operands...)
	}
	return verdicts
}

func (c *requestCheck) unreadableSpec() *finding {
	f := found(conditions.ReasonNotObservable, c.requestCulprit(), "The request's spec cannot be read: %s", text.Sentence(c.request.Unreadable))
	f.stage, f.gap = reasons.Request, &view.Gap{Cause: view.Unreadable, Kind: view.RequestKind.GroupKind()}
	return f
}

func (c *requestCheck) requestCulprit() Culprit { return culpritOf(view.RequestKind, c.request) }

func (c *requestCheck) waitingForODLM() *finding {
	return found(conditions.ReasonWaitingForODLM, c.requestCulprit(), "ODLM has yet to act on the request.")
}

func (c *requestCheck) unreconciledVerdicts(services []service) (verdicts []verdict) {
	f := found(conditions.ReasonRequestNotReconciled, c.requestCulprit(),
		"ODLM has not touched the request: it is down, or does not watch namespace %s.", c.request.Namespace).
		dated(c.request.CreationTimestamp.Time).until(c.waitingForODLM())
	for _, s := range services {
		s.operator.finding = f
		verdicts = append(verdicts, s.operator.verdict)
	}
	return verdicts
}

func (c *requestCheck) registry(order odlm.Order) (*odlm.Registry, *finding) {
	ref := types.NamespacedName{Namespace: c.request.RegistryNamespace(order), Name: order.Registry}
	registry, gap := c.view.Registry(ref.Namespace, ref.Name)
	blamed := culprit(view.RegistryKind, ref.Namespace, ref.Name)
	var f *finding
	switch {
	case registry != nil:
		return registry, nil
	case gap != nil:
		return nil, unobservable(found(conditions.ReasonWaitingForODLM, blamed, "The request needs OperandRegistry %s.", ref), gap, "the registry does not exist")
	case ref.Name == "":
		f = found(conditions.ReasonRegistryNotFound, c.requestCulprit(), "The request names no OperandRegistry.")
	default:
		f = found(conditions.ReasonRegistryNotFound, blamed, "OperandRegistry %s does not exist.", ref)
	}
	c.missingRegistry = cmp.Or(c.missingRegistry, f.until(c.waitingForODLM()))
	return nil, f
}

func (c *requestCheck) notInRegistry(s service) *finding {
	var offered []string
	for _, entry := range s.registry.Spec.Operators {
		offered = append(offered, entry.Name)
	}
	return found(conditions.ReasonOperandNotInRegistry, culpritOf(view.RegistryKind, s.registry),
		"OperandRegistry %s/%s has no operator %q. %s", s.registry.Namespace, s.registry.Name, s.operand.Name,
		onOffer("Nearest names", nearest(s.operand.Name, offered))).until(c.waitingForODLM())
}

func (c *requestCheck) entryOperator(s service) operator {
	namespace := s.registry.OperatorNamespace(s.entry, c.options.ClusterOperatorNamespace)
	source := culpritOf(view.RegistryKind, s.registry).String()
	unsubscribed := func(f *finding) operator {
		return operator{verdict: verdict{finding: f, source: source, facts: Facts{OperatorNamespace: namespace}}}
	}
	if s.entry.NoOp() {
		return unsubscribed(found(conditions.ReasonNoOp, Culprit{}, "The registry's entry is no-op, so ODLM installs nothing."))
	}
	if c.options.WithoutOLM {
		return c.deployedOperator(s)
	}

	matches, gap := c.subscriptionsOf(s, namespace)
	switch {
	case len(matches) > 1:
		return unsubscribed(duplicates(matches))
	case len(matches) == 1:
		result := c.operator(c.view, matches[0])
		if odlm.Owns(matches[0]) {
			result.source = source
		}
		if conflict := c.channelConflict(s, matches[0], result.finding); conflict != nil {
			result.finding = conflict
		}
		return result
	case gap != nil:
		waiting := found(conditions.ReasonWaitingForSubscription, culprit(view.SubscriptionKind, namespace, s.entry.PackageName),
			"The operator needs a Subscription in namespace %s.", namespace)
		return unsubscribed(unobservable(waiting, gap, c.likeliestWithoutSubscription(s)))
	default:
		return unsubscribed(c.noSubscription(s, namespace))
	}
}

func (c *requestCheck) subscriptionsOf(s service, namespace string) (matches []*olm.Subscription, firstGap *view.Gap) {
	for _, namespace := range slices.Compact([]string{namespace, s.registry.Namespace}) {
		subs, gap := c.view.Subscriptions(namespace)
		firstGap = cmp.Or(firstGap, gap)
		for _, sub := range subs {
			if s.entry.ServedBy(sub) {
				matches = append(matches, sub)
			}
		}
	}
	return matches, firstGap
}

func (c *requestCheck) likeliestWithoutSubscription(s service) string {
	switch {
	case s.entry.UserManaged:
		return "none, for the operator is user-managed"
	case s.registry.Hides(s.entry, c.request):
		return "the registry's entry is private, so ODLM made no Subscription"
	case c.request.Status.Phase == odlm.Failed:
		return "the catalog lacks the package or the channel, or the InstallPlan failed"
	default:
		return "the install is held in that namespace"
	}
}

func userManaged() *finding {
	return found(conditions.ReasonUserManaged, Culprit{}, "The operator is user-managed, so it is not ODLM's to install.")
}

func (c *requestCheck) noSubscription(s service, namespace string) *finding {
	if s.entry.UserManaged {
		return userManaged()
	}
	expected := culprit(view.SubscriptionKind, namespace, s.entry.PackageName)
	waiting := found(conditions.ReasonWaitingForSubscription, expected, "ODLM has yet to create Subscription %s/%s.", namespace, s.entry.PackageName)
	if s.registry.Hides(s.entry, c.request) {
		return found(conditions.ReasonOperandPrivate, culpritOf(view.RegistryKind, s.registry),
			"Operator %s is private to namespace %s, and the request is in %s.", s.entry.Name, s.registry.Namespace, c.request.Namespace).until(waiting)
	}
	if c.missingRegistry != nil {
		return behind(c.missingRegistry)
	}
	if f := c.notOffered(s, namespace); f != nil {
		return f.until(waiting)
	}
	return found(conditions.ReasonSubscriptionNotFound, expected,
		"ODLM has made no Subscription for package %s in namespace %s.", s.entry.PackageName, namespace).until(waiting)
}

// behind is the same finding for a row that it holds up.
func behind(f *finding) *finding {
	held := *f
	return held.asBystander(true)
}

// notOffered finds why ODLM makes no Subscription at all, which it says only in its log.
func (c *requestCheck) notOffered(s service, namespace string) *finding {
	entry, blamed := s.entry, culpritOf(view.RegistryKind, s.registry)
	if entry.PackageName == "" {
		return found(conditions.ReasonPackageNotFound, blamed, "The registry's entry %s names no package.", entry.Name)
	}
	manifests, gap := c.view.Packages(namespace, entry.PackageName)
	catalog := types.NamespacedName{Namespace: entry.SourceNamespace, Name: entry.SourceName}
	chosen := offeredBy(manifests, catalog)
	channels := channelsOf(chosen)
	switch namesCatalog := catalog.Name != "" && catalog.Namespace != ""; {
	case len(manifests) == 0 && (gap != nil || namesCatalog), slices.ContainsFunc(channels, entry.Accepts):
		return nil
	case len(chosen) > 0:
		return found(conditions.ReasonChannelNotFound, blamed, "Package %s has no channel %s, so ODLM makes no Subscription. %s",
			entry.PackageName, strings.Join(append([]string{entry.Channel}, entry.FallbackChannels...), " or "), onOffer("Channels", channels))
	case namesCatalog:
		if existing, gap := c.view.Catalog(catalog.Namespace, catalog.Name); existing == nil && gap == nil {
			return found(conditions.ReasonCatalogSourceNotFound, catalogCulprit(catalog), "The registry names CatalogSource %s for package %s, and it does not exist. %s",
				catalog, entry.PackageName, packageOffers(c.view, namespace, entry.PackageName))
		}
	}
	return found(conditions.ReasonPackageNotFound, blamed, "No catalog that the registry allows offers package %s, so ODLM makes no Subscription. %s",
		entry.PackageName, packageOffers(c.view, namespace, entry.PackageName))
}

// skipsOperands reports whether a finding of the request stage keeps ODLM from the operands.
func skipsOperands(f *finding) bool {
	return f.stage == reasons.Request && (f.otherwise == nil || f.otherwise.stage == reasons.Request)
}
