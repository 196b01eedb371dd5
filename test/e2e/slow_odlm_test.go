package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/wake"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

const slowReconcile = 8 * time.Second

// besideSlowODLM has the operator db, and an ODLM that the ConfigMap wakes.
func besideSlowODLM(t *testing.T) (*world, *odlmStandIn) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db").Without("OperandRequest"))
	o := w.startODLM(2, slowReconcile)
	o.followConfigMaps()
	return w, o
}

func (w *world) hasWakeConfigMap() bool {
	_, err := w.Client.CoreV1().ConfigMaps(w.namespace).Get(w.Context(), wake.ConfigMapName, metav1.GetOptions{})
	require.True(w, err == nil || apierrors.IsNotFound(err), err)
	return err == nil
}

func TestSlowODLMLosesNothingForGood(t *testing.T) {
	w, o := besideSlowODLM(t)
	// The tenant's Role is the narrowest that must allow the wake.
	require.Zero(t, w.kubectl("apply", "-k", fixture.Path("config", "tenant"), "-n", w.namespace).status)
	// This stands in for what OLM adds to the role view, which other tests of this cluster need to stay empty.
	require.Zero(t, w.kubectl("create", "rolebinding", "operands", "-n", w.namespace,
		"--clusterrole=opreq-status-operands", "--serviceaccount="+w.namespace+":opreq-status").status)
	tenant, err := w.As(t.Context(), w.namespace, "opreq-status")
	require.NoError(t, err)
	first := w.managerAs(tenant, shortTimers...)
	w.awaitOutput(first, "msg=.Starting workers")

	o.ask("inline", "a")
	o.wake("inline", false)
	o.ask("plain")
	o.wake("plain", false)
	require.Equal(t, []string{"plain"}, o.harmed([]string{"inline", "plain"}),
		"only the phase may be lost, and this test needs that")
	require.NoError(t, first.Kill())

	w.managerAs(tenant, shortTimers...)
	require.Eventually(t, func() bool { return o.woken.Load() > 0 }, 2*patience, tick)
	assert.Empty(t, o.harmed([]string{"inline", "plain"}))
	w.awaitGeneration(1, []string{"inline", "plain"})
	assert.EqualValues(t, 1, o.woken.Load())
}

func TestManagerThatCannotWakeODLMWaitsForThePhase(t *testing.T) {
	unnamed := func(namespace string) fixture.Objects {
		return fixture.Request(namespace, "unnamed", namespace, "db").
			Patch("OperandRequest",
				"spec: {requests: [{registry: registry, operands: [{name: db, apiVersion: db.example.com/v1, "+
					"kind: Table}]}]}")
	}
	for obstacle, plant := range map[string]func(*world) (refused string){
		"it has no instanceName": func(w *world) string {
			w.apply(unnamed(w.namespace))
			return "/nothing"
		},
		"not every request": func(w *world) string {
			w.apply(fixture.Registry(w.namespace, "db").Patch("OperandRegistry",
				"status: {operatorsStatus: {db: {reconcileRequests: [{namespace: unwatched, name: r}]}}}"))
			return "/nothing"
		},
		"refused by the test": func(*world) string { return "/configmaps/" },
	} {
		t.Run(obstacle, func(t *testing.T) {
			w, o := besideSlowODLM(t)
			proxy := w.proxy()
			refused := plant(w)
			proxy.Refuse(func(r *http.Request) int {
				if strings.Contains(r.URL.Path, refused) {
					return http.StatusForbidden
				}
				return 0
			})
			manager := w.managerAs(proxy.Config, shortTimers...)
			w.awaitOutput(manager, "msg=.Starting workers")
			o.ask("plain")
			o.wake("plain", false)
			assert.Empty(t, o.harmed([]string{"plain"}))
			assert.Zero(t, o.dropped)
			w.awaitGeneration(1, []string{"plain"})
			assert.Regexp(t, "Cannot wake ODLM.*"+obstacle, manager.Output())
			assert.False(t, w.hasWakeConfigMap())
		})
	}
}

func TestFaultIsWrittenOnceODLMKeepsFailingOnAnInlineOperand(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db"))
	o := w.startODLM(1, 0)
	w.manager(shortTimers...)
	w.await(conditions.Available, "True/Succeeded")
	fail := func() {
		request := w.request(t, w.namespace, "services")
		stamp(request.Object["status"].(map[string]any), odlm.Failed, nil)
		_, err := w.requests(w.namespace).UpdateStatus(t.Context(), request, metav1.UpdateOptions{})
		require.NoError(t, err)
	}
	o.ask("services", "a")
	w.awaitEvents("type=Warning", 1)
	fail()
	time.Sleep(quiet)
	w.await(conditions.Available, "True/Succeeded")
	fail()
	w.await(conditions.Stalled, "True/OperandNotCreated")
}

func TestCleanupWakesODLMAndRemovesTheConfigMap(t *testing.T) {
	w, o := besideSlowODLM(t)
	o.ask("services")
	manager := w.manager()
	w.eventually(func(t *assert.CollectT) { assert.Len(t, ours(t, w.request(t, w.namespace, "services")), 8) })
	require.NoError(t, manager.Stop())

	o.wake("services", false)
	cleaned := w.kubectl("opreq", "cleanup", "-n", w.namespace, "--max-hold=1s")
	assert.Zero(t, cleaned.status, cleaned.errors)
	assert.Contains(t, cleaned.errors, wake.ConfigMapName+" removed")
	assert.False(t, w.hasWakeConfigMap())
	w.eventually(func(t *assert.CollectT) { assert.Positive(t, o.woken.Load()) })
	assert.Empty(t, o.harmed([]string{"services"}))
	assert.EqualValues(t, 1, o.woken.Load(), "the removal must not wake ODLM again")
}
