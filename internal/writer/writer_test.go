package writer_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/writer"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// scene is one request and its managers, on a fake clock. Each write is shown to every manager, as a watch would.
type scene struct {
	*testing.T
	mutex    sync.Mutex
	version  int
	stored   []metav1.Condition
	refusal  error
	calls    int
	managers []*manager
}

type manager struct {
	*writer.Writer
	reason string
}

func inScene(t *testing.T, test func(*scene)) {
	synctest.Test(t, func(t *testing.T) { test(&scene{T: t}) })
}

func verdict(reason string) *diagnose.Report {
	return &diagnose.Report{Conditions: []metav1.Condition{{
		Type:               conditions.Available,
		Status:             "True",
		Reason:             reason,
		LastTransitionTime: metav1.Now(),
	}}}
}

// start runs a manager whose verdict is the reason.
func (s *scene) start(reason string) *manager {
	m := &manager{Writer: writer.New(s.store, nil, 0), reason: reason}
	go m.Run(s.Context())
	s.edit(func() { s.managers = append(s.managers, m) })
	return m
}

func (s *scene) request(name string) *odlm.Request {
	status, err := json.Marshal(map[string]any{"conditions": s.stored})
	require.NoError(s, err)
	return &odlm.Request{
		ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: strconv.Itoa(s.version)},
		Status:     odlm.RequestStatus{Stored: conditions.Read(status)},
	}
}

func (s *scene) edit(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
	for _, m := range s.managers {
		m.Offer(s.Context(), s.request("services"), verdict(m.reason))
	}
}

func (s *scene) store(_ context.Context, _ *odlm.Request, want []metav1.Condition) error {
	time.Sleep(10 * time.Millisecond)
	s.mutex.Lock()
	s.calls++
	refusal := s.refusal
	s.mutex.Unlock()
	if refusal == nil {
		s.edit(func() {
			s.version++
			s.stored = want
		})
	}
	return refusal
}

func (s *scene) refuse(err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.refusal = err
}

// after lets time pass, and returns the stored reason and the number of calls in that time.
func (s *scene) after(d time.Duration) (reason string, calls int) {
	time.Sleep(d)
	synctest.Wait()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	calls = s.calls
	s.calls = 0
	if len(s.stored) > 0 {
		reason = s.stored[0].Reason
	}
	return reason, calls
}

func TestUnchangedVerdictIsWrittenOnce(t *testing.T) {
	inScene(t, func(s *scene) {
		s.start("A")
		reason, calls := s.after(time.Hour)
		assert.Equal(s, "A", reason)
		assert.Equal(s, 1, calls)
	})
}

func TestOneErrorDoesNotStopLaterWrites(t *testing.T) {
	for _, err := range []error{
		apierrors.NewNotFound(schema.GroupResource{}, "services"),
		apierrors.NewConflict(schema.GroupResource{}, "services", errors.New("from a proxy")),
		apierrors.NewInternalError(errors.New("etcd is full")),
	} {
		inScene(t, func(s *scene) {
			s.refuse(err)
			s.start("A")
			_, calls := s.after(10 * time.Minute)
			assert.Less(s, calls, 30, err)
			s.refuse(nil)
			reason, _ := s.after(31 * time.Second)
			assert.Equal(s, "A", reason, err)
		})
	}
}

func TestConflictIsRetriedAsSoonAsTheNewVersionArrives(t *testing.T) {
	inScene(t, func(s *scene) {
		s.refuse(apierrors.NewConflict(schema.GroupResource{}, "services", errors.New("changed")))
		s.start("A")
		_, calls := s.after(time.Second)
		assert.Equal(s, 1, calls)
		s.edit(func() {
			s.version++
			s.refusal = nil
		})
		reason, _ := s.after(time.Second)
		assert.Equal(s, "A", reason)
	})
}

func TestDeletedRequestIsNotRetried(t *testing.T) {
	inScene(t, func(s *scene) {
		s.refuse(apierrors.NewNotFound(schema.GroupResource{}, "services"))
		m := s.start("A")
		s.after(time.Second)
		m.Forget(types.NamespacedName{Name: "services"})
		_, calls := s.after(time.Hour)
		assert.Zero(s, calls)
	})
}

func TestRefusedWritesAreLimitedTogether(t *testing.T) {
	inScene(t, func(s *scene) {
		s.refuse(apierrors.NewTooManyRequests("slow down", 0))
		m := s.start("A")
		for i := range 1000 {
			m.Offer(s.Context(), s.request(fmt.Sprint(i)), verdict("A"))
		}
		_, calls := s.after(5 * time.Second)
		assert.LessOrEqual(s, calls, 75)
	})
}

func TestTwoManagersDoNotFight(t *testing.T) {
	inScene(t, func(s *scene) {
		first := s.start("A")
		s.after(time.Second)
		s.start("B")
		reason, calls := s.after(50 * time.Second)
		assert.Equal(s, "B", reason)
		assert.Equal(s, 1, calls)

		_, calls = s.after(48 * time.Hour)
		assert.Less(s, calls, 20, "the waits grow to a day")

		s.edit(func() { first.reason = "C" })
		reason, calls = s.after(time.Minute)
		assert.Equal(s, "C", reason, "news is written even while the manager yields")
		assert.Equal(s, 1, calls)
	})
}

func TestConditionsAreRestoredAfterTheOtherManagerHasGone(t *testing.T) {
	inScene(t, func(s *scene) {
		s.start("A")
		s.after(time.Second)
		s.edit(func() {
			s.version++
			s.stored = verdict("B").Conditions
		})
		reason, _ := s.after(61 * time.Second)
		assert.Equal(s, "A", reason)

		s.edit(func() {
			s.version++
			s.stored = nil
		})
		reason, _ = s.after(time.Second)
		assert.Equal(s, "A", reason, "conditions that are removed are not another manager's")
	})
}

func TestOldODLMThatPutsBackOurEarlierVerdictIsNoRival(t *testing.T) {
	inScene(t, func(s *scene) {
		m := s.start("A")
		for _, next := range []string{"B", "C", "D"} {
			before, _ := s.after(time.Second)
			s.edit(func() { m.reason = next })
			s.after(time.Second)
			s.edit(func() {
				s.version++
				s.stored = verdict(before).Conditions
			})
			reason, _ := s.after(time.Second)
			assert.Equal(s, next, reason)
			s.edit(func() { m.reason = next + "2" })
		}
	})
}

func TestYieldIsShortAgainAfterALongPeace(t *testing.T) {
	inScene(t, func(s *scene) {
		s.start("A")
		for i := range 3 {
			s.after(2 * time.Hour)
			s.edit(func() {
				s.version++
				s.stored = verdict(strconv.Itoa(i)).Conditions
			})
			reason, _ := s.after(61 * time.Second)
			assert.Equal(s, "A", reason)
		}
	})
}
