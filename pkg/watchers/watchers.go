// Package watchers keeps informers for whatever is read through it, and maps
// each change to the subjects that have read the changed object.
//
// Each query has an informer of its own, which starts at the first read and
// stops soon after the last reader has lost interest. So a kind that is
// forbidden or not served holds up nothing else.
package watchers

import (
	"context"
	"errors"
	"sync"
	"time"
	"unique"

	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

var (
	// ErrLoading means that the informer has no answer from the server yet. The reader is woken when it has one.
	ErrLoading = errors.New("still loading")
	// ErrNotServed means that the cluster has no such API. The reader is woken if it arrives.
	ErrNotServed = errors.New("the API is not served")
	// ErrOverLimit means that the subject has used up Options.MostInformers.
	ErrOverLimit = errors.New("too many watches")
)

// Subject is an object on whose behalf others are read.
type Subject struct {
	Kind, Namespace, Name string
}

// Query selects objects.
type Query struct {
	Kind schema.GroupVersionKind
	// Namespace and Name pick from the informer's objects. Either may be empty, for all.
	Namespace, Name string
	// Labels and Fields are selectors that the server applies.
	Labels, Fields string
	// Subset is passed to Options.Decode, for a choice that no selector can make.
	Subset string
	// ClusterWide shares one informer among all namespaces.
	ClusterWide bool
	// Unwatchable is for an API that can only be listed. It is listed again every few minutes.
	Unwatchable bool
	// Revision, if set on an Unwatchable query, has it listed only once.
	// The caller changes it when the objects may have changed.
	Revision string
	// RelistFor, with a Revision, has it listed again at growing intervals for that long.
	// It is for a server that is slow to show a change.
	RelistFor time.Duration
}

// Options configure a Set.
type Options struct {
	// Decode turns an object's JSON into what is kept of it. A change that leaves the result equal wakes nobody.
	// An object for which it returns nil counts as absent.
	Decode func(kind schema.GroupVersionKind, subset string, raw []byte) (metav1.Object, error)
	// MostInformers, if set, limits those that one subject may read. It may always read those that are followed.
	MostInformers int
	// Wake gets the subjects that one change touches. It must not block. If it
	// is nil nothing is watched: each query is listed once, and reads wait for that.
	Wake func([]Subject)
	// Required lists the kinds for which ErrNotServed is an Outage, and not an answer.
	Required []schema.GroupVersionKind
	// Optional lists the kinds that many clusters never serve.
	// Such a kind is looked for again when it is read again, and otherwise rarely.
	// Once it has been listed, it counts as required.
	Optional []schema.GroupVersionKind
	// MayBeForbidden, if set, accepts the kinds that Health leaves out for as long as they have always been forbidden.
	MayBeForbidden func(schema.GroupKind) bool
}

// Set is the informers of one cluster. It is safe for concurrent use.
type Set struct {
	// Informers start at any read, and all of them end with this context.
	ctx       context.Context
	options   Options
	api       *api
	discovery *discovery
	// forbiddenRetries limits all informers together, because users choose how many there are.
	forbiddenRetries *rate.Limiter
	// inFlight limits the lists of a Set that does not watch.
	inFlight chan struct{}

	mutex     sync.Mutex
	informers map[informerKey]*informer
	interests map[unique.Handle[Subject]][]*topic
	// spareReadings is the empty list of the last Reader. The next one then need not grow its own.
	spareReadings []reading
}

// New returns a Set that works until ctx ends, and logs each failed call to the logger of ctx, at verbosity 1.
func New(ctx context.Context, config *rest.Config, options Options) (*Set, error) {
	api, err := newAPI(config, options.Wake != nil)
	if err != nil {
		return nil, err
	}
	const forbiddenPerSecond, forbiddenBurst, listsAtOnce = 2, 50, 64
	return &Set{
		ctx: ctx, options: options, api: api, discovery: newDiscovery(ctx, api),
		forbiddenRetries: rate.NewLimiter(forbiddenPerSecond, forbiddenBurst),
		inFlight:         make(chan struct{}, listsAtOnce),
		informers:        map[informerKey]*informer{}, interests: map[unique.Handle[Subject]][]*topic{},
	}, nil
}

// Follow starts the query's informer and never stops it. If changed is not
// nil, it is called for each object that is added, changed or deleted from then on, and must not block.
func (s *Set) Follow(query Query, changed func(namespace, name string)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	informer := s.informer(keyOf(query))
	informer.followed = true
	if changed != nil {
		informer.followers = append(informer.followers, changed)
	}
}

// informer needs the mutex.
func (s *Set) informer(key informerKey) *informer {
	if s.informers[key] == nil {
		s.informers[key] = startInformer(s, key)
		s.stopIfIdle(s.informers[key])
	}
	return s.informers[key]
}

// linger keeps an unused informer for a moment, because an object that keeps changing soon needs it again.
const linger = 10 * time.Second

func (s *Set) stopIfIdle(informer *informer) {
	if s.options.Wake == nil {
		return
	}
	time.AfterFunc(linger, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if !informer.followed && len(informer.topics) == 0 && s.informers[informer.key] == informer {
			delete(s.informers, informer.key)
			informer.stop()
		}
	})
}
