// Package controller joins the watches, the diagnosis and its four outlets: conditions, Events, log and metrics.
package controller

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/opreqstatus/opreq-status/internal/announce"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/metrics"
	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/writer"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
	"github.com/opreqstatus/opreq-status/pkg/events"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// reconciler calls no API: it reads caches, fills queues and writes the log.
// So one worker is enough, and the Diagnoser needs no lock.
type reconciler struct {
	cluster   *live.Cluster
	diagnoser *diagnose.Diagnoser
	announce  announce.Options
	// started is by the clock of this machine, because the API server had not answered then.
	started time.Time
	sender  *events.Sender
	// quoter is nil without --logs.
	quoter *quoter
	// writer is nil with --write-conditions=false.
	writer  *writer.Writer
	log     *report.Log
	metrics *metrics.Collector
	// tidySoon queues the subject tidying. It is due from then until that is reconciled.
	tidySoon   func()
	tidyingDue bool

	// The mutex guards the map and each state's report, which scrapes and the periodic log read.
	mutex    sync.Mutex
	subjects map[watchers.Subject]*subjectState
}

type subjectState struct {
	uid       types.UID
	report    *diagnose.Report
	announced announce.Memory
	// recheck is when time alone would change the verdict, or zero.
	recheck time.Time
}

// tidying is a subject of its own, so that a thousand reconciles share one pass over the Diagnoser's caches.
var tidying = watchers.Subject{Kind: "tidying"}

// Reconcile looks at one request or Subscription.
func (r *reconciler) Reconcile(ctx context.Context, subject watchers.Subject) (reconcile.Result, error) {
	if subject == tidying {
		r.tidyingDue = false
		r.diagnoser.DropStale()
		return reconcile.Result{}, nil
	}
	if !r.tidyingDue {
		r.tidyingDue = true
		r.tidySoon()
	}
	pass := r.cluster.Pass(subject)
	v := &view.View{Source: pass}
	now := r.cluster.Clock.Now()
	r.announce.Started = r.cluster.Clock.At(r.started)
	// Only the leader reconciles.
	r.announce.Leading = when.FirstKnown(r.announce.Leading, now)
	look := r.request
	if subject.Kind == view.SubscriptionKind.Kind {
		look = r.subscription
	}
	state := look(ctx, v, subject, now)
	pass.Done()
	v.ReleaseIndexes()
	if state == nil {
		r.forget(subject)
		return reconcile.Result{}, nil
	}
	if v.Loading() {
		return reconcile.Result{}, nil
	}
	next := when.Earliest(state.recheck, state.announced.Due())
	if next.IsZero() {
		return reconcile.Result{}, nil
	}
	// A waiting item keeps its highest priority.
	// Without the lowest here, a change that wakes a thousand would not go behind one that wakes one.
	return reconcile.Result{
		RequeueAfter: max(r.cluster.Clock.Until(next), time.Millisecond),
		Priority:     new(math.MinInt32),
	}, nil
}

func (r *reconciler) request(ctx context.Context, v *view.View, subject watchers.Subject, now time.Time) *subjectState {
	request, _ := v.Request(subject.Namespace, subject.Name)
	if request == nil {
		return nil
	}
	state := r.state(subject, request.UID)
	previous := state.report
	current := r.diagnoser.Request(v, request, previous, now)
	if current != nil && previous == nil && current.Provisional() && len(request.Status.Stored.Ours()) > 0 {
		// The manager has started during an outage. The last verdict is the stored one, so that is kept.
		state.recheck = current.Recheck
		current = nil
	}
	if current != nil {
		sent := r.publish(state, current, reference(view.RequestKind, request), request.Status.Stored.Ours(), now)
		r.metrics.Observe(previous, current)
		switch {
		case slices.ContainsFunc(sent, func(e events.Event) bool {
			return e.Reason == conditions.ReasonInstallCompleted
		}):
			r.log.Summary(current, now)
		// A step that passes in seconds has no Event, and so no table.
		case slices.ContainsFunc(sent, func(e events.Event) bool { return !e.Warning }),
			report.Changed(previous, current) &&
				(len(sent) > 0 || (previous != nil && (previous.Warns() || current.Warns()))):
			r.log.Change(current, now)
		}
	}
	if r.writer != nil {
		r.writer.Offer(ctx, request, current)
	}
	return state
}

func (r *reconciler) subscription(
	_ context.Context,
	v *view.View,
	subject watchers.Subject,
	now time.Time,
) *subjectState {
	sub, _ := v.Subscription(subject.Namespace, subject.Name)
	if sub == nil {
		return nil
	}
	state := r.state(subject, sub.UID)
	if current := r.diagnoser.Subscription(v, sub, state.report, now); current != nil {
		r.publish(state, current, reference(view.SubscriptionKind, sub), nil, now)
	}
	return state
}

func reference(kind schema.GroupVersionKind, object metav1.Object) corev1.ObjectReference {
	return corev1.ObjectReference{
		APIVersion: kind.GroupVersion().String(), Kind: kind.Kind,
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
	}
}

func (r *reconciler) publish(
	state *subjectState,
	current *diagnose.Report,
	about corev1.ObjectReference,
	stored []metav1.Condition,
	now time.Time,
) []events.Event {
	news := state.announced.Next(r.announce, current, stored, now)
	for _, event := range news {
		event.About = about
		if !r.quoter.take(event, current) {
			r.sender.Send(event)
		}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	state.report = current
	state.recheck = current.Recheck
	return news
}

// state starts again for an object that was made again under its old name.
func (r *reconciler) state(subject watchers.Subject, uid types.UID) *subjectState {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if state := r.subjects[subject]; state == nil || state.uid != uid {
		r.subjects[subject] = &subjectState{uid: uid}
	}
	return r.subjects[subject]
}

func (r *reconciler) forget(subject watchers.Subject) {
	r.cluster.Pass(subject).Done()
	if r.writer != nil && subject.Kind == view.RequestKind.Kind {
		r.writer.Forget(types.NamespacedName{Namespace: subject.Namespace, Name: subject.Name})
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.subjects, subject)
}

// requestReports is empty on a manager that is not the leader, because that never reconciles.
func (r *reconciler) requestReports() (reports []*diagnose.Report) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for subject, state := range r.subjects {
		if subject.Kind == view.RequestKind.Kind && state.report != nil {
			reports = append(reports, state.report)
		}
	}
	return reports
}
