package events

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/pager"
)

// Earlier describes a Warning that an earlier process may have delivered,
// about the same object and with the same reason.
// Only the API server knows whether it did, because that process may have been killed.
type Earlier struct {
	// Since is the oldest time that counts.
	Since time.Time
	// Contains is a part of its message.
	Contains string
}

// A restart asks about many Warnings at once, so each namespace is listed once, and kept for this long.
const keepDeliveredFor = 5 * time.Minute

// delivered has one namespace's Warnings of the Sender's component, by the object that they are about.
type delivered struct {
	mutex    sync.Mutex
	warnings map[types.UID][]deliveredWarning
}

type deliveredWarning struct {
	reason, message string
	at              time.Time
}

func (s *Sender) deliveredIn(namespace string) *delivered {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.delivered[namespace] == nil {
		s.delivered[namespace] = &delivered{}
		time.AfterFunc(keepDeliveredFor, func() {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			delete(s.delivered, namespace)
		})
	}
	return s.delivered[namespace]
}

func (s *Sender) wasDelivered(ctx context.Context, d *delivery) (found bool, err error) {
	if d.earlier == nil {
		return false, nil
	}
	known := s.deliveredIn(d.event.Namespace)
	known.mutex.Lock()
	defer known.mutex.Unlock()
	if known.warnings == nil {
		known.warnings, err = s.listWarnings(ctx, d.event.Namespace)
		if err != nil {
			return false, err
		}
	}
	return slices.ContainsFunc(known.warnings[d.event.InvolvedObject.UID], func(w deliveredWarning) bool {
		return w.reason == d.event.Reason && !w.at.Before(d.earlier.Since.Truncate(time.Second)) &&
			strings.Contains(w.message, d.earlier.Contains)
	}), nil
}

func (s *Sender) listWarnings(ctx context.Context, namespace string) (map[types.UID][]deliveredWarning, error) {
	warnings := map[types.UID][]deliveredWarning{}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return s.client.Events(namespace).List(ctx, options)
	})
	ours := fields.Set{"source": s.component, "type": corev1.EventTypeWarning}
	err := pages.EachListItem(ctx, metav1.ListOptions{FieldSelector: ours.String()}, func(object runtime.Object) error {
		event := object.(*corev1.Event)
		uid := event.InvolvedObject.UID
		warnings[uid] = append(warnings[uid], deliveredWarning{event.Reason, event.Message, event.LastTimestamp.Time})
		return nil
	})
	// With no permission to look, a repeated Warning is better than a lost one.
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	return warnings, nil
}
