package checks

import (
	"cmp"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
)

func planMessage(plan *olm.InstallPlan) string {
	if installed := plan.Status.GetCondition(olm.InstallPlanInstalled); installed.Status == corev1.ConditionFalse && plan.Status.Phase == olm.InstallPlanPhaseFailed {
		return cmp.Or(installed.Message, plan.Status.Message)
	}
	return cmp.Or(plan.Status.Message, plan.Status.GetCondition(olm.InstallPlanInstalled).Message)
}

func planFault(in *install) *Finding { return first(in, planChecks()) }

func planFailed(in *install) *Finding {
	if !in.planHasFailed() {
		return nil
	}
	return in.explainPlanError(planMessage(in.plan)).
		withSince(timeOf(in.plan.Status.GetCondition(olm.InstallPlanInstalled).LastTransitionTime)).withNotBefore(in.plan.CreationTimestamp.Time)
}

func planAwaitsApproval(in *install) *Finding {
	if in.plan.Status.Phase != olm.InstallPlanPhaseRequiresApproval || in.plan.Spec.Approved {
		return nil
	}
	return in.approvalRequired(in.plan.CreationTimestamp.Time)
}

// planRetriesForbiddenStep exists because OLM retries a Forbidden error for ever. Any other error fails the plan after a minute.
func planRetriesForbiddenStep(in *install) *Finding {
	message := planMessage(in.plan)
	if !planForbidden.MatchString(message) {
		return nil
	}
	return in.explainPlanError(message).withSince(timeOf(in.plan.Status.StartTime)).withNotBefore(in.plan.CreationTimestamp.Time)
}

// planBlamesUnseenGroup is true when only the groups could tell a missing one from a late one, or from a missing ServiceAccount.
func (in *install) planBlamesUnseenGroup() bool {
	return in.groupsGap != nil && in.planUnfinished() && planNoGroup.MatchString(planMessage(in.plan))
}

// planFaultBySubscription uses what the Subscription reports of a plan that cannot be read.
func planFaultBySubscription(in *install) *Finding {
	if in.plan != nil || in.planGap == nil || in.planRef() == "" {
		return nil
	}
	if c := in.condition(olm.SubscriptionInstallPlanFailed); c != nil {
		return in.explainPlanError(c.Message).withSince(timeOf(c.LastTransitionTime))
	}
	if c := in.condition(olm.SubscriptionInstallPlanPending); c != nil && c.Reason == string(olm.InstallPlanPhaseRequiresApproval) {
		return in.approvalRequired(timeOf(c.LastTransitionTime))
	}
	return nil
}
