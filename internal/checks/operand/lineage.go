package operand

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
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
	// troubledWorkloads needs only what is watched while all is well.
	troubledWorkloads reach = iota
	// allTrouble adds the other pods, and claims, Jobs and Certificates.
	allTrouble
	// allWorkloads adds the healthy ones, because a part can fail while all that it has made runs.
	allWorkloads
)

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
		l.View.Excusing(view.AnyGap, l.climbFromWorkloads)
		return
	}
	l.climbFromWorkloads()
	climbFromEach(l, view.JobKind, isUnfinished)
	climbFromEach(l, view.ClaimKind, isUnbound)
	for _, certificate := range certificatesIn(l.View, l.namespace) {
		if certificate.Health.State != health.Ready || l.View.Passed(certificate.Status.NotAfter) {
			l.add(certificate)
		}
	}
	if l.reach == allWorkloads {
		l.View.Excusing(view.AnyGap, l.climbFromAll)
	}
}

// ofNoWorkload selects the pods whose trouble shows in no Deployment, StatefulSet or Job.
var ofNoWorkload = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
	{Key: appsv1.DefaultDeploymentUniqueLabelKey, Operator: metav1.LabelSelectorOpDoesNotExist},
	{Key: appsv1.ControllerRevisionHashLabelKey, Operator: metav1.LabelSelectorOpDoesNotExist},
	{Key: view.JobLabel, Operator: metav1.LabelSelectorOpDoesNotExist},
}}

func (l *lineage) climbFromWorkloads() {
	climbFromEach(l, view.DeploymentKind, workload.IsTroubled)
	climbFromEach(l, view.StatefulSetKind, isShort)
	if l.reach != troubledWorkloads {
		climbFromEach(l, view.PodKind, workload.IsUnready)
		return
	}
	pods, _ := l.View.Pods(l.namespace, ofNoWorkload)
	for _, pod := range pods {
		if workload.IsUnready(pod) {
			l.climbFrom(pod)
		}
	}
}

// climbFromAll leaves out pods, because saved files lack the healthy ones.
func (l *lineage) climbFromAll() {
	climbFromEach(l, view.DeploymentKind, always[*appsv1.Deployment])
	climbFromEach(l, view.StatefulSetKind, always[*appsv1.StatefulSet])
	climbFromEach(l, view.JobKind, always[*batchv1.Job])
	climbFromEach(l, view.ClaimKind, always[*corev1.PersistentVolumeClaim])
}

func always[T any](T) bool { return true }

func climbFromEach[T metav1.Object](l *lineage, kind schema.GroupVersionKind, counts func(T) bool) {
	for object := range view.Each[T](l.View, kind, l.namespace) {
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
			owners, gap = view.Parts[*view.Operand](l.View, kind, l.namespace, view.Owner{}, []string{ref.Name})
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
