// Package dryrun asks the API server what it would do with a change's objects and with the operands that
// ODLM would write.
// Every call that could write is a dry run.
package dryrun

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/opreqstatus/opreq-status/internal/change"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

const (
	callsAtOnce = 8
	callTimeout = 30 * time.Second
)

var dryRun = []string{metav1.DryRunAll}

// Client sends the dry runs of one change.
type Client struct {
	files   *change.Files
	mapper  meta.RESTMapper
	objects dynamic.Interface
	// metadata gets no content back, so no Secret's value reaches the plugin.
	metadata metadata.Interface
	reviews  authorizationclient.SelfSubjectAccessReviewInterface

	mutex sync.Mutex
	// skipped lists, for each cause, the objects that were not checked.
	skipped map[string][]string
}

// New calls no API.
func New(config *rest.Config, mapper meta.RESTMapper, files *change.Files) (*Client, error) {
	config = rest.CopyConfig(config)
	// callsAtOnce is the limit.
	config.QPS = -1
	config.Timeout = cmp.Or(config.Timeout, callTimeout)
	config.WarningHandler = rest.NoWarnings{}
	objects, objectsErr := dynamic.NewForConfig(config)
	onlyMetadata, metadataErr := metadata.NewForConfig(config)
	authorization, authorizationErr := authorizationclient.NewForConfig(config)
	if err := cmp.Or(objectsErr, metadataErr, authorizationErr); err != nil {
		return nil, err
	}
	return &Client{
		files:    files,
		mapper:   mapper,
		objects:  objects,
		metadata: onlyMetadata,
		reviews:  authorization.SelfSubjectAccessReviews(),
		skipped:  map[string][]string{},
	}, nil
}

// Skipped says in one sentence what was not checked, or returns nothing.
func (c *Client) Skipped() string {
	const shown = 3
	var parts []string
	for _, why := range slices.Sorted(maps.Keys(c.skipped)) {
		parts = append(parts, text.List(slices.Sorted(slices.Values(c.skipped[why])), shown)+", because "+why)
	}
	return strings.Join(parts, "; ")
}

func (c *Client) skip(object finding.Ref, why string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.skipped[why] = append(c.skipped[why], object.String())
}

// forEach returns the errors in the order of the items.
func forEach[T any](items []T, do func(T) error) []error {
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(callsAtOnce)
	for i, item := range items {
		group.Go(func() error {
			errs[i] = do(item)
			return nil
		})
	}
	_ = group.Wait() // No function returns an error.
	return errs
}

// target is one object's place in the API.
type target struct {
	object   finding.Ref
	resource schema.GroupVersionResource
	// namespace is empty for a cluster-scoped kind.
	namespace string
}

func (c *Client) target(kind schema.GroupVersionKind, namespace, name string) (target, error) {
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return target{}, err
	}
	t := target{object: finding.RefTo(kind, namespace, name), resource: mapping.Resource}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		t.namespace = namespace
	}
	return t, nil
}

func (c *Client) get(ctx context.Context, t target) ([]byte, error) {
	object, err := c.objects.Resource(t.resource).Namespace(t.namespace).Get(ctx, t.object.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return object.MarshalJSON()
}

func (c *Client) create(
	ctx context.Context,
	t target,
	object *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	object.SetNamespace(t.namespace)
	return c.objects.Resource(t.resource).Namespace(t.namespace).
		Create(ctx, object, metav1.CreateOptions{DryRun: dryRun})
}

// refusal returns the error of a call if the API server would refuse the object, whoever sends it.
// Otherwise it notes that the object was not checked, and returns nil.
func (c *Client) refusal(ctx context.Context, t target, verb string, err error) error {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil:
	case apierrors.IsForbidden(err) && !c.isAllowed(ctx, t, verb):
		c.skip(t.object, "you may not write them")
	case apierrors.IsNotFound(err) && c.files.Find(finding.RefTo(view.NamespaceKind, "", t.namespace)) != nil:
		c.skip(t.object, "their namespace does not exist yet")
	case !answered, apierrors.IsTooManyRequests(err), apierrors.IsServiceUnavailable(err),
		apierrors.IsTimeout(err), apierrors.IsConflict(err):
		c.skip(t.object, "the API server did not take the call")
	default:
		return err
	}
	return nil
}

// isAllowed tells a missing permission from a refusal by a webhook or a quota, which has the same status.
func (c *Client) isAllowed(ctx context.Context, t target, verb string) bool {
	// Nobody may grant more than they hold, so a Role's refusal says nothing about ODLM.
	if t.resource.Group == rbacv1.GroupName {
		return false
	}
	call := &authorizationv1.ResourceAttributes{
		Verb:      verb,
		Group:     t.resource.Group,
		Resource:  t.resource.Resource,
		Namespace: t.namespace,
	}
	if verb != "create" {
		call.Name = t.object.Name
	}
	review := &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: call},
	}
	answer, err := c.reviews.Create(ctx, review, metav1.CreateOptions{})
	return err == nil && answer.Status.Allowed
}
