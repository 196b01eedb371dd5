package watchers

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// StaleAfter is how long a watch must fail before Health reports it.
	StaleAfter = 30 * time.Second
	// reconnectTime is how long a watch may take to come back before its readers are told.
	reconnectTime = 2 * time.Second
)

var (
	errNoAnswer   = errors.New("the API server does not answer")
	errWatchEnded = errors.New("the API server ended the watch")
)

// Outage is the error of a query that cannot be kept up to date. The objects
// that come with it are the last that were seen, if any. It ends with the next successful list.
type Outage struct {
	// Since is when the first call failed.
	Since time.Time
	Err   error
}

func (o *Outage) Error() string { return o.Err.Error() }

func (o *Outage) Unwrap() error { return o.Err }

// Health has an entry for each kind that is watched or listed now. The entry is nil, or
// the error of a query that has failed for StaleAfter. A kind that is not served has an entry only if it is required.
func (s *Set) Health() map[schema.GroupKind]error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	health := map[schema.GroupKind]error{}
	for key, informer := range s.informers {
		kind := key.kind.GroupKind()
		failing := informer.failing
		switch {
		case key.discoverOnly, health[kind] != nil,
			failing == nil && (errors.Is(informer.err, ErrNotServed) || apierrors.IsForbidden(informer.err)):
		case failing != nil && time.Since(failing.Since) >= StaleAfter:
			health[kind] = failing
		default:
			health[kind] = nil
		}
	}
	return health
}

// fail records that a call, which began at since, has failed.
func (i *informer) fail(err error, since time.Time) {
	if errors.Is(err, context.Canceled) {
		return
	}
	// The URL changes with each try, and adds nothing to the error.
	if call, ok := errors.AsType[*url.Error](err); ok {
		err = call.Err
	}
	logr.FromContextOrDiscard(i.set.ctx).V(1).Info("A call failed", "kind",
		i.key.kind.GroupKind().String(), "namespace", i.key.namespace, "error", err.Error())
	i.publish(func() ([]*topic, []types.NamespacedName) {
		i.failing = i.failing.continuedBy(err, since)
		if i.isAnswer(err) {
			mayBeForbidden := i.set.options.MayBeForbidden
			i.outage = nil
			if errors.Is(err, ErrNotServed) || (mayBeForbidden != nil && mayBeForbidden(i.key.kind.GroupKind())) {
				i.failing = nil
			}
			return i.replace(nil, err)
		}
		if i.outage == nil && i.set.api.watching {
			time.AfterFunc(time.Until(since.Add(reconnectTime)), func() { i.publish(i.showOutage) })
		}
		i.outage = i.outage.continuedBy(err, since)
		return i.showOutage()
	})
}

// continuedBy keeps the start, and keeps the message while the kind of error is the same,
// so that readers are not woken at each retry.
func (o *Outage) continuedBy(err error, since time.Time) *Outage {
	switch {
	case o == nil:
		return &Outage{Since: since, Err: err}
	case apierrors.ReasonForError(err) == apierrors.ReasonForError(o.Err) &&
		(!isOwnError(o.Err) || errors.Is(err, o.Err)):
		return o
	default:
		return &Outage{Since: o.Since, Err: err}
	}
}

func isOwnError(err error) bool {
	return errors.Is(err, errNoAnswer) || errors.Is(err, errWatchEnded) || errors.Is(err, ErrNotServed)
}

// isAnswer reports whether the error is a fact about the cluster, and not a loss of what was seen before.
// It needs the mutex.
func (i *informer) isAnswer(err error) bool {
	seenBefore := i.shelves != nil
	if errors.Is(err, ErrNotServed) {
		// The objects of a CRD are deleted with it. Those of an aggregated API are not.
		return !slices.Contains(i.set.options.Required, i.key.kind) &&
			(!seenBefore || (!i.key.unwatchable && !slices.Contains(i.set.options.Optional, i.key.kind)))
	}
	return apierrors.IsForbidden(err) && !seenBefore
}

// showOutage needs the mutex.
func (i *informer) showOutage() ([]*topic, []types.NamespacedName) {
	if i.outage == nil || (i.set.api.watching && time.Since(i.outage.Since) < reconnectTime) {
		return nil, nil
	}
	return i.replace(i.shelves, i.outage)
}

// listed ends an outage. It needs the mutex.
func (i *informer) listed() {
	i.outage = nil
	if i.key.unwatchable {
		i.failing = nil
	}
}

// watchWorks is called once a watch has stayed open for a moment.
func (i *informer) watchWorks() {
	i.set.mutex.Lock()
	defer i.set.mutex.Unlock()
	if i.outage == nil {
		i.failing = nil
	}
}

func (i *informer) inOutage() bool {
	i.set.mutex.Lock()
	defer i.set.mutex.Unlock()
	return i.outage != nil
}
