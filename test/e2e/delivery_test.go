package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestNextManagerSendsAWarningThatWasNotDelivered(t *testing.T) {
	for name, end := range map[string]func(*testbed.Process) error{
		"SIGTERM": (*testbed.Process).Stop,
		"SIGKILL": (*testbed.Process).Kill,
	} {
		t.Run(name, func(t *testing.T) {
			w := inSharedCluster(t)
			objects := fixture.Installed(w.namespace, "a", "b")
			fail := func(name string) { w.apply(fixture.Operator(w.namespace, name).Applying().PlanFailed("no")) }
			w.apply(objects.Without("Deployment"))
			fail("a")
			proxy := w.proxy()
			first := w.managerAs(proxy.Config)
			w.awaitEvents("reason=InstallPlanFailed", 1)
			proxy.Refuse(func(r *http.Request) int {
				if strings.HasSuffix(r.URL.Path, "/events") {
					return http.StatusTooManyRequests
				}
				return 0
			})
			fail("b")
			w.eventually(func(t *assert.CollectT) {
				assert.Contains(t, fmt.Sprint(ours(t, w.request(t, w.namespace, "services"))),
					"Culprit: InstallPlan "+w.namespace+"/install-b")
			})
			require.NoError(t, end(first))

			// The next manager cannot even look at the Events at first.
			second := w.managerAs(proxy.Config)
			w.awaitOutput(second, "Cannot send an Event")
			proxy.Refuse(nil)
			w.awaitEvents("reason=InstallPlanFailed", 2)
			require.NoError(t, second.Stop())
			warnings := w.events(t, w.namespace, "reason=InstallPlanFailed")
			require.Len(t, warnings, 2)
			assert.Contains(t, warnings[1].Message, "install-b")
			assert.EqualValues(t, 1, warnings[0].Count)
		})
	}
}

func TestWarningsThatWaitForALogAreSentAtAStop(t *testing.T) {
	w := inSharedCluster(t)
	objects := fixture.WithWidget(w.namespace).With(fixture.CrashingSet(w.namespace, "store", "").OwnedByWidget("top"))
	// That is more than the manager reads at once.
	const requests = 8
	for i := 1; i < requests; i++ {
		objects = objects.With(fixture.WidgetRequest(w.namespace, fmt.Sprint("r", i), w.namespace, "top"))
	}
	w.apply(objects)
	proxy := w.proxy()
	proxy.Refuse(func(r *http.Request) int {
		if strings.HasSuffix(r.URL.Path, "/log") {
			return testbed.Hang
		}
		return 0
	})
	manager := w.managerAs(proxy.Config, "--logs")
	for _, request := range objects.Only("OperandRequest") {
		w.eventually(func(t *assert.CollectT) {
			assert.Contains(t, fmt.Sprint(ours(t, w.request(t, w.namespace, request.GetName()))), "Culprit: Pod")
		})
	}
	require.NoError(t, manager.Stop())
	assert.Len(t, w.events(t, w.namespace, "reason=CrashLooping"), requests)
}
