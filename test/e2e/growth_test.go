package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestHealthyOperandsNeedNoWatchInTheirNamespace(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	shared := fixture.Installed("ops", "db").Without("OperandRequest")
	tenant := func(namespace, status string) fixture.Objects {
		return fixture.WidgetRequest(namespace, "services", "ops", "top").With(
			fixture.ReadyWidget(namespace).Only("Widget").Patch("Widget", status),
			fixture.StatefulSet(namespace, "store").OwnedByWidget("top"))
	}
	w.apply(shared.With(tenant("ready", "{}"), tenant("silent", "status: {conditions: null, size: 1}"),
		fixture.Registry("helm", "db"), fixture.HelmOperator("helm", "db").EndingAt(time.Now().Add(-time.Hour)),
		fixture.Request("helm", "services", "helm", "db")))
	proxy := w.proxy()
	w.managerAs(proxy.Config)
	for _, namespace := range []string{"ready", "silent", "helm"} {
		w.said(namespace, "services", "Every service runs")
		assert.NotContains(t, fmt.Sprint(proxy.Watches()), "/namespaces/"+namespace+"/")
	}

	w.apply(fixture.CrashingSet("ready", "store", "the set has crashed").OwnedByWidget("top").With(
		fixture.CrashingSet("silent", "lone", "the pod has crashed").Only("Pod").OwnedByWidget("top")))
	w.said("ready", "services", "the set has crashed")
	w.said("silent", "services", "the pod has crashed")
}

func TestMissingOperandsShareAWatchAndHaveALimit(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	operands := make([]string, 510)
	for i := range operands {
		operands[i] = fmt.Sprintf("{name: db, apiVersion: widgets.example.com/v1, kind: Widget, instanceName: w%d}", i)
	}
	w.apply(fixture.WithWidget(w.namespace).Patch("OperandRequest",
		"spec: {requests: [{registry: registry, operands: [%s]}]}", strings.Join(operands, ", ")))
	proxy := w.proxy()
	w.managerAs(proxy.Config, "--grace=1h", "--error-after=2h")
	w.said(w.namespace, "services", "10 more operands. More is not known, because the manager reads at most 500")
	// A look that began while the kind was loading may have started others, which stop after a moment.
	w.eventually(func(t *assert.CollectT) { assert.Less(t, len(proxy.Watches()), 50) })
}
