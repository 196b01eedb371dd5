package watchers

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

type informerKey struct {
	kind                      schema.GroupVersionKind
	namespace, labels, fields string
	unwatchable, discoverOnly bool
}

func keyOf(query Query) informerKey {
	key := informerKey{kind: query.Kind, labels: query.Labels, fields: query.Fields, unwatchable: query.Unwatchable}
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

	topics        map[types.NamespacedName]*topic
	followed      bool
	followers     []func(namespace, name string)
	clusterScoped bool
	shelves       map[string]shelf
	err           error
}

const (
	// slowAnswer is how long one query may keep its readers waiting, unless it is followed.
	slowAnswer    = 15 * time.Second
	listTimeout   = 5 * time.Minute
	relistPeriod  = 2 * time.Minute
	firstRetry    = 200 * time.Millisecond
	slowestRetry  = 5 * time.Second
	refusalRetry  = 30 * time.Second
	healthyPeriod = time.Minute
)

var errSlow = errors.New("the API server does not answer")

func startInformer(set *Set, key informerKey) *informer {
	ctx, stop := context.WithCancel(set.ctx)
	i := &informer{set: set, key: key, stop: stop, done: make(chan struct{}), topics: map[types.NamespacedName]*topic{}, err: ErrLoading}
	go func() {
		defer close(i.done)
		defer stop()
		if set.options.Wake == nil {
			_ = i.listOnce(ctx) // Readers get the error.
			return
		}
		slow := time.AfterFunc(slowAnswer, func() { i.giveUpWaiting() })
		defer slow.Stop()
		i.run(ctx)
	}()
	return i
}

func (i *informer) run(ctx context.Context) {
	logger := logr.FromContextOrDiscard(ctx).WithValues("kind", i.key.kind.GroupKind().String(), "namespace", i.key.namespace)
	delay, logged := firstRetry, ""
	for {
		began := time.Now()
		var err error
		if i.key.unwatchable || i.key.discoverOnly {
			err = i.listOnce(ctx)
		} else {
			err = i.listAndWatch(ctx)
		}
		if ctx.Err() != nil || (err == nil && i.key.discoverOnly) {
			return
		}
		if time.Since(began) > healthyPeriod {
			delay, logged = firstRetry, ""
		}
		if err != nil && !errors.Is(err, ErrNotServed) && err.Error() != logged {
			logged = err.Error()
			logger.Info("Cannot watch; will retry", "error", logged)
		}
		switch {
		case i.key.unwatchable && (err == nil || isRefusal(err)):
			delay = relistPeriod
		case apierrors.IsForbidden(err):
			delay = min(2*delay, refusalRetry)
		default:
			delay = min(2*delay, slowestRetry)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait.Jitter(delay, 0.1)):
		}
	}
}

// isRefusal tells the server's answer from a failure to get one.
func isRefusal(err error) bool { return errors.Is(err, ErrNotServed) || apierrors.IsForbidden(err) }

// fetch leaves the objects as they are while the server is away, for they are the best that is known.
func (i *informer) fetch(ctx context.Context) (*metainternal.List, error) {
	timeout := listTimeout
	if i.key.unwatchable || i.key.discoverOnly {
		timeout = 2 * slowAnswer
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	list, clusterScoped, err := i.set.api.list(ctx, i.key, i.decode)
	if err == nil {
		i.set.mutex.Lock()
		i.clusterScoped = clusterScoped
		i.set.mutex.Unlock()
	} else if isRefusal(err) || i.key.unwatchable || i.set.options.Wake == nil {
		i.replace(nil, err)
	}
	return list, err
}

func (i *informer) listOnce(ctx context.Context) error {
	list, err := i.fetch(ctx)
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

func (i *informer) listAndWatch(ctx context.Context) error {
	source := cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) { return i.fetch(ctx) },
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return i.set.api.watch(ctx, i.key, options, i.decode)
		},
	}, plainLists{})
	backoff := wait.Backoff{Duration: firstRetry, Factor: 2, Jitter: 0.1, Steps: 10, Cap: slowestRetry}
	options := cache.ReflectorOptions{TypeDescription: i.key.kind.Kind, Backoff: &backoff}
	return cache.NewReflectorWithOptions(source, nil, i, options).ListAndWatchWithContext(ctx)
}
