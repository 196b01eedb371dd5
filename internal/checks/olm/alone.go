package olm

import (
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// These judge one of OLM's objects that no Subscription leads to.

// unsubscribed gathers what is around the object. Its Subscription is a blank, which must never get into a repair.
func unsubscribed(v *view.View, namespace, csv string) *subject {
	return &subject{Install: *install.Gather(v, &olm.Subscription{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace},
		Spec:       &olm.SubscriptionSpec{},
		Status:     olm.SubscriptionStatus{InstalledCSV: csv},
	})}
}

func (in *subject) alone(f *finding.Finding) finding.Result {
	site := in.Site()
	site.Subscription = nil
	return finding.Result{Finding: f.Each(func(f *finding.Finding) { f.Cause = nil }), Site: site}
}

// JudgeCSV follows a CSV to its operator, or to the cause that holds it up.
func JudgeCSV(v *view.View, csv *olm.ClusterServiceVersion) finding.Result {
	in := unsubscribed(v, csv.Namespace, csv.Name)
	f := in.progress()
	if fault := finding.First(in, loneCSVChecks()); fault != nil {
		fault.NotBefore = when.Latest(fault.NotBefore, csv.CreationTimestamp.Time)
		f = fault.WithFallback(f)
	}
	result := in.alone(f)
	result.Details = in.details()
	result.Runs = finding.ProofBy(in.Serving)
	result.Upgrading = in.Serving != nil && !in.Steady()
	result.Restarts = in.Workload.BetweenCrashes()
	return result
}

// JudgePlan says whether OLM has carried a plan out.
func JudgePlan(v *view.View, plan *olm.InstallPlan) finding.Result {
	in := unsubscribed(v, plan.Namespace, "")
	in.Plan = plan
	in.CSVName = finding.Names(plan.Spec.ClusterServiceVersionNames)
	if !in.PlanUnfinished() {
		return in.alone(finding.ProofBy(plan).Succeeded(in.PlanRef(), "InstallPlan %s is complete.", plan.Name).
			WithSince(in.PlanFinished()))
	}
	f := in.applyingPlan()
	if fault := planFault(in); fault != nil {
		f = fault.WithFallback(f)
	}
	return in.alone(f)
}

// JudgeCatalog says whether OLM can read a catalog.
func JudgeCatalog(v *view.View, catalog *olm.CatalogSource) *finding.Finding {
	ref := finding.RefOf(view.CatalogKind, catalog)
	state := view.ConnectionState(catalog)
	if state == "READY" || (state == "IDLE" && len(unreadyCatalogPods(v, catalog)) == 0) {
		return finding.ProofBy(catalog).
			Succeeded(ref, "The connection to CatalogSource %s is %s.", catalog.Name, state).
			WithNotBefore(catalog.CreationTimestamp.Time)
	}
	return unreachable(v, view.KeyOf(catalog), catalog, "", "").
		WithFallback(finding.New(conditions.ReasonResolving, ref,
			"OLM has not connected to CatalogSource %s yet.", catalog.Name).
			WithNotBefore(catalog.CreationTimestamp.Time))
}
