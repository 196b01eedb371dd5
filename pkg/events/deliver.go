package events

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

const (
	workers        = 4
	attemptTimeout = 15 * time.Second
	drainTimeout   = 5 * time.Second
	eventLifetime  = time.Hour
)

type delivery struct {
	event *corev1.Event
	// patch is set if the Event repeats an earlier one.
	patch    []byte
	flow     string
	priority int
}

// Run delivers Events until ctx ends, and then for a few seconds more if any are left. It logs to the logger of ctx.
func (s *Sender) Run(ctx context.Context) {
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for d, shutdown := s.queue.Get(); !shutdown; d, shutdown = s.queue.Get() {
				s.attempt(sending, d)
				s.queue.Done(d)
			}
		})
	}
	<-ctx.Done()
	drained := func(context.Context) (bool, error) { return len(s.backlog) == 0, nil }
	if wait.PollUntilContextTimeout(sending, 20*time.Millisecond, drainTimeout, true, drained) != nil {
		logr.FromContextOrDiscard(ctx).Info("Stopping with Events unsent", "count", len(s.backlog))
	}
	stopSending()
	s.broadcaster.Shutdown()
	s.queue.ShutDown()
	running.Wait()
}

func (s *Sender) attempt(ctx context.Context, d *delivery) {
	logger := logr.FromContextOrDiscard(ctx)
	switch err := s.write(ctx, d); {
	case err == nil, apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// It is delivered, perhaps by a try whose answer was lost, or its namespace is going or gone.
		s.finish(d)
	case apierrors.IsInvalid(err), time.Since(d.event.LastTimestamp.Time) > eventLifetime:
		logger.Error(err, "Giving up on an Event", "namespace", d.event.Namespace, "name", d.event.InvolvedObject.Name, "reason", d.event.Reason)
		s.finish(d)
	default:
		// One line for a flow, not one for each of its thousand Events.
		if s.queue.NumRequeues(d) == 0 && d.priority == -1 && ctx.Err() == nil {
			logger.Error(err, "Cannot send an Event; will retry", "namespace", d.event.Namespace, "reason", d.event.Reason)
		}
		s.queue.AddWithOpts(priorityqueue.AddOpts{RateLimited: true, Priority: &d.priority}, d)
	}
}

func (s *Sender) write(ctx context.Context, d *delivery) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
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
