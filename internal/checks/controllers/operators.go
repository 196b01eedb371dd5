package controllers

import (
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Operator is any one that is installed in a namespace, whoever has asked for it.
type Operator struct {
	// Object is its Subscription, or its CSV if it has none, or the Deployment that Helm has made.
	Object metav1.Object
	Kind   schema.GroupVersionKind
	// Deployments has the names of its own.
	Deployments []string
	// Owned lists the custom kinds that it manages.
	Owned []schema.GroupVersionKind
}

// Owns ignores the version.
func (o Operator) Owns(kind schema.GroupKind) bool {
	return slices.ContainsFunc(o.Owned, func(owned schema.GroupVersionKind) bool { return owned.GroupKind() == kind })
}

// IsMachinery reports whether it is one of odlm.Controllers.
func (o Operator) IsMachinery() bool {
	names := o.Deployments
	if sub, isSub := o.Object.(*olm.Subscription); isSub {
		names = []string{sub.Spec.Package}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return name == odlm.Package || slices.Contains(odlm.Controllers, name)
	})
}

// FromOLM lists the operators of a namespace that have a Subscription or a CSV.
func FromOLM(v *view.View, namespace string) (operators []Operator) {
	subs, _ := v.Subscriptions(namespace)
	csvs, _ := v.CSVs(namespace)
	for _, sub := range subs {
		operator := Operator{Object: sub, Kind: view.SubscriptionKind}
		csvs = slices.DeleteFunc(csvs, func(csv *olm.ClusterServiceVersion) bool {
			taken := isVersionOf(sub, csv)
			if taken {
				operator.addVersion(csv)
			}
			return taken
		})
		operators = append(operators, operator)
	}
	for _, csv := range csvs {
		if csv.Status.Phase != olm.CSVPhaseReplacing && csv.Status.Phase != olm.CSVPhaseDeleting {
			operator := Operator{Object: csv, Kind: view.CSVKind}
			operator.addVersion(csv)
			operators = append(operators, operator)
		}
	}
	return operators
}

// isVersionOf also takes a successor, because the Subscription's status can be behind.
func isVersionOf(sub *olm.Subscription, csv *olm.ClusterServiceVersion) bool {
	return slices.ContainsFunc([]string{sub.Status.InstalledCSV, sub.Status.CurrentCSV}, func(name string) bool {
		return name != "" && (name == csv.Name || name == csv.Spec.Replaces)
	})
}

func (o *Operator) addVersion(csv *olm.ClusterServiceVersion) {
	o.Deployments = append(o.Deployments, install.DeploymentNames(csv)...)
	o.Owned = append(o.Owned, CustomKinds(view.OwnedKinds(csv), odlm.Examples(csv.Annotations))...)
}

// FromHelm lists the operators of a namespace that OLM has not made. IBM's charts mark them with annotations.
func FromHelm(v *view.View, namespace string) (operators []Operator) {
	for d := range view.Each[*appsv1.Deployment](v, view.AllOf(view.DeploymentKind, namespace)) {
		marked := d.Annotations[odlm.PackageAnnotation] != "" || d.Annotations[odlm.ExamplesAnnotation] != ""
		if isFromHelm(d) && (marked || slices.Contains(odlm.Controllers, d.Name)) {
			operators = append(operators, Operator{
				Object: d, Kind: view.DeploymentKind, Deployments: []string{d.Name},
				Owned: CustomKinds(nil, odlm.Examples(d.Annotations)),
			})
		}
	}
	return operators
}

func isFromHelm(d *appsv1.Deployment) bool { return d.Labels["olm.owner"] == "" }

// CustomKinds goes by the examples of an operator that lists no kinds of its own.
// One that does may also have examples of other operators' kinds.
func CustomKinds(owned []schema.GroupVersionKind, examples []odlm.Example) []schema.GroupVersionKind {
	kinds := slices.Clone(owned)
	if len(owned) == 0 {
		for _, example := range examples {
			kinds = append(kinds, schema.FromAPIVersionAndKind(example.APIVersion, example.Kind))
		}
	}
	return slices.DeleteFunc(kinds, func(kind schema.GroupVersionKind) bool { return !view.IsCustom(kind.GroupKind()) })
}
