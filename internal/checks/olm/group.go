package olm

import (
	"slices"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func (in *subject) csvReasonIs(reason olm.ConditionReason) bool {
	return in.CSV != nil && in.CSV.Namespace == in.Sub.Namespace && in.CSV.Status.Reason == reason
}

func operatorGroupMissing(in *subject) *finding.Finding {
	if len(in.Groups) > 0 || (in.GroupsGap != nil && !in.csvReasonIs(olm.CSVReasonNoOperatorGroup)) {
		return nil
	}
	return finding.New(conditions.ReasonOperatorGroupMissing, finding.RefTo(view.NamespaceKind, "", in.Sub.Namespace),
		"Namespace %s has no OperatorGroup, so OLM installs nothing there.", in.Sub.Namespace)
}

func multipleOperatorGroups(in *subject) *finding.Finding {
	if len(in.Groups) > 1 {
		newest := slices.MaxFunc(in.Groups, view.ByCreation[*olmv1.OperatorGroup])
		return finding.New(conditions.ReasonMultipleOperatorGroups, finding.RefOf(view.OperatorGroupKind, newest),
			"Namespace %s has more than one OperatorGroup: %s. OLM needs exactly one.",
			in.Sub.Namespace, finding.Names(view.Names(in.Groups))).
			WithSince(newest.CreationTimestamp.Time)
	}
	confirmed := in.csvReasonIs(olm.CSVReasonTooManyOperatorGroups) ||
		(in.PlanUnfinished() && planManyGroups.MatchString(planMessage(in.Plan)))
	if in.GroupsGap == nil || !confirmed {
		return nil
	}
	return finding.New(conditions.ReasonMultipleOperatorGroups, finding.RefTo(view.NamespaceKind, "", in.Sub.Namespace),
		"OLM says that namespace %s has more than one OperatorGroup. They cannot be named, because %s.",
		in.Sub.Namespace, in.GroupsGap)
}

func groupServiceAccountMissing(in *subject) *finding.Finding {
	if len(in.Groups) != 1 || in.Groups[0].Spec.ServiceAccountName == "" {
		return nil
	}
	group := in.Groups[0]
	f := finding.New(conditions.ReasonOperatorGroupServiceAccountMissing, finding.RefOf(view.OperatorGroupKind, group),
		"OperatorGroup %s installs as ServiceAccount %s, which does not exist in namespace %s.",
		group.Name, group.Spec.ServiceAccountName, group.Namespace).
		WithNotBefore(group.CreationTimestamp.Time)
	for _, c := range group.Status.Conditions {
		if c.Reason == olmv1.OperatorGroupServiceAccountReason && c.Status == metav1.ConditionTrue {
			return f.WithSince(c.LastTransitionTime.Time)
		}
	}
	// Older OLM sets no condition. It only leaves the reference unfilled, or says so on the plan.
	retrying := in.Plan != nil && in.Plan.Status.Phase == olm.InstallPlanPhaseInstalling
	if (group.Status.ServiceAccountRef == nil && in.Serving == nil) ||
		(retrying && planAccountMissing.MatchString(planMessage(in.Plan))) {
		return f
	}
	return nil
}

func groupSelectsNothing(in *subject) *finding.Finding {
	if len(in.Groups) != 1 {
		return nil
	}
	group := in.Groups[0]
	// Without lastUpdated, OLM has not looked at the group yet.
	if group.Spec.Selector == nil || len(group.Spec.TargetNamespaces) > 0 ||
		len(group.Status.Namespaces) > 0 || group.Status.LastUpdated == nil {
		return nil
	}
	return finding.New(conditions.ReasonOperatorGroupInvalid, finding.RefOf(view.OperatorGroupKind, group),
		"The selector of OperatorGroup %s, %s, matches no namespace.", group.Name,
		metav1.FormatLabelSelector(group.Spec.Selector)).WithSince(group.Status.LastUpdated.Time)
}

func groupAPIsAreStatic(in *subject) *finding.Finding {
	if len(in.Groups) != 1 || !in.Groups[0].Spec.StaticProvidedAPIs ||
		!in.csvReasonIs(olm.CSVReasonCannotModifyStaticOperatorGroupProvidedAPIs) {
		return nil
	}
	return finding.New(conditions.ReasonOperatorGroupInvalid, finding.RefOf(view.OperatorGroupKind, in.Groups[0]),
		"OperatorGroup %s has staticProvidedAPIs, and OLM may not change them for CSV %s.",
		in.Groups[0].Name, in.CSVName).WithSince(in.TroubleStart()).In(reasons.StaticAPIs)
}
