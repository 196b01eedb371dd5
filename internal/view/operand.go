package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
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
	// BuiltIn is set, and Status is not, for a Job, Deployment, StatefulSet, Pod or claim.
	BuiltIn metav1.Object `json:"-"`
	// Typed is set for any other kind that has a type of its own, such as a CatalogSource.
	Typed metav1.Object `json:"-"`
}

// OperandSpec holds the few fields of a spec that give a count, or tie the operand to another object.
type OperandSpec struct {
	Instances int64 `json:"instances,omitempty"`
	// SecretName and Issuer are a Certificate's.
	SecretName string `json:"secretName,omitempty"`
	Issuer     struct {
		Kind string `json:"kind,omitempty"`
		Name string `json:"name"`
	} `json:"issuerRef,omitzero"`
	// These are a CommonService's.
	OperatorNamespace string `json:"operatorNamespace,omitempty"`
	CatalogName       string `json:"catalogName,omitempty"`
	ServicesNamespace string `json:"servicesNamespace,omitempty"`
}

// UnmarshalJSON never fails, because a spec has any shape.
func (s *OperandSpec) UnmarshalJSON(data []byte) error {
	spec := gjson.ParseBytes(data)
	field := func(path string) string { return strings.Clone(spec.Get(path).Str) }
	*s = OperandSpec{
		Instances:         spec.Get("instances").Int(),
		SecretName:        field("secretName"),
		OperatorNamespace: field("operatorNamespace"),
		CatalogName:       field("catalogName"),
		ServicesNamespace: field("servicesNamespace"),
	}
	s.Issuer.Kind = field("issuerRef.kind")
	s.Issuer.Name = field("issuerRef.name")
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
	operand.Health = health.Assess(operand.Status, health.Subject{
		Dialect:     dialect,
		Generation:  operand.Generation,
		Instances:   operand.Spec.Instances,
		Annotations: operand.Annotations,
	})
	operand.Labels = slimOperandLabels(operand)
	maps.DeleteFunc(operand.Annotations, func(key, _ string) bool { return !health.IsFence(key) })
}

// notODLMs is the value that stands for a missing odlm.ControlLabel. It is never written to a cluster.
const notODLMs = "false"

// slimOperandLabels drops ODLM's own label, which nearly every operand has, and marks those that lack it.
func slimOperandLabels(operand *Operand) (slim map[string]string) {
	keep := func(key, value string) {
		if slim == nil {
			slim = map[string]string{}
		}
		slim[key] = value
	}
	for key, value := range operand.Labels {
		if strings.HasSuffix(key, health.PartLabel) || key == odlm.KeepLabel {
			keep(key, value)
		}
	}
	// An object with no resourceVersion comes from a dump, or was written by hand. Its labels may have been dropped.
	control := operand.Labels[odlm.ControlLabel]
	if control != "true" && (control != "" || operand.ResourceVersion != "") {
		keep(odlm.ControlLabel, notODLMs)
	}
	return slim
}

// HasPartLabel reports whether a label may name the object's owner.
func (o *Operand) HasPartLabel() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(o.Labels)),
		func(key string) bool { return strings.HasSuffix(key, health.PartLabel) })
}

// IsForeign reports whether an operand is known not to be ODLM's. ODLM then neither updates nor deletes it.
func IsForeign(object metav1.Object) bool { return object.GetLabels()[odlm.ControlLabel] == notODLMs }

// IsKept reports whether an object has the label that keeps it when its request leaves.
func IsKept(object metav1.Object) bool { return object.GetLabels()[odlm.KeepLabel] == "true" }

// Operand finds an operand.
func (v *View) Operand(resource odlm.Resource) (*Operand, *Gap) {
	object, gap := get[metav1.Object](v, Query{
		Kind:      resource.GroupVersionKind(),
		Namespace: resource.Namespace,
		Name:      resource.Name,
		Thorough:  resource.GroupVersionKind() == DeploymentKind,
	})
	switch object := object.(type) {
	case nil:
		return nil, gap
	case *Operand:
		return object, nil
	case *BindInfo:
		return &object.Operand, nil
	case *batchv1.Job, *appsv1.Deployment, *appsv1.StatefulSet, *corev1.Pod, *corev1.PersistentVolumeClaim:
		return &Operand{ObjectMeta: metadataOf(object), BuiltIn: object}, nil
	default:
		return &Operand{ObjectMeta: metadataOf(object), Status: health.Status{Present: true}, Typed: object}, nil
	}
}

func metadataOf(object metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		UID:               object.GetUID(),
		Labels:            object.GetLabels(),
		CreationTimestamp: object.GetCreationTimestamp(),
		DeletionTimestamp: object.GetDeletionTimestamp(),
		Finalizers:        object.GetFinalizers(),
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
