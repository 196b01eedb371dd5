package change

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/checks"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Applied returns the change as `kubectl apply` would leave it: the spec is the file's, and the status stays. It also lists the objects that IBM's operator would overwrite.
func (f *Files) Applied(v *view.View) (change checks.Change, overwritten []finding.Ref) {
	for _, written := range f.Requests {
		request := odlm.Request{ObjectMeta: metav1.ObjectMeta{Namespace: written.Namespace, Name: written.Name}}
		if old, _ := v.Request(written.Namespace, written.Name); old != nil {
			request = *old
		}
		request.Spec, change.Requests = written.Spec, append(change.Requests, &request)
	}
	for _, written := range f.Registries {
		registry := *written
		if old, _ := v.Registry(written.Namespace, written.Name); old != nil {
			registry.Labels, registry.Annotations = labels.Merge(old.Labels, written.Labels), labels.Merge(old.Annotations, written.Annotations)
			if old.ManagedByIBM() {
				overwritten = append(overwritten, finding.RefOf(view.RegistryKind, old))
			}
		}
		change.Registries = append(change.Registries, &registry)
	}
	for _, config := range f.Configs {
		if registry, _ := v.Registry(config.Namespace, config.Name); registry != nil && registry.ManagedByIBM() {
			overwritten = append(overwritten, finding.RefOf(view.ConfigKind, config))
		}
	}
	change.Configs = f.Configs
	return change, overwritten
}

// Affected lists the change's own requests, and then those that use one of its registries or configs. With a gap there may be more.
func Affected(v *view.View, change checks.Change, namespace string) ([]*odlm.Request, *view.Gap) {
	var edited []types.NamespacedName
	for _, registry := range change.Registries {
		edited = append(edited, types.NamespacedName{Namespace: registry.Namespace, Name: registry.Name})
	}
	for _, config := range change.Configs {
		edited = append(edited, types.NamespacedName{Namespace: config.Namespace, Name: config.Name})
	}
	if len(edited) == 0 {
		return change.Requests, nil
	}
	candidates, gap := v.Requests("")
	if gap != nil {
		for _, near := range append(edited, types.NamespacedName{Namespace: namespace}) {
			more, _ := v.Requests(near.Namespace)
			candidates = append(candidates, more...)
		}
	}
	affected := slices.Clone(change.Requests)
	for _, request := range candidates {
		uses := slices.ContainsFunc(request.Spec.Requests, func(order odlm.Order) bool {
			return slices.Contains(edited, request.RegistryOf(order))
		})
		known := slices.ContainsFunc(affected, func(other *odlm.Request) bool {
			return other.Namespace == request.Namespace && other.Name == request.Name
		})
		if uses && !known && request.DeletionTimestamp == nil {
			affected = append(affected, request)
		}
	}
	return affected, gap
}
