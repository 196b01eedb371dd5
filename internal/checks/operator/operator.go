// Package operator judges the operator of one service: its entry, what ODLM makes of that, and its channel.
package operator

import (
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Subject is a service, and what is known around it. Checks only read it.
type Subject struct {
	*demand.Service
	View *view.View
	// RegistryFault is set if the service has no registry.
	RegistryFault *finding.Finding
	// EarlierError ends ODLM's reconcile before it comes to the service.
	EarlierError *finding.Finding
	// MayHaveFailed is set if ODLM reports a failure that may be this service's.
	// A forecast cannot wait for that, and sets it.
	MayHaveFailed bool

	// shared is the verdict on the service's one Subscription, which is the same for every request.
	shared olmchecks.Verdict
}

// Judge returns the verdict on the operator. It calls judgeShared if the service has exactly one Subscription.
func Judge(s Subject, judgeShared func(*olm.Subscription) olmchecks.Verdict) olmchecks.Verdict {
	if f := finding.First(&s, entryChecks()); f != nil {
		return s.withoutOperator(f)
	}
	return s.judgeForTenant(func() olmchecks.Verdict { return s.judgeInstall(judgeShared) })
}

func (s *Subject) site() *finding.Site {
	return &finding.Site{
		Request:     s.Request,
		Registry:    s.Registry,
		Entry:       s.Entry,
		Namespace:   s.Namespace,
		BehindError: s.EarlierError != nil,
	}
}

func (s *Subject) withoutOperator(f *finding.Finding) olmchecks.Verdict {
	return olmchecks.Verdict{
		Result: finding.Result{Finding: f, Site: s.site(), Details: finding.Details{OperatorNamespace: s.Namespace}},
	}
}

func (s *Subject) judgeInstall(judgeShared func(*olm.Subscription) olmchecks.Verdict) olmchecks.Verdict {
	switch {
	case s.WithoutOLM:
		return s.helmOperator(s.site())
	case s.Subscription() != nil:
		s.shared = judgeShared(s.Subscription())
		return s.subscribedOperator(s.site())
	}
	own := s.withoutOperator(finding.First(s, noSubscriptionChecks()))
	if s.Entry.UserManaged && s.Request.Status.Member(s.Operand.Name).Phase.Operator != odlm.Failed {
		if csv, _ := s.usersCSV(); csv != nil {
			own.Examples = odlm.Examples(csv.Annotations)
		}
	}
	return own
}

func (s *Subject) requestCulprit() finding.Ref { return finding.RefOf(view.RequestKind, s.Request) }
