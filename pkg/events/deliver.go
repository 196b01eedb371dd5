package events

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	"github.com/opreqstatus/opreq-status/internal/brake"
)

const (
	workers        = 4
	attemptTimeout = 15 * time.Second
	drainTimeout   = 5 * time.Second
	// A Warning is retried for as long as the API server would keep it.
	warningLifetime = time.Hour
	normalLifetime  = 5 * time.Minute
)

type delivery struct {
	event *corev1.Event
	// patch is set if the Event repeats an earlier one.
	patch    []byte
	earlier  *Earlier
	flow     string
	priority int
}

func (d *delivery) isWarning() bool { return d.event.Type == corev1.EventTypeWarning }

// Run delivers Events until ctx ends, and then for a few seconds more if any are left. It logs to the logger of ctx.
func (s *Sender) Run(ctx context.Context) {
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	failures := brake.New()
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for d, shutdown := s.queue.Get(); !shutdown; d, shutdown = s.queue.Get() {
				err := s.attempt(sending, d)
				s.queue.Done(d)
				if err != nil {
					failures.Failed(sending, err, "Cannot send an Event", "namespace",
						d.event.Namespace, "reason", d.event.Reason)
				}
			}
		})
	}
	<-ctx.Done()
	// An error here means that Events are left, and they are counted below.
	_ = wait.PollUntilContextTimeout(sending, 20*time.Millisecond, drainTimeout, true,
		func(context.Context) (bool, error) { return s.backlog() == 0, nil })
	stopSending()
	s.queue.ShutDown()
	running.Wait()
	if unsent := s.stop(); unsent > 0 {
		logr.FromContextOrDiscard(ctx).Info("Stopping with Events unsent", "count", unsent)
	}
}

// attempt returns the error of a call that should not have failed.
func (s *Sender) attempt(ctx context.Context, d *delivery) error {
	if s.givesUpOn(d) {
		s.finish(d, false)
		return nil
	}
	err := s.write(ctx, d)
	switch {
	case err == nil, apierrors.IsAlreadyExists(err):
		// It exists already if the answer to an earlier try was lost.
		s.finish(d, true)
		return nil
	case apierrors.IsNotFound(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// No Event can be created in a namespace that is deleted or terminating.
		s.finish(d, false)
		return nil
	case apierrors.IsInvalid(err):
		s.finish(d, false)
	default:
		s.queue.AddWithOpts(priorityqueue.AddOpts{RateLimited: true, Priority: new(retryPriority(d))}, d)
	}
	return err
}

func (s *Sender) givesUpOn(d *delivery) bool {
	age := s.Now().Sub(d.event.LastTimestamp.Time)
	if d.isWarning() {
		return age > warningLifetime
	}
	return age > normalLifetime || s.backlog() > roomForNormal
}

// retryPriority puts retries after all first tries, and Warnings first among them. Within each type
// they take turns, so Events that one namespace refuses for ever do not hold up the rest.
func retryPriority(d *delivery) int {
	if d.isWarning() {
		return math.MinInt32 + 1
	}
	return math.MinInt32
}

func (s *Sender) write(ctx context.Context, d *delivery) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	if found, err := s.wasDelivered(ctx, d); found || err != nil {
		return err
	}
	client := s.client.Events(d.event.Namespace)
	if d.patch != nil {
		_, err := client.Patch(ctx, d.event.Name, types.StrategicMergePatchType, d.patch, metav1.PatchOptions{})
		if !apierrors.IsNotFound(err) {
			return err
		}
	}
	_, err := client.Create(ctx, d.event, metav1.CreateOptions{})
	return err
}
