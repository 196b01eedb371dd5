package install

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// olmNamespaces are where OLM runs on OpenShift, and upstream.
var olmNamespaces = []string{"openshift-operator-lifecycle-manager", "olm"}

// PackageServer is the part of OLM that serves the PackageManifests.
const PackageServer = "packageserver"

// OLMNamespace returns where OLM most likely runs, given the namespace of its global catalogs. Upstream has both in one.
func OLMNamespace(globalNamespace string) string {
	if slices.Contains(olmNamespaces, globalNamespace) {
		return globalNamespace
	}
	return olmNamespaces[0]
}

// ControllerDown names a part of OLM or ODLM that is seen not to run, or returns nothing. The registry may be nil.
func ControllerDown(v *view.View, registry *odlm.Registry) string {
	for _, namespace := range olmNamespaces {
		for _, name := range []string{"olm-operator", "catalog-operator", PackageServer} {
			if componentDown(v, namespace, name) != nil {
				return "OLM's " + name
			}
		}
	}
	if registry != nil && componentDown(v, registry.ODLMNamespace(), "operand-deployment-lifecycle-manager") != nil {
		return "ODLM"
	}
	return ""
}

// OLMFault explains the first of those parts of OLM that does not run.
func OLMFault(v *view.View, components ...string) (f *finding.Finding) {
	v.Speculating(func() {
		for _, name := range components {
			for _, namespace := range olmNamespaces {
				f = cmp.Or(f, componentDown(v, namespace, name))
			}
		}
	})
	return f
}

func componentDown(v *view.View, namespace, name string) *finding.Finding {
	down := func(object finding.Ref, why string) *finding.Finding {
		return finding.New(conditions.ReasonOLMNotRunning, object, "OLM's %s does not run, so the install cannot continue. %s", name, why)
	}
	d, gap := v.Deployment(namespace, name, true)
	switch {
	case d != nil && workload.Wanted(d) == 0:
		return down(finding.RefOf(view.DeploymentKind, d), "Its Deployment is scaled to zero.").WithNotBefore(view.SpecChanged(d))
	case d != nil && !workload.IsDown(d), d == nil && (gap == nil || gap.Obstacle != view.NotCollected):
		return nil
	case d == nil && name == PackageServer:
		return nil // It has several pods, so one that is down proves nothing.
	}
	pods, _ := v.Pods(namespace, &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}})
	if cause := workload.FirstPodFault(v, workload.UnreadyPods(pods)); cause != nil {
		return down(cause.Culprit, cause.Message).WithSince(cause.Since)
	}
	if d == nil {
		return nil
	}
	return down(finding.RefOf(view.DeploymentKind, d), "Its Deployment has no available pod.").WithSince(when.Latest(workload.UnavailableSince(d), workload.LastStart(pods)))
}
