package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func TestWaitDoesNotPassWhileTheNewestVersionCannotBeRead(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db").With(fixture.Offer(w.namespace, "db", fixture.Channel("db", 1, ""))))
	proxy, kubeconfig := w.pluginProxy()
	wait := []string{"opreq", "wait", "services", kubeconfig, "--stable-for=0"}
	require.Zero(t, w.kubectl(wait...).status)

	proxy.Refuse(refusing(http.StatusTooManyRequests, "/packagemanifests"))
	waiting := w.background(wait...)
	blind := w.kubectl(append(wait, "--timeout=0")...)
	assert.Equal(t, 3, blind.status)
	assert.Regexp(t, "whether an upgrade of db is blocked is not known.*HTTP 429", blind.errors)
	assert.Zero(t, w.kubectl("opreq", "status", kubeconfig).status, "the operator runs")
	w.awaitOutput(waiting, "is not known")
	proxy.Refuse(nil)
	assert.Zero(t, w.awaitExit(waiting))
}

func TestWaitForADeploymentDoesNotPassBeforeItsRollout(t *testing.T) {
	w := inSharedCluster(t)
	deployment := fixture.Operator(w.namespace, "web").Only("Deployment").
		Patch("Deployment", "status: {observedGeneration: 1}")
	w.apply(deployment)
	wait := []string{"opreq", "wait", "deploy/web", "-n", w.namespace, "--timeout=0"}
	require.Zero(t, w.kubectl(wait...).status)
	require.Zero(t, w.kubectl("set", "image", "deploy/web", "-n", w.namespace, "manager=web:2").status)
	early := w.kubectl(wait...)
	assert.Equal(t, 1, early.status)
	assert.Contains(t, early.out, "has not acted yet")
}

func TestWaitForDeleteNeedsToKnowWhatTheNameMeans(t *testing.T) {
	w := inSharedCluster(t)
	group := w.namespace + ".example.com"
	w.apply(fixture.Widget(w.namespace, "db").Replace("widgets.example.com", group))
	proxy, throughProxy := w.pluginProxy()
	waitFor := func(name string, flags ...string) result {
		return w.kubectl(append([]string{"opreq", "wait", name, "-n", w.namespace, "--for=delete", "--timeout=0"},
			flags...)...)
	}
	assert.Equal(t, 1, waitFor("widgets."+group+"/db").status)
	assert.Equal(t, result{out: "No Widget is left.\n"}, waitFor("widgets."+group+"/other"))
	assert.Zero(t, waitFor(w.namespace+"/services").status)
	misspelled := waitFor("widgte/db")
	assert.Equal(t, 2, misspelled.status)
	assert.Contains(t, misspelled.errors, `no kind "widgte"`)

	// The name may also be that of a namespace.
	require.Zero(t, w.kubectl("create", "namespace", "widget").status)
	proxy.Refuse(func(r *http.Request) int {
		if r.URL.Path == "/apis" {
			return http.StatusServiceUnavailable
		}
		return 0
	})
	undiscovered := waitFor("widget/db", throughProxy, "--cache-dir="+t.TempDir())
	assert.NotZero(t, undiscovered.status, undiscovered.errors)
}

func TestPatienceGoesByTheClockOfTheAPIServer(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db").Applying())
	proxy, kubeconfig := w.pluginProxy()
	assert.Regexp(t, `db +Installing`, w.kubectl("opreq", "status", kubeconfig).out)

	proxy.Skew(time.Hour)
	assert.Regexp(t, `db +Error +ApplyingInstallPlan`, w.kubectl("opreq", "status", kubeconfig).out)
	// Each object now seems an hour old, so no state on the way to Installed may run out of patience.
	waiting := w.background("opreq", "wait", kubeconfig, "--timeout=10m", "--stable-for=0",
		"--grace=2h", "--error-after=2h", "--stall-after=2h")
	w.awaitOutput(waiting, "ApplyingInstallPlan")
	w.managerAs(proxy.Config, "--stall-after=30m", "--error-after=5m")
	stalled := w.await(conditions.Stalled, "True/ApplyingInstallPlan")
	assert.Greater(t, time.Until(stalled.LastTransitionTime.Time), 30*time.Minute)
	assert.Greater(t, time.Until(w.awaitEvents("type=Warning", 1)[0].LastTimestamp.Time), 30*time.Minute)
	w.apply(fixture.Installed(w.namespace, "db"))
	assert.Zero(t, w.awaitExit(waiting), "its timeout must not be cut short")
}

// viewRoleOfOldOLM has only the labels that OLM before 0.26 gives.
func viewRoleOfOldOLM() fixture.Objects {
	return fixture.Parse(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: widgets.widgets.example.com-v1-view
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true", olm.opgroup.permissions/aggregate-to-1a2b-view: "true"}
rules: [{apiGroups: [widgets.example.com], resources: [widgets], verbs: [get, list, watch]}]`)
}

func TestDefaultInstallReadsOperandsAndIsQuiet(t *testing.T) {
	t.Parallel()
	for _, form := range []string{"cluster-wide", "tenant"} {
		t.Run(form, func(t *testing.T) {
			w := inOwnCluster(t, withOLM, withODLM)
			w.namespace = "services"
			healthy := fixture.ReadyWidget(w.namespace)
			w.apply(healthy.Without("OperandRequest"))
			require.Zero(t, w.kubectl("delete", "clusterrole", "-l", "olm.managed").status)
			w.apply(viewRoleOfOldOLM())
			require.NoError(t, w.AggregateRoles(t.Context()))
			var manager *testbed.Process
			if form == "cluster-wide" {
				manager = w.manager()
				asManager := []string{"auth", "can-i", "--as=system:serviceaccount:opreq-status:opreq-status"}
				assert.Equal(t, "no\n", w.kubectl(append(asManager, "list", "configmaps")...).out)
			} else {
				admin := w.namespaceAdmin(w.namespace)
				require.Empty(t, w.helm(admin, "install", "opreq-status", chart,
					"--set=tenant.namespaces={services}").errors)
				manager = w.podManager()
			}
			w.awaitOutput(manager, "msg=Ready")
			w.apply(healthy.Only("OperandRequest"))
			w.awaitEvents("reason="+conditions.ReasonInstallCompleted, 1)
			assert.Empty(t, w.events(t, w.namespace, "type=Warning"))
			assert.Empty(t, w.events(t, w.namespace, "reason=NotObservable"))

			w.apply(healthy.Only("Widget").
				Patch("Widget", "status: {conditions: null, phase: Failed, message: no license}"))
			assert.Contains(t, w.awaitEvents("type=Warning", 1)[0].Message, "no license")
		})
	}
}
