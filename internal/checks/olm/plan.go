package olm

import (
	"cmp"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func planMessage(plan *olm.InstallPlan) string {
	installed := plan.Status.GetCondition(olm.InstallPlanInstalled)
	if installed.Status == corev1.ConditionFalse && plan.Status.Phase == olm.InstallPlanPhaseFailed {
		return cmp.Or(installed.Message, plan.Status.Message)
	}
	return cmp.Or(plan.Status.Message, plan.Status.GetCondition(olm.InstallPlanInstalled).Message)
}

func planFault(in *subject) *finding.Finding { return finding.First(in, planChecks()) }

func planFailed(in *subject) *finding.Finding {
	if !in.PlanHasFailed() {
		return nil
	}
	return in.explainPlanError(planMessage(in.Plan)).
		WithSince(when.Of(in.Plan.Status.GetCondition(olm.InstallPlanInstalled).LastTransitionTime)).
		WithNotBefore(in.Plan.CreationTimestamp.Time)
}

func planAwaitsApproval(in *subject) *finding.Finding {
	if in.Plan.Status.Phase != olm.InstallPlanPhaseRequiresApproval || in.Plan.Spec.Approved {
		return nil
	}
	return in.approvalRequired(in.Plan.CreationTimestamp.Time)
}

// planRetriesForbiddenStep exists because OLM retries a Forbidden error for ever.
// Any other error fails the plan after a minute.
func planRetriesForbiddenStep(in *subject) *finding.Finding {
	message := planMessage(in.Plan)
	if !planForbidden.MatchString(message) && !webhookDenial.MatchString(message) {
		return nil
	}
	return in.explainPlanError(message).WithSince(when.Of(in.Plan.Status.StartTime)).
		WithNotBefore(in.Plan.CreationTimestamp.Time)
}

// planWithoutStatus is for older OLM, which does not try again after its one write of the status has failed.
func planWithoutStatus(in *subject) *finding.Finding {
	if in.Plan == nil || in.Plan.Status.Phase != "" {
		return nil
	}
	return finding.New(conditions.ReasonInstallPlanFailed, in.PlanRef(),
		"InstallPlan %s has no status, so OLM does not carry it out.", in.Plan.Name).
		WithSince(in.Plan.CreationTimestamp.Time).In(reasons.PlanWithoutStatus)
}

// stalePlan finds a reinstall to which OLM has given the plan of an earlier install, because that names the same CSV.
func stalePlan(in *subject) *finding.Finding {
	if in.Plan == nil || in.PlanUnfinished() || in.CSV != nil || in.CSVGap != nil ||
		in.Sub.Status.InstalledCSV == in.CSVName {
		return nil
	}
	return finding.New(conditions.ReasonStaleInstallPlan, in.PlanRef(),
		"InstallPlan %s is complete, but Subscription %s never got CSV %s from it. "+
			"OLM makes no other plan while it exists.", in.Plan.Name, in.Sub.Name, in.CSVName).
		WithNotBefore(in.PlanFinished()).Because(finding.StalePlan{Attempt: in.Attempt()})
}

// namedPlanFault explains the plan that the Subscription names, if that has failed.
// ODLM goes by that one, even if a later plan has done its work.
func (in *subject) namedPlanFault() *finding.Finding {
	byName := *in
	byName.Plan = view.Named(in.Plans, in.PlanName())
	if !byName.PlanHasFailed() {
		return nil
	}
	f := planFault(&byName)
	if f == nil {
		return nil
	}
	f.Append("Subscription " + in.Sub.Name + " still names that plan, so ODLM does not create or update its operands.")
	if cause, ok := f.Cause.(finding.PlanFailed); ok && in.Plan != nil && !in.PlanUnfinished() {
		cause.SupersededBy = in.Plan.Name
		f.Cause = cause
	}
	return f
}

// planBlamesUnseenGroup is true when only the groups could tell a missing one from a late one,
// or from a missing ServiceAccount.
func (in *subject) planBlamesUnseenGroup() bool {
	if failed := in.Condition(olm.SubscriptionInstallPlanFailed); in.Plan == nil && failed != nil {
		// Older OLM copies only the reason to the Subscription, and it checks nothing but the group.
		checkFailed := failed.Message == "" && failed.Reason == string(olm.InstallPlanReasonInstallCheckFailed)
		return in.GroupsGap != nil && (checkFailed || planNoGroup.MatchString(failed.Message))
	}
	return in.GroupsGap != nil && in.PlanUnfinished() && planNoGroup.MatchString(planMessage(in.Plan))
}

// planFaultBySubscription uses what the Subscription reports of a plan that cannot be read.
func planFaultBySubscription(in *subject) *finding.Finding {
	if in.Plan != nil || in.PlanGap == nil || in.PlanName() == "" {
		return nil
	}
	if c := in.Condition(olm.SubscriptionInstallPlanFailed); c != nil {
		return in.explainPlanError(c.Message).WithSince(when.Of(c.LastTransitionTime))
	}
	c := in.Condition(olm.SubscriptionInstallPlanPending)
	if c != nil && c.Reason == string(olm.InstallPlanPhaseRequiresApproval) {
		return in.approvalRequired(when.Of(c.LastTransitionTime))
	}
	return nil
}
