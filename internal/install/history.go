package install

import (
	"slices"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/when"
)

// CSVState is one entry of a CSV's history.
type CSVState = olm.ClusterServiceVersionCondition

// RecentHistory is the CSV's history since its last success, with the present last.
func (in *Install) RecentHistory() []CSVState { return recentHistory(in.CSV) }

func recentHistory(csv *olm.ClusterServiceVersion) []CSVState {
	status := csv.Status
	history := status.Conditions
	for i, state := range slices.Backward(history) {
		if state.Phase == olm.CSVPhaseSucceeded {
			history = history[i+1:]
			break
		}
	}
	present := CSVState{
		Phase:              status.Phase,
		Reason:             status.Reason,
		Message:            status.Message,
		LastTransitionTime: status.LastTransitionTime,
	}
	return append(slices.Clip(history), present)
}

// rotatesCertificates reports whether OLM takes a CSV that had succeeded through the install again,
// only to renew the certificates of its webhooks.
func rotatesCertificates(csv *olm.ClusterServiceVersion) bool {
	if csv.Status.Phase == olm.CSVPhaseSucceeded {
		return false
	}
	recent := recentHistory(csv)
	usual := []olm.ConditionReason{
		olm.CSVReasonNeedsCertRotation, olm.CSVReasonRequirementsMet,
		olm.CSVReasonInstallSuccessful, olm.CSVReasonWaiting,
	}
	return recent[0].Reason == olm.CSVReasonNeedsCertRotation && len(recent) <= len(csv.Status.Conditions) &&
		!slices.ContainsFunc(recent, func(state CSVState) bool { return !slices.Contains(usual, state.Reason) })
}

// TroubleStart is when the CSV last left success, or its creation. OLM's loops do not move it.
func (in *Install) TroubleStart() time.Time {
	if recent := in.RecentHistory(); len(recent) <= len(in.CSV.Status.Conditions) {
		return when.FirstKnown(when.Of(recent[0].LastTransitionTime), in.CSV.CreationTimestamp.Time)
	}
	if in.HistoryRolledOver() {
		return when.FirstKnown(when.Of(in.CSV.Status.Conditions[0].LastTransitionTime), in.CSV.CreationTimestamp.Time)
	}
	return in.CSV.CreationTimestamp.Time
}

// HistoryRolledOver reports whether OLM has dropped the entry with which the trouble began.
func (in *Install) HistoryRolledOver() bool {
	return in.CSV != nil && len(in.CSV.Status.Conditions) >= fullHistory &&
		len(in.RecentHistory()) > len(in.CSV.Status.Conditions)
}

// Failure is how the CSV has failed, or, between two of OLM's tries, how it failed last.
func (in *Install) Failure() *CSVState {
	for _, state := range slices.Backward(in.RecentHistory()) {
		switch {
		case state.Phase == olm.CSVPhaseFailed:
			return &state
		case state.Reason != olm.CSVReasonNeedsReinstall && state.Reason != olm.CSVReasonRequirementsMet:
			return nil
		}
	}
	return nil
}

// ReachedRollout reports whether OLM has come as far as the CSV's Deployments, or an older version's are down.
func (in *Install) ReachedRollout() bool {
	return in.CSV.Status.Phase == olm.CSVPhaseSucceeded || in.Workload.Down() ||
		slices.ContainsFunc(in.RecentHistory(), func(state CSVState) bool {
			return state.Phase == olm.CSVPhaseInstalling || IsTimeout(state)
		})
}

// CSVAwaitsPlan reports whether the CSV may only be waiting for the rest of its plan's manifests.
func (in *Install) CSVAwaitsPlan() bool {
	status := in.CSV.Status
	return status.Phase == "" || (status.Phase == olm.CSVPhasePending && !in.ReachedRollout())
}

// IsTimeout reports whether a failure says only that something else did not become healthy.
func IsTimeout(state CSVState) bool {
	return state.Phase == olm.CSVPhaseFailed &&
		(state.Reason == olm.CSVReasonInstallCheckFailed || state.Reason == olm.CSVReasonComponentUnhealthy)
}
