package operator

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// helmOperator checks an operator that Helm installed.
func (s *Subject) helmOperator(site *finding.Site) olmchecks.Verdict {
	if deployment := s.HelmDeployment(s.View).SoFar(); deployment != nil {
		return JudgeDeployment(s.View, deployment, site)
	}
	return olmchecks.Verdict{Result: finding.Result{
		Finding: finding.First(s, noDeploymentChecks()),
		Details: finding.Details{OperatorNamespace: s.Namespace, Helm: true},
		Site:    site,
	}}
}

// JudgeDeployment gives the verdict on an operator that has nothing but a Deployment.
func JudgeDeployment(v *view.View, deployment *appsv1.Deployment, site *finding.Site) olmchecks.Verdict {
	namespace := deployment.Namespace
	result := olmchecks.Verdict{Exists: true, Result: finding.Result{
		Details: finding.Details{OperatorNamespace: namespace, Helm: true},
		Site:    site,
	}}
	site.Deployment = finding.RefOf(view.DeploymentKind, deployment)
	w := workload.Deployments{View: v, Items: []*appsv1.Deployment{deployment}}
	result.Deployments = w.Items
	if deployment.Status.AvailableReplicas > 0 || w.ScaledToZero() {
		result.Runs = finding.ProofBy(deployment)
	}
	result.Upgrading = result.Running() && (w.RollingOut() || workload.IsUpdating(deployment))
	result.Restarts = w.BetweenCrashes()
	if result.Restarts != nil {
		result.Restarts.In(reasons.FromHelm)
	}
	result.Examples = odlm.Examples(deployment.Annotations)
	result.Details.Version = text.Clean(deployment.Labels["app.kubernetes.io/version"])
	result.Details.WantedVersion = result.Details.Version
	if result.Running() && !result.Upgrading {
		result.Details.RunningVersion = result.Details.Version
	}
	result.Details.Times = &finding.Times{
		Created:  deployment.CreationTimestamp.Time,
		Finished: w.AvailableSince(),
		Open:     !result.Running(),
		Ran:      workload.HasRun(deployment),
		UID:      deployment.UID,
	}
	if result.Running() && !result.Upgrading {
		result.Finding = result.Runs.Succeeded(finding.RefOf(view.DeploymentKind, deployment),
			"Deployment %s is available in namespace %s.", deployment.Name, namespace).WithSince(w.AvailableSince())
		if w.ScaledToZero() {
			result.Finding = workload.ScaledDown(v, deployment).WithFallback(result.Finding)
		}
		return result
	}
	result.Finding = w.Waiting(time.Time{})
	if f := w.RolloutFault(); f != nil {
		result.Finding = f.In(reasons.FromHelm).WithFallback(result.Finding)
	} else if gap := w.HiddenCause(); gap != nil && !result.Running() {
		result.Finding = finding.Unobservable(result.Finding, gap, "")
	}
	return result
}

func (s *Subject) waitingForDeployment() *finding.Finding {
	return finding.New(conditions.ReasonWaitingForDeployment,
		finding.RefTo(view.DeploymentKind, s.Namespace, s.Entry.PackageName),
		"The request needs a Deployment of package %s in namespace %s.", s.Entry.PackageName, s.Namespace)
}

func deploymentsNotObservable(s *Subject) *finding.Finding {
	gap := s.HelmDeployment(s.View).Gap()
	if gap == nil {
		return nil
	}
	return finding.Unobservable(s.waitingForDeployment(), gap, "")
}

func helmDeploymentNotFound(s *Subject) *finding.Finding {
	waiting := s.waitingForDeployment()
	return finding.New(conditions.ReasonDeploymentNotFound, waiting.Culprit,
		"No Deployment in namespace %s has %s in its packageName annotation.", s.Namespace, s.Entry.PackageName).
		In(reasons.FromHelm).WithFallback(waiting)
}
