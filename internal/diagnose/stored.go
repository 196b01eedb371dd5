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
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// This file writes the parts of a condition's message that a restarted manager reads back, and reads them:
//
//	Generation 2: db, ui (InstallPlanFailed): ANY TEXT Culprit: InstallPlan ns/install-a. (and 2 more) See LINK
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
		row, says := group[0], group[0].Message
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
	return available != nil && available.Status == metav1.ConditionTrue && strings.HasPrefix(available.Message, generationPrefix(generation))
}

// StoredCause reports whether the stored conditions name the cause with its culprit, which means that its Event was sent.
func StoredCause(stored []metav1.Condition, cause Cause) bool {
	return slices.ContainsFunc(stored, func(c metav1.Condition) bool {
		return slices.ContainsFunc(strings.Split(c.Message, reasonTag(cause.Reason))[1:], func(rest string) bool {
			_, culprit, _ := strings.Cut(rest, culpritLabel)
			return strings.HasPrefix(culprit, cause.Culprit.String()+". ")
		})
	})
}

// storedSince recovers when an undated cause began from the conditions that an
// earlier manager stored, so that a restart changes no verdict. It is zero if they do not name the cause.
func (c *rowClock) storedSince(f *finding.Finding) (since time.Time) {
	reportAfter, escalateAfter := c.patience(f)
	for _, condition := range c.stored {
		at := condition.LastTransitionTime.Time
		named := condition.Reason == f.Reason.Name || strings.Contains(condition.Message, reasonTag(f.Reason.Name))
		escalated := condition.Status == metav1.ConditionTrue &&
			(condition.Type == conditions.Stalled || condition.Type == conditions.UpgradeBlocked)
		switch {
		case at.IsZero():
		case escalated && (named || (f.Reason.IsFault() && moreCauses.MatchString(condition.Message))):
			return at.Add(-escalateAfter)
		case named:
			since = when.Latest(since, when.Earliest(at, c.now.Add(-reportAfter)))
		}
	}
	return since
}
