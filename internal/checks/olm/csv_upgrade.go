package olm

import (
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
	}
	return f
}

// successorGone finds a running CSV that waits for a replacement that was deleted. OLM no longer repairs or upgrades it.
func successorGone(in *subject) *finding.Finding {
	if in.CSV.Status.Phase != olm.CSVPhaseReplacing || in.CSVGap != nil || in.CSV.Namespace != in.Sub.Namespace {
		return nil
	}
	return finding.New(conditions.ReasonCSVNotFound, in.CSVRef(), "CSV %s stays in phase Replacing, but the CSV that should replace it does not exist.", in.CSVName)
}
