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

// OLMNamespaces are where OLM runs on OpenShift, and upstream.
var OLMNamespaces = []string{"openshift-operator-lifecycle-manager", "olm"}

// PackageServer is the part of OLM that serves the PackageManifests.
const PackageServer = "packageserver"

// OLMNamespace returns where OLM most likely runs, given the namespace of its global catalogs.
// Upstream has both in one.
func OLMNamespace(globalNamespace string) string {
	if slices.Contains(OLMNamespaces, globalNamespace) {
		return globalNamespace
	}
	return OLMNamespaces[0]
}

// controllerDown names a part of OLM or ODLM that does not run, or returns nothing. ODLM's namespace may be empty.
func controllerDown(v *view.View, odlmNamespace, globalNamespace string) (string, *view.Gap) {
	var gap *view.Gap
	for _, namespace := range OLMNamespaces {
		for _, name := range []string{"olm-operator", "catalog-operator", PackageServer} {
			down := componentDown(v, namespace, name)
			if down.SoFar() != nil {
				return "OLM's " + name, nil
			}
			// A user's roles do not cover a namespace that does not exist.
			if namespace == OLMNamespace(globalNamespace) {
				gap = cmp.Or(gap, down.Gap())
			}
		}
	}
	if odlmNamespace == "" {
		return "", gap
	}
	down := componentDown(v, odlmNamespace, odlm.Operator)
	if down.SoFar() != nil {
		return "ODLM", nil
	}
	return "", cmp.Or(gap, down.Gap())
}

// OLMFault explains the first of those parts of OLM that does not run. They belong to no tenant.
func OLMFault(v *view.View, components ...string) (f *finding.Finding) {
	read := func() {
		for _, name := range components {
			for _, namespace := range OLMNamespaces {
				f = cmp.Or(f, componentDown(v, namespace, name).SoFar())
			}
		}
	}
	v.Opening(OLMNamespaces, func() { v.Optional(read) })
	return f
}

func componentDown(v *view.View, namespace, name string) view.Known[*finding.Finding] {
	down := func(object finding.Ref, why string) *finding.Finding {
		return finding.New(conditions.ReasonOLMNotRunning, object,
			"OLM's %s does not run, so the install cannot continue. %s", name, why)
	}
	d, gap := v.Deployment(namespace, name, true)
	switch {
	case d != nil && workload.Wanted(d) == 0:
		return view.Know(down(finding.RefOf(view.DeploymentKind, d), "Its Deployment is scaled to zero.").
			WithNotBefore(view.SpecChanged(d)), nil)
	// The package server has several pods, so one that is down proves nothing.
	case d != nil && !workload.IsDown(d),
		d == nil && (gap == nil || gap.Obstacle != view.NotCollected || name == PackageServer):
		return view.Know[*finding.Finding](nil, gap)
	}
	pods, podsGap := v.Pods(namespace, &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}})
	if cause := workload.FirstPodFault(v, workload.UnreadyPods(pods)); cause != nil {
		f := down(cause.Culprit, cause.Message).WithSince(cause.Since)
		f.Log = cause.Log
		return view.Know(f, nil)
	}
	if d == nil {
		return view.Know[*finding.Finding](nil, gap)
	}
	since := when.Latest(workload.UnavailableSince(d), workload.LastStart(pods))
	return view.Know(down(finding.RefOf(view.DeploymentKind, d), "Its Deployment has no available pod.").
		WithSince(since), podsGap)
}
