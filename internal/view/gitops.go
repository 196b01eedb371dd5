package view

import (
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const argoAnnotation = "argocd.argoproj.io/tracking-id"

// TrackedBy names the GitOps tool that would undo a change of the object, or returns nothing.
func TrackedBy(object metav1.Object) string {
	labels := object.GetLabels()
	// Argo CD before 3.0 marks its objects with this label alone.
	// Helm sets it too, with managed-by, and many bundles have it.
	_, isSubscription := object.(*olm.Subscription)
	hasOldArgoLabel := isSubscription && labels["app.kubernetes.io/instance"] != "" &&
		labels["app.kubernetes.io/managed-by"] == ""
	switch {
	case labels["kustomize.toolkit.fluxcd.io/name"] != "", labels["helm.toolkit.fluxcd.io/name"] != "":
		return "Flux"
	case object.GetAnnotations()[argoAnnotation] != "", labels["argocd.argoproj.io/instance"] != "", hasOldArgoLabel:
		return "Argo CD"
	default:
		return ""
	}
}
