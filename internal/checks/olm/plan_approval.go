package olm

import (
	"slices"
	"strings"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func (in *subject) approvalRequired(since time.Time) *finding.Finding {
	installs := in.CSVName
	if in.Plan != nil && len(in.Plan.Spec.ClusterServiceVersionNames) > 0 {
		installs = finding.Names(slices.Sorted(slices.Values(in.Plan.Spec.ClusterServiceVersionNames)))
	}
	warning := ""
	if unserved := in.unservedAPIs(); len(unserved) > 0 {
		warning = "Approving it will fail: the cluster does not serve " + finding.Names(unserved) + "."
	}
	f := finding.New(conditions.ReasonApprovalRequired, in.PlanRef(),
		"InstallPlan %s waits for approval to install %s%s. %s", in.PlanRef().Name, installs, in.forcedBy(), warning).
		WithSince(since)
	if warning != "" {
		return f.In(reasons.ApprovalWouldFail)
	}
	return f
}

// forcedBy names the neighbours that make an Automatic Subscription wait, or returns nothing.
func (in *subject) forcedBy() string {
	manual := slices.DeleteFunc(slices.Clone(in.Neighbours), func(sub *olm.Subscription) bool {
		return sub.Spec.InstallPlanApproval != olm.ApprovalManual
	})
	if in.Sub.Spec.InstallPlanApproval == olm.ApprovalManual || len(manual) == 0 {
		return ""
	}
	return ", because Subscription " + finding.Names(view.Names(manual)) + " in the same namespace is Manual"
}

// unservedAPIs lists what the plan's manifests need that neither the cluster nor the plan has.
func (in *subject) unservedAPIs() []string {
	if in.Plan == nil {
		return nil
	}
	// A step names a CRD only as PLURAL.GROUP, with no kind. So if the plan creates widgets.example.com,
	// every kind of the group example.com counts as served.
	brought := map[string]bool{olm.GroupName: true}
	for _, step := range in.Plan.Status.Plan {
		_, group, ok := strings.Cut(step.Resource.Name, ".")
		if ok && step.Resource.Kind == "CustomResourceDefinition" {
			brought[group] = true
		}
	}
	var unserved []string
	for _, step := range in.Plan.Status.Plan {
		if api := apiOf(step); api.Version != "" && !brought[api.Group] && in.View.Lacks(api) {
			unserved = append(unserved, finding.DescribeAPI(api))
		}
	}
	slices.Sort(unserved)
	return slices.Compact(unserved)
}
