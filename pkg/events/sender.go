// Package events sends Events through client-go's tools/record without losing
// any. On its own that package drops an object's 26th Event, merges unlike
// messages, and gives up on any error that the server answers with.
package events

import (
	"context"
	"math"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

// Event is one Event to send.
type Event struct {
	// About needs the object's UID, by which `kubectl describe` finds its Events.
	About           corev1.ObjectReference
	Warning         bool
	Reason, Message string
	// Flow groups the Events of one cause. A flow with a long backlog does not hold up the others.
	Flow string
}

const (
	// The broadcaster drops what does not fit its queue of 1,000, so fewer than that are ever in it.
	broadcasterRoom = 500
	maxBacklog      = 20000
	flowAnnotation  = "flow"
)

// Sender delivers Events, and retries each for as long as an Event lives.
type Sender struct {
	client      typedcorev1.EventsGetter
	broadcaster record.EventBroadcaster
	recorder    record.EventRecorder
	correlator  *record.EventCorrelator
	queue       priorityqueue.PriorityQueue[*delivery]

	// Each holds a token for an Event that is in the broadcaster, or not yet delivered.
	inBroadcaster, backlog chan struct{}

	mutex sync.Mutex
	flows map[string]int
}

// NewSender returns a Sender whose Events name component as their source. Run it to deliver them.
func NewSender(client typedcorev1.EventsGetter, component string) *Sender {
	const remembered = 512
	s := &Sender{
		client:      client,
		broadcaster: record.NewBroadcaster(),
		correlator: record.NewEventCorrelatorWithOptions(record.CorrelatorOptions{
			LRUCacheSize: remembered, BurstSize: math.MaxInt32, QPS: math.MaxInt32,
			// Only an exact repeat is counted on an earlier Event.
			KeyFunc: func(event *corev1.Event) (string, string) {
				group, message := record.EventAggregatorByReasonFunc(event)
				return group + message, message
			},
		}),
		queue: priorityqueue.New("events", func(o *priorityqueue.Opts[*delivery]) {
			o.RateLimiter = workqueue.NewTypedItemExponentialFailureRateLimiter[*delivery](100*time.Millisecond, 10*time.Second)
		}),
		inBroadcaster: make(chan struct{}, broadcasterRoom),
		backlog:       make(chan struct{}, maxBacklog),
		flows:         map[string]int{},
	}
	s.recorder = s.broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: component})
	s.broadcaster.StartEventWatcher(s.enqueue)
	return s
}

// Send queues an Event. Behind a very long backlog a Warning waits for room,
// until ctx ends, and a Normal Event is dropped.
func (s *Sender) Send(ctx context.Context, event Event) {
	eventType := corev1.EventTypeWarning
	if !event.Warning {
		if eventType = corev1.EventTypeNormal; len(s.backlog) > maxBacklog/2 {
			return
		}
	}
	for _, room := range []chan struct{}{s.backlog, s.inBroadcaster} {
		select {
		case room <- struct{}{}:
		case <-ctx.Done():
			return
		}
	}
	s.recorder.AnnotatedEventf(&event.About, map[string]string{flowAnnotation: event.Flow}, eventType, event.Reason, "%s", event.Message)
}

func (s *Sender) enqueue(recorded *corev1.Event) {
	defer func() { <-s.inBroadcaster }()
	event := *recorded
	event.Annotations = nil
	d := &delivery{event: &event, flow: recorded.Annotations[flowAnnotation]}
	// If a repeat's patch cannot be made, it goes as a new Event.
	if result, err := s.correlator.EventCorrelate(&event); err == nil && !result.Skip {
		d.event, d.patch = result.Event, result.Patch
	}
	s.mutex.Lock()
	s.flows[d.flow]++
	d.priority = -s.flows[d.flow]
	s.mutex.Unlock()
	s.queue.AddWithOpts(priorityqueue.AddOpts{Priority: &d.priority}, d)
}

func (s *Sender) finish(d *delivery) {
	s.queue.Forget(d)
	s.mutex.Lock()
	if s.flows[d.flow]--; s.flows[d.flow] == 0 {
		delete(s.flows, d.flow)
	}
	s.mutex.Unlock()
	<-s.backlog
}
