package checks

import (
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func (s *service) waitingForSubscription() *finding.Finding {
	return finding.New(conditions.ReasonWaitingForSubscription, finding.RefTo(view.SubscriptionKind, s.namespace, s.entry.PackageName),
		"ODLM has not created Subscription %s/%s yet.", s.namespace, s.entry.PackageName)
}

func severalSubscriptions(s *service) *finding.Finding { return olmchecks.Duplicates(s.subscriptions) }

func subscriptionsNotObservable(s *service) *finding.Finding {
	if s.gap == nil {
		return nil
	}
	evidence := ""
	switch {
	case s.entry.UserManaged:
		evidence = "The operator is user-managed, so it may need none."
	case s.registry.Hides(s.entry, s.request):
		evidence = "The registry's entry is private, so ODLM creates none for this request."
	}
	known := finding.New(conditions.ReasonWaitingForSubscription, s.waitingForSubscription().Culprit, "The operator needs a Subscription in namespace %s.", s.namespace)
	return finding.Unobservable(known, s.gap, evidence)
}

func operandPrivate(s *service) *finding.Finding {
	if !s.registry.Hides(s.entry, s.request) {
		return nil
	}
	return finding.New(conditions.ReasonOperandPrivate, s.registryCulprit(),
		"Operator %s is private to namespace %s, and the request is in %s.", s.entry.Name, s.registry.Namespace, s.request.Namespace).
		WithFallback(s.waitingForSubscription())
}

func behindEarlierError(s *service) *finding.Finding {
	if s.stop == nil {
		return nil
	}
	return s.stop.Inherited()
}

func entryNamesNoPackage(s *service) *finding.Finding {
	if s.entry.PackageName != "" {
		return nil
	}
	return finding.New(conditions.ReasonPackageNotFound, s.registryCulprit(), "The registry's entry %s names no package.", s.entry.Name).
		WithFallback(s.waitingForSubscription())
}

// memberNotActedOn finds an operand that was added to a request while ODLM was down.
func memberNotActedOn(s *service) *finding.Finding {
	status := &s.request.Status
	if status.Phase != odlm.Running || len(status.Members) == 0 || status.HasMember(s.operand.Name) {
		return nil
	}
	return finding.New(conditions.ReasonRequestNotReconciled, s.requestCulprit(), "ODLM has not acted on the request since %s was added to it: it is down, or busy.", s.operand.Name).
		WithNotBefore(status.LastCondition).WithFallback(s.waitingForSubscription().WithNotBefore(status.LastCondition))
}

// subscriptionDeleted needs little patience, because ODLM does not look at a Running request for three hours.
func subscriptionDeleted(s *service) *finding.Finding {
	if s.request.Status.Phase != odlm.Running {
		return nil
	}
	waiting := s.waitingForSubscription().WithNotBefore(s.request.Status.LastCondition)
	return finding.New(conditions.ReasonSubscriptionNotFound, waiting.Culprit,
		"Package %s has no Subscription in namespace %s. %sODLM's phase is Running, so it does not create one until it is woken.", s.entry.PackageName, s.namespace, s.stillRunning()).
		In(reasons.ODLMAsleep).Because(finding.SubscriptionMissing{}).WithNotBefore(waiting.NotBefore).WithFallback(waiting)
}

// stillRunning names the version that the deleted Subscription has left, or returns nothing.
func (s *service) stillRunning() string {
	var csvs []*olm.ClusterServiceVersion
	s.view.Optional(func() { csvs, _ = s.view.CSVs(s.namespace) })
	for _, csv := range csvs {
		ours := view.PackageOf(csv) == s.entry.PackageName || (view.PackageOf(csv) == "" && strings.HasPrefix(csv.Name, s.entry.PackageName+"."))
		if ours && csv.Status.Phase == olm.CSVPhaseSucceeded {
			return "CSV " + csv.Name + " still runs, and gets no upgrades. "
		}
	}
	return ""
}

func operatorNamespaceMissing(s *service) *finding.Finding {
	if !s.request.Status.MayHaveFailed(s.operand.Name) {
		return nil
	}
	// The request's own namespace shows that Namespaces can be seen at all.
	own, _ := s.view.Namespace(s.request.Namespace)
	if namespace, gap := s.view.Namespace(s.namespace); own == nil || namespace != nil || gap != nil {
		return nil
	}
	return finding.New(conditions.ReasonSubscriptionNotFound, finding.RefTo(view.NamespaceKind, "", s.namespace),
		"Namespace %s does not exist, so ODLM cannot create the Subscription of package %s there.", s.namespace, s.entry.PackageName).
		In(reasons.NamespaceMissing).Because(finding.PrerequisiteMissing{}).WithNotBefore(s.lastChange()).WithFallback(s.waitingForSubscription())
}

func subscriptionNotFound(s *service) *finding.Finding {
	waiting := s.waitingForSubscription()
	return finding.New(conditions.ReasonSubscriptionNotFound, waiting.Culprit,
		"ODLM has created no Subscription for package %s in namespace %s.", s.entry.PackageName, s.namespace).Because(finding.ODLMStopped{}).WithFallback(waiting)
}

// packageServerDown explains what ODLM leaves undone, because each of its reconciles begins with a read of the PackageManifests.
func packageServerDown(s *service) *finding.Finding {
	if f := install.OLMFault(s.view, install.PackageServer); f != nil {
		return f.WithFallback(s.untilReported())
	}
	return nil
}

// usersCSVMissing is for ODLM 4.3.5 to 4.5.3, which records no member until it finds that CSV. Later ODLM does not look for one.
func usersCSVMissing(s *service) *finding.Finding {
	if !s.entry.UserManaged {
		return nil
	}
	var csvs []*olm.ClusterServiceVersion
	var gap *view.Gap
	s.view.Optional(func() { csvs, gap = s.view.CSVsAndCopies(s.namespace) })
	if i := slices.IndexFunc(csvs, func(csv *olm.ClusterServiceVersion) bool { return view.PackageOf(csv) == s.entry.PackageName }); i >= 0 {
		s.usersCSV = csvs[i]
	}
	if status := &s.request.Status; s.usersCSV != nil || gap != nil || s.stop != nil || status.HasMember(s.operand.Name) || status.Phase == odlm.Running {
		return nil
	}
	return finding.New(conditions.ReasonCSVNotFound, finding.RefTo(view.CSVKind, s.namespace, s.entry.PackageName),
		"Operator %s is user-managed, and namespace %s has no CSV of its package. ODLM waits for one, and creates no operands until then.", s.entry.PackageName, s.namespace).
		In(reasons.UserManaged).WithNotBefore(s.lastChange()).WithFallback(s.waitingForODLM())
}
