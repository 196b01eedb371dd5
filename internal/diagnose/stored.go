package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// This file writes the parts of a condition's message that a restarted manager reads back, and reads them:
//
//	Generation 2: db, ui (InstallPlanFailed): ANY TEXT Culprit: InstallPlan ns/install-a. (and 2 more) See LINK
//
// The message of Reconciling ends with the date of each row, because the times of the conditions tell only of
// their first cause:
//
//	ANY TEXT Causes began: db (InstallPlanFailed) 2026-01-31T12:00:00Z; ui (InstallPlanFailed) 2026-01-31T12:00:00Z;
//
// Every release must read what an earlier one stored, so only ANY TEXT and "See LINK" may change.

const causesShown = 3

var moreCauses = regexp.MustCompile(`\(and \d+ more\) See `)

func generationPrefix(generation int64) string { return fmt.Sprintf("Generation %d: ", generation) }

func reasonTag(reason string) string { return " (" + reason + "): " }

const culpritLabel = "Culprit: "

// homeOf names the one condition that has a row's whole message. The others only point there.
func homeOf(row *Row) string {
	switch row.Status {
	case Error:
		return conditions.Stalled
	case UpgradeBlocked:
		return conditions.UpgradeBlocked
	default:
		return conditions.Available
	}
}

func causesMessage(conditionType string, rows []*Row) string {
	var message strings.Builder
	groups := GroupByMessage(rows)
	for _, group := range groups[:min(len(groups), causesShown)] {
		row := group[0]
		says := group[0].Message
		if home := homeOf(row); home != conditionType {
			says = "See the condition " + home + "."
		}
		message.WriteString(text.List(group.Services(), causesShown) + reasonTag(row.Reason) + says + " ")
		if row.Announced() {
			message.WriteString(culpritLabel + row.Culprit.String() + ". ")
		}
	}
	if len(groups) > causesShown {
		fmt.Fprintf(&message, "(and %d more) ", len(groups)-causesShown)
	}
	if rows[0].IsProblem() && (conditionType == homeOf(rows[0]) || conditionType == conditions.Available) {
		message.WriteString("See " + rows[0].Link)
	}
	return strings.TrimSpace(message.String())
}

// StoredAvailable reports whether the stored conditions say that this generation is Available.
func StoredAvailable(stored []metav1.Condition, generation int64) bool {
	available := meta.FindStatusCondition(stored, conditions.Available)
	return available != nil && available.Status == metav1.ConditionTrue &&
		strings.HasPrefix(available.Message, generationPrefix(generation))
}

// StoredCause reports whether the stored conditions name the cause with its culprit.
func StoredCause(stored []metav1.Condition, cause Cause) bool {
	return slices.ContainsFunc(stored, func(c metav1.Condition) bool {
		return slices.ContainsFunc(strings.Split(c.Message, reasonTag(cause.Reason))[1:], func(rest string) bool {
			_, culprit, _ := strings.Cut(rest, culpritLabel)
			return strings.HasPrefix(culprit, cause.Culprit.String()+". ")
		})
	})
}

// storedAsError reports whether the stored conditions say that the cause has outlasted its patience.
func storedAsError(stored []metav1.Condition, cause Cause) bool {
	stalled := meta.FindStatusCondition(stored, conditions.Stalled)
	return stalled != nil && stalled.Status == metav1.ConditionTrue && StoredCause([]metav1.Condition{*stalled}, cause)
}

const datesLabel = " Causes began:"

// causeDates lists the rows that have a patience to use up, as far as a message has room.
func causeDates(rows []*Row) string {
	const room = 16 << 10
	var dates strings.Builder
	for _, row := range rows {
		if reasons.Get(row.Reason).Patience.Escalates() && (row.SinceApproximate || row.Warn) && dates.Len() < room {
			fmt.Fprintf(&dates, " %s (%s) %s;", row.Service, row.Reason, row.Since.UTC().Format(time.RFC3339))
		}
	}
	if dates.Len() == 0 {
		return ""
	}
	return datesLabel + dates.String()
}

var storedDate = regexp.MustCompile(`^(\w+)\) (\S+);`)

// storedSince recovers when a cause began from the conditions that a manager stored,
// so that a restarted manager and the plugin give its verdict. It is zero if they do not name the cause.
func (c *rowClock) storedSince(f *finding.Finding) time.Time {
	var dates string
	if reconciling := meta.FindStatusCondition(c.stored, conditions.Reconciling); reconciling != nil {
		_, dates, _ = strings.Cut(reconciling.Message, datesLabel)
	}
	dated := !f.Since.IsZero()
	switch {
	case dates == "" && !dated:
		return c.sinceByTransitions(f)
	// The object's own date is better, unless this is known to be the same fault. A pod's fault outlives the pod.
	case dated && f.Reason.Family == reasons.NoFamily && !StoredCause(c.stored, Cause{f.Reason.Name, f.Culprit}):
		return time.Time{}
	}
	_, rest, _ := strings.Cut(dates, " "+c.service+" (")
	m := storedDate.FindStringSubmatch(rest)
	if m == nil ||
		(m[1] != f.Reason.Name &&
			(f.Reason.Family == reasons.NoFamily || f.Reason.Family != reasons.Get(m[1]).Family)) {
		return time.Time{}
	}
	since, _ := time.Parse(time.RFC3339, m[2]) // A date that someone has edited counts as none.
	return since
}

// sinceByTransitions is for the conditions of a release that stored no dates.
func (c *rowClock) sinceByTransitions(f *finding.Finding) (since time.Time) {
	reportAfter, escalateAfter := c.patience(f)
	stalled := meta.IsStatusConditionTrue(c.stored, conditions.Stalled)
	for _, condition := range c.stored {
		at := condition.LastTransitionTime.Time
		escalated := condition.Status == metav1.ConditionTrue &&
			(condition.Type == conditions.Stalled || condition.Type == conditions.UpgradeBlocked)
		named := strings.Contains(condition.Message, reasonTag(f.Reason.Name))
		switch {
		case at.IsZero():
		case escalated &&
			(StoredCause([]metav1.Condition{condition}, Cause{f.Reason.Name, f.Culprit}) ||
				moreCauses.MatchString(condition.Message)):
			return at.Add(-escalateAfter)
		case named && stalled:
			// The condition's time is that of the older cause.
			since = c.now.Add(-reportAfter)
		case named:
			since = when.Latest(since, when.Earliest(at, c.now.Add(-reportAfter)))
		}
	}
	return since
}

var storedCrash = regexp.MustCompile(`\((?:` + conditions.ReasonCrashLooping + `|` +
	conditions.ReasonOutOfMemory + `)\): Container \S+ of Pod (\S+) `)

// storedCrashingPods names the pods whose crashes the stored conditions give as the service's cause.
func storedCrashingPods(stored []metav1.Condition, service, namespace string) (names []string) {
	for _, condition := range stored {
		_, rest, _ := strings.Cut(condition.Message, service+" ")
		m := storedCrash.FindStringSubmatch(rest)
		if m != nil && strings.HasPrefix(rest, m[0]) &&
			strings.Contains(rest, culpritLabel+"Pod "+namespace+"/"+m[1]+".") {
			names = append(names, m[1])
		}
	}
	return names
}
