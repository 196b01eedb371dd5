package view

import (
	"slices"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

// View makes typed look-ups in a Source and remembers what it could not see.
type View struct {
	Source Source
	Gaps   []Gap
	outage *Gap
}

// Outage runs read, and returns the oldest outage that its look-ups met, or nil.
func (v *View) Outage(read func()) *Gap {
	outer := v.outage
	v.outage = nil
	read()
	inner := v.outage
	v.outage = OlderOutage(outer, inner)
	return inner
}

// Loading reports whether any look-up so far is still unanswered.
func (v *View) Loading() bool {
	return slices.ContainsFunc(v.Gaps, func(g Gap) bool { return g.Obstacle == Loading })
}

func (v *View) note(gap *Gap) {
	if gap != nil && !slices.Contains(v.Gaps, *gap) {
		v.Gaps = append(v.Gaps, *gap)
	}
}

func list[T metav1.Object](v *View, query Query) ([]T, *Gap) {
	objects, gap := v.Source.Read(query)
	if gap.IsOutage() {
		if v.note(gap); query.Optional {
			gap = nil
		}
		v.outage = OlderOutage(v.outage, gap)
	}
	// Only the package server's absence leaves a question open: no other API, no such objects.
	if gap != nil && gap.Obstacle == NotServed && !gap.IsOutage() && query.Kind != PackageKind {
		gap = nil
	}
	typed := make([]T, 0, len(objects))
	for _, object := range objects {
		if t, ok := object.(T); ok {
			typed = append(typed, t)
		}
	}
	if query.Name != "" && len(typed) > 0 {
		gap = nil
	}
	v.note(gap)
	return typed, gap
}

func get[T metav1.Object](v *View, query Query) (found T, gap *Gap) {
	if query.Name == "" {
		return found, nil
	}
	objects, gap := list[T](v, query)
	if len(objects) > 0 {
		found = objects[0]
	}
	return found, gap
}

// Requests lists OperandRequests.
func (v *View) Requests(namespace string) ([]*odlm.Request, *Gap) {
	return list[*odlm.Request](v, Query{Kind: RequestKind, Namespace: namespace})
}

// Request finds an OperandRequest.
func (v *View) Request(namespace, name string) (*odlm.Request, *Gap) {
	return get[*odlm.Request](v, Query{Kind: RequestKind, Namespace: namespace, Name: name})
}

// Registry finds an OperandRegistry.
func (v *View) Registry(namespace, name string) (*odlm.Registry, *Gap) {
	return get[*odlm.Registry](v, Query{Kind: RegistryKind, Namespace: namespace, Name: name})
}

// Config finds an OperandConfig.
func (v *View) Config(namespace, name string) (*odlm.Config, *Gap) {
	return get[*odlm.Config](v, Query{Kind: ConfigKind, Namespace: namespace, Name: name})
}

// Subscriptions lists OLM's Subscriptions.
func (v *View) Subscriptions(namespace string) ([]*olm.Subscription, *Gap) {
	return list[*olm.Subscription](v, Query{Kind: SubscriptionKind, Namespace: namespace})
}

// Subscription finds one of OLM's Subscriptions.
func (v *View) Subscription(namespace, name string) (*olm.Subscription, *Gap) {
	return get[*olm.Subscription](v, Query{Kind: SubscriptionKind, Namespace: namespace, Name: name})
}

// InstallPlans lists InstallPlans.
func (v *View) InstallPlans(namespace string) ([]*olm.InstallPlan, *Gap) {
	return list[*olm.InstallPlan](v, Query{Kind: InstallPlanKind, Namespace: namespace})
}

// CSVs lists ClusterServiceVersions, without copies.
func (v *View) CSVs(namespace string) ([]*olm.ClusterServiceVersion, *Gap) {
	csvs, gap := list[*olm.ClusterServiceVersion](v, Query{Kind: CSVKind, Namespace: namespace})
	return slices.DeleteFunc(csvs, func(csv *olm.ClusterServiceVersion) bool { return CopiedFrom(csv) != "" }), gap
}

// CSVOrCopy finds a ClusterServiceVersion even if it is a copy.
func (v *View) CSVOrCopy(namespace, name string) (*olm.ClusterServiceVersion, *Gap) {
	return get[*olm.ClusterServiceVersion](v, Query{Kind: CSVKind, Namespace: namespace, Name: name, Thorough: true})
}

// CopiedFrom returns the namespace of a copy's original, or "" for an original.
func CopiedFrom(csv *olm.ClusterServiceVersion) string {
	if namespace := csv.Labels[olm.CopiedLabelKey]; namespace != "" || csv.Status.Reason != olm.CSVReasonCopied {
		return namespace
	}
	return csv.Annotations[olmv1.OperatorGroupNamespaceAnnotationKey]
}

// OperatorGroups lists OperatorGroups.
func (v *View) OperatorGroups(namespace string) ([]*olmv1.OperatorGroup, *Gap) {
	return list[*olmv1.OperatorGroup](v, Query{Kind: OperatorGroupKind, Namespace: namespace})
}

// Catalogs lists CatalogSources.
func (v *View) Catalogs(namespace string) ([]*olm.CatalogSource, *Gap) {
	return list[*olm.CatalogSource](v, Query{Kind: CatalogKind, Namespace: namespace})
}

// Catalog finds a CatalogSource.
func (v *View) Catalog(namespace, name string) (*olm.CatalogSource, *Gap) {
	return get[*olm.CatalogSource](v, Query{Kind: CatalogKind, Namespace: namespace, Name: name})
}

// Packages lists what the catalogs that a namespace sees offer of one package, or of all if name is empty.
func (v *View) Packages(namespace, name string) ([]*Package, *Gap) {
	return list[*Package](v, Query{Kind: PackageKind, Namespace: namespace, Name: name})
}

// PackageHints is like Packages, for a message that can do without them.
func (v *View) PackageHints(namespace, name string) ([]*Package, *Gap) {
	return list[*Package](v, Query{Kind: PackageKind, Namespace: namespace, Name: name, Optional: true})
}

// Deployments lists Deployments, whoever made them.
func (v *View) Deployments(namespace string) ([]*appsv1.Deployment, *Gap) {
	return list[*appsv1.Deployment](v, Query{Kind: DeploymentKind, Namespace: namespace, Thorough: true})
}

// Deployment finds one of OLM's Deployments, or with thorough, any.
func (v *View) Deployment(namespace, name string, thorough bool) (*appsv1.Deployment, *Gap) {
	return get[*appsv1.Deployment](v, Query{Kind: DeploymentKind, Namespace: namespace, Name: name, Thorough: thorough})
}

// Pods lists the Pods that a selector matches. An empty or invalid selector matches none.
func (v *View) Pods(namespace string, selector *metav1.LabelSelector) ([]*corev1.Pod, *Gap) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || parsed.String() == "" {
		return nil, nil
	}
	return list[*corev1.Pod](v, Query{Kind: PodKind, Namespace: namespace, Labels: parsed.String()})
}

// Warnings lists a Pod's Warning Events.
func (v *View) Warnings(pod *corev1.Pod) ([]*corev1.Event, *Gap) {
	return list[*corev1.Event](v, Query{Kind: EventKind, Namespace: pod.Namespace, About: pod.Name, Optional: true})
}

// Operand finds an operand.
func (v *View) Operand(resource odlm.Resource) (*Operand, *Gap) {
	query := Query{Kind: resource.GroupVersionKind(), Namespace: resource.Namespace, Name: resource.Name}
	object, gap := get[metav1.Object](v, query)
	if operand, ok := object.(*Operand); ok || object == nil {
		return operand, gap
	}
	// A config may list a kind that has a type of its own here, such as a CatalogSource.
	return &Operand{ObjectMeta: metav1.ObjectMeta{
		CreationTimestamp: object.GetCreationTimestamp(),
		DeletionTimestamp: object.GetDeletionTimestamp(),
		Finalizers:        object.GetFinalizers(),
	}}, nil
}

// Lacks reports whether the cluster is known not to serve an API.
func (v *View) Lacks(kind schema.GroupVersionKind) bool {
	served, gap := v.Source.Serves(kind)
	if gap != nil && gap.Obstacle == Loading {
		v.note(gap)
	}
	return !served && gap == nil
}
