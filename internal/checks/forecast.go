package checks

import (
	"cmp"
	"maps"
	"slices"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Forecast is what would happen to one request.
type Forecast struct {
	Request *odlm.Request
	Results []finding.Result
}

// Change is a set of objects to apply. With none, the forecast is of the cluster as it is.
type Change struct {
	Requests   []*odlm.Request
	Registries []*odlm.Registry
	Configs    []*odlm.Config
}

// Foresee lays the change over the view. It answers for the given requests, and for every other whose operator would move.
func Foresee(options Options, before *view.View, change Change, requests []*odlm.Request, kubernetes *semver.Version) (forecasts []Forecast, after *view.View) {
	r := &rehearsal{Checker: New(options), before: before, overlay: view.NewOverlay(before.Source), changed: map[types.NamespacedName]bool{}}
	r.after = &view.View{Source: r.overlay, Now: before.Now}
	r.foresight = &olmchecks.Foresight{Kubernetes: kubernetes, Changed: func(sub *olm.Subscription) bool { return r.changed[view.KeyOf(sub)] }}
	for _, registry := range change.Registries {
		r.overlay.Put(view.RegistryKind, registry)
	}
	for _, config := range change.Configs {
		r.overlay.Put(view.ConfigKind, config)
	}
	dropped := map[*odlm.Request][]*service{}
	for _, request := range change.Requests {
		r.overlay.Put(view.RequestKind, request)
		dropped[request] = r.dropped(request)
		for _, s := range dropped[request] {
			r.release(s)
		}
	}
	requests = r.settle(requests)
	for _, request := range requests {
		results := r.foresee(request, len(change.Requests)+len(change.Registries)+len(change.Configs) == 0)
		for _, s := range dropped[request] {
			results = append(results, r.removal(s))
		}
		forecasts = append(forecasts, Forecast{request, results})
	}
	return forecasts, r.after
}

// settle reconciles until nothing moves, and returns the requests with those that share a changed Subscription.
func (r *rehearsal) settle(requests []*odlm.Request) []*odlm.Request {
	// Two registries that name different catalogs take turns for ever, as they do in the cluster.
	const mostRounds = 20
	for round, edited := 0, true; edited && round < mostRounds; round++ {
		edited = false
		for _, request := range requests {
			edited = r.reconcile(request) || edited
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(r.changed), func(a, b types.NamespacedName) int { return cmp.Compare(a.String(), b.String()) }) {
		sub, _ := r.after.Subscription(key.Namespace, key.Name)
		holders := demand.AllHolders(r.after, sub).SoFar()
		for _, holder := range holders {
			if !slices.ContainsFunc(requests, func(known *odlm.Request) bool { return view.KeyOf(known) == view.KeyOf(holder.Request) }) {
				requests = append(slices.Clip(requests), holder.Request)
			}
		}
	}
	return requests
}

func (r *rehearsal) foresee(request *odlm.Request, asItIs bool) (results []finding.Result) {
	c := r.check(request)
	services := c.services
	unwatched := c.neverReconciled()
	for _, s := range services {
		result := s.foresee()
		switch changed := s.Subscription() != nil && r.changed[view.KeyOf(s.Subscription())]; {
		case !request.Reconciled() && unwatched.Reason.Situation == reasons.OutOfScope:
			result.Finding = unwatched
		case changed && result.OutcomeOr(finding.Unchanged) != finding.Fail:
			result.Finding = cmp.Or(c.odlmDown(result), result.Finding).WithNote(sharers(s.Subscription(), request))
		case asItIs && s.operator.Install != nil && result.Reason.Status.Settled():
			result.Finding = s.withOffers(result.Finding)
		case !asItIs && !changed && result.Serves() && result.Stage >= reasons.Subscription && r.hadBefore(s, result):
			// The change has no part in an upgrade that was blocked before.
			result.Finding = finding.New(conditions.ReasonSucceeded, result.Culprit, "It runs, and its upgrades are blocked already. %s", result.Message)
			result.Details.Outcome = finding.Unchanged
		}
		result.Details.Outcome = result.OutcomeOr(cmp.Or(result.Details.Outcome, finding.Unchanged))
		// Versions of ODLM differ in what they ask of a user-managed operator.
		if result.Details.Outcome == finding.Fail && s.Entry != nil && s.Entry.UserManaged && len(s.Subscriptions.SoFar()) == 0 {
			result.Details.Outcome, result.Finding = finding.Unknown, result.WithNote("Whether this matters depends on the version of ODLM.")
		}
		if results = append(results, result); result.Details.Outcome.Passes() {
			results = append(results, s.unservedOperands(services)...)
		}
	}
	return results
}

// hadBefore reports whether the result is a fault that the service has without the change too.
func (r *rehearsal) hadBefore(s *service, result finding.Result) bool {
	return result.Reason.IsFault() && slices.ContainsFunc(New(r.options).newRequestCheck(r.before, s.request, nil).services, func(old *service) bool {
		return old.Operand.Name == s.Operand.Name && old.operator.Reason.Name == result.Reason.Name
	})
}

// foresee adds the faults of the config to the operator's result.
func (s *service) foresee() finding.Result {
	result := s.operator.Result
	if !result.OutcomeOr(finding.Unchanged).Passes() {
		return result
	}
	wanted := s.wantedOperands()
	expected, config, gap := wanted.SoFar().Expected, wanted.SoFar().Config, wanted.Gap()
	switch {
	case config != nil:
		result.Finding = cmp.Or(s.serviceInvalid(config), result.Finding)
	case gap != nil && gap.Obstacle != view.NotCollected:
		result.Finding = finding.Unobservable(result.Finding, gap, "")
	case len(expected) == 1 && expected[0].APIVersion == "":
		result.Finding = s.inlineOperandInvalid(expected[0])
	}
	return result
}

// unservedOperands has a row for each operand whose API is neither served nor brought by an operator of the request.
func (s *service) unservedOperands(services []*service) (results []finding.Result) {
	expected := s.wantedOperands().SoFar().Expected
	nests := slices.ContainsFunc(expected, func(e odlm.Expected) bool { return e.Kind == view.RequestKind.Kind })
	for _, e := range expected {
		kind := e.GroupVersionKind()
		if !operand.IsRead(e.Resource) || !s.view.Lacks(kind) || slices.ContainsFunc(services, func(other *service) bool { return slices.Contains(other.operator.Owned, kind) }) {
			continue
		}
		e.State = odlm.Failed
		result := operandResult(s, e.Resource, operandKindNotServed(&missingOperand{service: s, Expected: e}))
		result.Message = text.Clean("ODLM could not create " + e.Kind + " " + e.Name + ", because the cluster does not serve " + finding.DescribeAPI(kind) + ".")
		if result.Details.Outcome = finding.Fail; nests {
			result.Details.Outcome, result.Finding = finding.Unknown, result.WithNote("The operator of a nested request may bring it.")
		}
		results = append(results, result)
	}
	return results
}

func (c *requestCheck) odlmDown(result finding.Result) *finding.Finding {
	result.Finding = finding.WaitingForODLM(c.request)
	if f := c.controllers.Blame([]finding.Result{result})[0].Finding; f.Definite() {
		return f
	}
	return nil
}

// sharers names the other requests that ODLM has recorded on the Subscription, readable or not.
func sharers(sub *olm.Subscription, request *odlm.Request) string {
	others := slices.DeleteFunc(demand.RecordedRequests(sub), func(name string) bool { return name == view.KeyOf(request).String() })
	return finding.OnOffer("These requests share the operator", others)
}

// withOffers is for the check before an upgrade.
func (s *service) withOffers(f *finding.Finding) *finding.Finding {
	in := s.operator.Install
	manifests, gap := s.view.Packages(in.Sub.Namespace, in.Sub.Spec.Package)
	if manifests = install.OfferedBy(manifests, view.CatalogOf(in.Sub)); len(manifests) == 0 && gap != nil {
		return finding.Unobservable(f, gap, "")
	}
	var newer []string
	for _, manifest := range manifests {
		for _, channel := range manifest.Status.Channels {
			if in.CSV != nil && channel.NewerThan(in.CSV.Spec.Version.Version) {
				newer = append(newer, channel.Version().String()+" in channel "+channel.Name)
			}
		}
	}
	return f.WithNote(cmp.Or(finding.OnOffer("Its catalog offers", newer), "Its catalog offers nothing newer."))
}

func (r *rehearsal) removal(s *service) finding.Result {
	result, says := s.operator.Result, "ODLM would leave the operator as it is."
	result.Details.Outcome, result.Details.WantedVersion = finding.Unchanged, ""
	if s.Subscription() != nil {
		sub, _ := r.after.Subscription(s.Subscription().Namespace, s.Subscription().Name)
		if says += " " + sharers(sub, s.request); r.uninstalls(sub) {
			result.Details.Outcome, says = finding.Remove, "No other request holds the operator, so ODLM would delete its operands and uninstall it."
		}
	} else if result.Details.Helm && result.Running {
		result.Details.Outcome, says = finding.Remove, "ODLM would delete its operands unless another request asks for them. The operator stays, because Helm installed it."
	}
	result.Finding = finding.New(conditions.ReasonSucceeded, finding.Ref{}, "The request no longer asks for it. %s", says)
	return result
}

// ReadForChange reads what a forecast may need for any entry of the registry, so that a dump holds it.
func ReadForChange(v *view.View, registry *odlm.Registry, options Options) {
	namespaces := registry.Namespaces()
	if slices.ContainsFunc(registry.Spec.Operators, func(entry odlm.Entry) bool { return entry.InstallMode == "cluster" }) {
		namespaces = append(namespaces, options.ClusterOperatorNamespace)
	}
	v.Optional(func() {
		v.Config(registry.Namespace, registry.Name)
		for _, namespace := range namespaces {
			v.Namespace(namespace)
			v.Scopes(namespace)
			v.Deployments(namespace)
			if options.Installer == demand.Helm {
				continue
			}
			v.OperatorGroups(namespace)
			v.PackageHints(namespace, "")
			v.Subscriptions(namespace)
			for _, home := range append([]string{namespace}, view.GlobalCatalogNamespaces...) {
				v.Catalogs(home)
			}
			csvs, _ := v.CSVs(namespace)
			for _, csv := range csvs {
				v.OperatorCondition(namespace, csv.Name)
			}
		}
	})
}
