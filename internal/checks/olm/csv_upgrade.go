package olm

import (
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// replacedVersionDown comes before the plan: an outage matters more than the upgrade that it holds back.
func replacedVersionDown(in *subject) *finding.Finding {
	if in.Previous == nil || in.Serving != nil {
		return nil
	}
	if !in.HeldByPrevious() {
		return in.Workload.Fault()
	}
	old := *in
	old.CSV, old.CSVName, old.Previous, old.Plan = in.Previous, in.Previous.Name, nil, nil
	f := finding.First(&old, csvChecks())
	if f != nil {
		f.Message += text.Clean(" CSV " + in.CSVName + " is installed, but OLM keeps it Pending until " + old.CSVName + " is healthy or gone.")
		if f.Cause = nil; (f.OfVersion || in.onlyPreviousLacksAPI(f)) && !in.PlanUnfinished() {
			f.Cause = finding.BrokenPredecessor{Attempt: in.Attempt()}
		}
	}
	return f
}

// onlyPreviousLacksAPI reports whether the new version can do without every API that the old one misses.
func (in *subject) onlyPreviousLacksAPI(f *finding.Finding) bool {
	return f.Is(conditions.ReasonRequiredAPIMissing) && !slices.ContainsFunc(in.Previous.Status.RequirementStatus, func(unmet olm.RequirementStatus) bool {
		return unmet.Kind != "ServiceAccount" && (slices.ContainsFunc(in.CSV.Status.RequirementStatus, func(r olm.RequirementStatus) bool { return r.Name == unmet.Name }) ||
			slices.ContainsFunc(in.CSV.Spec.CustomResourceDefinitions.Required, func(crd olm.CRDDescription) bool { return crd.Name == unmet.Name }))
	})
}

// successorGone finds a running CSV that waits for a replacement that was deleted. OLM no longer repairs or upgrades it.
func successorGone(in *subject) *finding.Finding {
	if in.CSV.Status.Phase != olm.CSVPhaseReplacing || in.CSVGap != nil || in.CSV.Namespace != in.Sub.Namespace {
		return nil
	}
	return finding.New(conditions.ReasonCSVNotFound, in.CSVRef(), "CSV %s stays in phase Replacing, but the CSV that should replace it does not exist.", in.CSVName).
		Because(finding.InstallLost{Attempt: finding.Attempt{Old: in.CSV}})
}
