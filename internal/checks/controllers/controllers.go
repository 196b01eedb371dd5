// Package controllers finds ODLM and the other operators that serve a tenant's requests, and says why one is down.
package controllers

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Controller is one of the operators that serve a tenant's requests.
type Controller struct {
	// Name is that of its Deployment, and one of odlm.Controllers.
	Name, Namespace string
	// Down is why it does not run, or nil.
	Down *finding.Finding
}

// Title names the operator for people.
func (m Controller) Title() string {
	if m.Name == odlm.Operator {
		return "ODLM"
	}
	return m.Name
}

// Set is the controllers of one request.
type Set struct {
	All []Controller
	// ODLM is nil if its Deployment is not found.
	ODLM *appsv1.Deployment
	// Hidden is what has kept ODLM or its state from being seen, or nil.
	Hidden *view.Gap

	view    *view.View
	request *odlm.Request
}

// Find looks near the request and its registries. Reached lists the namespaces that the request's entries lead to.
func Find(v *view.View, request *odlm.Request, registries []*odlm.Registry, reached []string) Set {
	set := Set{view: v, request: request}
	served := []string{request.Namespace}
	for _, registry := range request.Registries() {
		served = append(served, registry.Namespace)
	}
	near := slices.Clone(served)
	for _, registry := range registries {
		near = append(near, registry.Namespaces()...)
	}
	slices.Sort(near)
	near = slices.Compact(near)
	isRelated := func(namespace string) bool {
		return namespace == request.Namespace || slices.Contains(reached, namespace) || v.InTenant(namespace)
	}
	for _, name := range odlm.Controllers {
		var d *appsv1.Deployment
		hidden := v.Hidden(func() { d = set.controller(name, near, served, isRelated) })
		if d != nil {
			found := Controller{Name: name, Namespace: d.Namespace}
			hidden = v.Hidden(func() { found.Down = set.whyDownForTenant(d) })
			set.All = append(set.All, found)
		}
		if name == odlm.Operator {
			set.ODLM = d
			set.Hidden = hidden
		}
	}
	return set
}

// controller prefers a Deployment in the tenant's own namespaces. One elsewhere counts only if it serves one of them.
func (s Set) controller(name string, near, served []string, isRelated func(string) bool) *appsv1.Deployment {
	var candidates []*appsv1.Deployment
	s.view.Unfenced(func() { s.view.Optional(func() { candidates, _ = s.view.DeploymentsNamed(name, near) }) })
	for _, fits := range []func(*appsv1.Deployment) bool{
		func(d *appsv1.Deployment) bool { return slices.Contains(near, d.Namespace) && isRelated(d.Namespace) },
		func(d *appsv1.Deployment) bool {
			return slices.ContainsFunc(served,
				func(namespace string) bool { return isRelated(namespace) && s.serves(d, namespace) })
		},
	} {
		if i := slices.IndexFunc(candidates, fits); i >= 0 {
			return candidates[i]
		}
	}
	return nil
}

// whyDownForTenant has more than the reason only if the controller is the tenant's, or says that it serves it.
func (s Set) whyDownForTenant(d *appsv1.Deployment) (f *finding.Finding) {
	v := s.view
	own := s.request.Namespace
	v.Opening([]string{d.Namespace}, func() { f = whyDown(v, d) })
	if f == nil || v.InTenant(d.Namespace) || (v.InTenant(own) && s.serves(d, own)) {
		return f
	}
	return f.Withheld(d.Namespace)
}

func (s Set) serves(d *appsv1.Deployment, namespace string) bool {
	if view.Watches(d, namespace) {
		return true
	}
	var scopes []*odlm.Scope
	var tenants []*view.Operand
	s.view.Unfenced(func() {
		scopes, _ = s.view.Scopes(d.Namespace)
		tenants, _ = s.view.Operands(view.CommonServiceKind, d.Namespace)
	})
	return slices.ContainsFunc(scopes, func(scope *odlm.Scope) bool { return scope.Lists(namespace) }) ||
		slices.ContainsFunc(tenants, func(tenant *view.Operand) bool {
			return tenant.Spec.ServicesNamespace == namespace
		})
}

// whyDown explains an operator's Deployment that does not run, or returns nil.
func whyDown(v *view.View, d *appsv1.Deployment) (f *finding.Finding) {
	w := workload.Deployments{View: v, Items: []*appsv1.Deployment{d}}
	v.Optional(func() {
		if w.ScaledToZero() {
			f = workload.ScaledDown(v, d)
		} else if w.Down() {
			f = cmp.Or(w.RolloutFault(), w.Waiting(time.Time{}))
		} else if loop := w.BetweenCrashes(); loop != nil && !loop.Unconfirmed {
			f = loop
		}
	})
	if f != nil && isFromHelm(d) {
		return f.In(reasons.FromHelm)
	}
	return f
}

// NotWatching returns a finding if ODLM's own Deployment shows that it does not watch a namespace, and otherwise nil.
func (s Set) NotWatching(namespace, effect string) *finding.Finding {
	if !view.DoesNotWatch(s.ODLM, namespace) {
		return nil
	}
	return finding.New(conditions.ReasonRequestNotReconciled, finding.RefOf(view.DeploymentKind, s.ODLM),
		"ODLM's WATCH_NAMESPACE does not list namespace %s, so %s.", namespace, effect).In(reasons.NotWatched)
}

// ODLMHasNoPod needs proof.
// A Deployment that is not found proves nothing, and a pod that is not Ready or is terminating may still reconcile.
func (s Set) ODLMHasNoPod() bool {
	v := s.view
	d := s.ODLM
	if d == nil || (d.Status.AvailableReplicas > 0 && workload.Wanted(d) > 0) {
		return false
	}
	var pods []*corev1.Pod
	var gap *view.Gap
	v.Unfenced(func() { v.Optional(func() { pods, gap = v.Pods(d.Namespace, d.Spec.Selector) }) })
	return gap == nil && !slices.ContainsFunc(pods, mayRun)
}

func mayRun(pod *corev1.Pod) bool {
	containers := pod.Status.ContainerStatuses
	if len(containers) == 0 {
		return pod.Status.Phase == corev1.PodRunning
	}
	return slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
}
