package operand

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// No API lists what an object owns. So its custom parts are found from below, by following ownerReferences upward.

// reach says from which objects of a namespace the owners are followed.
type reach int

const (
	// troubledWorkloads are Deployments, StatefulSets, and the pods that belong to no workload.
	troubledWorkloads reach = iota
	// allTrouble adds the other pods, and claims, Jobs and Certificates.
	allTrouble
	// allWorkloads adds the healthy ones, because a part can fail while all that it has made runs.
	allWorkloads
)

// kinds lists the built-in kinds whose objects are in reach.
func (r reach) kinds() []schema.GroupVersionKind {
	workloads := []schema.GroupVersionKind{view.DeploymentKind, view.StatefulSetKind}
	if r == troubledWorkloads {
		return workloads
	}
	return append(workloads, view.PodKind, view.JobKind, view.ClaimKind)
}

const maxOwnerKinds = 50

type lineageKey struct {
	namespace string
	reach     reach
}

// lineage is the custom resources of one namespace that are above the objects in reach.
type lineage struct {
	*Descent
	lineageKey
	below map[view.Owner][]*view.Operand
	// tops have no owner that can be seen.
	tops   []*view.Operand
	found  map[view.Owner]bool
	kinds  map[schema.GroupKind]bool
	unseen view.Unseen
}

func (d *Descent) lineageIn(namespace string, r reach) *lineage {
	key := lineageKey{namespace, r}
	l := d.lineages[key]
	if l == nil {
		l = &lineage{
			Descent: d, lineageKey: key, below: map[view.Owner][]*view.Operand{},
			found: map[view.Owner]bool{}, kinds: map[schema.GroupKind]bool{},
		}
		d.lineages[key] = l
		l.unseen = d.View.Track(func() { d.View.Optional(l.build) })
	}
	d.View.Recall(l.unseen)
	return l
}

func (l *lineage) build() {
	if l.reach == troubledWorkloads {
		// An operand that says that it is ready has its proof. The trouble may well be another product's.
		l.View.Excusing(view.AnyGap, func() {
			l.climbFromTrouble()
			lonePods := l.query(view.PodKind)
			lonePods.Labels = ofNoWorkload
			l.climbFromEach(lonePods, workload.InTrouble)
		})
		return
	}
	l.climbFromTrouble()
	for _, kind := range view.CertificateKinds {
		for certificate := range view.Each[*view.Operand](l.View, l.query(kind)) {
			if certificate.Health.State != health.Ready || l.View.Passed(certificate.Status.NotAfter) {
				l.add(certificate)
			}
		}
	}
	if l.reach == allWorkloads {
		l.View.Excusing(view.AnyGap, l.climbFromAll)
	}
}

// ofNoWorkload selects the pods whose trouble shows in no Deployment, StatefulSet or Job.
// Saved dumps hold it in these words.
const ofNoWorkload = "!" + appsv1.ControllerRevisionHashLabelKey + ",!" + view.JobLabel +
	",!" + appsv1.DefaultDeploymentUniqueLabelKey

func (l *lineage) query(kind schema.GroupVersionKind) view.Query {
	if l.reach == allWorkloads {
		return view.AllOf(kind, l.namespace)
	}
	return view.AllOf(kind, l.namespace).OnlyTroubled()
}

func (l *lineage) climbFromTrouble() {
	for _, kind := range l.reach.kinds() {
		l.climbFromEach(l.query(kind), workload.InTrouble)
	}
}

// climbFromAll leaves out pods, because saved files lack the healthy ones.
func (l *lineage) climbFromAll() {
	for _, kind := range l.reach.kinds() {
		if kind != view.PodKind {
			l.climbFromEach(l.query(kind), view.HasCustomOwner)
		}
	}
}

func (l *lineage) climbFromEach(query view.Query, counts func(metav1.Object) bool) {
	for object := range view.Each[metav1.Object](l.View, query) {
		if counts(object) {
			l.climbFrom(object)
		}
	}
}

// climbFrom adds the object's owners, and reports whether it has one.
func (l *lineage) climbFrom(object metav1.Object) (owned bool) {
	for _, ref := range object.GetOwnerReferences() {
		kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
		if !view.IsCustom(kind.GroupKind()) || !l.takesKind(kind.GroupKind()) {
			continue
		}
		var owners []*view.Operand
		var gap *view.Gap
		// What belongs to the whole cluster is no part of an object in a namespace.
		l.View.Excusing((*view.Gap).IsOfCluster, func() {
			owners, gap = view.Parts[*view.Operand](l.View, view.AllOf(kind, l.namespace),
				view.Owner{}, []string{ref.Name})
		})
		if l.reach == troubledWorkloads && gap != nil && gap.Obstacle == view.Forbidden && !gap.IsOfCluster() {
			l.leaveOutGap("Some unready pods may be parts of an operand. Their owner was not read", gap)
		}
		for _, owner := range owners {
			l.add(owner)
			owned = true
		}
	}
	return owned
}

func (l *lineage) takesKind(kind schema.GroupKind) bool {
	if !l.kinds[kind] && len(l.kinds) == maxOwnerKinds {
		l.leaveOut(fmt.Sprintf("Owners of only %d kinds were read.", maxOwnerKinds))
		return false
	}
	l.kinds[kind] = true
	return true
}

func (l *lineage) add(object *view.Operand) {
	key := view.Owner{Kind: object.GroupVersionKind().GroupKind(), Name: object.Name}
	if l.found[key] {
		return
	}
	l.found[key] = true
	for _, ref := range object.OwnerReferences {
		l.below[view.OwnerOf(ref)] = append(l.below[view.OwnerOf(ref)], object)
	}
	if !l.climbFrom(object) {
		l.tops = append(l.tops, object)
	}
}

// partsOf lists what the owner has by reference, or by a label of its own vendor.
func (l *lineage) partsOf(owner view.Owner) []*view.Operand {
	parts := slices.Clone(l.below[owner])
	for _, top := range l.tops {
		for key, name := range top.Labels {
			vendor, isPartLabel := strings.CutSuffix(key, health.PartLabel)
			if isPartLabel && name == owner.Name && strings.HasSuffix("."+owner.Kind.Group, "."+vendor) &&
				top.Kind != owner.Kind.Kind && !slices.Contains(parts, top) {
				parts = append(parts, top)
			}
		}
	}
	return parts
}
