package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// namespaceAdmin returns the kubeconfig of someone who has the role admin in those namespaces, and nothing else.
// The role has what OLM adds to it: reads of its own kinds, and all verbs on the kinds of an operator,
// which here is ODLM.
func (w *world) namespaceAdmin(namespaces ...string) string {
	objects := fixture.Parse(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: from-olm, labels: {rbac.authorization.k8s.io/aggregate-to-admin: "true"}}
rules:
  - {apiGroups: [operators.coreos.com], resources: [subscriptions, installplans, clusterserviceversions,
      operatorgroups, catalogsources], verbs: [get, list, watch]}
  - {apiGroups: [packages.operators.coreos.com], resources: [packagemanifests], verbs: [get, list, watch]}
  - {apiGroups: [operator.ibm.com], resources: [operandrequests, operandregistries, operandconfigs,
      operandbindinfos], verbs: ["*"]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: admin, namespace: people}`)
	for _, namespace := range namespaces {
		objects = objects.With(fixture.Parse(`
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: admin, namespace: %s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{kind: ServiceAccount, name: admin, namespace: people}]`, namespace))
	}
	w.apply(objects)
	for _, role := range []string{"view", "edit", "admin"} {
		require.NoError(w, w.Aggregate(w.Context(), role))
	}
	config, err := w.As(w.Context(), "people", "admin")
	require.NoError(w, err)
	kubeconfig, err := w.WriteKubeconfig(config, w.namespace)
	require.NoError(w, err)
	w.awaitPermission(kubeconfig, "list", "pods")
	return kubeconfig
}

func (w *world) awaitPermission(kubeconfig string, call ...string) {
	w.eventually(func(t *assert.CollectT) {
		assert.Zero(t, w.kubectl(append([]string{"auth", "can-i", "--kubeconfig=" + kubeconfig}, call...)...).status)
	})
}

func TestNamespaceAdminCanInstall(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	const operators, services, single = "operators", "services", "single"
	w.namespace = operators
	admin := w.namespaceAdmin(operators, services, single)
	applyOverlay := func(name string) result {
		return w.kubectl("apply", "-k", fixture.Path("config", name), "-n", single, "--kubeconfig="+admin)
	}
	install := func(values ...string) result {
		return w.helm(admin,
			append([]string{
				"upgrade",
				"--install",
				"opreq-status",
				chart,
				"--set=tenant.namespaces={" + services + "}",
			}, values...)...)
	}
	tenant := w.sub(t)
	tenant.namespace = services
	w.apply(fixture.Namespace(operators).With(
		fixture.Operator(operators, "db").Applying().PlanFailed("no").
			Patch("Subscription", "metadata: {annotations: {services.services.db/request: v1}}"),
		fixture.Registry(services, "db").Replace(`"sourceNamespace":"`+services+`"`,
			`"namespace":"`+operators+`","sourceNamespace":"`+operators+`"`),
		fixture.Request(services, "services", services, "db")))

	assert.Empty(t, applyOverlay("tenant-events").errors)
	assert.Regexp(t, `not currently held:\n\{[^\n]*"operandrequests/status"[^\n]*\}\n$`, applyOverlay("tenant").errors)
	require.Empty(t, install().errors)
	manager := w.podManager()
	assert.Contains(t, tenant.awaitEvents("type=Warning", 1)[0].Message, "Culprit: InstallPlan operators/install-db")
	require.NoError(t, manager.Stop())
	// controller-runtime may log the release of its lease as an error.
	const leaseReleased = `level=ERROR msg="error received after stop sequence was engaged" err="leader election lost"`
	assert.NotContains(t, strings.ReplaceAll(manager.Output(), leaseReleased, ""), "ERROR")
	assert.Empty(t, ours(t, w.request(t, services, "services")))

	w.apply(fixture.File("config", "tenant-grant.yaml"))
	require.NoError(t, w.Aggregate(t.Context(), "admin"))
	w.awaitPermission(admin, "patch", "operandrequests", "--subresource=status")
	assert.Empty(t, applyOverlay("tenant").errors)
	require.Empty(t, install("--set=tenant.conditions=true").errors)
	w.podManager()
	tenant.await(conditions.Stalled, "True/InstallPlanFailed")
}
