package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// fold makes the eight conditions from a report's rows, without their times.
func fold(r *Report) []metav1.Condition {
	held := r.Select(func(row *Row) bool { return !row.Status.Available() })
	plans := stageCondition(conditions.InstallPlansReady, reasons.Plan, held, r.planSummary())
	operators := r.Select(func(row *Row) bool { return row.OperandOf == "" && row.Status != Skipped })
	if len(operators) > 0 &&
		!slices.ContainsFunc(operators, func(row *Row) bool { return !row.Helm }) {
		plans = condition(conditions.InstallPlansReady, metav1.ConditionTrue, conditions.ReasonSucceeded,
			"There are no plans without OLM.")
	}
	worst := r.Worst()
	stalled := raised(conditions.Stalled, r.withStatus(Error), "Nothing has failed.")
	if worst != Error &&
		slices.ContainsFunc(r.Rows,
			func(row *Row) bool { return row.wentDown || (row.Warn && row.Status != Pending) }) {
		stalled.Message = "A service has a fault that is not an Error at this time. See the condition Available."
	}
	available := r.availableCondition(held)
	if worst == Unknown {
		stalled = explained(conditions.Stalled, metav1.ConditionUnknown, r.withStatus(Unknown))
		available.Status = metav1.ConditionUnknown
	}
	inProgress := r.Select(func(row *Row) bool { return row.Status.InProgress() && worst != Error })
	reconciling := raised(conditions.Reconciling, inProgress, "No install or upgrade is in progress.")
	reconciling.Message += causeDates(r.Rows)
	return []metav1.Condition{
		stageCondition(conditions.SubscriptionsReady, reasons.Subscription, held,
			"No operator waits for a Subscription."),
		plans,
		stageCondition(conditions.CSVsReady, reasons.CSV, held, r.versionSummary()),
		stageCondition(conditions.OperandsReady, reasons.Operand, held, r.operandSummary()),
		r.upgradeCondition(),
		reconciling,
		stalled,
		available,
	}
}

func (r *Report) withStatus(status Status) []*Row {
	return r.Select(func(row *Row) bool { return row.Status == status })
}

func condition(conditionType string, status metav1.ConditionStatus, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message}
}

// raised makes one of the three conditions that are False when all is well.
func raised(conditionType string, rows []*Row, allWell string) metav1.Condition {
	if len(rows) == 0 {
		return condition(conditionType, metav1.ConditionFalse, conditions.ReasonAsExpected, allWell)
	}
	return explained(conditionType, metav1.ConditionTrue, rows)
}

func explained(conditionType string, status metav1.ConditionStatus, rows []*Row) metav1.Condition {
	return condition(conditionType, status, rows[0].Reason, causesMessage(conditionType, rows))
}

func stageCondition(conditionType string, stage reasons.Stage, held []*Row, passed string) metav1.Condition {
	var here, before []*Row
	for _, row := range held {
		at := max(row.rank.Stage, reasons.Subscription)
		switch {
		case at == stage:
			here = append(here, row)
		case at < stage:
			before = append(before, row)
		}
	}
	known := slices.DeleteFunc(slices.Clone(here), func(row *Row) bool { return row.Status == Unknown })
	switch {
	case len(known) > 0:
		return explained(conditionType, metav1.ConditionFalse, known)
	case len(here) > 0:
		return explained(conditionType, metav1.ConditionUnknown, here)
	case len(before) > 0:
		waiting := Group(before).Services()
		slices.Sort(waiting)
		return condition(conditionType, metav1.ConditionUnknown, conditions.ReasonStageNotReached,
			"Not yet reached by "+text.List(waiting, causesShown)+".")
	default:
		return condition(conditionType, metav1.ConditionTrue, conditions.ReasonSucceeded, passed)
	}
}

func (r *Report) availableCondition(held []*Row) metav1.Condition {
	result := condition(conditions.Available, metav1.ConditionTrue, conditions.ReasonSucceeded,
		"The request asks for nothing.")
	unsettled := r.Select(func(row *Row) bool { return !row.Status.Settled() })
	switch {
	case len(held) > 0:
		result = explained(conditions.Available, metav1.ConditionFalse, held)
	case len(unsettled) > 0:
		result = explained(conditions.Available, metav1.ConditionTrue, unsettled)
		result.Message = "Every service runs. " + result.Message
	case r.Worst() == Skipped:
		result.Reason = r.Rows[0].Reason
		result.Message = "ODLM has nothing to install."
	case len(r.Rows) > 0:
		result.Message = "Every service runs."
	}
	// ODLM's schema has no observedGeneration.
	result.Message = generationPrefix(r.Generation) + result.Message
	return result
}

func (r *Report) planSummary() string {
	return r.summary("Plans: ", "No operator waits for a plan.", func(row *Row) string { return row.InstallPlan })
}

func (r *Report) versionSummary() string {
	return r.summary("Running: ", "The request needs no operator.", func(row *Row) string {
		if row.OperandOf != "" || row.Status == Skipped || !row.Status.Available() {
			return ""
		}
		return strings.TrimSpace(row.Service + " " + row.RunningVersion)
	})
}

// operandSummary names what fails in an operand that serves all the same.
func (r *Report) operandSummary() string {
	remarked := r.Select(func(row *Row) bool { return row.Remark != "" })
	if len(remarked) == 0 {
		return "No operand is missing or reports a problem."
	}
	groups := groupBy(remarked, func(row *Row) string { return row.Remark })
	summary := "No operand is missing or down."
	for _, group := range groups[:min(len(groups), causesShown)] {
		summary += " " + group[0].Remark
	}
	return summary
}

// upgradeCondition is False only if all that could show a blocked upgrade was read.
func (r *Report) upgradeCondition() metav1.Condition {
	blocked := r.withStatus(UpgradeBlocked)
	unknown := r.Select(func(row *Row) bool { return row.UpgradeUnknown != nil })
	if len(blocked) > 0 || len(unknown) == 0 {
		return raised(conditions.UpgradeBlocked, blocked, "No upgrade is blocked.")
	}
	return condition(conditions.UpgradeBlocked, metav1.ConditionUnknown, conditions.ReasonNotObservable,
		text.Clean(fmt.Sprintf("Whether an upgrade of %s is blocked is not known, because %s.",
			text.List(Group(unknown).Services(), causesShown), unknown[0].UpgradeUnknown)))
}

func (r *Report) summary(prefix, none string, item func(*Row) string) string {
	const itemsShown = 20
	var items []string
	for _, row := range r.Rows {
		if name := item(row); name != "" {
			items = append(items, name)
		}
	}
	if len(items) == 0 {
		return none
	}
	slices.Sort(items)
	return prefix + text.List(slices.Compact(items), itemsShown) + "."
}

// stamp changes a condition's lastTransitionTime only when its status changes.
func (d *Diagnoser) stamp(r *Report, previous *Report, stored []metav1.Condition, now time.Time) {
	known := [][]metav1.Condition{stored}
	if previous != nil {
		known = append(known, previous.Conditions)
		// The transition is dated when the patience ran out, not when the look happened.
		// A restart calculates since from this time.
		now = when.Earliest(now, previous.Recheck)
	}
	if !d.options.Watching && len(r.Rows) > 0 {
		now = r.Rows[0].Since
	}
	for i := range r.Conditions {
		c := &r.Conditions[i]
		c.LastTransitionTime = metav1.NewTime(now.Truncate(time.Second))
		for _, conditions := range known {
			old := meta.FindStatusCondition(conditions, c.Type)
			if old != nil && old.Status == c.Status && !old.LastTransitionTime.IsZero() {
				c.LastTransitionTime = old.LastTransitionTime
				break
			}
		}
	}
}

// SameConditions reports whether two lists say the same, times aside.
func SameConditions(a, b []metav1.Condition) bool {
	return slices.EqualFunc(a, b, func(a, b metav1.Condition) bool {
		return a.Type == b.Type && a.Status == b.Status && a.Reason == b.Reason && a.Message == b.Message
	})
}
