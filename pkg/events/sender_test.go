package events_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/opreqstatus/opreq-status/pkg/events"
)

// sink stores Events in memory, so that tests can run on a fake clock. test/e2e sends them to a real API server.
type sink struct {
	typedcorev1.EventInterface
	latency time.Duration

	mutex  sync.Mutex
	refuse func(*corev1.Event) error
	calls  int
	stored []*corev1.Event
}

func (s *sink) Events(string) typedcorev1.EventInterface { return s }

func (s *sink) Create(_ context.Context, event *corev1.Event, _ metav1.CreateOptions) (*corev1.Event, error) {
	time.Sleep(s.latency)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.calls++
	if s.refuse != nil && s.refuse(event) != nil {
		return nil, s.refuse(event)
	}
	s.stored = append(s.stored, event.DeepCopy())
	return event, nil
}

func (s *sink) Patch(
	_ context.Context,
	name string,
	_ types.PatchType,
	patch []byte,
	_ metav1.PatchOptions,
	_ ...string,
) (*corev1.Event, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	i := slices.IndexFunc(s.stored, func(e *corev1.Event) bool { return e.Name == name })
	if i < 0 {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
	}
	return s.stored[i], json.Unmarshal(patch, s.stored[i])
}

func (s *sink) refuseWith(refuse func(*corev1.Event) error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.refuse = refuse
}

// after lets time pass, and returns the number of creates and the Events so far.
func (s *sink) after(d time.Duration) (calls int, stored []*corev1.Event) {
	time.Sleep(d)
	synctest.Wait()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.calls, slices.Clone(s.stored)
}

func refuseAll(*corev1.Event) error { return apierrors.NewInternalError(errors.New("etcd is full")) }

func withSender(t *testing.T, test func(*testing.T, *events.Sender, *sink)) {
	synctest.Test(t, func(t *testing.T) {
		s := &sink{}
		sender := events.NewSender(s, "test")
		var running sync.WaitGroup
		running.Go(func() { sender.Run(t.Context()) })
		t.Cleanup(running.Wait)
		test(t, sender, s)
	})
}

func event(warning bool, namespace string, n int) events.Event {
	return events.Event{
		About:   corev1.ObjectReference{Kind: "Widget", Namespace: namespace, Name: "w", UID: "1"},
		Warning: warning, Reason: "Broken", Message: fmt.Sprint("message ", n), Flow: namespace,
	}
}

func sendMany(sender *events.Sender, warning bool, namespace string, count int) {
	for n := range count {
		sender.Send(event(warning, namespace, n))
	}
}

func dropped(sender *events.Sender) [2]int {
	warnings, normal := sender.Dropped()
	return [2]int{warnings, normal}
}

func TestEachMessageIsOneEventAndARepeatIsCounted(t *testing.T) {
	withSender(t, func(t *testing.T, sender *events.Sender, s *sink) {
		sendMany(sender, true, "a", 100)
		s.after(time.Second)
		sender.Send(event(true, "a", 7))
		_, stored := s.after(time.Second)
		require.Len(t, stored, 100)
		names := map[string]bool{}
		for _, e := range stored {
			names[e.Name] = true
			assert.Equal(t, e.Message == "message 7", e.Count == 2, e.Message)
		}
		assert.Len(t, names, 100)
		assert.Equal(t, "Warning test a", stored[0].Type+" "+stored[0].Source.Component+" "+stored[0].Namespace)
	})
}

func TestRefusedCallsAreLimitedAndNoWarningIsLost(t *testing.T) {
	withSender(t, func(t *testing.T, sender *events.Sender, s *sink) {
		s.refuseWith(refuseAll)
		sendMany(sender, true, "a", 1000)
		calls, _ := s.after(5 * time.Second)
		assert.LessOrEqual(t, calls, 75, "a burst of 20, then 10 a second")

		s.after(50 * time.Minute)
		s.refuseWith(nil)
		_, stored := s.after(11 * time.Second)
		assert.Len(t, stored, 1000)
		assert.Zero(t, dropped(sender))
	})
}

func TestNormalEventsAreGivenUpBeforeWarnings(t *testing.T) {
	withSender(t, func(t *testing.T, sender *events.Sender, s *sink) {
		s.refuseWith(refuseAll)
		sendMany(sender, true, "a", 1)
		sendMany(sender, false, "a", 2)
		s.after(6 * time.Minute)
		assert.Equal(t, [2]int{0, 2}, dropped(sender))
		s.after(time.Hour)
		assert.Equal(t, [2]int{1, 2}, dropped(sender))
	})
}

func TestFullBacklogNeverBlocks(t *testing.T) {
	withSender(t, func(t *testing.T, sender *events.Sender, s *sink) {
		s.refuseWith(refuseAll)
		began := time.Now()
		sendMany(sender, true, "a", 10000)
		sendMany(sender, false, "a", 5)
		assert.Equal(t, [2]int{0, 5}, dropped(sender))
		sendMany(sender, true, "b", 10003)
		assert.Equal(t, [2]int{3, 5}, dropped(sender))
		assert.Zero(t, time.Since(began), "the fake clock moves only if Send waits")
	})
}

func TestOneFlowHoldsUpNoOther(t *testing.T) {
	for name, refuse := range map[string]func(*corev1.Event) error{
		"a long flow": nil,
		"a refused flow": func(e *corev1.Event) error {
			if e.Namespace == "storm" {
				return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("quota"))
			}
			return nil
		},
	} {
		withSender(t, func(t *testing.T, sender *events.Sender, s *sink) {
			s.latency = 100 * time.Millisecond
			s.refuseWith(refuse)
			sendMany(sender, true, "storm", 1000)
			s.after(5 * time.Second)
			sendMany(sender, true, "quiet", 1)
			_, stored := s.after(time.Second)
			assert.True(t, slices.ContainsFunc(stored, func(e *corev1.Event) bool { return e.Namespace == "quiet" }),
				name)
		})
	}
}

func TestEventThatCanNeverBeCreatedIsTriedOnceAndCounted(t *testing.T) {
	terminating := apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("terminating"))
	terminating.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause}}
	for _, err := range []error{
		terminating,
		apierrors.NewNotFound(schema.GroupResource{}, "a"),
		apierrors.NewInvalid(schema.GroupKind{}, "", nil),
	} {
		withSender(t, func(t *testing.T, sender *events.Sender, s *sink) {
			s.refuseWith(func(*corev1.Event) error { return err })
			sendMany(sender, true, "a", 1)
			calls, _ := s.after(time.Minute)
			assert.Equal(t, 1, calls, err)
			assert.Equal(t, [2]int{1, 0}, dropped(sender), err)
		})
	}
}

func TestWhatIsLeftAtTheEndIsCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sender := events.NewSender(&sink{refuse: refuseAll}, "test")
		sendMany(sender, true, "a", 2)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		sender.Run(ctx)
		sendMany(sender, false, "a", 1)
		assert.Equal(t, [2]int{2, 1}, dropped(sender))
	})
}
