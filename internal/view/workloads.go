package view

import (
	"cmp"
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

// HelmDeployments is like Deployments, and may leave out those that name no package.
func (v *View) HelmDeployments(namespace string) ([]*appsv1.Deployment, *Gap) {
	query := Query{Kind: DeploymentKind, Namespace: namespace, Thorough: true, Only: HelmOperators}
	return list[*appsv1.Deployment](v, query)
}

// OperatorDeployments lists the Deployments that OLM has made.
func (v *View) OperatorDeployments(namespace string) ([]*appsv1.Deployment, *Gap) {
	return list[*appsv1.Deployment](v, Query{Kind: DeploymentKind, Namespace: namespace})
}

// Deployment finds one of OLM's Deployments, or with thorough, any.
func (v *View) Deployment(namespace, name string, thorough bool) (*appsv1.Deployment, *Gap) {
	return get[*appsv1.Deployment](v, Query{Kind: DeploymentKind, Namespace: namespace, Name: name, Thorough: thorough})
}

// DeploymentsNamed finds the Deployments of that name in any namespace.
// If it may not look everywhere, it looks in the given ones.
func (v *View) DeploymentsNamed(name string, namespaces []string) (found []*appsv1.Deployment, gap *Gap) {
	everywhere := Query{Kind: DeploymentKind, Name: name, Thorough: true, OnlyForDetail: true}
	if v.mayRead(everywhere) {
		return list[*appsv1.Deployment](v, everywhere)
	}
	for _, namespace := range namespaces {
		d, hidden := v.Deployment(namespace, name, true)
		gap = cmp.Or(gap, hidden)
		if d != nil {
			found = append(found, d)
		}
	}
	return found, gap
}

// Jobs lists Jobs.
func (v *View) Jobs(namespace string) ([]*batchv1.Job, *Gap) {
	return list[*batchv1.Job](v, Query{Kind: JobKind, Namespace: namespace})
}

// UnpackJobs lists the Jobs in which OLM unpacks bundles.
func (v *View) UnpackJobs(namespace string) (jobs []*batchv1.Job) {
	v.Optional(func() { jobs, _ = v.Jobs(namespace) })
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

// PodsUntil is like Pods, for a look-up that matters only until some time.
func (v *View) PodsUntil(namespace string, selector *metav1.LabelSelector, until time.Time) []*corev1.Pod {
	pods, gap := v.pods(selector, Query{Namespace: namespace, Until: until})
	if gap != nil {
		// This asks for a look at the time when the gap stops to matter.
		v.Passed(until)
	}
	return pods
}

func (v *View) pods(selector *metav1.LabelSelector, query Query) ([]*corev1.Pod, *Gap) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || parsed.String() == "" {
		return nil, nil
	}
	query.Kind = PodKind
	query.Labels = parsed.String()
	return list[*corev1.Pod](v, query)
}

// Pod finds a Pod that a verdict can do without. Gone is false if that cannot be told.
func (v *View) Pod(namespace, name string) (pod *corev1.Pod, gone bool) {
	query := Query{Kind: PodKind, Namespace: namespace, Name: name, Thorough: true, OnlyForDetail: true}
	hidden := v.Hidden(func() { v.Optional(func() { pod, _ = get[*corev1.Pod](v, query) }) })
	return pod, pod == nil && hidden == nil
}
