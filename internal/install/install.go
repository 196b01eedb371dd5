// Package install gathers the objects and the facts of one operator. It judges none of them.
package install

import (
	"cmp"
	"slices"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// DeploymentNames lists the Deployments that a CSV defines.
func DeploymentNames(csv *olm.ClusterServiceVersion) []string {
	var all []string
	for _, spec := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		all = append(all, spec.Name)
	}
	return all
}

// WorkloadOf finds a CSV's Deployments.
func WorkloadOf(v *view.View, csv *olm.ClusterServiceVersion) workload.Deployments {
	w := workload.Deployments{View: v}
	for _, name := range DeploymentNames(csv) {
		deployment, gap := v.Deployment(csv.Namespace, name, false)
		phase := csv.Status.Phase
		if deployment == nil && gap == nil && (phase == olm.CSVPhaseInstalling || phase == olm.CSVPhaseFailed) {
			deployment, gap = v.Deployment(csv.Namespace, name, true)
		}
		switch {
		case deployment != nil:
			w.Items = append(w.Items, deployment)
		case gap == nil:
			w.Absent = append(w.Absent, finding.RefTo(view.DeploymentKind, csv.Namespace, name))
		case w.Gap == nil:
			w.Unseen = finding.RefTo(view.DeploymentKind, csv.Namespace, name)
			w.Gap = gap
		}
	}
	return w
}

// Install holds the objects behind one Subscription.
type Install struct {
	View       *view.View
	Sub        *olm.Subscription
	Neighbours []*olm.Subscription
	// A neighbour that is not listed may still exist if NeighboursGap is set.
	NeighboursGap *view.Gap

	Groups    []*olmv1.OperatorGroup
	GroupsGap *view.Gap

	Plans   []*olm.InstallPlan
	Plan    *olm.InstallPlan
	PlanGap *view.Gap

	CSVs   []*olm.ClusterServiceVersion
	CSVGap *view.Gap
	// CSVName is the version that the Subscription has or is heading for, and is empty until it resolves.
	CSVName string
	CSV     *olm.ClusterServiceVersion
	// Previous is the version that CSVName replaces, while it exists.
	Previous *olm.ClusterServiceVersion
	// Serving is whichever of the two runs, if one does.
	Serving *olm.ClusterServiceVersion

	Workload workload.Deployments
}

// Gather reads the objects behind a Subscription.
func Gather(v *view.View, sub *olm.Subscription) *Install {
	in := &Install{View: v, Sub: sub}
	in.Neighbours, in.NeighboursGap = v.Subscriptions(sub.Namespace)
	// The caller read the Subscription earlier, and a shared diagnosis must rest on its own reads alone.
	in.Sub = cmp.Or(in.Neighbour(sub.Name), sub)
	v.OnlyForUpgrade(func() { in.Groups, in.GroupsGap = v.OperatorGroups(sub.Namespace) })
	if name := cmp.Or(in.Sub.Status.CurrentCSV, in.Sub.Status.InstalledCSV); name != "" {
		in.CSVs, in.CSVGap = v.CSVs(sub.Namespace)
		v.OnlyForUpgrade(func() { in.Plans, in.PlanGap = v.InstallPlans(sub.Namespace) })
		in.gatherVersions(name)
	}
	return in
}

func (in *Install) gatherVersions(name string) {
	in.CSVName = in.newestSuccessor(name)
	in.Plan = in.planFor(in.CSVName)
	in.CSV = view.Named(in.CSVs, in.CSVName)
	installed := in.Sub.Status.InstalledCSV
	if in.CSV == nil && !in.PlanUnfinished() {
		in.CSV = in.throughCopy(in.CSVName)
	}
	switch {
	case in.CSV != nil:
		in.Previous = view.Named(in.CSVs, in.CSV.Spec.Replaces)
	case installed != in.CSVName:
		in.Previous = in.throughCopy(installed)
	}
	if in.Previous == nil && installed != in.CSVName {
		in.Previous = view.Named(in.CSVs, installed)
	}

	// Deleting a new CSV usually deletes the Deployment too. If not, the old version still serves.
	if old := in.Abandoned(); in.CSV == nil && in.Previous == nil && old != nil {
		if own := WorkloadOf(in.View, old); len(own.Absent) == 0 && own.Gap == nil {
			in.Previous = old
		}
	}
	for _, csv := range []*olm.ClusterServiceVersion{in.CSV, in.Previous} {
		if csv == nil || in.Serving != nil {
			continue
		}
		own := WorkloadOf(in.View, csv)
		in.Workload.Add(own)
		phase := csv.Status.Phase
		rotates := rotatesCertificates(csv) && len(own.Absent) == 0
		if (phase == olm.CSVPhaseSucceeded || phase == olm.CSVPhaseReplacing || rotates) && !own.Down() {
			in.Serving = csv
		}
	}
	// The installed CSV is down and its successor does not exist yet, so diagnose the installed one.
	if in.CSV == nil && in.Previous != nil && in.Serving == nil {
		in.CSV = in.Previous
		in.Previous = nil
		in.CSVName = in.CSV.Name
		in.Plan = nil
	}
}

// newestSuccessor follows spec.replaces to the newest CSV, because the Subscription's status can be behind.
func (in *Install) newestSuccessor(name string) string {
	for range in.CSVs {
		i := slices.IndexFunc(in.CSVs, func(csv *olm.ClusterServiceVersion) bool { return csv.Spec.Replaces == name })
		if i < 0 {
			break
		}
		name = in.CSVs[i].Name
	}
	return name
}

// planFor prefers the newest plan that installs the CSV, because installPlanRef may point at one that was replaced.
func (in *Install) planFor(csvName string) (newest *olm.InstallPlan) {
	for _, plan := range in.Plans {
		if !slices.Contains(plan.Spec.ClusterServiceVersionNames, csvName) {
			continue
		}
		if newest == nil || cmp.Or(
			cmp.Compare(plan.Spec.Generation, newest.Spec.Generation),
			plan.CreationTimestamp.Compare(newest.CreationTimestamp.Time),
			finding.FalseFirst(plan.Name == in.PlanName(), newest.Name == in.PlanName()),
		) > 0 {
			newest = plan
		}
	}
	return cmp.Or(newest, view.Named(in.Plans, in.PlanName()))
}

// PlanName is the plan that the Subscription names, which may be gone.
func (in *Install) PlanName() string {
	if ref := in.Sub.Status.InstallPlanRef; ref != nil {
		return ref.Name
	}
	return ""
}

// throughCopy finds a CSV, following a copy to its original. It returns the copy if the original cannot be seen.
func (in *Install) throughCopy(name string) *olm.ClusterServiceVersion {
	if csv := view.Named(in.CSVs, name); csv != nil {
		return csv
	}
	csv, gap := in.View.CSVOrCopy(in.Sub.Namespace, name)
	in.CSVGap = cmp.Or(in.CSVGap, gap)
	if csv == nil || view.CopiedFrom(csv) == "" {
		return csv
	}
	originals, gap := in.View.CSVs(view.CopiedFrom(csv))
	in.CSVGap = cmp.Or(in.CSVGap, gap)
	return cmp.Or(view.Named(originals, name), csv)
}

// Neighbour returns a Subscription of the same namespace, or nil.
func (in *Install) Neighbour(name string) *olm.Subscription { return view.Named(in.Neighbours, name) }

// Steady reports whether the operator runs with no upgrade in progress.
func (in *Install) Steady() bool { return in.Serving != nil && in.Serving == in.CSV }

// NeedsResolver reports whether the Subscription's next step is up to OLM's resolver. The resolver's faults
// are set on every Subscription of a namespace, but do not hold up one that already has a plan.
func (in *Install) NeedsResolver() bool { return in.CSVName == "" || in.Steady() }

// Unsteady is the opposite of Steady.
func (in *Install) Unsteady() bool { return !in.Steady() }

// IsResolved is the opposite of NeedsResolver.
func (in *Install) IsResolved() bool { return !in.NeedsResolver() }

// HasUnfinishedCSV reports whether the CSV exists and does not run.
func (in *Install) HasUnfinishedCSV() bool { return in.CSV != nil && !in.Steady() }

// PlanUnfinished reports whether the plan exists and is not Complete.
func (in *Install) PlanUnfinished() bool {
	return in.Plan != nil && in.Plan.Status.Phase != olm.InstallPlanPhaseComplete
}

// PlanHasFailed reports whether the plan exists and is Failed.
func (in *Install) PlanHasFailed() bool {
	return in.Plan != nil && in.Plan.Status.Phase == olm.InstallPlanPhaseFailed
}

// Condition returns the Subscription's condition if it is True.
func (in *Install) Condition(conditionType olm.SubscriptionConditionType) *olm.SubscriptionCondition {
	i := slices.IndexFunc(in.Sub.Status.Conditions, func(c olm.SubscriptionCondition) bool {
		return c.Type == conditionType
	})
	if i < 0 {
		return nil
	}
	return &in.Sub.Status.Conditions[i]
}

// SubRef names the Subscription.
func (in *Install) SubRef() finding.Ref { return finding.RefOf(view.SubscriptionKind, in.Sub) }

// CSVRef names the CSV, which need not exist.
func (in *Install) CSVRef() finding.Ref {
	if in.CSV != nil {
		return finding.RefOf(view.CSVKind, in.CSV)
	}
	return finding.RefTo(view.CSVKind, in.Sub.Namespace, in.CSVName)
}

// PlanRef names the plan, which need not exist.
func (in *Install) PlanRef() finding.Ref {
	if in.Plan != nil {
		return finding.RefOf(view.InstallPlanKind, in.Plan)
	}
	return finding.RefTo(view.InstallPlanKind, in.Sub.Namespace, in.PlanName())
}

// Site says where the operator is, with no request.
func (in *Install) Site() *finding.Site {
	site := &finding.Site{Namespace: in.Sub.Namespace, Subscription: in.Sub, GlobalNamespace: globalNamespace(in.Sub)}
	if csv := cmp.Or(in.Serving, in.CSV); csv != nil && len(DeploymentNames(csv)) > 0 {
		site.Deployment = finding.RefTo(view.DeploymentKind, csv.Namespace, DeploymentNames(csv)[0])
	}
	return site
}
