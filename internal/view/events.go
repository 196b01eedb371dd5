package view

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// About names the object whose Events are asked for. An empty name stands for all of the kind.
type About struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// OnlyWarnings is false for the kinds whose faults are in Normal Events.
func (a About) OnlyWarnings() bool {
	return !slices.Contains([]string{ClaimKind.Kind, BindInfoKind.Kind, DeploymentKind.Kind}, a.Kind)
}

func (a About) selects(event *corev1.Event) bool {
	return a.Kind == event.InvolvedObject.Kind && (a.Name == "" || a.Name == event.InvolvedObject.Name)
}

func aboutOf(event *corev1.Event) About {
	return About{event.InvolvedObject.Kind, event.InvolvedObject.Name}
}

// IsRead reports whether the Event is of a sort that diagnosis reads.
func IsRead(event *corev1.Event) bool {
	about := aboutOf(event)
	return !about.OnlyWarnings() ||
		(event.Type == corev1.EventTypeWarning &&
			slices.Contains([]string{PodKind.Kind, JobKind.Kind, StatefulSetKind.Kind, ScopeKind.Kind}, about.Kind))
}

// Events lists those of an object's Events that IsRead accepts, the latest first.
func (v *View) Events(kind schema.GroupVersionKind, object metav1.Object) []*corev1.Event {
	events, _ := list[*corev1.Event](v, Query{
		Kind:          EventKind,
		Namespace:     object.GetNamespace(),
		About:         About{kind.Kind, object.GetName()},
		OnlyForDetail: true,
	})
	slices.SortFunc(events, func(a, b *corev1.Event) int {
		return cmp.Or(b.LastTimestamp.Compare(a.LastTimestamp.Time), cmp.Compare(b.Name, a.Name))
	})
	return events
}

func slimEvent(event *corev1.Event) {
	last := event.LastTimestamp
	if last.IsZero() {
		last = metav1.Time(event.EventTime)
	}
	about := event.InvolvedObject
	*event = corev1.Event{
		TypeMeta:       event.TypeMeta,
		ObjectMeta:     event.ObjectMeta,
		InvolvedObject: corev1.ObjectReference{Kind: about.Kind, Name: about.Name},
		Type:           event.Type, Reason: event.Reason, Message: event.Message, LastTimestamp: last,
	}
}
