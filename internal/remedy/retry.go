package remedy

import (
	"fmt"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// retry is a failed plan, and what has changed since it failed.
// OLM never repeats a step that is done, and fails at one whose CSV is gone.
type retry struct {
	plan *olm.InstallPlan
	// deleted lists the CSVs that the plan has created, that are gone, and that are still wanted.
	// ODLM deletes one that OLM is slow to label.
	deleted []string
	// unwanted lists the CSVs of operators that have been uninstalled.
	unwanted []string
}

func (p *planner) retryOf(plan *olm.InstallPlan) retry {
	r := retry{plan: plan}
	subs, seen := p.Subscriptions.Get()
	if !seen || p.CSVs.Unseen() != "" {
		return r
	}
	for _, step := range plan.Status.Plan {
		name := step.Resolving
		_, exists := p.CSV(name)
		switch {
		case step.Resource.Kind != view.CSVKind.Kind, exists:
		case !mayBeWanted(name, plan, subs):
			r.unwanted = append(r.unwanted, name)
		case isDone(step):
			r.deleted = append(r.deleted, name)
		}
	}
	return r
}

// mayBeWanted counts a dependency too, whose Subscription is a step of the plan.
func mayBeWanted(csvName string, plan *olm.InstallPlan, subs []*olm.Subscription) bool {
	return slices.ContainsFunc(subs, func(sub *olm.Subscription) bool {
		// A Subscription that names no CSV yet may be one that the plan was made for.
		mayBeItsOwn := view.MayBeOfPackage(sub.Spec.Package, csvName, "") ||
			sub.CreationTimestamp.Before(&plan.CreationTimestamp)
		return sub.Status.CurrentCSV == csvName || (sub.Status.CurrentCSV == "" && mayBeItsOwn)
	}) ||
		slices.ContainsFunc(plan.Status.Plan, func(step *olm.Step) bool {
			return step.Resolving == csvName && step.Resource.Kind == view.SubscriptionKind.Kind
		})
}

func isDone(step *olm.Step) bool {
	return step.Status == olm.StepStatusCreated || step.Status == olm.StepStatusPresent
}

func (r retry) skipsFailedStep() bool {
	i := slices.IndexFunc(r.plan.Status.Plan, func(step *olm.Step) bool {
		return !isDone(step) && step.Status != olm.StepStatusWaitingForAPI
	})
	return i >= 0 && slices.Contains(r.unwanted, r.plan.Status.Plan[i].Resolving)
}

func (r retry) step() Step {
	names := slices.DeleteFunc(slices.Clone(r.plan.Spec.ClusterServiceVersionNames), func(name string) bool {
		return slices.Contains(r.unwanted, name)
	})
	explanation := "Have OLM carry out the plan again, for " + text.List(names, namesShown) + "."
	if len(r.deleted) > 0 {
		explanation += " It creates the missing CSV " + text.List(r.deleted, namesShown) + " again." + lostWithInstall
	}
	if len(r.unwanted) > 0 {
		explanation += " It skips " + text.List(r.unwanted, namesShown) + ", which no Subscription names any more."
	}
	return run(r.action(), explanation+" Nothing is deleted."+undocumented)
}

func (r retry) action() Action {
	var steps []operation
	for i, step := range r.plan.Status.Plan {
		path := fmt.Sprintf("/status/plan/%d/status", i)
		switch {
		// What the CSV owned has gone with it. It owns no CRD.
		case slices.Contains(r.deleted, step.Resolving) && isDone(step) &&
			step.Resource.Kind != "CustomResourceDefinition":
			steps = append(steps, set(path, string(olm.StepStatusUnknown)))
		case slices.Contains(r.unwanted, step.Resolving) && !isDone(step):
			steps = append(steps, set(path, string(olm.StepStatusPresent)))
		}
	}
	action := on(PatchStatus, view.InstallPlanKind, r.plan)
	if len(steps) > 0 {
		return action.withOperations(append(steps,
			set("/status/phase", string(olm.InstallPlanPhaseInstalling)), unset("/status/conditions"),
			unset("/status/message"), unset("/status/startTime")))
	}
	type status struct {
		Phase olm.InstallPlanPhase `json:"phase"`
		// These are null, which removes them.
		Conditions *struct{} `json:"conditions"`
		Message    *struct{} `json:"message"`
		StartTime  *struct{} `json:"startTime"`
	}
	return action.with(statusPatch[status]{status{Phase: olm.InstallPlanPhaseInstalling}})
}
