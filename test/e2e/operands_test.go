package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Helm makes no view roles, so only the shipped rules let the manager read the database.
func TestClaimIsFollowedUpThroughANestedRequestOfAHelmTenant(t *testing.T) {
	w := inSharedCluster(t)
	require.NoError(t, w.InstallOperandKind(t.Context(), schema.GroupVersionKind{
		Group:   "pg.ibm.com",
		Version: "v1",
		Kind:    "Cluster",
	}, false))
	place := func(objects fixture.Objects) fixture.Objects {
		for _, namespace := range []string{"shop-app", "shop-services", "shop-operators"} {
			objects = objects.Replace(namespace, w.namespace)
		}
		return objects.Replace("sql.example.com", "pg.ibm.com")
	}
	w.apply(place(fixture.NestedFault()))
	w.manager()

	stalled := w.await(conditions.Stalled, "True/VolumeNotBound")
	assert.Contains(t, stalled.Message, `"fast-block" not found`)
	assert.Contains(t, stalled.Message, "nested OperandRequest "+w.namespace+"/login-database")
	assert.Contains(t, stalled.Message, "Culprit: PersistentVolumeClaim "+w.namespace+"/ledger-db-1.")
	assert.Equal(t, "VolumeNotBound", w.awaitEvents("type=Warning,involvedObject.name=services", 1)[0].Reason)

	status := append([]string{"-n", w.namespace, "-o", "json"}, shortWaits...)
	saved := w.statusOf(w.kubectl("opreq", "dump", "services", "-n", w.namespace).out, status...)
	assert.Empty(t, saved.errors)
	assert.Equal(t, w.kubectl(append([]string{"opreq", "status"}, status...)...).parsed(t), saved.parsed(t))

	w.apply(place(fixture.NestedRepair()))
	w.await(conditions.Available, "True/Succeeded")
	w.await(conditions.Stalled, "False/AsExpected")
}

func TestOtherObjectsOfAnOperandsKindAreNotListed(t *testing.T) {
	w := inSharedCluster(t)
	const widget = `{apiVersion: widgets.example.com/v1, kind: Widget, metadata: {name: %s, namespace: %s, ` +
		`labels: {%s}}, status: {phase: Ready}}`
	widgets := fixture.Parse("---\n"+widget, "made", w.namespace, odlm.ControlLabel+`: "true"`).
		With(fixture.Parse("---\n"+widget, "adopted", w.namespace, ""))
	w.apply(fixture.Installed(w.namespace, "db").With(widgets, fixture.Parse(`
apiVersion: operator.ibm.com/v1alpha1
kind: OperandConfig
metadata: {name: registry, namespace: %s}
spec: {services: [{name: db, resources: [{apiVersion: widgets.example.com/v1, kind: Widget, name: made},
    {apiVersion: widgets.example.com/v1, kind: Widget, name: adopted}]}]}`, w.namespace)))
	proxy := w.proxy()
	w.managerAs(proxy.Config)
	w.await(conditions.Available, "True/Succeeded")

	for _, name := range []string{"Widget/made", "Widget/adopted"} {
		w.apply(widgets.Only(name).Patch("Widget", "status: {phase: Failed}"))
		assert.Contains(t, w.await(conditions.Stalled, "True/OperandFailed").Message, name)
		w.apply(widgets.Only(name))
		w.await(conditions.Available, "True/Succeeded")
	}
	lists := slices.DeleteFunc(proxy.Calls(), func(call string) bool {
		return !strings.Contains(call, "/widgets?") && !strings.HasSuffix(call, "/widgets")
	})
	require.Len(t, lists, 2)
	assert.Contains(t, lists[0], "opreq-control")
	assert.Contains(t, lists[1], "adopted")
}
