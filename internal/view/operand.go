package view

import (
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
)

// Operand is an object of any kind, with the health that it reports.
type Operand struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Status            health.Status `json:"status"`
	// Health is assessed once, because many requests may share the operand.
	Health health.Assessment `json:"-"`
	// Job is set, and Status is not, if the operand is a Job.
	Job *batchv1.Job `json:"-"`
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
	operand.Health = health.Assess(operand.Status, operand.Generation)
	operand.Labels, operand.Annotations = nil, nil
}

// Operand finds an operand.
func (v *View) Operand(resource odlm.Resource) (*Operand, *Gap) {
	object, gap := get[metav1.Object](v, Query{Kind: resource.GroupVersionKind(), Namespace: resource.Namespace, Name: resource.Name})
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
			CreationTimestamp: object.GetCreationTimestamp(),
			DeletionTimestamp: object.GetDeletionTimestamp(),
			Finalizers:        object.GetFinalizers(),
		}}, nil
	}
}

// BindInfos lists OperandBindInfos.
func (v *View) BindInfos(namespace string) ([]*BindInfo, *Gap) {
	return list[*BindInfo](v, Query{Kind: BindInfoKind, Namespace: namespace})
}

// Scopes lists NamespaceScopes.
func (v *View) Scopes(namespace string) (scopes []*odlm.Scope, gap *Gap) {
	v.Speculating(func() { scopes, gap = list[*odlm.Scope](v, Query{Kind: ScopeKind, Namespace: namespace}) })
	return scopes, gap
}
