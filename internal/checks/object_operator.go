package checks

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/checks/controllers"
	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/checks/operator"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// operatorResult judges an operator with no request above it.
func (c *Checker) operatorResult(v *view.View, installed controllers.Operator) (result finding.Result) {
	switch object := installed.Object.(type) {
	case *olm.Subscription:
		result = c.Subscription(v, object)
	case *olm.ClusterServiceVersion:
		result = trackedOperator(v, func() finding.Result { return olmchecks.JudgeCSV(v, object) })
	case *appsv1.Deployment:
		result = trackedOperator(v, func() finding.Result {
			return operator.JudgeDeployment(v, object, &finding.Site{Namespace: object.Namespace}).Result
		})
	}
	result.Service = installed.Kind.Kind + "/" + installed.Object.GetName()
	return result
}

func trackedOperator(v *view.View, judge func() finding.Result) (result finding.Result) {
	unseen := trackOperator(v, func() { result = judge() })
	result.Unseen = unseen
	return result
}

// csvResult goes by the CSV's Subscription if it has one, because many causes show only there.
func (c *Checker) csvResult(v *view.View, csv *olm.ClusterServiceVersion) finding.Result {
	if origin := view.CopiedFrom(csv); origin != "" {
		originals, _ := v.CSVs(origin)
		csv = cmp.Or(view.Named(originals, csv.Name), csv)
	}
	installed := controllers.Operator{Object: csv, Kind: view.CSVKind}
	subs, _ := v.Subscriptions(csv.Namespace)
	for _, sub := range subs {
		in := install.Gather(v, sub)
		if in.CSVName == csv.Name || (in.Previous != nil && in.Previous.Name == csv.Name) {
			installed.Object = sub
		}
	}
	result := c.operatorResult(v, installed)
	result.Service = view.CSVKind.Kind + "/" + csv.Name
	if phase := csv.Status.Phase; phase != olm.CSVPhaseSucceeded && phase != olm.CSVPhaseReplacing {
		return withoutOlderVersion(result, csv.Name)
	}
	return result
}

// withoutOlderVersion is for a user who asks about the new version, so that it does not help that the old one runs.
func withoutOlderVersion(result finding.Result, csv string) finding.Result {
	if result.Upgrading && result.Details.CSV == csv {
		result.Runs = finding.Proof{}
	}
	return result
}

// planResults has the plan's own fault, or else the result for each operator that the plan has installed.
func (c *Checker) planResults(v *view.View, plan *olm.InstallPlan) (results []finding.Result) {
	subs, _ := v.Subscriptions(plan.Namespace)
	for _, sub := range subs {
		if in := install.Gather(v, sub); in.Plan == nil || in.Plan.Name != plan.Name {
			continue
		}
		result := c.operatorResult(v, controllers.Operator{Object: sub, Kind: view.SubscriptionKind})
		if plan.Status.Phase != olm.InstallPlanPhaseComplete {
			result.Runs = finding.Proof{}
		}
		results = append(results, result)
	}
	unexplained := plan.Status.Phase != olm.InstallPlanPhaseComplete &&
		!slices.ContainsFunc(results, func(r finding.Result) bool { return !r.Serves() })
	if len(results) == 0 || unexplained {
		own := trackedOperator(v, func() finding.Result { return olmchecks.JudgePlan(v, plan) })
		own.Service = view.InstallPlanKind.Kind + "/" + plan.Name
		results = append(results, own)
	}
	return results
}

// catalogFinding also asks the Subscriptions, because only they show that a READY catalog cannot be used.
func (c *Checker) catalogFinding(v *view.View, catalog *olm.CatalogSource) *finding.Finding {
	own := olmchecks.JudgeCatalog(v, catalog)
	if !own.Reason.Status.Settled() {
		return own
	}
	var subs []*olm.Subscription
	v.Optional(func() { subs, _ = v.Subscriptions(catalog.Namespace) })
	for _, sub := range append(subs, view.Everywhere[*olm.Subscription](v, view.SubscriptionKind)...) {
		if sub.Status.GetCondition(olm.SubscriptionResolutionFailed).Status != corev1.ConditionTrue {
			continue
		}
		result := c.Subscription(v, sub)
		if result.Culprit == own.Culprit && !result.Is(conditions.ReasonCatalogSourceNotVisible) {
			return result.Borrowed().WithFallback(own)
		}
	}
	return own
}
