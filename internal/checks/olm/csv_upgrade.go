package olm

import (
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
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
	old.CSV = in.Previous
	old.CSVName = in.Previous.Name
	old.Previous = nil
	old.Plan = nil
	f := finding.First(&old, csvChecks())
	if f != nil {
		f.Append("CSV " + in.CSVName + " is installed, but OLM keeps it Pending until " +
			old.CSVName + " is healthy or gone.")
		f.Cause = nil
		if (f.VersionIsAtFault || in.onlyPreviousLacksAPI(f)) && !in.PlanUnfinished() {
			f.Cause = finding.BrokenPredecessor{Attempt: in.Attempt()}
		}
	}
	return f
}

// onlyPreviousLacksAPI reports whether the new version can do without every API that the old one misses.
func (in *subject) onlyPreviousLacksAPI(f *finding.Finding) bool {
	return f.Is(conditions.ReasonRequiredAPIMissing) &&
		!slices.ContainsFunc(in.Previous.Status.RequirementStatus, func(unmet olm.RequirementStatus) bool {
			return unmet.Kind != "ServiceAccount" &&
				(slices.ContainsFunc(in.CSV.Status.RequirementStatus, func(r olm.RequirementStatus) bool {
					return r.Name == unmet.Name
				}) ||
					slices.ContainsFunc(in.CSV.Spec.CustomResourceDefinitions.Required,
						func(crd olm.CRDDescription) bool {
							return crd.Name == unmet.Name
						}))
		})
}

// successorGone finds a running CSV that waits for a replacement that was deleted.
// OLM no longer repairs or upgrades it.
func successorGone(in *subject) *finding.Finding {
	if in.CSV.Status.Phase != olm.CSVPhaseReplacing || in.CSVGap != nil || in.CSV.Namespace != in.Sub.Namespace {
		return nil
	}
	return finding.New(conditions.ReasonCSVNotFound, in.CSVRef(),
		"CSV %s stays in phase Replacing, but the CSV that should replace it does not exist.", in.CSVName).
		Because(finding.InstallLost{Attempt: finding.Attempt{Old: in.CSV}})
}

// csvStuckInDeletion comes first, because such a CSV keeps its last phase,
// and the operator goes as soon as the finalizer does.
func csvStuckInDeletion(in *subject) *finding.Finding { return StuckInDeletion(in.View, in.CSV) }

// StuckInDeletion finds a CSV that a finalizer keeps. The CSV may be nil.
func StuckInDeletion(v *view.View, csv *olm.ClusterServiceVersion) *finding.Finding {
	if csv == nil || csv.DeletionTimestamp == nil || len(csv.Finalizers) == 0 {
		return nil
	}
	f := finding.New(conditions.ReasonDeletionBlocked, finding.RefOf(view.CSVKind, csv),
		"CSV %s was deleted, and waits for the finalizer %s. The operator is removed when that is done.",
		csv.Name, finding.Names(csv.Finalizers)).
		WithSince(csv.DeletionTimestamp.Time).In(reasons.CSVDeleted)
	if down := install.OLMFault(v, "olm-operator"); down != nil {
		f = f.WithNote(down.Message)
	}
	f.Stage = reasons.CSV
	f.StopsService = true
	return f
}
