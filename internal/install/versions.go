package install

import (
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
)

// HeldByPrevious reports whether the old CSV is unhealthy. OLM then never begins to replace it, and does not say so.
func (in *Install) HeldByPrevious() bool {
	if in.CSV == nil || in.Previous == nil || !in.csvAwaitsStart() {
		return false
	}
	return !slices.Contains([]olm.ClusterServiceVersionPhase{
		olm.CSVPhaseSucceeded,
		olm.CSVPhaseReplacing,
		olm.CSVPhaseDeleting,
	}, in.Previous.Status.Phase)
}

func (in *Install) csvAwaitsStart() bool {
	return in.CSV.Status.Phase == "" || in.CSV.Status.Phase == olm.CSVPhasePending
}

// ReplacedBy reports whether the CSV is being replaced by the one of that name, which may have been deleted since.
func ReplacedBy(csv *olm.ClusterServiceVersion, successor string) bool {
	return csv != nil && csv.Status.Phase == olm.CSVPhaseReplacing && successor != "" &&
		strings.HasSuffix(csv.Status.Message, " "+successor)
}

// Abandoned returns the CSV that the missing csvName was to replace.
func (in *Install) Abandoned() *olm.ClusterServiceVersion {
	for _, csv := range in.CSVs {
		if ReplacedBy(csv, in.CSVName) {
			return csv
		}
	}
	return nil
}

// VersionOf is empty for a CSV that gives no version.
func VersionOf(csv *olm.ClusterServiceVersion) string {
	if version := csv.Spec.Version.String(); version != "0.0.0" {
		return version
	}
	return ""
}

// Attempt is the install or upgrade that is under way.
func (in *Install) Attempt() finding.Attempt {
	attempt := finding.Attempt{Name: in.CSVName, Plan: in.Plan, CSV: in.CSV, Old: in.Previous}
	if in.CSV == nil && in.Previous == nil {
		attempt.Old = in.Abandoned()
	}
	return attempt
}
