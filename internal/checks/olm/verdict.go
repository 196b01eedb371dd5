// Package olm judges one install by OLM. It needs no request and no registry.
package olm

import (
	"cmp"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Verdict is the result for one operator, which is the same for every request that shares it.
type Verdict struct {
	finding.Result
	// Examples decide which operands the operator gets.
	Examples []odlm.Example
	// Owned lists the kinds that the operator manages.
	Owned []schema.GroupVersionKind
	// Deployments are the operator's.
	Deployments []*appsv1.Deployment
	// Install is nil for an operator with no Subscription.
	Install *install.Install
	// OperandBlocker is why ODLM will create no operands although the operator runs.
	OperandBlocker *finding.Finding
	// Exists means that the operator has a CSV or a Helm Deployment, working or not. ODLM then creates its operands.
	Exists bool
	// OfOtherTenant is set if only the status and the reason may be shown, and no name from Install or Examples.
	OfOtherTenant bool
}

// subject is an install, with what the checks have read out of OLM's messages.
type subject struct {
	install.Install
	// resolver is zero unless the Subscription has ResolutionFailed.
	resolver resolverMessage
}

func newSubject(v *view.View, sub *olm.Subscription) *subject {
	in := &subject{Install: *install.Gather(v, sub)}
	if c := in.Condition(olm.SubscriptionResolutionFailed); c != nil {
		in.resolver = parseResolver(c.Message)
	}
	return in
}

// Judge follows a Subscription to its operator, or to the cause that holds it up.
// The caller decides whether its namespace may be shown. The global catalogs belong to no tenant.
func Judge(v *view.View, sub *olm.Subscription) (verdict Verdict) {
	opened := append([]string{sub.Namespace}, view.GlobalCatalogNamespaces...)
	var closed string
	// The second look below reads all that a gap of the fence has hidden from the first.
	v.Excusing(func(*view.Gap) bool { return closed != "" }, func() {
		v.Opening(opened, func() {
			verdict = judge(v, sub, nil)
			csv := cmp.Or(verdict.Install.CSV, verdict.Install.Previous)
			if csv != nil && v.Outside(view.CopiedFrom(csv)) != nil {
				closed = view.CopiedFrom(csv)
			}
		})
	})
	if closed != "" {
		// Anyone can write a CSV that claims to be a copy.
		v.Opening(append(opened, closed), func() { verdict = judge(v, sub, nil).Withheld(closed) })
	}
	return verdict
}

// Withheld is for an operator in another tenant's namespace. It names each field that it keeps.
func (full Verdict) Withheld(namespace string) Verdict {
	site := *full.Site
	site.Subscription = nil
	site.Deployment = finding.Ref{}
	return Verdict{
		Result: finding.Result{
			Finding:  full.Finding.Withheld(namespace),
			Restarts: full.Restarts.Withheld(namespace),
			Details:  finding.Details{OperatorNamespace: namespace, Helm: full.Details.Helm, Times: full.Details.Times},
			Site:     &site,
			Runs:     full.Runs, Upgrading: full.Upgrading, UpToDate: full.UpToDate,
		},
		OperandBlocker: full.OperandBlocker.Withheld(namespace),
		Install:        full.Install, Exists: full.Exists, Examples: full.Examples, Owned: full.Owned,
		OfOtherTenant: true,
	}
}

func judge(v *view.View, sub *olm.Subscription, dependents []string) Verdict {
	in := newSubject(v, sub)
	result := Verdict{Install: &in.Install, Result: finding.Result{
		Finding: in.progress(), Details: in.details(), Site: in.Site(),
		Runs: finding.ProofBy(in.Serving), Upgrading: in.Serving != nil && !in.Steady(),
	}}
	var f *finding.Finding
	v.OnlyForUpgrade(func() {
		if in.Steady() {
			in.addUpgrade(&result.Result)
		}
		f = finding.First(in, installChecks())
	})
	if f != nil {
		f.NotBefore = when.Latest(f.NotBefore, in.LastChange())
		if result.Is(conditions.ReasonNoUpgradePath) {
			result.Finding = result.Fallback // The fault is why OLM does not upgrade.
		}
		result.Finding = f.WithFallback(result.Finding)
	} else if gap, evidence := in.hiddenCause(); gap != nil && !result.Running() {
		result.Finding = finding.Unobservable(result.Finding, gap, evidence)
	}
	if in.mayRunUnseen() && result.Reason.IsFault() && !result.FailsRequest() {
		result.Finding = finding.Unobservable(result.Finding, in.CSVGap, "The installed version may still run.")
	}
	for f := result.Finding; f != nil; f = f.Fallback {
		v.OnlyForUpgrade(func() { in.addStuckVersion(f) })
		if in.HistoryRolledOver() && f.Since.Equal(in.TroubleStart()) {
			f.EarliestPossibleStart = in.CSV.CreationTimestamp.Time
		}
	}
	in.addDependency(&result.Result, dependents)
	result.Restarts = in.Workload.BetweenCrashes()
	result.Deployments = in.Workload.Items
	result.Exists = in.CSV != nil || in.Previous != nil
	// An operator that is down still has operands, and their finalizers wait for it.
	if csv := cmp.Or(in.Serving, in.CSV); csv != nil {
		result.Examples = odlm.Examples(csv.Annotations)
		result.Owned = view.OwnedKinds(csv)
	}
	if in.Steady() {
		v.OnlyForUpgrade(func() { result.OperandBlocker = in.namedPlanFault() })
	}
	return result
}

// mayRunUnseen reports whether OLM has installed a version, and the CSVs that would show its state are refused.
func (in *subject) mayRunUnseen() bool {
	return in.Sub.Status.InstalledCSV != "" && in.CSV == nil && in.Previous == nil &&
		in.CSVGap != nil && !in.CSVGap.IsNotCollected()
}

// hiddenCause returns the first thing that could hide a cause and cannot be seen.
func (in *subject) hiddenCause() (gap *view.Gap, evidence string) {
	switch {
	case in.planBlamesUnseenGroup():
		return in.GroupsGap, "The plan suggests that the namespace has no valid OperatorGroup."
	case in.CSVName == "" && in.GroupsGap == nil:
		_, gap := in.OwnCatalog()
		if in.Condition(olm.SubscriptionBundleUnpacking) == nil {
			return gap, ""
		}
		return nil, ""
	case in.CSVName != "" && in.Plan == nil && in.PlanGap != nil && (in.CSV == nil || in.CSVAwaitsPlan()):
		return in.PlanGap, ""
	case in.GroupsGap != nil && ((in.Plan == nil && in.CSV == nil) || (in.CSV != nil && in.CSV.Status.Phase == "")):
		return in.GroupsGap, ""
	case in.CSV == nil && !in.PlanUnfinished():
		return in.CSVGap, ""
	case in.CSV != nil && in.ReachedRollout():
		return in.Workload.HiddenCause(), ""
	default:
		return nil, ""
	}
}

func (in *subject) details() finding.Details {
	details := finding.Details{
		SubscriptionState: text.Clean(string(in.Sub.Status.State)),
		Channel:           text.Clean(in.Sub.Spec.Channel),
		InstallPlan:       in.PlanRef().Name,
		OperatorNamespace: text.Clean(in.Sub.Namespace),
		CSV:               text.Clean(in.CSVName),
		Times:             in.Times(),
	}
	if csv := cmp.Or(in.CSV, in.Previous); csv != nil {
		details.CSV = text.Clean(csv.Name)
		details.CSVPhase = text.Clean(string(csv.Status.Phase))
		details.Version = install.VersionOf(csv)
	}
	if in.Serving != nil {
		details.RunningVersion = install.VersionOf(in.Serving)
	}
	if in.CSV != nil {
		details.WantedVersion = install.VersionOf(in.CSV)
	} else if version := view.VersionInName(in.CSVName); version != nil {
		details.WantedVersion = version.String()
	}
	return details
}
