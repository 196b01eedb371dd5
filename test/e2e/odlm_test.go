package e2e

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/workqueue"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// odlmStandIn treats requests as ODLM does. Each reconcile reads, works, and then writes the whole
// status once. A write that conflicts is dropped, and an inline operand is recorded only by the reconcile
// that creates it.
type odlmStandIn struct {
	*world
	work  time.Duration
	queue *workqueue.Typed[string]
	// busy counts the reconciles that are queued or in progress.
	busy sync.WaitGroup
	// woken counts the wakes through a ConfigMap.
	woken atomic.Int32

	mutex sync.Mutex
	// failNext holds the requests whose next reconcile ends early with an error, and is retried.
	failNext map[string]bool
	queued   map[string]bool
	created  map[string]bool
	dropped  int
}

func (w *world) startODLM(workers int, work time.Duration) *odlmStandIn {
	o := &odlmStandIn{
		world:    w,
		work:     work,
		queue:    workqueue.NewTyped[string](),
		failNext: map[string]bool{},
		queued:   map[string]bool{},
		created:  map[string]bool{},
	}
	require.NoError(w, w.InstallOperandKindsOf(w.Context(), o.table("any")))
	w.Cleanup(o.queue.ShutDown)
	for range workers {
		go func() {
			for name, shutdown := o.queue.Get(); !shutdown; name, shutdown = o.queue.Get() {
				assert.NoError(w, o.reconcile(name))
				o.queue.Done(name)
				o.busy.Done()
			}
		}()
	}
	return o
}

func (o *odlmStandIn) table(name string) fixture.Objects {
	return fixture.Parse(
		"apiVersion: db.example.com/v1\nkind: Table\nmetadata: {name: %s, namespace: %s}\nstatus: {phase: Ready}",
		name, o.namespace)
}

// ask creates or edits a request for the operator db and those inline operands. ODLM does not see it before wake.
func (o *odlmStandIn) ask(name string, inline ...string) {
	operands := "{name: db}"
	for _, instance := range inline {
		operands += fmt.Sprintf(", {name: db, apiVersion: db.example.com/v1, kind: Table, instanceName: %s-%s}",
			name, instance)
	}
	o.apply(fixture.Request(o.namespace, name, o.namespace).
		Patch("OperandRequest", "{status: null, spec: {requests: [{registry: registry, operands: [%s]}]}}", operands))
}

func (o *odlmStandIn) wake(name string, failFirst bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.failNext[name] = failFirst
	// The queue holds a name once.
	if !o.queued[name] {
		o.queued[name] = true
		o.busy.Add(1)
		o.queue.Add(name)
	}
}

// followConfigMaps wakes every request as ODLM does: for new data or a deletion,
// if the ConfigMap names the registry before or after that.
func (o *odlmStandIn) followConfigMaps() {
	changes, err := o.Client.CoreV1().ConfigMaps(o.namespace).Watch(o.Context(), metav1.ListOptions{
		LabelSelector:   "operator.ibm.com/watched-by-odlm=true",
		ResourceVersion: "0",
	})
	require.NoError(o, err)
	namesRegistry := func(configMap *corev1.ConfigMap) bool {
		return configMap.Annotations["operator.ibm.com/referenced-by-odlm-resource"] == "OperandRegistry."+
			o.namespace+".registry"
	}
	go func() {
		before := &corev1.ConfigMap{}
		for change := range changes.ResultChan() {
			after, ok := change.Object.(*corev1.ConfigMap)
			if !ok {
				return
			}
			if (change.Type == watch.Deleted || !maps.Equal(before.Data, after.Data)) &&
				(namesRegistry(before) || namesRegistry(after)) {
				o.wakeAll()
			}
			before = after
		}
	}()
}

func (o *odlmStandIn) wakeAll() {
	requests, err := o.requests(o.namespace).List(o.Context(), metav1.ListOptions{})
	if assert.NoError(o, err) {
		for _, request := range requests.Items {
			o.wake(request.GetName(), false)
		}
	}
	o.woken.Add(1)
}

func (o *odlmStandIn) reconcile(name string) error {
	o.mutex.Lock()
	fails := o.failNext[name]
	delete(o.queued, name)
	o.mutex.Unlock()
	request, err := o.requests(o.namespace).Get(o.Context(), name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	status, _, _ := unstructured.NestedMap(request.Object, "status")
	switch {
	case status["phase"] == nil:
		status = map[string]any{"phase": "Pending", "conditions": status["conditions"]}
		defer o.wake(name, fails)
	case fails:
		stamp(status, odlm.Failed, listedBy(request))
		defer o.wake(name, false)
	default:
		time.Sleep(o.work)
		listed, err := o.createInline(request)
		if err != nil {
			return err
		}
		stamp(status, odlm.Running, listed)
	}
	request.Object["status"] = status
	_, err = o.requests(o.namespace).UpdateStatus(o.Context(), request, metav1.UpdateOptions{})
	if !apierrors.IsConflict(err) {
		return err
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.dropped++
	return nil
}

func (o *odlmStandIn) createInline(request *fixture.Object) ([]string, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	listed := listedBy(request)
	for _, name := range askedBy(request) {
		if !o.created[name] {
			if err := o.Apply(o.Context(), o.table(name)); err != nil {
				return nil, err
			}
			o.created[name] = true
			listed = append(listed, name)
		}
	}
	return listed, nil
}

func stamp(status map[string]any, phase string, listed []string) {
	list := []any{}
	for _, name := range listed {
		list = append(list, map[string]any{"kind": "Table", "name": name})
	}
	entries, _ := status["conditions"].([]any)
	status["phase"] = phase
	status["members"] = []any{map[string]any{"name": "db", "operandCRList": list}}
	status["conditions"] = append(entries, map[string]any{
		"type":           "Ready",
		"status":         "True",
		"message":        fmt.Sprint("write ", len(entries)),
		"lastUpdateTime": time.Now().Format(time.RFC3339),
	})
}

func askedBy(request *fixture.Object) []string {
	return stringsAt(request, "spec.requests.0.operands.#.instanceName")
}

func listedBy(request *fixture.Object) []string {
	return stringsAt(request, "status.members.0.operandCRList.#.name")
}

func stringsAt(object *fixture.Object, path string) (values []string) {
	raw, _ := object.MarshalJSON() // It was read from JSON.
	for _, value := range gjson.GetBytes(raw, path).Array() {
		values = append(values, value.Str)
	}
	return values
}

// harmed waits until ODLM is idle, and names the requests whose phase or list it has got wrong.
func (o *odlmStandIn) harmed(names []string) (harmed []string) {
	o.busy.Wait()
	for _, name := range names {
		request := o.request(o, o.namespace, name)
		if theirs(request)["phase"] != odlm.Running || !slices.Equal(askedBy(request), listedBy(request)) {
			harmed = append(harmed, name)
		}
	}
	return harmed
}
