package checks

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Foreseen is what would happen to one service, or to one of its operands.
type Foreseen struct {
	finding.Result
	// Service is nil for an operand.
	Service *demand.Service
	// Operands lists what ODLM would write, and whose API the change leaves as it is.
	Operands []odlm.Expected
}

// Outlook is a cluster as ODLM would leave it, before OLM has acted.
type Outlook struct {
	olmchecks.Foresight
	// Before is the cluster as it is. It is nil if there is no change, and each row then says what is on offer.
	Before, After *view.View
}

// foresight is the state of one forecast.
type foresight struct {
	Outlook
	// today judges the cluster before the change.
	today    *Checker
	verdicts map[types.NamespacedName]foreseenVerdict
}

type foreseenVerdict struct {
	olmchecks.Verdict
	hidden *view.Gap
}

func (f *foresight) verdictOn(sub *olm.Subscription) olmchecks.Verdict {
	verdict, known := f.verdicts[view.KeyOf(sub)]
	if !known {
		verdict.hidden = f.After.Hidden(func() { verdict.Verdict = olmchecks.Foresee(f.After, sub, f.Foresight) })
		f.verdicts[view.KeyOf(sub)] = verdict
	}
	f.After.RecallHidden(verdict.hidden)
	return verdict.Verdict
}

// Foresee says, for each request, what stands in the way of its services.
// A row passes only if all that it needs was read.
func Foresee(options Options, outlook Outlook, requests []*odlm.Request) [][]Foreseen {
	checker := New(options)
	checker.foresight = &foresight{outlook, New(options), map[types.NamespacedName]foreseenVerdict{}}
	all := make([][]Foreseen, len(requests))
	for i, request := range requests {
		all[i] = checker.newRequestCheck(outlook.After, request, nil).foresee()
	}
	return all
}

func (c *requestCheck) foresee() (rows []Foreseen) {
	var unwatched *finding.Finding
	var scopeHidden *view.Gap
	if !c.request.Reconciled() {
		scopeHidden = c.view.Hidden(func() {
			unwatched = finding.First(c, []finding.Check[*requestCheck]{requestOutOfScope, requestNotWatched})
		})
	}
	for _, s := range c.services {
		row := Foreseen{Result: s.operator.Result, Service: s.Service}
		var operands []Foreseen
		hidden := c.view.Hidden(func() {
			row.Finding = cmp.Or(unwatched, s.foreseenFinding())
			row.Details.Outcome = s.outcomeOf(row.Finding)
			if row.Details.Outcome.Passes() {
				row.Operands, operands = s.foreseeOperands()
			}
		})
		if row.Details.Outcome == finding.Unknown && row.Reason.Situation == reasons.UserManaged {
			row.Finding = row.WithNote("Whether this matters depends on the version of ODLM.")
		}
		row.UnknownIf(cmp.Or(s.Hidden, s.hidden, hidden, scopeHidden))
		rows = append(append(rows, row), operands...)
	}
	return rows
}

func (s *service) outcomeOf(f *finding.Finding) finding.Outcome {
	// Only ODLM 4.3.5 to 4.5.3 needs the CSV of a user-managed operator.
	if f.Reason.Situation == reasons.UserManaged {
		return finding.Unknown
	}
	return f.OutcomeOr(cmp.Or(s.operator.Details.Outcome, finding.Unchanged))
}

func (s *service) subscriptionChanges() bool {
	return s.Subscription() != nil && s.foresight.Changed(s.Subscription())
}

func (s *service) foreseenFinding() *finding.Finding {
	f := s.operator.Finding
	isSurvey := s.foresight.Before == nil
	switch {
	case isSurvey && s.operator.Install != nil && !s.subscriptionChanges():
		f = olmchecks.BeforeUpgrade(s.view, s.operator)
	case !isSurvey && !s.subscriptionChanges() && s.upgradeWasBlockedBefore():
		f = finding.New(conditions.ReasonSucceeded, f.Culprit,
			"It runs, and its upgrades are blocked already. %s", f.Message)
	}
	if unread := finding.By(packageInUnreadCatalog, s); unread != nil {
		return unread
	}
	if f.OutcomeOr(finding.Unchanged) == finding.Fail {
		return f
	}
	return cmp.Or(finding.First(s, forecastChecks()), f)
}

// upgradeWasBlockedBefore reports whether the operator runs, and has the same fault without the change.
func (s *service) upgradeWasBlockedBefore() (blocked bool) {
	now := s.operator
	if s.Subscription() == nil || !now.Serves() || !now.Reason.IsFault() || now.Stage < reasons.Subscription {
		return false
	}
	before := s.foresight.Before
	s.view.RecallHidden(before.Hidden(func() {
		for _, old := range s.foresight.today.newRequestCheck(before, s.request, nil).services {
			blocked = blocked || (old.Operand.Name == s.Operand.Name && old.operator.Is(now.Reason.Name))
		}
	}))
	return blocked
}

// needsODLM reports whether the outcome comes about only if ODLM or OLM acts.
func needsODLM(s *service) bool {
	return s.subscriptionChanges() || !s.request.Reconciled() || s.outcomeOf(s.operator.Finding) != finding.Unchanged
}

func odlmDown(s *service) *finding.Finding {
	s.view.RecallHidden(s.controllers.Hidden)
	waiting := s.operator.Result
	waiting.Finding = finding.WaitingForODLM(s.request)
	if f := s.controllers.Blame([]finding.Result{waiting}, s.judgeIn(s.view))[0].Finding; f.Definite() {
		return f
	}
	return nil
}

// packageInUnreadCatalog comes first, because ODLM may pick that catalog, whatever the others offer.
func packageInUnreadCatalog(s *service) *finding.Finding {
	if s.Mode != demand.Install || s.WithoutOLM {
		return nil
	}
	for _, catalog := range s.foresight.UnreadCatalogs {
		visible := catalog.Namespace == s.Registry.NamespaceOf(s.Entry) ||
			slices.Contains(view.GlobalCatalogNamespaces, catalog.Namespace)
		if visible && demand.Allows(s.Registry, s.Entry, catalog) {
			return olmchecks.CatalogNotRead(catalog, s.Entry.PackageName)
		}
	}
	return nil
}
