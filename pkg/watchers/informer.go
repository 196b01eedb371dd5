package watchers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
)

type informerKey struct {
	kind                      schema.GroupVersionKind
	namespace, labels, fields string
	revision, subset          string
	relistFor                 time.Duration
	unwatchable, discoverOnly bool
}

// anyVersion reports whether the informer only asks if some version of the kind is served.
func (k informerKey) anyVersion() bool { return k.discoverOnly && k.kind.Version == "" }

func keyOf(query Query) informerKey {
	key := informerKey{
		kind:        query.Kind,
		labels:      query.Labels,
		fields:      query.Fields,
		revision:    query.Revision,
		subset:      query.Subset,
		relistFor:   query.RelistFor,
		unwatchable: query.Unwatchable,
	}
	if !query.ClusterWide {
		key.namespace = query.Namespace
	}
	return key
}

// informer keeps the objects of one query. The Set's mutex guards the fields from topics on.
type informer struct {
	set  *Set
	key  informerKey
	stop context.CancelFunc
	done chan struct{}
	// missed is signalled by each read that gets ErrNotServed.
	missed chan struct{}

	topics        map[types.NamespacedName]*topic
	followed      bool
	followers     []func(namespace, name string)
	clusterScoped bool
	// shelves is nil until a list succeeds.
	shelves map[string]shelf
	err     error
	// outage lasts from a failed call until a list succeeds, and failing until a watch works too.
	outage, failing *Outage
	// refused is set by a 403 or a 404, either of which can mean that the CRD is gone.
	refused bool
}

const (
	// slowAnswer is how long a call may go unanswered before that counts as a failure. The call goes on.
	slowAnswer = 10 * time.Second
	// The API server ends a list after a minute.
	listTimeout  = 75 * time.Second
	relistPeriod = 2 * time.Minute

	firstRetry = 200 * time.Millisecond
	// A retry waits up to quickRetry if it costs the server little, and otherwise up to slowRetry.
	quickRetry    = 5 * time.Second
	slowRetry     = 30 * time.Second
	optionalRetry = 10 * time.Minute
	healthyPeriod = time.Minute
)

func startInformer(set *Set, key informerKey) *informer {
	ctx, stop := context.WithCancel(set.ctx)
	i := &informer{
		set:    set,
		key:    key,
		stop:   stop,
		done:   make(chan struct{}),
		missed: make(chan struct{}, 1),
		topics: map[types.NamespacedName]*topic{},
		err:    ErrLoading,
	}
	go func() {
		defer close(i.done)
		defer stop()
		if set.api.watching {
			i.run(ctx)
		} else {
			set.inFlight <- struct{}{}
			_ = i.listOnce(ctx) // Readers get the error.
			<-set.inFlight
		}
	}()
	return i
}

func (i *informer) run(ctx context.Context) {
	attempt := i.listOnce
	if !i.key.unwatchable && !i.key.discoverOnly {
		attempt = i.newListAndWatch()
	}
	// A CRD that is being deleted still shows for a moment, so the answer for any version is never final.
	anyVersion := i.key.anyVersion()
	delay := firstRetry
	started := time.Now()
	for {
		began := time.Now()
		err := attempt(ctx)
		if ctx.Err() != nil ||
			(err == nil && !anyVersion &&
				(i.key.discoverOnly || (i.key.revision != "" && began.Sub(started) >= i.key.relistFor))) {
			return
		}
		if time.Since(began) > healthyPeriod || delay == relistPeriod {
			delay = firstRetry
		}
		delay = i.nextDelay(delay, err)
		if err == nil && (i.key.relistFor > 0 || anyVersion) {
			delay = min(max(time.Since(started)/2, time.Second), time.Minute)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait.Jitter(delay, 0.1)):
		}
		if errors.Is(err, ErrNotServed) && slices.Contains(i.set.options.Optional, i.key.kind) && !i.inOutage() {
			select {
			case <-ctx.Done():
				return
			case <-i.missed:
			case <-time.After(optionalRetry):
			}
		}
		if apierrors.IsForbidden(err) && i.set.forbiddenRetries.Wait(ctx) != nil {
			return
		}
	}
}

func (i *informer) nextDelay(last time.Duration, err error) time.Duration {
	seconds, _ := apierrors.SuggestsClientDelay(err)
	_, watchFailed := errors.AsType[watchError](err)
	longest := quickRetry
	switch {
	case i.key.unwatchable && !i.inOutage() && !errors.Is(err, ErrNotServed):
		return relistPeriod
	case i.key.unwatchable, watchFailed, apierrors.IsForbidden(err):
		longest = slowRetry
	}
	return max(min(2*last, longest), min(time.Duration(seconds)*time.Second, slowRetry))
}

// open finds the query's resource and starts a call on it. It returns no body if the informer only discovers.
func (i *informer) open(ctx context.Context, options metav1.ListOptions) (body io.ReadCloser, err error) {
	began := time.Now()
	if i.set.api.watching {
		slow := time.AfterFunc(slowAnswer, func() { i.fail(errNoAnswer, began) })
		defer slow.Stop()
	}
	i.set.mutex.Lock()
	recheck := i.refused || i.key.discoverOnly
	i.set.mutex.Unlock()

	resource, err := i.set.discovery.find(i.key.kind, recheck)
	if i.key.anyVersion() {
		resource, err = i.set.discovery.findAnyVersion(i.key.kind.GroupKind())
	}
	if err == nil && !i.key.discoverOnly {
		body, err = i.set.api.open(ctx, i.key, resource, options)
	}
	if err != nil {
		i.fail(err, time.Now())
	}

	i.set.mutex.Lock()
	defer i.set.mutex.Unlock()
	i.refused = apierrors.IsForbidden(err) || errors.Is(err, ErrNotServed)
	if err == nil {
		i.clusterScoped = !resource.Namespaced
	}
	return body, err
}

func (i *informer) list(ctx context.Context, options metav1.ListOptions) (*metainternal.List, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, listTimeout, errNoAnswer)
	defer cancel()
	list := &metainternal.List{}
	body, err := i.open(ctx, options)
	if body == nil {
		return list, err
	}
	defer func() { _ = body.Close() }()
	if err := readList(json.NewDecoder(body), list, i.decode); err != nil {
		err = fmt.Errorf("reading the list: %w", cmp.Or(context.Cause(ctx), err))
		i.fail(err, time.Now())
		return nil, err
	}
	return list, nil
}

func (i *informer) listOnce(ctx context.Context) error {
	list, err := i.list(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	entries := make([]any, len(list.Items))
	for n, item := range list.Items {
		entries[n] = item
	}
	return i.Replace(entries, "")
}

// plainLists keeps the reflector from streaming lists, which older servers refuse with an error.
type plainLists struct{}

func (plainLists) IsWatchListSemanticsUnSupported() bool { return true }

// newListAndWatch keeps one reflector for all tries, so that a later list is never older than what was seen.
func (i *informer) newListAndWatch() func(context.Context) error {
	source := cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return i.list(ctx, options)
		},
		WatchFuncWithContext: i.watch,
	}, plainLists{})
	backoff := wait.Backoff{Duration: firstRetry, Factor: 2, Jitter: 0.1, Steps: 10, Cap: quickRetry}
	reflector := cache.NewReflectorWithOptions(source, nil, i, cache.ReflectorOptions{
		TypeDescription: i.key.kind.Kind,
		Backoff:         &backoff,
	})
	return func(ctx context.Context) error {
		// The reflector would log each failure of each informer.
		if err := reflector.ListAndWatchWithContext(logr.NewContext(ctx, logr.Discard())); err != nil ||
			ctx.Err() != nil {
			return err
		}
		if !i.inOutage() {
			i.fail(errWatchEnded, time.Now())
		}
		return watchError{errWatchEnded}
	}
}
