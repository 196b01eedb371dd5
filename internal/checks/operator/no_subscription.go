package operator

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func (s *Subject) waitingForSubscription() *finding.Finding {
	return finding.New(conditions.ReasonWaitingForSubscription,
		finding.RefTo(view.SubscriptionKind, s.Namespace, s.Entry.PackageName),
		"ODLM has not created Subscription %s/%s yet.", s.Namespace, s.Entry.PackageName)
}

func severalSubscriptions(s *Subject) *finding.Finding {
	return olmchecks.Duplicates(s.Subscriptions.SoFar())
}

func subscriptionsNotObservable(s *Subject) *finding.Finding {
	// A Deployment that cannot be read may be Helm's, and then no Subscription is needed.
	gap := cmp.Or(s.Subscriptions.Gap(), s.Unseen.HealthGap)
	if gap == nil {
		return nil
	}
	evidence := ""
	switch {
	case s.Entry.UserManaged:
		evidence = "The operator is user-managed, so it may need none."
	case s.Mode == demand.Private:
		evidence = "The registry's entry is private, so ODLM creates none for this request."
	}
	known := finding.New(conditions.ReasonWaitingForSubscription, s.waitingForSubscription().Culprit,
		"The operator needs a Subscription in namespace %s.", s.Namespace)
	return finding.Unobservable(known, gap, evidence)
}

func operandPrivate(s *Subject) *finding.Finding {
	if s.Mode != demand.Private {
		return nil
	}
	return finding.New(conditions.ReasonOperandPrivate, s.registryCulprit(),
		"Operator %s is private to namespace %s, and the request is in %s.",
		s.Entry.Name, s.Registry.Namespace, s.Request.Namespace).
		WithFallback(s.waitingForSubscription())
}

func behindEarlierError(s *Subject) *finding.Finding {
	if s.EarlierError == nil {
		return nil
	}
	return s.EarlierError.Inherited()
}

func entryNamesNoPackage(s *Subject) *finding.Finding {
	if s.Entry.PackageName != "" {
		return nil
	}
	return finding.New(conditions.ReasonPackageNotFound, s.registryCulprit(),
		"The registry's entry %s names no package.", s.Entry.Name).
		WithFallback(s.waitingForSubscription())
}

func odlmIsAtRunning(s *Subject) bool {
	return !s.MayHaveFailed && s.Request.Status.Phase == odlm.Running
}

// memberNotActedOn finds an operand that was added to a request while ODLM was down.
func memberNotActedOn(s *Subject) *finding.Finding {
	status := &s.Request.Status
	if len(status.Members) == 0 || status.HasMember(s.Operand.Name) {
		return nil
	}
	return finding.New(conditions.ReasonRequestNotReconciled, s.requestCulprit(),
		"ODLM has not acted on the request since %s was added to it: it is down, or busy.", s.Operand.Name).
		WithNotBefore(status.LastCondition).WithFallback(s.waitingForSubscription().WithNotBefore(status.LastCondition))
}

// subscriptionDeleted needs little patience, because ODLM does not look at a Running request for three hours.
func subscriptionDeleted(s *Subject) *finding.Finding {
	waiting := s.waitingForSubscription().WithNotBefore(s.Request.Status.LastCondition)
	return finding.New(conditions.ReasonSubscriptionNotFound, waiting.Culprit,
		"Package %s has no Subscription in namespace %s. "+
			"%sODLM's phase is Running, so it does not create one until it is woken.",
		s.Entry.PackageName, s.Namespace, s.stillRunning()).
		In(reasons.ODLMAsleep).Because(finding.SubscriptionMissing{}).
		WithNotBefore(waiting.NotBefore).WithFallback(waiting)
}

// stillRunning names the version that the deleted Subscription has left, or returns nothing.
func (s *Subject) stillRunning() string {
	for _, csv := range s.csvsLeft() {
		if csv.Status.Phase == olm.CSVPhaseSucceeded {
			return "CSV " + csv.Name + " still runs, and gets no upgrades. "
		}
	}
	return ""
}

// csvsLeft lists those of the entry's package.
func (s *Subject) csvsLeft() (csvs []*olm.ClusterServiceVersion) {
	s.View.Optional(func() { csvs, _ = s.View.CSVs(s.Namespace) })
	return slices.DeleteFunc(csvs, func(csv *olm.ClusterServiceVersion) bool {
		return !view.MayBeOfPackage(s.Entry.PackageName, csv.Name, view.PackageOf(csv))
	})
}

func operatorNamespaceTerminating(s *Subject) *finding.Finding {
	var namespace *corev1.Namespace
	s.View.Excusing(view.AnyGap, func() { namespace, _ = s.View.Namespace(s.Namespace) })
	if namespace == nil || namespace.DeletionTimestamp == nil {
		return nil
	}
	f := finding.New(conditions.ReasonDeletionBlocked, finding.RefOf(view.NamespaceKind, namespace),
		"Namespace %s is being deleted, so package %s can get no Subscription there.", s.Namespace, s.Entry.PackageName)
	if s.View.InTenant(s.Namespace) {
		f.Quoting("The namespace", view.FinalizersLeft(namespace))
	}
	f.Stage = reasons.Subscription
	return f.In(reasons.OperatorNamespaceTerminating).WithSince(namespace.DeletionTimestamp.Time).
		WithFallback(s.withoutSubscription())
}

func (s *Subject) withoutSubscription() *finding.Finding {
	if odlmIsAtRunning(s) {
		return subscriptionDeleted(s)
	}
	return s.waitingForSubscription()
}

// csvLeftInDeletion is for a reader who may not see the namespace, or a CSV that was deleted with its Subscription.
func csvLeftInDeletion(s *Subject) *finding.Finding {
	for _, csv := range s.csvsLeft() {
		if f := olmchecks.StuckInDeletion(s.View, csv); f != nil {
			return f.WithFallback(s.withoutSubscription())
		}
	}
	return nil
}

// odlmHasGivenUp also takes a member at Pending. ODLM clears the phases at each try, and an early error sets none.
func odlmHasGivenUp(s *Subject) bool {
	status := &s.Request.Status
	return s.MayHaveFailed || (status.Phase == odlm.Pending && status.HasMember(s.Operand.Name))
}

func operatorNamespaceMissing(s *Subject) *finding.Finding {
	if !odlmHasGivenUp(s) || !s.NamespaceIsMissing(s.View) {
		return nil
	}
	return finding.New(conditions.ReasonSubscriptionNotFound, finding.RefTo(view.NamespaceKind, "", s.Namespace),
		"Namespace %s does not exist, so ODLM cannot create the Subscription of package %s there.",
		s.Namespace, s.Entry.PackageName).
		In(reasons.NamespaceMissing).Because(finding.PrerequisiteMissing{}).
		WithNotBefore(s.LastChange()).WithFallback(s.waitingForSubscription())
}

func subscriptionNotFound(s *Subject) *finding.Finding {
	waiting := s.waitingForSubscription()
	return finding.New(conditions.ReasonSubscriptionNotFound, waiting.Culprit,
		"ODLM has created no Subscription for package %s in namespace %s.", s.Entry.PackageName, s.Namespace).
		Because(finding.ODLMStopped{}).WithFallback(waiting)
}

// packageServerDown explains what ODLM leaves undone, because each of its reconciles begins with a read of the
// PackageManifests.
func packageServerDown(s *Subject) *finding.Finding {
	if f := install.OLMFault(s.View, install.PackageServer); f != nil {
		return f.WithFallback(s.untilReported())
	}
	return nil
}

// usersCSVMissing is for ODLM 4.3.5 to 4.5.3, which records no member until it finds that CSV.
// Later ODLM does not look for one.
func usersCSVMissing(s *Subject) *finding.Finding {
	if !s.Entry.UserManaged {
		return nil
	}
	csv, gap := s.usersCSV()
	if csv != nil || gap != nil || s.EarlierError != nil ||
		s.Request.Status.HasMember(s.Operand.Name) || odlmIsAtRunning(s) {
		return nil
	}
	return finding.New(conditions.ReasonCSVNotFound, finding.RefTo(view.CSVKind, s.Namespace, s.Entry.PackageName),
		"Operator %s is user-managed, and namespace %s has no CSV of its package. "+
			"ODLM waits for one, and creates no operands until then.", s.Entry.PackageName, s.Namespace).
		In(reasons.UserManaged).WithNotBefore(s.LastChange()).WithFallback(finding.WaitingForODLM(s.Request))
}

// usersCSV finds that of a user-managed operator with no Subscription here. ODLM 4.3.5 to 4.5.3 takes its examples.
func (s *Subject) usersCSV() (found *olm.ClusterServiceVersion, gap *view.Gap) {
	var csvs []*olm.ClusterServiceVersion
	s.View.Optional(func() { csvs, gap = s.View.CSVsAndCopies(s.Namespace) })
	for _, csv := range csvs {
		if view.PackageOf(csv) == s.Entry.PackageName {
			return csv, nil
		}
	}
	return nil, gap
}
