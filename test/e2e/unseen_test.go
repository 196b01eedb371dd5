package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

func TestOperandWhoseVersionIsNoLongerServedIsNotCalledMissing(t *testing.T) {
	w := inSharedCluster(t)
	group := w.namespace + ".example.com"
	w.apply(fixture.WithWidget(w.namespace).Replace("widgets.example.com", group))
	w.manager()
	w.await(conditions.OperandsReady, "False/OperandNotReady")

	version := `{"name": %q, "served": %t, "storage": %t, "schema": {"openAPIV3Schema": {"type": "object", ` +
		`"x-kubernetes-preserve-unknown-fields": true}}}`
	patched := w.kubectl("patch", "crd/widgets."+group, "--type=merge", "-p",
		fmt.Sprintf(`{"spec": {"versions": [`+version+`, `+version+`]}}`, "v1", false, true, "v2", true, false))
	require.Zero(t, patched.status, patched.errors)
	const says = "serves that kind, but not in version v1"
	assert.Contains(t, w.await(conditions.Available, "Unknown/NotObservable").Message, says)
	assert.Contains(t, w.statusOf(w.kubectl("opreq", "dump", "-n", w.namespace).out, "-o", "json").out, says)
	require.Zero(t, w.kubectl("delete", "crd/widgets."+group, "--wait=false").status)
	w.await(conditions.Stalled, "True/OperandNotCreated")
}

func TestClaimsThatAreForbiddenAreNamed(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.WithWidget(w.namespace))
	proxy := w.proxy()
	proxy.Refuse(refusing(http.StatusForbidden, "/persistentvolumeclaims"))
	w.managerAs(proxy.Config)
	w.said(w.namespace, "services",
		"permission to list and watch persistentvolumeclaims in namespace "+w.namespace+" is missing")
}

func TestKindThatWasNeverGrantedIsNoAlarm(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.WithWidget(w.namespace).
		Patch("OperandRequest", "status: {members: [{name: db, operandCRList: [{kind: Widget, name: top}]}]}"))
	proxy := w.proxy()
	metrics := w.address()
	proxy.Refuse(refusing(http.StatusForbidden, "/widgets.example.com/v1/", "/namespacescopes"))
	manager := w.managerAs(proxy.Config, "--metrics-secure=false", "--metrics-bind-address="+metrics)
	assert.Regexp(t, "permission to list and watch widget.* extraOperands",
		w.await(conditions.Available, "Unknown/NotObservable").Message)
	time.Sleep(watchers.StaleAfter + quiet)
	assert.NotRegexp(t, `(?m)^opreq_watch_up\S* 0`, scrape(t, metrics))
	assert.NotContains(t, manager.Output(), "ERROR")
	assert.Empty(t, w.events(t, w.namespace, "reason="+conditions.ReasonInstallCompleted))
}
