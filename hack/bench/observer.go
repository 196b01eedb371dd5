package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

const longestWait = 3 * time.Minute

// tally records which requests have been seen since it was reset, and when the last of them was.
type tally struct {
	seen map[string]bool
	last time.Time
}

// A sight is a Warning or a write, for the lone request or for the many.
type sight struct{ warning, lone bool }

// observer is the user who watches for Warnings and for writes of conditions.
type observer struct {
	mutex       sync.Mutex
	tallies     map[sight]*tally
	lastWarning map[bool]*corev1.Event
}

func (b *bench) observe() *observer {
	o := &observer{tallies: map[sight]*tally{}, lastWarning: map[bool]*corev1.Event{}}
	events := b.cluster.Client.CoreV1().Events("")
	b.follow(must(events.List(b.ctx, metav1.ListOptions{})).ResourceVersion,
		func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = "type=Warning"
			return events.Watch(ctx, options)
		}, func(object any) {
			if event, ok := object.(*corev1.Event); ok {
				o.note(sight{true, event.Namespace == loneNamespace}, event.InvolvedObject.Name, event)
			}
		})
	requests := metadata.NewForConfigOrDie(b.cluster.Config).Resource(odlm.GroupVersion.WithResource("operandrequests"))
	b.follow(must(requests.List(b.ctx, metav1.ListOptions{})).ResourceVersion, requests.Watch, func(object any) {
		if request, ok := object.(metav1.Object); ok {
			o.note(sight{false, request.GetNamespace() == loneNamespace}, request.GetName(), nil)
		}
	})
	return o
}

// follow calls changed for each change after version, until the returned function is called.
func (b *bench) follow(version string, start cache.WatchFuncWithContext, changed func(any)) (stop func()) {
	watcher := must(watchtools.NewRetryWatcherWithContext(b.ctx, version,
		&cache.ListWatch{WatchFuncWithContext: start}))
	go func() {
		for event := range watcher.ResultChan() {
			changed(event.Object)
		}
	}()
	return watcher.Stop
}

func (o *observer) note(s sight, request string, event *corev1.Event) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if t := o.tallies[s]; t != nil && !t.seen[request] {
		t.seen[request] = true
		t.last = time.Now()
	}
	if event != nil {
		o.lastWarning[s.lone] = event
	}
}

func (o *observer) reset(lone bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, warning := range []bool{true, false} {
		o.tallies[sight{warning, lone}] = &tally{seen: map[string]bool{}}
	}
}

func (o *observer) count(s sight) (int, time.Time) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return len(o.tallies[s].seen), o.tallies[s].last
}

func (b *bench) until(what string, every time.Duration, done func() bool) {
	err := wait.PollUntilContextTimeout(b.ctx, every, longestWait, true, func(context.Context) (bool, error) {
		return done(), nil
	})
	if err != nil {
		check(errors.Join(fmt.Errorf("waiting for %s", what), err))
	}
}

// await returns when the count was reached, as the watch saw it. One that is lost fails the run.
func (b *bench) await(s sight, count int) (at time.Time) {
	b.until(fmt.Sprintf("%d of %+v", count, s), 5*time.Millisecond, func() bool {
		var seen int
		seen, at = b.observer.count(s)
		return seen >= count
	})
	return at
}

func (b *bench) listRequests() []*odlm.Request {
	var list struct{ Items []*odlm.Request }
	raw := must(b.cluster.Client.RESTClient().Get().AbsPath("/apis", odlm.GroupVersion.String(), "operandrequests").
		DoRaw(b.ctx))
	check(json.Unmarshal(raw, &list))
	return list.Items
}

// awaitStored waits until the Available condition of each of the many requests is `"STATUS" REASON`.
func (b *bench) awaitStored(want string) {
	b.until("conditions "+want, 2*time.Second, func() bool {
		return !slices.ContainsFunc(b.listRequests(), func(r *odlm.Request) bool {
			ours := r.Status.Stored.Ours()
			return r.Namespace != loneNamespace &&
				(len(ours) == 0 || fmt.Sprintf("%q %s", ours[7].Status, ours[7].Reason) != want)
		})
	})
}
