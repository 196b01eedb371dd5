package testbed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Resource returns the client of an object's kind and namespace.
func (c *Cluster) Resource(object *fixture.Object) dynamic.ResourceInterface {
	return c.Dynamic.Resource(resourceOf(object.GroupVersionKind())).Namespace(object.GetNamespace())
}

func resourceOf(kind schema.GroupVersionKind) schema.GroupVersionResource {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return plural
}

// Apply makes the objects exist as given, status and deletion included. It
// first creates their namespaces, and the CRDs of the made-up operands.
func (c *Cluster) Apply(ctx context.Context, objects fixture.Objects) error {
	if err := c.InstallOperandKindsOf(ctx, objects); err != nil {
		return err
	}
	for _, object := range objects {
		err := c.ensureNamespace(ctx, object)
		if err == nil {
			backoff := wait.Backoff{Duration: 10 * time.Millisecond, Factor: 1.5, Steps: 12}
			err = retry.RetryOnConflict(backoff, func() error { return c.apply(ctx, object.DeepCopy()) })
		}
		if err != nil {
			return fmt.Errorf("applying %s %s/%s: %w", object.GetKind(), object.GetNamespace(), object.GetName(), err)
		}
	}
	return nil
}

func (c *Cluster) apply(ctx context.Context, object *fixture.Object) error {
	resource := c.Resource(object)
	status := object.Object["status"]
	deleted := object.GetDeletionTimestamp() != nil
	for _, serverSet := range []string{
		"uid",
		"resourceVersion",
		"generation",
		"creationTimestamp",
		"deletionTimestamp",
		"deletionGracePeriodSeconds",
	} {
		unstructured.RemoveNestedField(object.Object, "metadata", serverSet)
	}
	// The server refuses the selector that it has itself added to a recorded Job.
	spec, _ := object.Object["spec"].(map[string]any)
	if object.GetKind() == view.JobKind.Kind && spec["selector"] != nil {
		spec["manualSelector"] = true
	}
	stored, err := resource.Create(ctx, object, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		// A Pod's spec cannot change, and its status is all that matters.
		stored, err = resource.Get(ctx, object.GetName(), metav1.GetOptions{})
		if err == nil && object.GetKind() != view.PodKind.Kind {
			object.SetResourceVersion(stored.GetResourceVersion())
			stored, err = resource.Update(ctx, object, metav1.UpdateOptions{})
		}
	}
	if fields, ok := status.(map[string]any); err == nil && ok && len(fields) > 0 {
		if object.GroupVersionKind() == view.RequestKind {
			keepOurConditions(stored, fields)
		}
		stored.Object["status"] = fields
		_, err = resource.UpdateStatus(ctx, stored, metav1.UpdateOptions{})
	}
	if err == nil && deleted {
		err = resource.Delete(ctx, object.GetName(), metav1.DeleteOptions{})
	}
	return err
}

// IsOurs reports whether a stored condition is ours: only ODLM's have a lastUpdateTime.
func IsOurs(condition any) bool {
	fields, ok := condition.(map[string]any)
	return ok && fields["lastUpdateTime"] == nil
}

// keepOurConditions carries our entries through a write of the status, as ODLM does.
func keepOurConditions(stored *fixture.Object, status map[string]any) {
	before, _, _ := unstructured.NestedSlice(stored.Object, "status", "conditions")
	theirs, _ := status["conditions"].([]any)
	if all := slices.Concat(theirs, slices.DeleteFunc(before, func(c any) bool { return !IsOurs(c) })); len(all) > 0 {
		status["conditions"] = all
	}
}

// Delete removes the objects at once, whatever their finalizers.
func (c *Cluster) Delete(ctx context.Context, objects fixture.Objects) error {
	for _, object := range objects {
		_, err := c.Resource(object).Patch(ctx, object.GetName(),
			"application/merge-patch+json", []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
		if err == nil {
			err = c.Resource(object).
				Delete(ctx, object.GetName(), metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// InstallOperandKindsOf serves the made-up kinds among the objects.
// All come first, because a new CRD delays creates by seconds.
func (c *Cluster) InstallOperandKindsOf(ctx context.Context, objects fixture.Objects) error {
	for _, object := range objects {
		if kind := object.GroupVersionKind(); strings.HasSuffix(kind.Group, ".example.com") || kind == view.ScopeKind {
			if err := c.once(kind.String(), func() error { return c.InstallOperandKind(ctx, kind, true) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Cluster) ensureNamespace(ctx context.Context, object *fixture.Object) error {
	if object.GetNamespace() == "" {
		return nil
	}
	return c.once(object.GetNamespace(), func() error {
		_, err := c.Client.CoreV1().Namespaces().Create(ctx,
			&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}, metav1.CreateOptions{})
		return client.IgnoreAlreadyExists(err)
	})
}

func (c *Cluster) once(key string, create func() error) (err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.ensured[key] {
		err = create()
		c.ensured[key] = err == nil
	}
	return err
}

// CRDOf returns a CRD that takes any object of the kind.
func CRDOf(kind schema.GroupVersionKind) fixture.Objects {
	return fixture.Parse(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.%[2]s}
spec:
  group: %[2]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[1]s}
  versions:
    - name: %[4]s
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`,
		resourceOf(kind).Resource, kind.Group, kind.Kind, kind.Version)
}

// InstallOperandKind serves a kind, and with viewRole makes the ClusterRole that OLM would.
func (c *Cluster) InstallOperandKind(ctx context.Context, kind schema.GroupVersionKind, viewRole bool) error {
	if viewRole {
		role := fixture.Parse(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: %[1]s.%[2]s-view
  labels: {olm.managed: "true", rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules: [{apiGroups: [%[2]s], resources: [%[1]s], verbs: [get, list, watch]}]`, resourceOf(kind).Resource, kind.Group)
		if err := c.apply(ctx, role[0]); err != nil {
			return err
		}
		if err := c.AggregateRoles(ctx); err != nil {
			return err
		}
	}
	if err := c.apply(ctx, CRDOf(kind)[0]); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute,
		true, func(ctx context.Context) (bool, error) {
			_, err := c.Dynamic.Resource(resourceOf(kind)).List(ctx, metav1.ListOptions{})
			return err == nil, nil
		})
}

// Replay applies a trace's events at speed times their recorded pace, with their timestamps moved to match.
func (c *Cluster) Replay(ctx context.Context, events []fixture.Event, speed time.Duration) error {
	start := time.Now()
	moved := func(at time.Time) time.Time { return start.Add(at.Sub(events[0].At) / speed) }
	for _, event := range events {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(moved(event.At))):
		}
		change := c.Apply
		if event.Type == "DELETED" {
			change = c.Delete
		}
		if err := change(ctx, fixture.Objects{event.Object}.Retime(moved)); err != nil {
			return err
		}
	}
	return nil
}
