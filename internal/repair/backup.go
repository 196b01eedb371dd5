package repair

import (
	"context"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Backup holds what the actions delete or patch, as a List that kubectl can apply.
type Backup struct {
	// YAML is empty if the actions only wake ODLM or OLM.
	YAML []byte
	// LacksClusterRoles is set if the user may not read those of a CSV that is deleted.
	LacksClusterRoles bool
}

// Backup needs Read first.
func (r *Repair) Backup(ctx context.Context) (backup Backup, err error) {
	var objects []unstructured.Unstructured
	// Backwards, so that a CSV is there before its Subscription has OLM install one.
	for i, action := range slices.Backward(r.actions) {
		if r.before[i] == nil || action.Verb == remedy.Annotate || action.Verb == remedy.Label {
			continue
		}
		if action.Kind == view.CSVKind && action.Deletes() {
			roles, err := r.clusterRolesOf(ctx, action)
			if err != nil && !apierrors.IsForbidden(err) {
				return backup, err
			}
			objects = append(objects, roles...)
			backup.LacksClusterRoles = backup.LacksClusterRoles || err != nil
		}
		objects = append(objects, *r.before[i].DeepCopy())
	}
	if len(objects) == 0 {
		return backup, nil
	}
	for i := range objects {
		makeRestorable(&objects[i])
	}
	list := &unstructured.UnstructuredList{Items: objects}
	list.SetAPIVersion("v1")
	list.SetKind("List")
	backup.YAML, err = yaml.Marshal(list)
	return backup, err
}

// clusterRolesOf lists the roles and bindings that OLM deletes with a CSV.
// Only an InstallPlan creates them, so the CSV alone would stay Pending.
func (r *Repair) clusterRolesOf(
	ctx context.Context,
	csv remedy.Action,
) (objects []unstructured.Unstructured, err error) {
	owned := labels.Set{
		"olm.owner":           csv.Name,
		"olm.owner.namespace": csv.Namespace,
		"olm.owner.kind":      view.CSVKind.Kind,
	}
	for _, resource := range []string{"clusterroles", "clusterrolebindings"} {
		list, err := r.objects.Resource(rbacv1.SchemeGroupVersion.WithResource(resource)).
			List(ctx, metav1.ListOptions{LabelSelector: owned.String()})
		if err != nil {
			return nil, err
		}
		objects = append(objects, list.Items...)
	}
	return objects, nil
}

// makeRestorable removes what ties an object to its present life, because the API server refuses that on a new one.
func makeRestorable(object *unstructured.Unstructured) {
	for _, field := range []string{
		"uid",
		"resourceVersion",
		"generation",
		"creationTimestamp",
		"managedFields",
		"ownerReferences",
	} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	if object.GroupVersionKind() == view.JobKind {
		unstructured.RemoveNestedField(object.Object, "spec", "selector")
		for _, label := range []string{"controller-uid", "batch.kubernetes.io/controller-uid"} {
			unstructured.RemoveNestedField(object.Object, "spec", "template", "metadata", "labels", label)
		}
	}
}
