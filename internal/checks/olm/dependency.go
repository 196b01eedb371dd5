package olm

import (
	"cmp"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// addDependency gives an operator the state of one that it needs, and that does not run.
// Dependents lists the Subscriptions that have led here, because dependencies can form a circle.
func (in *subject) addDependency(result *finding.Result, dependents []string) {
	csv := cmp.Or(in.Serving, in.CSV)
	mayLackDependency := result.Is(conditions.ReasonRequirementsNotMet) ||
		result.Is(conditions.ReasonRequiredAPIMissing)
	if csv == nil || (!result.Serves() && !mayLackDependency) || !view.HasDependencies(csv) {
		return
	}
	f := cmp.Or(in.dependencyDown(csv, dependents), in.dependencyNotSubscribed(csv))
	if f == nil || (mayLackDependency && !f.Reason.IsFault()) {
		return
	}
	result.Finding = f.Each(func(f *finding.Finding) { f.StopsService = true })
}

// dependencyDown looks only at what OLM has installed by itself.
// Whoever made any other Subscription also watches over it.
func (in *subject) dependencyDown(csv *olm.ClusterServiceVersion, dependents []string) *finding.Finding {
	dependents = append(slices.Clone(dependents), in.Sub.Name)
	for _, sub := range in.Neighbours {
		if !view.CreatedByOLM(sub) || slices.Contains(dependents, sub.Name) || !in.needs(csv, sub) {
			continue
		}
		dependency := judge(in.View, sub, dependents)
		if dependency.Serves() {
			continue
		}
		return dependency.Each(func(f *finding.Finding) {
			f.Message = text.Clean("CSV "+csv.Name+" needs operator "+sub.Spec.Package+", which does not run. ") +
				f.Message
			f.Site = cmp.Or(f.Site, dependency.Site)
		})
	}
	return nil
}

func (in *subject) needs(csv *olm.ClusterServiceVersion, sub *olm.Subscription) bool {
	var provided []olm.CRDDescription
	if theirs := view.Named(in.CSVs, cmp.Or(sub.Status.InstalledCSV, sub.Status.CurrentCSV)); theirs != nil {
		provided = theirs.Spec.CustomResourceDefinitions.Owned
	}
	return view.Requires(csv, sub.Spec.Package, provided)
}

// dependencyNotSubscribed finds a plan that has installed this operator,
// and has failed before it created the Subscription of a dependency.
func (in *subject) dependencyNotSubscribed(csv *olm.ClusterServiceVersion) *finding.Finding {
	// Here the plans decide more than an upgrade.
	in.View.Recall(view.Unseen{HealthGap: in.PlanGap})
	if !in.Steady() || !in.PlanHasFailed() || in.NeighboursGap != nil {
		return nil
	}
	for _, step := range in.Plan.Status.Plan {
		if step.Resource.Kind != view.SubscriptionKind.Kind || step.Status == olm.StepStatusCreated ||
			step.Status == olm.StepStatusPresent {
			continue
		}
		// A step does not name its package, but most CSVs are named PACKAGE.VERSION.
		pkg, _, _ := strings.Cut(step.Resolving, ".")
		subscribed := slices.ContainsFunc(in.Neighbours, func(sub *olm.Subscription) bool {
			return sub.Name == step.Resource.Name || sub.Spec.Package == pkg
		})
		if !subscribed && view.Requires(csv, pkg, in.plannedCRDs(step.Resolving)) {
			return planFault(in).
				WithNote("CSV " + csv.Name + " needs " + step.Resolving +
					", which that plan has not finished installing.")
		}
	}
	return nil
}

func (in *subject) plannedCRDs(csvName string) (crds []olm.CRDDescription) {
	for _, step := range in.Plan.Status.Plan {
		if step.Resolving == csvName && step.Resource.Kind == "CustomResourceDefinition" {
			crds = append(crds, olm.CRDDescription{Name: step.Resource.Name})
		}
	}
	return crds
}
