package checks

import (
	"slices"
	"strings"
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
func (s *service) helmOperator(site *finding.Site) olmchecks.Verdict {
	namespace, pkg := s.helmNamespace(), s.entry.PackageName
	result := olmchecks.Verdict{Result: finding.Result{Details: finding.Details{OperatorNamespace: namespace, Helm: true}, Site: site}}
	s.namespace = namespace
	deployments, gap := s.view.Deployments(namespace)
	deployment := deploymentOfPackage(deployments, pkg)
	if deployment == nil {
		s.gap = gap
		result.Finding = finding.First(s, noDeploymentChecks())
		return result
	}

	result.Exists, site.Deployment = true, finding.RefOf(view.DeploymentKind, deployment)
	w := workload.Deployments{View: s.view, Items: []*appsv1.Deployment{deployment}}
	result.Deployments = w.Items
	result.Running = deployment.Status.AvailableReplicas > 0 || w.ScaledToZero()
	result.Upgrading = result.Running && w.RollingOut()
	if result.Restarts = w.BetweenCrashes(); result.Restarts != nil {
		result.Restarts.In(reasons.FromHelm)
	}
	result.Examples = odlm.Examples(deployment.Annotations)
	result.Details.Version = text.Clean(deployment.Labels["app.kubernetes.io/version"])
	if result.Details.WantedVersion = result.Details.Version; result.Running && !result.Upgrading {
		result.Details.RunningVersion = result.Details.Version
	}
	result.Details.Times = &finding.Times{Created: deployment.CreationTimestamp.Time, Finished: w.AvailableSince(), Open: !result.Running, Ran: workload.HasRun(deployment), UID: deployment.UID}
	if result.Running && !result.Upgrading {
		result.Finding = finding.New(conditions.ReasonSucceeded, finding.RefOf(view.DeploymentKind, deployment),
			"Deployment %s is available in namespace %s.", deployment.Name, namespace).WithSince(w.AvailableSince())
		if w.ScaledToZero() {
			result.Finding = workload.ScaledDown(s.view, deployment).WithFallback(result.Finding)
		}
		return result
	}
	result.Finding = w.Waiting(time.Time{})
	if f := w.RolloutFault(); f != nil {
		result.Finding = f.In(reasons.FromHelm).WithFallback(result.Finding)
	} else if gap := w.HiddenCause(); gap != nil && !result.Running {
		result.Finding = finding.Unobservable(result.Finding, gap, "")
	}
	return result
}

// deploymentOfPackage accepts a substring, as ODLM does, but prefers the exact name.
func deploymentOfPackage(deployments []*appsv1.Deployment, pkg string) *appsv1.Deployment {
	for _, matches := range []func(annotation, pkg string) bool{strings.EqualFold, strings.Contains} {
		i := slices.IndexFunc(deployments, func(d *appsv1.Deployment) bool { return matches(d.Annotations[odlm.PackageAnnotation], pkg) })
		if i >= 0 && pkg != "" {
			return deployments[i]
		}
	}
	return nil
}

func (s *service) waitingForDeployment() *finding.Finding {
	return finding.New(conditions.ReasonWaitingForDeployment, finding.RefTo(view.DeploymentKind, s.namespace, s.entry.PackageName),
		"The request needs a Deployment of package %s in namespace %s.", s.entry.PackageName, s.namespace)
}

func deploymentsNotObservable(s *service) *finding.Finding {
	if s.gap == nil {
		return nil
	}
	return finding.Unobservable(s.waitingForDeployment(), s.gap, "")
}

func helmDeploymentNotFound(s *service) *finding.Finding {
	waiting := s.waitingForDeployment()
	return finding.New(conditions.ReasonDeploymentNotFound, waiting.Culprit,
		"No Deployment in namespace %s has %s in its packageName annotation.", s.namespace, s.entry.PackageName).
		In(reasons.FromHelm).WithFallback(waiting)
}

// Installer says where operators come from.
type Installer int

// With Detect, each entry of a registry is decided by its own objects.
const (
	Detect Installer = iota
	OLM
	Helm
)

// comesFromHelm decides for each entry, because OpenShift serves OLM's APIs to Helm tenants too.
func (s *service) comesFromHelm() bool {
	if s.options.Installer != Detect || len(s.subscriptions) > 0 {
		return s.options.Installer == Helm
	}
	if s.request.Status.WithoutOLM || s.view.Unserved(view.SubscriptionKind, s.namespace, "") {
		return true
	}
	var deployments []*appsv1.Deployment
	s.view.Optional(func() { deployments, _ = s.view.Deployments(s.helmNamespace()) })
	return deploymentOfPackage(deployments, s.entry.PackageName) != nil
}

// helmNamespace ignores installMode, as ODLM does without OLM.
func (s *service) helmNamespace() string { return s.registry.OperatorNamespace(s.entry, "") }
