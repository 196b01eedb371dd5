package controllers

import (
	"cmp"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Judge gives the verdict on a Subscription.
type Judge func(*olm.Subscription) finding.Result

// CommonService is the one that configures a Cloud Pak tenant. It shows where ODLM must run: beside it.
type CommonService struct {
	*view.Operand
	view *view.View
}

// CommonServiceIn returns nil for a namespace that has none, or only a copy.
func CommonServiceIn(v *view.View, namespace string) *CommonService {
	services, _ := v.Operands(view.CommonServiceKind, namespace)
	own := view.Named(services, odlm.CommonService)
	if own == nil || cmp.Or(own.Spec.OperatorNamespace, namespace) != namespace {
		return nil
	}
	return &CommonService{own, v}
}

func (s *CommonService) ref() finding.Ref { return finding.RefOf(view.CommonServiceKind, s) }

func (s *CommonService) hasFailed() bool { return s.Health.State == health.Failed }

func (s *CommonService) takeBlame(f *finding.Finding) *finding.Finding {
	f.Culprit = s.ref()
	return f.In(reasons.CommonServiceFails).Quoting("CommonService "+s.Name, s.Health.Message)
}

// WhyNoODLM returns nil unless ODLM is known to have no Deployment.
func (s *CommonService) WhyNoODLM(judge Judge) (f *finding.Finding) {
	s.view.Optional(func() {
		if d, gap := s.view.Deployment(s.Namespace, odlm.Operator, true); d == nil && gap == nil {
			f = s.explainAbsence(judge)
		}
	})
	return f
}

func (s *CommonService) explainAbsence(judge Judge) *finding.Finding {
	absent := finding.New(conditions.ReasonRequestNotReconciled,
		finding.RefTo(view.DeploymentKind, s.Namespace, odlm.Operator),
		"ODLM is not installed in namespace %s.", s.Namespace).
		WithNotBefore(s.CreationTimestamp.Time).In(reasons.ODLMNotInstalled)
	installer, gap := s.view.Deployment(s.Namespace, odlm.CommonServiceOperator, true)
	if installer != nil && isFromHelm(installer) {
		return absent.In(reasons.ODLMChartMissing)
	}
	subs, _ := s.view.Subscriptions(s.Namespace)
	for _, sub := range subs {
		if sub.Spec.Package == odlm.Package {
			return behind(absent.Message, judge(sub))
		}
	}
	if installer == nil {
		// The CommonService's status is then that of an earlier time.
		if gap == nil {
			absent.Append("Neither is IBM's common-service operator.")
		}
		return absent
	}
	if down := whyDown(s.view, installer); down != nil {
		return behind(absent.Message+" The common-service operator, which installs it, does not run.", finding.Result{
			Finding: down,
			Site:    &finding.Site{Namespace: s.Namespace, Deployment: finding.RefOf(view.DeploymentKind, installer)},
		})
	}
	if s.hasFailed() {
		return s.takeBlame(absent)
	}
	return absent
}

// behind puts a sentence before another operator's finding.
func behind(sentence string, other finding.Result) *finding.Finding {
	if other.Reason.Status.Settled() || other.Reason.Status == reasons.Unknown {
		return nil
	}
	return other.Borrowed().Each(func(f *finding.Finding) {
		f.Message = sentence + " " + f.Message
		f.ReportOnlyOnEscalation = !f.Definite()
	})
}
