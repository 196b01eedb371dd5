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
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// refusing answers with the status each call whose URL holds one of the parts.
func refusing(status int, parts ...string) func(*http.Request) int {
	return func(r *http.Request) int {
		for _, part := range parts {
			if strings.Contains(r.URL.RequestURI(), part) {
				return status
			}
		}
		return 0
	}
}

func (w *world) awaitMetric(address, series string) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) { assert.Contains(t, scrape(t, address), "\n"+series+"\n") })
}

func TestManagerSaysWhenItCannotSee(t *testing.T) {
	w := inSharedCluster(t)
	installed := fixture.Installed(w.namespace, "db")
	w.apply(installed)
	proxy := w.proxy()
	metrics := w.address()
	probes := w.address()
	manager := w.managerAs(proxy.Config, "--metrics-secure=false", "--metrics-bind-address="+metrics,
		"--health-probe-bind-address="+probes, "--error-after=8s")
	w.await(conditions.Available, "True/Succeeded")
	w.awaitMetric(metrics, `opreq_watch_up{resource="deployments.apps"} 1`)

	proxy.Refuse(refusing(http.StatusTooManyRequests, "/deployments", "/clusterserviceversions"))
	proxy.EndWatches()
	w.awaitOutput(manager, `Cannot watch.* resource=deployments.apps .*HTTP 429`)
	w.apply(installed.Only("ClusterServiceVersion").
		Patch("ClusterServiceVersion", "status: {phase: Failed, reason: UnsupportedOperatorGroup}"))
	w.apply(installed.Only("OperandRequest").Patch("OperandRequest", "spec: {edited: true}"))
	w.awaitMetric(metrics, `opreq_watch_up{resource="deployments.apps"} 0`)
	w.awaitMetric(metrics, `opreq_watch_up{resource="subscriptions.operators.coreos.com"} 1`)
	w.awaitProbe(probes, "/readyz", http.StatusInternalServerError)
	w.awaitProbe(probes, "/healthz", http.StatusOK)
	w.eventually(func(c *assert.CollectT) {
		available := ours(c, w.request(c, w.namespace, "services"))[7]
		assert.NotContains(t, available.Message, "Generation 2: Every service runs")
		assert.Regexp(c, `^Unknown Generation 2: .*HTTP 429`, string(available.Status)+" "+available.Message)
	})

	proxy.Refuse(nil)
	w.await(conditions.Stalled, "True/InstallModeUnsupported")
	w.awaitMetric(metrics, `opreq_watch_up{resource="deployments.apps"} 1`)
	w.awaitOutput(manager, `Watching again.* resource=deployments.apps`)
	assert.Equal(t, 2, strings.Count(manager.Output(), "resource=deployments.apps"))
}

func TestManagerThatStartsDuringAnOutageKeepsTheStoredVerdict(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("crash-after-healthy"))
	first := w.manager()
	w.await(conditions.Stalled, "True/CrashLooping")
	require.NoError(t, first.Stop())

	proxy := w.proxy()
	proxy.Refuse(refusing(http.StatusInternalServerError, "/pods"))
	w.awaitOutput(w.managerAs(proxy.Config, "--error-after=5s"), "Cannot watch.* resource=pods .*HTTP 500")
	assert.Empty(t, proxy.Writes())
	w.await(conditions.Stalled, "Unknown/NotObservable")
	message := w.await(conditions.Available, "Unknown/NotObservable").Message
	assert.Contains(t, message, "refused by the test's proxy")
	assert.NotContains(t, message, "does not answer")
}

func TestOperandBehindADeadAPIServiceIsUnknown(t *testing.T) {
	// A dead APIService slows the discovery of every client, so it gets a cluster of its own.
	w := inOwnCluster(t, withOLM, withODLM)
	w.apply(fixture.Parse(`
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.dead.test}
spec: {group: dead.test, version: v1, groupPriorityMinimum: 100, versionPriority: 10,
    service: {namespace: default, name: absent}}`))
	w.apply(fixture.Installed(w.namespace, "db").Patch("OperandRequest", `{
  spec: {requests: [{registry: registry, operands: [{name: db, apiVersion: dead.test/v1, kind: Table,
      instanceName: t}]}]},
  status: {members: [{name: db, operandCRList: [{kind: Table, name: t}]}]}}`))
	w.eventually(func(t *assert.CollectT) {
		status := w.kubectl("opreq", "status", "--all", "-n", w.namespace)
		assert.Equal(t, 3, status.status)
		assert.Regexp(t, `db +Installed`, status.out)
		assert.NotContains(t, status.out, "permission")
	})
	// With no discovery, the kind looks like the namespace of that name.
	require.Zero(t, w.kubectl("create", "namespace", "table").status)
	gone := w.kubectl("opreq", "wait", "table/t", "-n", w.namespace, "--for=delete")
	assert.Equal(t, 2, gone.status)
	assert.Contains(t, gone.errors, "dead.test/v1")
	w.manager()
	assert.Contains(t, w.await(conditions.Available, "Unknown/NotObservable").Message, "HTTP 503")
}

func TestRequiredCRDIsRemovedWhileTheManagerRuns(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	w.apply(fixture.Installed(w.namespace, "db"))
	manager := w.manager()
	w.await(conditions.Available, "True/Succeeded")
	crds := w.Dynamic.Resource(schema.GroupVersionResource{
		Group:    "apiextensions.k8s.io",
		Version:  "v1",
		Resource: "customresourcedefinitions",
	})
	require.NoError(t, crds.Delete(t.Context(), "installplans.operators.coreos.com", metav1.DeleteOptions{}))
	assert.Contains(t, w.await(conditions.Available, "Unknown/NotObservable").Message,
		"does not serve installplans.operators.coreos.com")
	w.awaitOutput(manager, "Cannot watch.* resource=installplans")
}

func TestForbiddenDeploymentsLeaveTheOperatorUnknown(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db"))
	proxy := w.proxy()
	proxy.Refuse(refusing(http.StatusForbidden, "/deployments"))
	w.managerAs(proxy.Config)
	assert.Contains(t, w.await(conditions.Available, "Unknown/NotObservable").Message,
		"permission to list and watch deployments.apps")
}

func TestRequestThatCannotBeReadIsUnknown(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db"))
	w.manager()
	w.await(conditions.Available, "True/Succeeded")
	if _, err := w.requests(w.namespace).Patch(t.Context(), "services", types.MergePatchType,
		[]byte(`{"spec":{"requests":"db"}}`), metav1.PatchOptions{}); apierrors.IsInvalid(err) {
		t.Skip("the CRD from ODLM_CRDS refuses this spec")
	}
	assert.Contains(t, w.await(conditions.Available, "Unknown/NotObservable").Message, "spec cannot be read")
	assert.Equal(t, 3, w.kubectl("opreq", "status", "-n", w.namespace).status)
	assert.Equal(t, 3, w.statusOf(w.kubectl("opreq", "dump", "-n", w.namespace).out).status)
}

func (w *world) pluginProxy() (*testbed.Proxy, string) {
	proxy := w.proxy()
	kubeconfig, err := w.WriteKubeconfig(proxy.Config, w.namespace)
	require.NoError(w, err)
	return proxy, "--kubeconfig=" + kubeconfig
}

func TestWaitGivesNoVerdictOnStaleData(t *testing.T) {
	for name, c := range map[string]struct {
		lose  func(*testbed.Proxy)
		words string
	}{
		"a revoked token": {
			func(p *testbed.Proxy) { p.Refuse(refusing(http.StatusUnauthorized, "/")); p.EndWatches() },
			"HTTP 401",
		},
		"a lost server": {(*testbed.Proxy).Close, "connection refused"},
	} {
		t.Run(name, func(t *testing.T) {
			w := inSharedCluster(t)
			w.apply(fixture.Installed(w.namespace, "db").Applying())
			proxy, kubeconfig := w.pluginProxy()
			waiting := w.background("opreq", "wait", "--timeout=12s", kubeconfig)
			watching := w.background("opreq", "status", "--watch", kubeconfig)
			w.awaitOutput(waiting, "ApplyingInstallPlan")
			w.awaitOutput(watching, "ApplyingInstallPlan")
			c.lose(proxy)
			w.awaitOutput(watching, "warning: .*"+c.words+".*"+proxy.Config.Host)
			assert.Equal(t, 3, w.awaitExit(waiting))
			assert.Regexp(t, "the state is not known: .*"+c.words+".*"+proxy.Config.Host, waiting.Output())
			assert.NotContains(t, waiting.Output(), "Culprit")
		})
	}
}

func TestWaitDoesNotSucceedUntilItCanSeeAgain(t *testing.T) {
	w := inSharedCluster(t)
	installed := fixture.Installed(w.namespace, "db")
	w.apply(installed.Applying())
	proxy, kubeconfig := w.pluginProxy()
	waiting := w.background("opreq", "wait", kubeconfig)
	w.awaitOutput(waiting, "ApplyingInstallPlan")
	proxy.Refuse(refusing(http.StatusInternalServerError, "/deployments"))
	proxy.EndWatches()
	w.awaitOutput(waiting, "warning: .*deployments.apps.*HTTP 500")
	w.apply(installed)
	time.Sleep(quiet)
	_, exited := waiting.Exited()
	require.False(t, exited, waiting.Output())
	proxy.Refuse(nil)
	assert.Zero(t, w.awaitExit(waiting))
	assert.Contains(t, waiting.Output(), "can be read again")
}

// The messages show that the timeout ended the wait, and not one of the longer limits on a call.
func TestWaitKeepsItsTimeoutWhenCallsHang(t *testing.T) {
	for _, hanging := range []string{"/api", "/operandrequests", "/deployments"} {
		t.Run(hanging[1:], func(t *testing.T) {
			w := inSharedCluster(t)
			w.apply(fixture.Installed(w.namespace, "db"))
			proxy, kubeconfig := w.pluginProxy()
			proxy.Refuse(refusing(testbed.Hang, hanging))
			waited := w.kubectl("opreq", "wait", "--timeout=5s", kubeconfig)
			assert.Equal(t, 2, waited.status)
			assert.Regexp(t, proxy.Config.Host+".*no complete answer within 5s", waited.errors)
		})
	}
}
