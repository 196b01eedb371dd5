package checks

import (
	"slices"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/when"
)

// Times are the milestones of one install or upgrade, as its objects date them. Any may be zero.
type Times struct {
	// Subscribed is zero for an upgrade, whose start nothing dates.
	Subscribed   time.Time
	Planned      time.Time
	PlanFinished time.Time
	// Created is that of the CSV, or else of the Deployment or operand.
	Created time.Time
	// Finished is the first success, or the time since which an operand is ready.
	Finished time.Time

	// PlanOpen and Open tell a stage that goes on from one whose end is not on record.
	PlanOpen, Open bool
	// UID is that of the CSV, or else of the Deployment.
	UID types.UID
}

// Started is the first milestone on record.
func (t *Times) Started() time.Time { return when.Earliest(t.Subscribed, t.Planned, t.Created) }

// OLM keeps this many entries of a CSV's history.
const fullHistory = 20

func (in *install) times() *Times {
	times := &Times{Open: !in.steady(), PlanOpen: in.planUnfinished()}
	if in.firstInstall() {
		times.Subscribed = in.sub.CreationTimestamp.Time
	}
	if in.plan != nil {
		times.Planned, times.PlanFinished = in.plan.CreationTimestamp.Time, in.planFinished()
	}
	if in.csv == nil {
		return times
	}
	times.Created, times.UID = in.csv.CreationTimestamp.Time, in.csv.UID
	history := in.csv.Status.Conditions
	first := slices.IndexFunc(history, func(c olm.ClusterServiceVersionCondition) bool { return c.Phase == olm.CSVPhaseSucceeded })
	switch {
	case first >= 0 && len(history) < fullHistory:
		times.Finished = timeOf(history[first].LastTransitionTime)
	case len(history) == 0 && in.csv.Status.Phase == olm.CSVPhaseSucceeded:
		times.Finished = timeOf(in.csv.Status.LastTransitionTime)
	}
	times.Open = times.Open && first < 0
	return times
}

// firstInstall cannot go by spec.replaces alone: a first install names its predecessor too.
func (in *install) firstInstall() bool {
	switch {
	case in.previous != nil:
		return false
	case in.csv == nil || in.csv.Spec.Replaces == "":
		return true
	case in.plan == nil:
		return false
	}
	replacedHere := slices.ContainsFunc(in.plans, func(plan *olm.InstallPlan) bool {
		return slices.Contains(plan.Spec.ClusterServiceVersionNames, in.csv.Spec.Replaces)
	})
	// OLM collects old plans, so their absence proves little once the Subscription is old.
	return !replacedHere && (in.plan.Spec.Generation == 1 || in.plan.CreationTimestamp.Sub(in.sub.CreationTimestamp.Time) < time.Hour)
}

func (in *install) planFinished() time.Time {
	if in.plan == nil {
		return time.Time{}
	}
	if installed := in.plan.Status.GetCondition(olm.InstallPlanInstalled); installed.Status == corev1.ConditionTrue {
		return timeOf(installed.LastTransitionTime)
	}
	return time.Time{}
}
