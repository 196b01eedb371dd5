package change

import (
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/forecast"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Patch is the merge patch that `kubectl apply` would send for the object. Current is the object in the cluster.
func (o *Object) Patch(current []byte) ([]byte, error) {
	lastApplied := gjson.GetBytes(current, "metadata.annotations."+gjson.Escape(corev1.LastAppliedConfigAnnotation))
	return jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(lastApplied.Str), o.Written, current)
}

// Applied returns the objects as `kubectl apply` would leave them.
func (f *Files) Applied(v *view.View) (change forecast.Change, err error) {
	for _, object := range f.Objects {
		applied, err := object.applied(v)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", object.File, object.Ref(), err)
		}
		change = append(change, forecast.Object{Kind: object.Kind, Object: applied})
	}
	return change, nil
}

func (o *Object) applied(v *view.View) (applied metav1.Object, err error) {
	old := o.find(v)
	stored := o.Stored
	if stored == nil {
		stored, err = o.appliedTo(old)
	}
	if err != nil {
		return nil, err
	}
	applied, err = view.Decode(o.Kind, stored)
	switch applied := applied.(type) {
	case *olmv1.OperatorGroup:
		fillGroupStatus(applied)
	case *odlm.Scope:
		applied.Status.Validated = append([]string{applied.Namespace}, applied.Spec.Members...)
	}
	return applied, err
}

// find returns the object that is there now, or nil.
func (o *Object) find(v *view.View) metav1.Object {
	query := view.Query{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Thorough: o.Kind == view.NamespaceKind}
	if objects, _ := v.Source.Read(query); len(objects) > 0 {
		return objects[0]
	}
	return nil
}

// appliedTo stands in for a dry run. The old object may be nil.
func (o *Object) appliedTo(old metav1.Object) ([]byte, error) {
	if old == nil {
		return o.Written, nil
	}
	whole, err := json.Marshal(old)
	if err != nil {
		return nil, err
	}
	// The view keeps only a part of the old spec, so the file's takes its place.
	current := []byte(gjson.GetBytes(whole, "{metadata,status}").Raw)
	patch, err := o.Patch(current)
	if err != nil {
		return nil, err
	}
	return jsonpatch.MergePatch(current, patch)
}

// fillGroupStatus does what OLM does within seconds. A selector's namespaces stay as they were.
func fillGroupStatus(group *olmv1.OperatorGroup) {
	switch {
	case len(group.Spec.TargetNamespaces) > 0:
		group.Status.Namespaces = group.Spec.TargetNamespaces
	case group.Spec.Selector == nil:
		group.Status.Namespaces = []string{metav1.NamespaceAll}
	}
	if group.Status.ServiceAccountRef == nil {
		// The ServiceAccount may be in the same input, and is never read.
		group.Status.ServiceAccountRef = &corev1.ObjectReference{Name: group.Spec.ServiceAccountName}
	}
}

// Overwritten lists the objects that IBM's operator manages, and so would change back.
func (f *Files) Overwritten(v *view.View) (overwritten []finding.Ref) {
	for _, object := range f.Objects {
		if object.Kind != view.RegistryKind && object.Kind != view.ConfigKind {
			continue
		}
		if registry, _ := v.Registry(object.Namespace, object.Name); registry != nil && registry.ManagedByIBM() {
			overwritten = append(overwritten, object.Ref())
		}
	}
	return overwritten
}
