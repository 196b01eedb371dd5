package checks

import (
	"slices"
	"strings"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func (in *install) approvalRequired(since time.Time) *Finding {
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
		"InstallPlan %s waits for approval to install %s%s. %s", in.planCulprit().Name, installs, because, warning).withSince(since)
	if warning != "" {
		return f.in(reasons.ApprovalWouldFail)
	}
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
