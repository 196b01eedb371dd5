package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

const (
	// patience bounds a wait that should end in a second or two. It measures nothing.
	patience = 90 * time.Second
	tick     = 100 * time.Millisecond
	// quiet is how long a test watches for what must not happen.
	quiet = 3 * time.Second
)

func (w *world) eventually(check func(*assert.CollectT)) {
	w.Helper()
	require.EventuallyWithT(w, check, patience, tick)
}

func (w *world) requests(namespace string) dynamic.ResourceInterface {
	return w.Dynamic.Resource(odlm.GroupVersion.WithResource("operandrequests")).Namespace(namespace)
}

func (w *world) request(t require.TestingT, namespace, name string) *fixture.Object {
	request, err := w.requests(namespace).Get(w.Context(), name, metav1.GetOptions{})
	require.NoError(t, err)
	return request
}

// ours also fails the test if what is stored is not a valid status.
func ours(t require.TestingT, request *fixture.Object) []metav1.Condition {
	status, err := json.Marshal(request.Object["status"])
	require.NoError(t, err)
	stored := conditions.Read(status).Ours()
	if len(stored) > 0 {
		require.NoError(t, fixture.CheckConditions(stored))
	}
	return stored
}

// theirs is the status without our conditions.
func theirs(request *fixture.Object) map[string]any {
	status, _, _ := unstructured.NestedMap(request.Object, "status")
	entries, _ := status["conditions"].([]any)
	status["conditions"] = slices.DeleteFunc(entries, testbed.IsOurs)
	return status
}

// await waits until a condition of the request "services" is "STATUS/REASON", and returns it.
func (w *world) await(conditionType, state string) (condition metav1.Condition) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) {
		found := meta.FindStatusCondition(ours(t, w.request(t, w.namespace, "services")), conditionType)
		require.NotNil(t, found)
		condition = *found
		assert.Equal(t, state, string(found.Status)+"/"+found.Reason, found.Message)
	})
	return condition
}

func (w *world) events(t require.TestingT, namespace, fields string) []corev1.Event {
	list, err := w.Client.CoreV1().Events(namespace).
		List(w.Context(), metav1.ListOptions{FieldSelector: "source=opreq-status," + fields})
	require.NoError(t, err)
	return list.Items
}

func (w *world) awaitEvents(fields string, count int) (events []corev1.Event) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) {
		events = w.events(t, w.namespace, fields)
		assert.Len(t, events, count)
	})
	return events
}

func (w *world) awaitOutput(process *testbed.Process, pattern string) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) { assert.Regexp(t, pattern, process.Output()) })
}

func (w *world) awaitExit(process *testbed.Process) (status int) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) {
		var exited bool
		status, exited = process.Exited()
		assert.True(t, exited, process.Output())
	})
	return status
}

func (w *world) awaitProbe(address, path string, want int) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) {
		status, _ := get(t, http.DefaultClient, "http://"+address+path)
		assert.Equal(t, want, status)
	})
}

func get(t require.TestingT, client *http.Client, url string) (int, string) {
	response, err := client.Get(url)
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode, string(body)
}

type statusOutput struct {
	Requests      []diagnose.Report
	Subscriptions []diagnose.Row
}

func (r result) parsed(t require.TestingT) (output statusOutput) {
	require.NoError(t, json.Unmarshal([]byte(r.out), &output), r.errors)
	return output
}

func timeless(all []metav1.Condition) []metav1.Condition {
	all = slices.Clone(all)
	for i := range all {
		all[i].LastTransitionTime = metav1.Time{}
		all[i].Message = causeDate.ReplaceAllString(all[i].Message, ";")
	}
	return all
}

var causeDate = regexp.MustCompile(` \d{4}-[\dT:-]+Z;`)
