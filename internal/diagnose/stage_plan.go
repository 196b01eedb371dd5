package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func planWords(plan *olm.InstallPlan) string {
	if installed := plan.Status.GetCondition(olm.InstallPlanInstalled); installed.Status == corev1.ConditionFalse && plan.Status.Phase == olm.InstallPlanPhaseFailed {
		return cmp.Or(installed.Message, plan.Status.Message)
	}
	return cmp.Or(plan.Status.Message, plan.Status.GetCondition(olm.InstallPlanInstalled).Message)
}

func planFault(in *install) *finding {
	switch {
	case in.planBlamesUnseenGroup():
		return nil
	case in.plan == nil:
		return planFaultBySubscription(in)
	case !in.planUnfinished():
		return nil
	}
	if f := planBundleFailed(in); f != nil {
		return f
	}
	plan, words := in.plan, planWords(in.plan)
	switch {
	case in.planHasFailed():
		return in.planFailed(words).dated(timeOf(plan.Status.GetCondition(olm.InstallPlanInstalled).LastTransitionTime)).after(plan.CreationTimestamp.Time)
	case plan.Status.Phase == olm.InstallPlanPhaseRequiresApproval && !plan.Spec.Approved:
		return in.approvalRequired(plan.CreationTimestamp.Time)
	case planForbidden.MatchString(words):
		// Any other error fails the plan after a minute, and is named then.
		return in.planFailed(words).dated(timeOf(plan.Status.StartTime)).after(plan.CreationTimestamp.Time)
	default:
		return nil
	}
}

// planBlamesUnseenGroup is true when only the groups could tell a missing one from a late one, or from a missing ServiceAccount.
func (in *install) planBlamesUnseenGroup() bool {
	return in.groupsGap != nil && in.planUnfinished() && planNoGroup.MatchString(planWords(in.plan))
}

// planFaultBySubscription uses the Subscription's echo of a plan that cannot be read.
func planFaultBySubscription(in *install) *finding {
	if in.planGap == nil || in.planRef() == "" {
		return nil
	}
	if c := in.condition(olm.SubscriptionInstallPlanFailed); c != nil {
		return in.planFailed(c.Message).dated(timeOf(c.LastTransitionTime))
	}
	if c := in.condition(olm.SubscriptionInstallPlanPending); c != nil && c.Reason == string(olm.InstallPlanPhaseRequiresApproval) {
		return in.approvalRequired(timeOf(c.LastTransitionTime))
	}
	return nil
}

func (in *install) planFailed(words string) *finding {
	step := in.failedStep(words)
	subject := "InstallPlan " + in.planCulprit().Name
	bystander := step != nil && step.Resolving != "" && step.Resolving != in.csvName
	if bystander {
		subject += ", on a step of " + step.Resolving + ","
	}
	report := func(reason, what string) *finding {
		return found(reason, in.planCulprit(), "%s %s. %s", subject, what, says("OLM", words)).asBystander(bystander)
	}
	api, namesAPI := apiNamedIn(words)
	switch {
	case planWebhookDown.MatchString(words):
		return report(conditions.ReasonConversionWebhookUnavailable, "failed because a CRD's conversion webhook does not answer")
	case planCRDRejected.MatchString(words):
		return report(conditions.ReasonCRDUpgradeRejected, "failed because OLM refused a new CRD")
	case namesAPI, planLacksAPI.MatchString(words) && step != nil:
		if !namesAPI {
			api = apiOf(step)
		}
		return found(conditions.ReasonInstallPlanAPIMissing, in.planCulprit(),
			"%s failed because the cluster does not serve %s.", subject, describeAPI(api)).asBystander(bystander)
	case planForbidden.MatchString(words):
		return report(conditions.ReasonInstallPlanForbidden, "may not create a manifest")
	case unpackFailure.MatchString(words):
		return report(conditions.ReasonBundleUnpackFailed, "cannot unpack a bundle")
	default:
		return report(conditions.ReasonInstallPlanFailed, "failed")
	}
}

// failedStep is the first that OLM has not carried out. It is nil if the plan failed before its steps.
func (in *install) failedStep(words string) *olm.Step {
	if in.plan == nil || in.plan.Status.GetCondition(olm.InstallPlanInstalled).Reason == olm.InstallPlanReasonInstallCheckFailed {
		return nil
	}
	api, namesAPI := apiNamedIn(words)
	for _, step := range in.plan.Status.Plan {
		undone := step.Status == olm.StepStatusUnknown || step.Status == olm.StepStatusNotPresent || step.Status == olm.StepStatusUnsupportedResource
		if undone && (!namesAPI || step.Resource.Kind == api.Kind) {
			return step
		}
	}
	return nil
}

func apiOf(step *olm.Step) schema.GroupVersionKind {
	api := schema.GroupVersionKind{Group: step.Resource.Group, Version: step.Resource.Version, Kind: step.Resource.Kind}
	if api.Group == "core" {
		api.Group = ""
	}
	return api
}

func describeAPI(api schema.GroupVersionKind) string {
	return fmt.Sprintf("%s (%s)", api.Kind, api.GroupVersion())
}

func (in *install) approvalRequired(since time.Time) *finding {
	var manual []string
	if in.sub.Spec.InstallPlanApproval != olm.ApprovalManual {
		for _, sub := range in.neighbours {
			if sub.Spec.InstallPlanApproval == olm.ApprovalManual {
				manual = append(manual, sub.Name)
			}
		}
	}
	because := ""
	if len(manual) > 0 {
		because = ", because Subscription " + names(manual) + " in the same namespace is Manual"
	}
	installs := in.csvName
	if in.plan != nil && len(in.plan.Spec.ClusterServiceVersionNames) > 0 {
		installs = names(slices.Sorted(slices.Values(in.plan.Spec.ClusterServiceVersionNames)))
	}
	warning := ""
	if unserved := in.unservedAPIs(); len(unserved) > 0 {
		warning = "Approving it will fail: the cluster does not serve " + names(unserved) + "."
	}
	f := found(conditions.ReasonApprovalRequired, in.planCulprit(),
		"InstallPlan %s waits for approval to install %s%s. %s", in.planCulprit().Name, installs, because, warning).dated(since)
	f.doomed = warning != ""
	return f
}

// unservedAPIs lists what the plan's manifests need that neither the cluster nor the plan has.
func (in *install) unservedAPIs() []string {
	if in.plan == nil {
		return nil
	}
	// A step names a CRD only as PLURAL.GROUP, so a plan that brings any API of a group is trusted with all of it.
	brought := map[string]bool{olm.GroupName: true}
	for _, step := range in.plan.Status.Plan {
		if _, group, ok := strings.Cut(step.Resource.Name, "."); ok && step.Resource.Kind == "CustomResourceDefinition" {
			brought[group] = true
		}
	}
	var unserved []string
	for _, step := range in.plan.Status.Plan {
		if api := apiOf(step); api.Version != "" && !brought[api.Group] && in.view.Lacks(api) {
			unserved = append(unserved, describeAPI(api))
		}
	}
	slices.Sort(unserved)
	return slices.Compact(unserved)
}
