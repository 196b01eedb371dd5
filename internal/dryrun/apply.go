package dryrun

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/change"
)

// Apply sends each object of the input as `kubectl apply` would, and keeps the answers in the objects.
// It fails if the API server would refuse one.
func (c *Client) Apply(ctx context.Context) error {
	return cmp.Or(forEach(c.files.Objects, func(object *change.Object) error {
		if err := c.apply(ctx, object); err != nil {
			return fmt.Errorf("%s: the API server would refuse %s: %w", object.File, object.Ref(), err)
		}
		return nil
	})...)
}

func (c *Client) apply(ctx context.Context, object *change.Object) error {
	t, err := c.target(object.Kind, object.Namespace, object.Name)
	if meta.IsNoMatchError(err) {
		return err
	} else if err != nil {
		c.skip(object.Ref(), "the API server did not take the call")
		return nil
	}
	current, err := c.get(ctx, t)
	if err != nil && !apierrors.IsNotFound(err) {
		return c.refusal(ctx, t, "get", err)
	}
	stored, verb, err := c.send(ctx, t, object, current)
	if err != nil {
		return c.refusal(ctx, t, verb, err)
	}
	object.Stored, err = stored.MarshalJSON()
	return err
}

// send creates the object if current is nil, and otherwise patches it.
func (c *Client) send(
	ctx context.Context,
	t target,
	object *change.Object,
	current []byte,
) (stored *unstructured.Unstructured, verb string, err error) {
	if current == nil {
		written := &unstructured.Unstructured{}
		if err := written.UnmarshalJSON(object.Written); err != nil {
			return nil, "create", err
		}
		stored, err = c.create(ctx, t, written)
		return stored, "create", err
	}
	patch, err := object.Patch(current)
	if err != nil {
		return nil, "patch", err
	}
	resource := c.objects.Resource(t.resource).Namespace(t.namespace)
	stored, err = resource.Patch(ctx, object.Name, types.MergePatchType, patch, metav1.PatchOptions{DryRun: dryRun})
	return stored, "patch", err
}
