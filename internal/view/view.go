package view

import (
	"slices"
	"time"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	olmv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// View makes typed look-ups in a Source and remembers what it could not see.
type View struct {
	Source Source
	Gaps   []Gap
	// Now is the time of the look. NextChange is the first later time that Passed was asked about.
	Now, NextChange time.Time
	// Tolerates, if set, exempts a gap from Hidden.
	Tolerates func(Query, *Gap) bool

	fence    fence
	hidden   *Gap
	unseen   Unseen
	optional bool
	noted    map[Gap]bool
	loading  bool
	indexes  map[Query]*partIndex
}

// Passed is for the dates that objects give, such as an expiry.
// A result that depends on it holds only until NextChange.
func (v *View) Passed(date time.Time) bool {
	if date.After(v.Now) {
		v.NextChange = when.Earliest(v.NextChange, date)
	}
	return !date.IsZero() && !date.After(v.Now)
}

// Loading reports whether any look-up so far is still unanswered.
func (v *View) Loading() bool { return v.loading }

func (v *View) note(gap *Gap) {
	if gap == nil || v.noted[*gap] {
		return
	}
	if v.noted == nil {
		v.noted = map[Gap]bool{}
	}
	v.noted[*gap] = true
	v.Gaps = append(v.Gaps, *gap)
	v.loading = v.loading || gap.Obstacle == Loading
}

func (v *View) read(query Query) ([]metav1.Object, *Gap) {
	objects, gap := v.readInside(query)
	// Only the package server's absence leaves a question open: no other API, no such objects.
	if gap != nil && gap.Obstacle == NotServed && !gap.IsOutage() && query.Kind != PackageKind {
		gap = nil
	}
	foundByName := query.Name != "" && len(objects) > 0
	if !foundByName {
		v.noteHidden(query, gap)
	}
	if gap.IsOutage() {
		v.note(gap)
		if query.OnlyForDetail {
			gap = nil
		}
		v.Recall(Unseen{Outage: gap})
	}
	if foundByName {
		gap = nil
	}
	harmless := v.optional && gap != nil &&
		slices.Contains([]Obstacle{NotCollected, NotWatched, NotServed, OtherTenant}, gap.Obstacle)
	if !harmless {
		v.note(gap)
	}
	if !harmless && !query.OnlyForDetail && !v.expired(query) {
		v.Recall(Unseen{HealthGap: gap})
	}
	return objects, gap
}

func list[T metav1.Object](v *View, query Query) ([]T, *Gap) {
	objects, gap := v.read(query)
	typed := make([]T, 0, len(objects))
	for _, object := range objects {
		if t, ok := object.(T); ok {
			typed = append(typed, t)
		}
	}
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

// Everywhere lists a kind in all namespaces, or nothing for a reader who may not do that.
func Everywhere[T metav1.Object](v *View, kind schema.GroupVersionKind) (objects []T) {
	if query := (Query{Kind: kind, OnlyForDetail: true}); v.mayRead(query) {
		objects, _ = list[T](v, query)
	}
	return objects
}

// mayRead leaves no note of a refusal.
func (v *View) mayRead(query Query) bool {
	_, gap := v.Source.Read(query)
	return gap == nil || gap.Obstacle == Loading || gap.IsOutage()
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

// Registries lists OperandRegistries.
func (v *View) Registries(namespace string) ([]*odlm.Registry, *Gap) {
	return list[*odlm.Registry](v, Query{Kind: RegistryKind, Namespace: namespace})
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

// CSVsAndCopies lists ClusterServiceVersions, with the copies of those that watch the namespace from another.
func (v *View) CSVsAndCopies(namespace string) ([]*olm.ClusterServiceVersion, *Gap) {
	return list[*olm.ClusterServiceVersion](v, Query{Kind: CSVKind, Namespace: namespace, Thorough: true})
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

// OperatorCondition finds what an operator tells OLM. It has the name of the CSV.
func (v *View) OperatorCondition(namespace, name string) (*olmv2.OperatorCondition, *Gap) {
	return get[*olmv2.OperatorCondition](v, Query{Kind: OperatorConditionKind, Namespace: namespace, Name: name})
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
	return list[*Package](v, Query{Kind: PackageKind, Namespace: namespace, Name: name, OnlyForDetail: true})
}

// PackageAt is like PackageHints, for a caller that knows when the answer may have changed.
// With no revision, it is asked again from time to time.
// Unlike PackageHints, it returns the gap of an outage, which still changes no verdict.
func (v *View) PackageAt(namespace, name string, revision Revision) (manifests []*Package, gap *Gap) {
	if name == "" {
		return nil, nil
	}
	outer := v.unseen.Outage
	v.Optional(func() {
		manifests, gap = list[*Package](v, Query{
			Kind:      PackageKind,
			Namespace: namespace,
			Name:      name,
			Revision:  revision,
		})
	})
	// With no package server there are no manifests.
	v.unseen.Outage = outer
	if gap != nil && gap.Obstacle == NotServed && !gap.IsOutage() {
		gap = nil
	}
	return manifests, gap
}

// Namespace finds a Namespace.
func (v *View) Namespace(name string) (namespace *corev1.Namespace, gap *Gap) {
	v.Optional(func() {
		namespace, gap = get[*corev1.Namespace](v, Query{Kind: NamespaceKind, Name: name, Thorough: true})
	})
	return namespace, gap
}

// Nodes lists the Nodes that can be seen, for a message that can do without them.
func (v *View) Nodes() (nodes []*corev1.Node) {
	v.Optional(func() { nodes, _ = list[*corev1.Node](v, Query{Kind: NodeKind, Thorough: true, OnlyForDetail: true}) })
	return nodes
}

// Lacks reports whether the cluster is known not to serve an API.
func (v *View) Lacks(kind schema.GroupVersionKind) bool {
	served, known := v.serves(kind)
	return known && !served
}

// Has reports whether the cluster is known to serve an API. An empty version stands for any.
func (v *View) Has(kind schema.GroupVersionKind) bool {
	served, known := v.serves(kind)
	return known && served
}

func (v *View) serves(kind schema.GroupVersionKind) (served, known bool) {
	served, gap := v.Source.Serves(kind)
	if gap != nil && gap.Obstacle == Loading {
		v.note(gap)
	}
	return served, gap == nil
}

// Unserved reports whether a look-up of the kind, or of one object, was answered with "no such API".
// Unlike Lacks, it needs no call of its own.
func (v *View) Unserved(kind schema.GroupVersionKind, namespace, name string) bool {
	_, gap := v.Source.Read(Query{Kind: kind, Namespace: namespace, Name: name})
	return gap != nil && gap.Obstacle == NotServed && !gap.IsOutage()
}

// Until runs read, and returns the first later time that it asked Passed about, or zero.
func (v *View) Until(read func()) time.Time {
	outer := v.NextChange
	v.NextChange = time.Time{}
	read()
	inner := v.NextChange
	v.NextChange = when.Earliest(outer, inner)
	return inner
}
