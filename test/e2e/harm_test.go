package e2e

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// odlmStandIn treats a request as ODLM does. Each pass reads, works, and then
// writes the whole status once. A write that conflicts is dropped, and after Running nothing retries it.
type odlmStandIn struct {
	*world
	work time.Duration
}

func (o odlmStandIn) pass(name string, work time.Duration, edit func(request *fixture.Object, status map[string]any)) (dropped bool, err error) {
	request, err := o.requests(o.namespace).Get(o.Context(), name, metav1.GetOptions{})
	if err != nil {
		return false, err
	}
	time.Sleep(work)
	status, _, _ := unstructured.NestedMap(request.Object, "status")
	if status == nil {
		status = map[string]any{}
	}
	edit(request, status)
	request.Object["status"] = status
	_, err = o.requests(o.namespace).UpdateStatus(o.Context(), request, metav1.UpdateOptions{})
	if apierrors.IsConflict(err) {
		return true, nil
	}
	return false, err
}

func running(request *fixture.Object, status map[string]any) {
	entries, _ := status["conditions"].([]any)
	status["phase"], status["conditions"] = odlm.Running, append(entries, map[string]any{
		"type": "Ready", "status": "True", "reason": "operator is ready",
		"message": fmt.Sprint("generation ", request.GetGeneration()), "lastUpdateTime": time.Now().Format(time.RFC3339),
	})
}

// serve creates a request for an operator that runs already, and later edits it. It counts ODLM's dropped writes.
func (o odlmStandIn) serve(name string) (dropped int, err error) {
	request := fixture.Request(o.namespace, name, o.namespace, "db").Patch("OperandRequest", "status: null")
	pending := func(_ *fixture.Object, status map[string]any) { status["phase"] = "Pending" }
	count := func(work time.Duration, edit func(*fixture.Object, map[string]any)) {
		if err == nil {
			var lost bool
			if lost, err = o.pass(name, work, edit); lost {
				dropped++
			}
		}
	}
	err = o.Apply(o.Context(), request)
	count(0, pending)
	count(o.work, running)
	// By now the manager has written, and the edit gives it more to say.
	time.Sleep(quiet)
	if err == nil {
		err = o.Apply(o.Context(), request.Patch("OperandRequest", "spec: {requests: [{registry: registry, operands: [{name: db}, {name: ui}]}]}"))
	}
	count(o.work, running)
	return dropped, err
}

func TestDoNoHarm(t *testing.T) {
	const requests = 8
	for _, c := range []struct {
		name    string
		work    time.Duration
		maxHold string
	}{
		{"quick reconciles", 300 * time.Millisecond, "2m"},
		{"slow reconciles", 7 * time.Second, "2m"},
		// The control: this is what the two above would show if the hold did not work.
		{"with the hold off, writes are lost", 3 * time.Second, "0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := inSharedCluster(t)
			w.apply(fixture.Installed(w.namespace, "db", "ui").Without("OperandRequest"))
			w.awaitOutput(w.manager("--max-hold="+c.maxHold), "msg=.Starting workers")

			dropped := make([]int, requests)
			var serving sync.WaitGroup
			for i := range requests {
				serving.Go(func() {
					var err error
					dropped[i], err = odlmStandIn{w, c.work}.serve(fmt.Sprint("r", i))
					assert.NoError(t, err)
				})
			}
			serving.Wait()
			if c.maxHold == "0" {
				assert.NotEqual(t, make([]int, requests), dropped)
				return
			}
			assert.Equal(t, make([]int, requests), dropped)
			for i := range requests {
				w.eventually(func(t *assert.CollectT) {
					request := w.request(t, w.namespace, fmt.Sprint("r", i))
					assert.Equal(t, odlm.Running, theirs(request)["phase"])
					available := meta.FindStatusCondition(ours(t, request), conditions.Available)
					require.NotNil(t, available)
					assert.Equal(t, "Generation 2: Every service runs.", available.Message)
				})
			}
		})
	}
}

func TestSchemaPrunesObservedGeneration(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Request(w.namespace, "services", w.namespace).Patch("OperandRequest", `status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`))
	stored := string(fixture.Objects{w.request(t, w.namespace, "services")}.YAML())
	assert.Contains(t, stored, "type: Ready")
	assert.NotContains(t, stored, "observedGeneration")
}

func TestEventsAloneLeaveTheRequestUntouched(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("installplan-api-missing"))
	before := w.request(t, w.namespace, "services").GetResourceVersion()
	w.manager("--write-conditions=false")
	w.awaitEvents("reason=InstallPlanAPIMissing", 1)
	time.Sleep(quiet)
	assert.Equal(t, before, w.request(t, w.namespace, "services").GetResourceVersion())
}
