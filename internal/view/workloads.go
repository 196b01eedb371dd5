package view

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Deployments lists Deployments, whoever made them.
func (v *View) Deployments(namespace string) ([]*appsv1.Deployment, *Gap) {
	return list[*appsv1.Deployment](v, Query{Kind: DeploymentKind, Namespace: namespace, Thorough: true})
}

// Deployment finds one of OLM's Deployments, or with thorough, any.
func (v *View) Deployment(namespace, name string, thorough bool) (*appsv1.Deployment, *Gap) {
	return get[*appsv1.Deployment](v, Query{Kind: DeploymentKind, Namespace: namespace, Name: name, Thorough: thorough})
}

// Jobs lists Jobs.
func (v *View) Jobs(namespace string) ([]*batchv1.Job, *Gap) {
	return list[*batchv1.Job](v, Query{Kind: JobKind, Namespace: namespace})
}

// UnpackJobs lists the Jobs in which OLM unpacks bundles.
func (v *View) UnpackJobs(namespace string) (jobs []*batchv1.Job) {
	v.Speculating(func() { jobs, _ = v.Jobs(namespace) })
	return slices.DeleteFunc(jobs, func(job *batchv1.Job) bool { return BundleImage(job) == "" })
}

// Claims lists PersistentVolumeClaims.
func (v *View) Claims(namespace string) ([]*corev1.PersistentVolumeClaim, *Gap) {
	return list[*corev1.PersistentVolumeClaim](v, Query{Kind: ClaimKind, Namespace: namespace})
}

// Pods lists the Pods that a selector matches. An empty or invalid selector matches none.
func (v *View) Pods(namespace string, selector *metav1.LabelSelector) ([]*corev1.Pod, *Gap) {
	return v.pods(selector, Query{Namespace: namespace})
}

// PodsUntil is like Pods, for a look-up that matters only until some time, and that a verdict can do without.
func (v *View) PodsUntil(namespace string, selector *metav1.LabelSelector, until time.Time) []*corev1.Pod {
	pods, _ := v.pods(selector, Query{Namespace: namespace, Until: until, Optional: true})
	return pods
}

func (v *View) pods(selector *metav1.LabelSelector, query Query) ([]*corev1.Pod, *Gap) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || parsed.String() == "" {
		return nil, nil
	}
	query.Kind, query.Labels = PodKind, parsed.String()
	return list[*corev1.Pod](v, query)
}
