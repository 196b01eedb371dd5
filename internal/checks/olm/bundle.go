package olm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// bundleUnpackFailed reads conditions that OLM sets on every Subscription of the namespace,
// mostly with no name in them.
func bundleUnpackFailed(in *subject) *finding.Finding {
	c := in.Condition(olm.SubscriptionBundleUnpackFailed)
	gaveUp := true
	if c == nil {
		c = in.Condition(olm.SubscriptionBundleUnpacking)
		gaveUp = false
	}
	if c == nil {
		return nil
	}
	if c.Reason == "EnsureInstallPlanFailed" {
		return finding.New(conditions.ReasonInstallPlanFailed, in.SubRef(),
			"OLM cannot create an InstallPlan for Subscription %s. %s", in.Sub.Name, finding.Quote("OLM", c.Message)).
			In(reasons.PlanNotCreated)
	}
	suspects := in.bundleSuspects(c.Message)
	complains := gaveUp || bundlePullFailure.MatchString(c.Message)
	if len(suspects) == 0 && !gaveUp && in.unpackingIsStale() {
		return nil
	}
	f, job, sure := in.firstUnpackFault(suspects, c.Message, complains)
	var owner *olm.Subscription
	if job != nil {
		owner = subscriptionOf(view.BundleImage(job), in.Neighbours)
	}
	if owner == nil && len(suspects) == 1 {
		owner = suspects[0]
	}
	switch {
	case f == nil && !complains:
		return nil
	case f == nil:
		f = in.unpackFaultByMessage(c, owner, suspects)
	}
	retrying := job != nil && workload.JobCondition(job, batchv1.JobFailed) == nil
	switch {
	case gaveUp && retrying:
		f.Since = time.Time{} // The fault is older than this try.
	case gaveUp && f.Reason.Situation != reasons.BundleMalformed:
		f.Cause = finding.UnpackFailed{Job: job, Guessed: job != nil && !sure}
	}
	if owner != nil && owner.Name != in.Sub.Name {
		return in.blockedBy(owner.Name, f.Message).WithSince(f.Since).In(reasons.BehindLongFault)
	}
	return f
}

// firstUnpackFault looks at the suspects' Jobs. With no suspect, the unpack is for an upgrade of any Subscription.
func (in *subject) firstUnpackFault(
	suspects []*olm.Subscription,
	olmMessage string,
	complains bool,
) (f *finding.Finding, job *batchv1.Job, sure bool) {
	if len(suspects) == 0 {
		suspects = in.Neighbours
	}
	jobs, sure := in.unpackJobsOf(suspects, olmMessage, complains)
	for _, job := range jobs {
		if f := in.unpackJobFault(job); f != nil {
			return f, job, sure
		}
	}
	return nil, nil, false
}

// unpackFaultByMessage is for a Job that cannot be found. Upstream OLM deletes it five minutes after it has failed.
func (in *subject) unpackFaultByMessage(
	c *olm.SubscriptionCondition,
	owner *olm.Subscription,
	suspects []*olm.Subscription,
) *finding.Finding {
	blamed := in.Sub
	whose := "an upgrade in namespace " + in.Sub.Namespace + ", and does not say which"
	switch {
	case owner != nil:
		blamed = owner
		whose = "package " + owner.Spec.Package
	case len(suspects) > 0:
		blamed = suspects[0]
		whose = "one of the Subscriptions " + finding.Names(view.Names(suspects)) + ", and does not say which"
	}
	f := finding.New(conditions.ReasonBundleUnpackFailed, finding.RefOf(view.SubscriptionKind, blamed),
		"OLM cannot unpack the bundle of %s. %s", whose, finding.Quote("OLM", c.Message))
	f.LacksDetail = true
	if c.Reason == "ErrorPreventedUnpacking" {
		return f.In(reasons.BundleMalformed)
	}
	pull := in.earlierPull(view.CatalogOf(blamed).Namespace, func(image string) bool {
		return namesPackage(image, blamed.Spec.Package)
	})
	if pull != "" && owner != nil {
		return f.InheritedIf(blamed.Name != in.Sub.Name).WithNote(pull)
	}
	return f.In(unpackSituation(c.Message)).InheritedIf(blamed.Name != in.Sub.Name)
}

// unpackingIsStale reports whether OLM is held up elsewhere, because it then leaves BundleUnpacking as it last was.
func (in *subject) unpackingIsStale() bool {
	return in.Condition(olm.SubscriptionResolutionFailed) != nil ||
		slices.ContainsFunc(in.Plans, func(plan *olm.InstallPlan) bool {
			return plan.Status.Phase == olm.InstallPlanPhaseRequiresApproval ||
				plan.Status.Phase == olm.InstallPlanPhaseInstalling
		})
}

// bundleSuspects are the Subscriptions whose bundle the message names, or else all that still wait for a plan.
func (in *subject) bundleSuspects(message string) []*olm.Subscription {
	var waiting, mentioned []*olm.Subscription
	for _, sub := range in.Neighbours {
		if sub.Status.CurrentCSV == "" && sub.Status.InstalledCSV == "" {
			waiting = append(waiting, sub)
		}
		pkg := sub.Spec.Package
		if pkg != "" && (strings.Contains(message, "/"+pkg+"-bundle") || strings.Contains(message, " "+pkg+".v")) {
			mentioned = append(mentioned, sub)
		}
	}
	if len(mentioned) > 0 {
		return mentioned
	}
	return waiting
}

// planBundleFailed covers older OLM, which unpacks bundles as a part of the plan.
func planBundleFailed(in *subject) *finding.Finding {
	var cause finding.Cause
	if in.PlanHasFailed() {
		cause = finding.PlanFailed{Plan: in.Plan}
	}
	for _, lookup := range in.Plan.Status.BundleLookups {
		failure := lookupFailure(lookup)
		if failure == nil {
			continue
		}
		owner := in.subscriptionFor(lookup.Identifier)
		object := in.PlanRef()
		if owner != nil {
			object = finding.RefOf(view.SubscriptionKind, owner)
		}
		inherited := owner != nil && owner.Name != in.Sub.Name
		for _, job := range in.unpackJobs(cmp.Or(owner, in.Sub)) {
			if view.BundleImage(job) != lookup.Path {
				continue
			}
			if f := in.unpackJobFault(job); f != nil {
				return f.InheritedIf(inherited).Because(cause)
			}
		}
		return finding.New(conditions.ReasonBundleUnpackFailed, object,
			"InstallPlan %s cannot unpack bundle image %s. %s", in.Plan.Name,
			lookup.Path, finding.Quote("OLM", failure.Message)).
			WithSince(in.Plan.CreationTimestamp.Time).In(unpackSituation(failure.Message)).
			InheritedIf(inherited).Because(cause)
	}
	return nil
}

func lookupFailure(lookup olm.BundleLookup) *olm.BundleLookupCondition {
	for _, isFailure := range []func(olm.BundleLookupCondition) bool{
		func(c olm.BundleLookupCondition) bool { return c.Type == olm.BundleLookupFailed },
		func(c olm.BundleLookupCondition) bool { return bundlePullFailure.MatchString(c.Message) },
	} {
		i := slices.IndexFunc(lookup.Conditions, func(c olm.BundleLookupCondition) bool {
			return c.Status == corev1.ConditionTrue && isFailure(c)
		})
		if i >= 0 {
			return &lookup.Conditions[i]
		}
	}
	return nil
}

func (in *subject) subscriptionFor(csvName string) *olm.Subscription {
	for _, sub := range in.Neighbours {
		if csvName != "" && sub.Status.CurrentCSV == csvName {
			return sub
		}
	}
	return nil
}
