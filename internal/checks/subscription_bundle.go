package checks

import (
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// bundleUnpackFailed reads conditions that OLM sets on every Subscription of the namespace, mostly with no name in them.
func bundleUnpackFailed(in *install) *Finding {
	c, gaveUp := in.condition(olm.SubscriptionBundleUnpackFailed), true
	if c == nil {
		c, gaveUp = in.condition(olm.SubscriptionBundleUnpacking), false
	}
	if c == nil || (!gaveUp && !bundlePullFailure.MatchString(c.Message)) {
		return nil
	}
	message := quote("OLM", c.Message)
	if c.Reason == "EnsureInstallPlanFailed" {
		return found(conditions.ReasonInstallPlanFailed, in.subCulprit(), "OLM cannot create an InstallPlan for Subscription %s. %s", in.sub.Name, message).
			in(reasons.PlanNotCreated)
	}

	suspects := in.bundleSuspects(c.Message)
	switch {
	case len(suspects) == 0 && !gaveUp && in.unpackingIsStale():
		return nil
	case len(suspects) == 0:
		return found(conditions.ReasonBundleUnpackFailed, in.subCulprit(),
			"OLM cannot unpack the bundle of an upgrade in namespace %s, and does not say which. %s", in.sub.Namespace, message)
	case len(suspects) > 1:
		suspect := suspects[0]
		return found(conditions.ReasonBundleUnpackFailed, culpritOf(view.SubscriptionKind, suspect),
			"OLM cannot unpack the bundle of one of the Subscriptions %s, and does not say which. %s", names(namesOf(suspects)), message).
			asBystander(suspect.Name != in.sub.Name)
	case suspects[0].Name == in.sub.Name:
		return found(conditions.ReasonBundleUnpackFailed, in.subCulprit(), "OLM cannot unpack the bundle of package %s. %s", in.sub.Spec.Package, message)
	default:
		return in.blockedBy(suspects[0].Name, "Its bundle cannot be unpacked. "+message).in(reasons.BehindLongFault)
	}
}

// unpackingIsStale reports whether OLM is held up elsewhere, because it then leaves BundleUnpacking as it last was.
func (in *install) unpackingIsStale() bool {
	return in.condition(olm.SubscriptionResolutionFailed) != nil || slices.ContainsFunc(in.plans, func(plan *olm.InstallPlan) bool {
		return plan.Status.Phase == olm.InstallPlanPhaseRequiresApproval || plan.Status.Phase == olm.InstallPlanPhaseInstalling
	})
}

// bundleSuspects are the Subscriptions whose bundle the message names, or else all that still wait for a plan.
func (in *install) bundleSuspects(message string) []*olm.Subscription {
	var waiting, mentioned []*olm.Subscription
	for _, sub := range in.neighbours {
		if sub.Status.CurrentCSV == "" && sub.Status.InstalledCSV == "" {
			waiting = append(waiting, sub)
		}
		if pkg := sub.Spec.Package; pkg != "" && (strings.Contains(message, "/"+pkg+"-bundle") || strings.Contains(message, " "+pkg+".v")) {
			mentioned = append(mentioned, sub)
		}
	}
	if len(mentioned) > 0 {
		return mentioned
	}
	return waiting
}

// planBundleFailed covers older OLM, which unpacks bundles as a part of the plan.
func planBundleFailed(in *install) *Finding {
	for _, lookup := range in.plan.Status.BundleLookups {
		failure := lookupFailure(lookup)
		if failure == nil {
			continue
		}
		owner := in.subscriptionFor(lookup.Identifier)
		object := in.planCulprit()
		if owner != nil {
			object = culpritOf(view.SubscriptionKind, owner)
		}
		return found(conditions.ReasonBundleUnpackFailed, object,
			"InstallPlan %s cannot unpack bundle image %s. %s", in.plan.Name, lookup.Path, quote("OLM", failure.Message)).
			withSince(in.plan.CreationTimestamp.Time).asBystander(owner != nil && owner.Name != in.sub.Name)
	}
	return nil
}

func lookupFailure(lookup olm.BundleLookup) *olm.BundleLookupCondition {
	for _, isFailure := range []func(olm.BundleLookupCondition) bool{
		func(c olm.BundleLookupCondition) bool { return c.Type == olm.BundleLookupFailed },
		func(c olm.BundleLookupCondition) bool { return bundlePullFailure.MatchString(c.Message) },
	} {
		i := slices.IndexFunc(lookup.Conditions, func(c olm.BundleLookupCondition) bool { return c.Status == corev1.ConditionTrue && isFailure(c) })
		if i >= 0 {
			return &lookup.Conditions[i]
		}
	}
	return nil
}

func (in *install) subscriptionFor(csvName string) *olm.Subscription {
	for _, sub := range in.neighbours {
		if csvName != "" && sub.Status.CurrentCSV == csvName {
			return sub
		}
	}
	return nil
}
