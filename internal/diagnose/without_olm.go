package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// deployedOperator diagnoses an operator that Helm installed, where there is no OLM.
func (c *requestCheck) deployedOperator(s service) operator {
	namespace, pkg := s.registry.OperatorNamespace(s.entry, ""), s.entry.PackageName
	result := operator{verdict: verdict{facts: Facts{OperatorNamespace: namespace}}}
	deployments, gap := c.view.Deployments(namespace)
	deployment := deploymentOfPackage(deployments, pkg)
	if deployment == nil {
		result.finding = noDeployment(s, namespace, gap)
		return result
	}

	result.exists = true
	w := workload{view: c.view, deployments: []*appsv1.Deployment{deployment}}
	result.running = deployment.Status.AvailableReplicas > 0 || w.scaledToZero()
	result.upgrading = result.running && w.rollingOut()
	result.examples = odlm.Examples(deployment.Annotations)
	result.facts.Version = text.Clean(deployment.Labels["app.kubernetes.io/version"])
	result.facts.RunningVersion = result.facts.Version
	result.facts.Times = &Times{Created: deployment.CreationTimestamp.Time, Finished: w.availableSince(), Open: !result.running, UID: deployment.UID}
	if result.running && !result.upgrading {
		result.finding = found(conditions.ReasonSucceeded, culpritOf(view.DeploymentKind, deployment),
			"Deployment %s is available in namespace %s.", deployment.Name, namespace).dated(w.availableSince())
		return result
	}
	result.finding = w.waiting(time.Time{})
	if f := cmp.Or(w.fault(), w.podNotReady()); f != nil {
		result.finding = f.until(result.finding)
	} else if gap, likeliest := w.blindSpot(); gap != nil && !result.running {
		result.finding = unobservable(result.finding, gap, likeliest)
	}
	return result
}

// deploymentOfPackage settles for a substring, as ODLM does, but prefers the exact name.
func deploymentOfPackage(deployments []*appsv1.Deployment, pkg string) *appsv1.Deployment {
	for _, matches := range []func(annotation, pkg string) bool{strings.EqualFold, strings.Contains} {
		i := slices.IndexFunc(deployments, func(d *appsv1.Deployment) bool { return matches(d.Annotations[odlm.PackageAnnotation], pkg) })
		if i >= 0 && pkg != "" {
			return deployments[i]
		}
	}
	return nil
}

func noDeployment(s service, namespace string, gap *view.Gap) *finding {
	pkg := s.entry.PackageName
	expected := culprit(view.DeploymentKind, namespace, pkg)
	waiting := found(conditions.ReasonWaitingForDeployment, expected, "The request needs a Deployment of package %s in namespace %s.", pkg, namespace)
	switch {
	case gap != nil:
		return unobservable(waiting, gap, "the operator's Helm chart is not installed")
	case s.entry.UserManaged:
		return userManaged()
	default:
		return found(conditions.ReasonDeploymentNotFound, expected,
			"No Deployment in namespace %s has %s in its packageName annotation.", namespace, pkg).until(waiting)
	}
}
