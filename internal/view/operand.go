package view

import (
	"maps"
	"strings"

	"github.com/tidwall/gjson"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
)

// Operand is an object of any kind, with the health that it reports.
type Operand struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              OperandSpec   `json:"spec,omitzero"`
	Status            health.Status `json:"status"`
	// Health is assessed once, because many requests may share the operand.
	Health health.Assessment `json:"-"`
	// Job is set, and Status is not, if the operand is a Job.
	Job *batchv1.Job `json:"-"`
}

// OperandSpec holds the few fields of a spec that give a count, or tie the operand to another object.
type OperandSpec struct {
	Instances int64 `json:"instances,omitempty"`
	// Issuer is a Certificate's.
	Issuer struct {
		Kind string `json:"kind,omitempty"`
		Name string `json:"name"`
	} `json:"issuerRef,omitzero"`
	// ServicesNamespace is a CommonService's.
	ServicesNamespace string `json:"servicesNamespace,omitempty"`
}

// UnmarshalJSON never fails, because a spec has any shape.
func (s *OperandSpec) UnmarshalJSON(data []byte) error {
	spec := gjson.ParseBytes(data)
	field := func(path string) string { return strings.Clone(spec.Get(path).Str) }
	*s = OperandSpec{Instances: spec.Get("instances").Int(), ServicesNamespace: field("servicesNamespace")}
	s.Issuer.Kind, s.Issuer.Name = field("issuerRef.kind"), field("issuerRef.name")
	return nil
}

// BindInfo is an OperandBindInfo, which copies an operand's Secrets and ConfigMaps to the namespaces that request it.
type BindInfo struct {
	Operand `json:",inline"`
	Spec    struct {
		Operand           string `json:"operand,omitempty"`
		Registry          string `json:"registry,omitempty"`
		RegistryNamespace string `json:"registryNamespace,omitempty"`
	} `json:"spec"`
}

func slimOperand(operand *Operand) {
	dialect := health.DialectOf(operand.GroupVersionKind())
	operand.Health = health.Assess(operand.Status, health.Subject{Dialect: dialect, Generation: operand.Generation, Instances: operand.Spec.Instances})
	if maps.DeleteFunc(operand.Labels, func(key, _ string) bool { return !strings.HasSuffix(key, health.PartLabel) }); len(operand.Labels) == 0 {
		operand.Labels = nil
	}
	operand.Annotations = nil
}

// Operand finds an operand.
func (v *View) Operand(resource odlm.Resource) (*Operand, *Gap) {
	object, gap := get[metav1.Object](v, Query{Kind: resource.GroupVersionKind(), Namespace: resource.Namespace, Name: resource.Name, Thorough: resource.GroupVersionKind() == DeploymentKind})
	switch object := object.(type) {
	case nil:
		return nil, gap
	case *Operand:
		return object, nil
	case *BindInfo:
		return &object.Operand, nil
	case *batchv1.Job:
		return &Operand{ObjectMeta: object.ObjectMeta, Job: object}, nil
	default:
		// A config may list a kind that has a type of its own here, such as a CatalogSource.
		return &Operand{Status: health.Status{Present: true}, ObjectMeta: metav1.ObjectMeta{
			UID:               object.GetUID(),
			CreationTimestamp: object.GetCreationTimestamp(),
			DeletionTimestamp: object.GetDeletionTimestamp(),
			Finalizers:        object.GetFinalizers(),
		}}, nil
	}
}

// Operands lists all the objects of a custom kind in a namespace, if the cluster serves it.
func (v *View) Operands(kind schema.GroupVersionKind, namespace string) (operands []*Operand, gap *Gap) {
	v.Optional(func() { operands, gap = list[*Operand](v, Query{Kind: kind, Namespace: namespace, Thorough: true}) })
	return operands, gap
}

// BindInfos lists OperandBindInfos.
func (v *View) BindInfos(namespace string) ([]*BindInfo, *Gap) {
	return list[*BindInfo](v, Query{Kind: BindInfoKind, Namespace: namespace})
}

// Scopes lists NamespaceScopes.
func (v *View) Scopes(namespace string) (scopes []*odlm.Scope, gap *Gap) {
	v.Optional(func() { scopes, gap = list[*odlm.Scope](v, Query{Kind: ScopeKind, Namespace: namespace}) })
	return scopes, gap
}

// Any lists the objects of any kind that have the name, or all if that is empty. In all namespaces it may list more.
func (v *View) Any(kind schema.GroupVersionKind, namespace, name string) ([]metav1.Object, *Gap) {
	if namespace == "" {
		name = ""
	}
	return list[metav1.Object](v, Query{Kind: kind, Namespace: namespace, Name: name, Thorough: true})
}
