package view

import (
	"bytes"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/when"
)

func slimMetadata(kind schema.GroupKind, object metav1.Object) {
	isOperand := !HasOwnType(kind) || kind == BindInfoKind.GroupKind()
	datesItsSpec := kind == RequestKind.GroupKind() || kind == RegistryKind.GroupKind() ||
		kind == ConfigKind.GroupKind() || kind == SubscriptionKind.GroupKind() || kind.Group == DeploymentKind.Group
	if isOperand || datesItsSpec {
		object.SetManagedFields(slimManagedFields(object))
	} else {
		object.SetManagedFields(nil)
	}
	// OLM's own objects are tied by name, and are never an operand's parts.
	if kind.Group == SubscriptionKind.Group {
		object.SetOwnerReferences(nil)
	}
	object.SetOwnerReferences(slimOwners(object))
	// Only requests are written to.
	if kind != RequestKind.GroupKind() {
		object.SetResourceVersion("")
		if !isOperand && kind != SubscriptionKind.GroupKind() && kind.Group != DeploymentKind.Group {
			object.SetGeneration(0)
		}
	}
}

// SpecChanged is the latest time at which the object's spec may have changed. It is zero unless
// the object has managedFields, which `kubectl get` leaves out.
func SpecChanged(object metav1.Object) (at time.Time) {
	for _, entry := range object.GetManagedFields() {
		if entry.Time != nil &&
			(entry.FieldsV1 == nil || bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec"`))) {
			at = when.Latest(at, entry.Time.Time)
		}
	}
	return at
}

// slimManagedFields keeps only what SpecChanged reads.
func slimManagedFields(object metav1.Object) []metav1.ManagedFieldsEntry {
	if at := SpecChanged(object); at.After(object.GetCreationTimestamp().Time) {
		return []metav1.ManagedFieldsEntry{{Time: &metav1.Time{Time: at}}}
	}
	return nil
}

func slimOwners(object metav1.Object) (owners []metav1.OwnerReference) {
	for _, owner := range object.GetOwnerReferences() {
		owners = append(owners, metav1.OwnerReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name})
	}
	return owners
}
