// Package events sends Events, and retries them for as long as an Event lives.
// client-go's own recorder drops an object's 26th Event, merges different
// messages, and gives up on any error that the server answers with.
package events

import (
	"math"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"
	recordutil "k8s.io/client-go/tools/record/util"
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
	// Unless, if set, keeps a Warning from being sent if the API server has that earlier one.
	Unless *Earlier
}

const (
	// A Normal Event is dropped while this many Events of both types wait.
	roomForNormal = 10000
	// A Warning is dropped only while this many Warnings wait.
	roomForWarnings = 20000
)

// Sender delivers Events. It is safe for concurrent use.
type Sender struct {
	// Now dates the Events. It may be replaced before the first is sent.
	Now func() time.Time

	client     typedcorev1.EventsGetter
	component  string
	correlator *record.EventCorrelator
	queue      priorityqueue.PriorityQueue[*delivery]

	mutex sync.Mutex
	// flows counts the waiting Events of each flow.
	flows            map[string]int
	waiting, dropped tally
	lastSent         time.Time
	stopped          bool
	delivered        map[string]*delivered
}

type tally struct{ warnings, normal int }

func (t *tally) add(warning bool, count int) {
	if warning {
		t.warnings += count
	} else {
		t.normal += count
	}
}

func (t *tally) total() int { return t.warnings + t.normal }

// NewSender returns a Sender whose Events name component as their source. Run it to deliver them.
func NewSender(client typedcorev1.EventsGetter, component string) *Sender {
	const remembered = 512
	return &Sender{
		Now:    time.Now,
		client: client, component: component, flows: map[string]int{}, delivered: map[string]*delivered{},
		correlator: record.NewEventCorrelatorWithOptions(record.CorrelatorOptions{
			LRUCacheSize: remembered, BurstSize: math.MaxInt32, QPS: math.MaxInt32,
			// Only an exact repeat is counted on an earlier Event.
			KeyFunc: func(event *corev1.Event) (string, string) {
				group, message := record.EventAggregatorByReasonFunc(event)
				return group + message, message
			},
		}),
		queue: priorityqueue.New("events", func(o *priorityqueue.Opts[*delivery]) {
			o.RateLimiter = workqueue.NewTypedItemExponentialFailureRateLimiter[*delivery](100*time.Millisecond,
				10*time.Second)
		}),
	}
}

// Send queues an Event. It never waits. The Event
// is dropped if the backlog is very long, Normal Events first, or if Run has ended.
func (s *Sender) Send(event Event) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.stopped || s.waiting.warnings >= roomForWarnings || (!event.Warning && s.waiting.total() >= roomForNormal) {
		s.dropped.add(event.Warning, 1)
		return
	}
	s.waiting.add(event.Warning, 1)
	s.flows[event.Flow]++
	d := &delivery{event: s.build(event), earlier: event.Unless, flow: event.Flow, priority: -s.flows[event.Flow]}
	// If a repeat's patch cannot be made, it goes as a new Event.
	if result, err := s.correlator.EventCorrelate(d.event); err == nil && !result.Skip {
		d.event = result.Event
		d.patch = result.Patch
	}
	s.queue.AddWithOpts(priorityqueue.AddOpts{Priority: new(d.priority)}, d)
}

// Dropped counts the Events that were given up since the Sender was made.
func (s *Sender) Dropped() (warnings, normal int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.dropped.warnings, s.dropped.normal
}

// build needs the mutex.
func (s *Sender) build(event Event) *corev1.Event {
	// An Event's name holds its time, so no two may have the same.
	now := s.Now().Round(0)
	if !now.After(s.lastSent) {
		now = s.lastSent.Add(time.Nanosecond)
	}
	s.lastSent = now
	built := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Name:      recordutil.GenerateEventName(event.About.Name, now.UnixNano()),
			Namespace: event.About.Namespace,
		},
		InvolvedObject: event.About, Type: corev1.EventTypeNormal, Reason: event.Reason, Message: event.Message,
		Source: corev1.EventSource{Component: s.component}, ReportingController: s.component,
		FirstTimestamp: metav1.NewTime(now), LastTimestamp: metav1.NewTime(now), Count: 1,
	}
	if built.Namespace == "" {
		built.Namespace = metav1.NamespaceDefault
	}
	if event.Warning {
		built.Type = corev1.EventTypeWarning
	}
	return built
}

func (s *Sender) backlog() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.waiting.total()
}

func (s *Sender) finish(d *delivery, delivered bool) {
	s.queue.Forget(d)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.flows[d.flow]--
	if s.flows[d.flow] == 0 {
		delete(s.flows, d.flow)
	}
	s.waiting.add(d.isWarning(), -1)
	if !delivered {
		s.dropped.add(d.isWarning(), 1)
	}
}

// stop drops what is left, and returns how much that is.
func (s *Sender) stop() (unsent int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stopped = true
	s.dropped.warnings += s.waiting.warnings
	s.dropped.normal += s.waiting.normal
	return s.waiting.total()
}
