// Package repair carries out the actions of a remedy, as the person who runs the plugin. The manager never uses it.
package repair

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// ErrMoved means that an object is no longer the one that the steps were made for.
var ErrMoved = errors.New("the cluster has changed since the steps were made")

// ErrStillDeleting means that the deletion was accepted, and that a finalizer still holds the object.
var ErrStillDeleting = errors.New("a finalizer still holds the object")

// ErrNotCreated means that ODLM has not created, in time, the object that a step waits for.
var ErrNotCreated = errors.New("ODLM has not created it in time, or OLM has not acted on it")

const pollInterval = 500 * time.Millisecond

// deletionWait is how long a step waits for its object to go.
const deletionWait = time.Minute

// Repair is a list of actions, and the objects as they were before the first.
type Repair struct {
	actions []remedy.Action
	objects dynamic.Interface
	reviews authorizationclient.SelfSubjectAccessReviewInterface
	// before has an entry for each action.
	// It is nil for an object that is to be deleted and is gone already, or that is still awaited.
	before []*unstructured.Unstructured
}

// New prepares the actions, and calls no API.
func New(config *rest.Config, actions []remedy.Action) (*Repair, error) {
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	authorization, err := authorizationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Repair{actions: actions, objects: objects, reviews: authorization.SelfSubjectAccessReviews()}, nil
}

func (r *Repair) resource(action remedy.Action) dynamic.ResourceInterface {
	return r.objects.Resource(action.Resource()).Namespace(action.Namespace)
}

// CheckPermissions names every call that would be forbidden, so that a repair never stops half-way for that.
func (r *Repair) CheckPermissions(ctx context.Context) error {
	var missing []string
	for _, action := range r.actions {
		read := authorizationv1.ResourceAttributes{
			Verb:      "get",
			Group:     action.Kind.Group,
			Resource:  action.Resource().Resource,
			Namespace: action.Namespace,
			Name:      action.Name,
		}
		write := read
		write.Verb = "patch"
		if action.Deletes() {
			write.Verb = "delete"
		} else if action.Verb == remedy.PatchStatus {
			write.Subresource = "status"
		}
		for _, call := range []authorizationv1.ResourceAttributes{read, write} {
			review, err := r.reviews.Create(ctx,
				&authorizationv1.SelfSubjectAccessReview{
					Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &call},
				}, metav1.CreateOptions{})
			if err != nil {
				return fmt.Errorf("cannot check the permissions: %w", err)
			}
			if !review.Status.Allowed {
				missing = append(missing,
					call.Verb+" "+path.Join(action.Resource().GroupResource().String(), call.Subresource)+
						" in namespace "+action.Namespace)
			}
		}
	}
	slices.Sort(missing)
	if len(missing) > 0 {
		return fmt.Errorf("you have no permission to %s", strings.Join(slices.Compact(missing), ", or to "))
	}
	return nil
}

// Read fetches the whole objects. The actions are then guarded by what it has read.
func (r *Repair) Read(ctx context.Context) error {
	r.before = make([]*unstructured.Unstructured, len(r.actions))
	for i, action := range r.actions {
		if action.Awaited {
			continue
		}
		object, err := r.resource(action).Get(ctx, action.Name, metav1.GetOptions{})
		gone := apierrors.IsNotFound(err)
		switch {
		case gone && action.UID == "" && action.Deletes():
			continue
		case gone, err == nil && action.UID != "" && object.GetUID() != action.UID:
			return moved(action)
		case err != nil:
			return err
		}
		r.before[i] = object
	}
	return nil
}

func moved(action remedy.Action) error {
	return fmt.Errorf("%w: %s has changed or is gone", ErrMoved, action.Object())
}

// Run carries out one action, by its place in the list. It needs Read first.
func (r *Repair) Run(ctx context.Context, i int) (err error) {
	action := r.actions[i]
	if action.Awaited {
		r.before[i], err = r.await(ctx, action)
		if err != nil {
			return err
		}
	}
	before := r.before[i]
	switch {
	case before == nil:
		return nil
	case action.Deletes():
		err = r.delete(ctx, action, before.GetUID())
	default:
		err = r.patch(ctx, action, before)
	}
	return explain(action, err)
}

// await waits for the Subscription that ODLM creates.
// Before a patch of its status it also waits for OLM, whose first resolution would overwrite that.
func (r *Repair) await(ctx context.Context, action remedy.Action) (sub *unstructured.Unstructured, err error) {
	patchesStatus := action.Verb == remedy.PatchStatus
	err = wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (done bool, err error) {
		sub, err = r.resource(action).Get(ctx, action.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return false, nil
		}
		return err == nil && (!patchesStatus || resolutionEnded(sub)), err
	})
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("%s: %w", action.Object(), ErrNotCreated)
	case err != nil:
		return nil, err
	case patchesStatus && targetOf(sub).csv != "" && targetOf(sub).csv != wantedCSV(action):
		// OLM has begun to install another version, which the patch would make an orphan.
		return nil, moved(action)
	default:
		return sub, nil
	}
}

func explain(action remedy.Action, err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return moved(action)
	}
	return err
}

// delete waits until the object is gone, as kubectl does, because the next step may depend on that.
func (r *Repair) delete(ctx context.Context, action remedy.Action, uid types.UID) error {
	policy := metav1.DeletePropagationBackground
	if action.Verb == remedy.DeleteAndOrphan {
		policy = metav1.DeletePropagationOrphan
	}
	err := r.resource(action).Delete(ctx, action.Name, metav1.DeleteOptions{
		PropagationPolicy: &policy,
		Preconditions:     &metav1.Preconditions{UID: &uid},
	})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, pollInterval, deletionWait, true, func(context.Context) (bool, error) {
		object, err := r.resource(action).Get(ctx, action.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return true, nil
		}
		return err == nil && object.GetUID() != uid, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return fmt.Errorf("%s is not gone after %s: %w", action.Object(), deletionWait, ErrStillDeleting)
	}
	return err
}

// patch reads the object again, because OLM may write it in answer to an earlier step.
// It must be the same object, with the same spec.
// A plan must not have changed at all: that would mean that someone else has retried it.
func (r *Repair) patch(ctx context.Context, action remedy.Action, before *unstructured.Unstructured) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		now, err := r.resource(action).Get(ctx, action.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if now.GetUID() != before.GetUID() || now.GetGeneration() != before.GetGeneration() ||
			(action.Kind == view.InstallPlanKind && now.GetResourceVersion() != before.GetResourceVersion()) {
			return moved(action)
		}
		patchType, patch, err := action.PatchAt(now.GetResourceVersion())
		if err != nil {
			return err
		}
		var subresources []string
		if action.Verb == remedy.PatchStatus {
			subresources = []string{"status"}
		}
		_, err = r.resource(action).Patch(ctx, action.Name, patchType, patch,
			metav1.PatchOptions{FieldManager: "kubectl-opreq"}, subresources...)
		return err
	})
}
