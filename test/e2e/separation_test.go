package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// said returns all that the manager has put on a request, once its conditions have the words.
func (w *world) said(namespace, name, words string) (all string) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) {
		all = fmt.Sprint(ours(t, w.request(t, namespace, name)), w.events(t, namespace, "involvedObject.name="+name))
		assert.Contains(t, all, words)
	})
	return all
}

func TestOneTenantCannotReadAnothersText(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	const config = `
apiVersion: operator.ibm.com/v1alpha1
kind: OperandConfig
metadata: {name: registry, namespace: %s}
spec: {services: [{name: %s, resources: [{apiVersion: %s, kind: %s, name: %s, namespace: b}]}]}`
	failed := fixture.Widget("b", "theirs").
		Patch("Widget", "status: {service: null, phase: Failed, message: hush-widget}")
	w.apply(fixture.Installed("b", "db", "hush-private", "vault").Without("OperandRequest").
		Replace(`"scope":"public"`, `"scope":"private"`).With(
		failed, fixture.PendingClaim("b", "claim").
			Patch("PersistentVolumeClaim", "spec: {storageClassName: hush-class}"),
		fixture.WidgetRequest("b", "services", "b", "theirs"), fixture.Parse(config,
			"b", "vault", "widgets.example.com/v1", "Widget", "theirs"),

		fixture.WithWidget("lists", "kind: PersistentVolumeClaim, namespace: b, objectName: claim",
			"kind: OperandRequest, namespace: b, objectName: services",
			"apiVersion: widgets.example.com/v1, kind: Widget, namespace: b, objectName: theirs"),
		fixture.Installed("config", "db"), fixture.Parse(config, "config",
			"db", "widgets.example.com/v1", "Widget", "theirs"),
		fixture.Request("a", "private", "b", "vault"), fixture.Request("a", "misspelt", "b", "hush-privat").
			Replace("hush-privat", "xush-private"),

		// A Cloud Pak: its operator, services and application namespaces. The operand's claim is beside the operator.
		fixture.Namespace("operators"), fixture.Operator("operators", "db"),
		fixture.Scope("operators", "services", "app"),
		fixture.Registry("services", "db").Replace(`"sourceNamespace":"services"`,
			`"namespace":"operators","sourceNamespace":"operators"`),
		fixture.Parse(config, "services", "db", "widgets.example.com/v1", "Widget", "main").
			Replace(`"namespace":"b"`, `"namespace":"services"`),
		fixture.Widget("services", "main", "kind: PersistentVolumeClaim, namespace: operators, objectName: hush-claim"),
		fixture.PendingClaim("operators", "hush-claim"),
		fixture.Request("app", "services", "services", "db"), fixture.Request("a", "outsider", "services", "db")))
	w.manager()

	w.said("b", "services", "hush-widget")
	w.said("app", "services", "PersistentVolumeClaim operators/hush-claim")
	for request, words := range map[string]string{
		"lists/services":  "namespace b is outside the request's tenant",
		"config/services": "namespace b is outside the request's tenant",
		"a/private":       "Every service runs",
		"a/misspelt":      "OperandNotInRegistry",
		"a/outsider":      "NamespaceScope scope does not list namespace a",
	} {
		namespace, name, _ := strings.Cut(request, "/")
		assert.NotContains(t, w.said(namespace, name, words), "hush", request)
		if name != "misspelt" {
			assert.Contains(t, w.kubectl(append([]string{"opreq", "status", name, "-n", namespace}, shortWaits...)...).
				out, "hush", "the plugin reads as its user: %s", request)
		}
	}

	w.apply(fixture.Scope("b", "lists"))
	w.said("lists", "services", "hush")
}

func TestATenantWhoseScopeListsASharedNamespaceStaysClosed(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	listed := func(namespace string) string { return "kind: StatefulSet, objectName: ledger, namespace: " + namespace }
	w.apply(fixture.Installed("ops", "db").Without("OperandRequest").With(
		fixture.Scope("bank", "bank", "ops"), fixture.CrashingSet("bank", "ledger", "hush"),
		fixture.CrashingSet("ops", "ledger", "hush"),
		fixture.WidgetRequest("eve", "services", "ops", "top"),
		fixture.Widget("eve", "top", listed("bank"), listed("ops")),

		fixture.HelmOperator("vault", "hush-ledger").ScaledToZero(), fixture.Request("eve", "helm", "eve", "e"),
		fixture.Registry("eve", "e").Replace(`"sourceNamespace":"eve"`, `"namespace":"vault"`)))
	w.manager()
	assert.NotContains(t, w.said("eve", "services", "namespace ops is outside the request's tenant"), "hush")
	assert.NotContains(t, w.said("eve", "helm", "The operator's state is OperatorScaledDown"), "hush")

	w.apply(fixture.Scope("bank", "bank", "ops", "eve").With(fixture.Scope("vault", "eve")))
	w.said("eve", "services", "hush")
	w.said("eve", "helm", "hush")
}

func TestLogTextInAPodsStatusFollowsTheFlagForLogs(t *testing.T) {
	w := inSharedCluster(t)
	const words = "hush: no space left on device"
	w.apply(fixture.WithWidget(w.namespace).With(fixture.CrashingSet(w.namespace, "db", words).OwnedByWidget("top").
		Patch("Pod", "spec: {containers: [{name: main, image: db, terminationMessagePolicy: FallbackToLogsOnError}]}")))
	manager := w.manager()
	assert.NotContains(t, w.said(w.namespace, "services", "Warning"), "hush")
	assert.NotContains(t, w.said(w.namespace, "services", "VolumeFull"), "hush")
	require.NoError(t, manager.Stop())
	for _, command := range []string{"status", "dump"} {
		args := []string{"opreq", command, "services", "-n", w.namespace}
		assert.Contains(t, w.kubectl(args...).out, "hush", command)
		assert.NotContains(t, w.kubectl(append(args, "--logs=false")...).out, "hush", command)
	}

	w.apply(fixture.WidgetRequest(w.namespace, "second", w.namespace, "top"))
	w.manager("--logs")
	w.said(w.namespace, "second", "Log: "+words)
	w.said(w.namespace, "second", "Generation 1")
	assert.NotContains(t, fmt.Sprint(ours(t, w.request(t, w.namespace, "second"))), "hush")
}

func TestPartsInAThousandNamespacesStartFewWatches(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	var parts []string
	var scopes fixture.Objects
	for i := range 1000 {
		parts = append(parts, fmt.Sprint("kind: Pod, objectName: p, namespace: n", i))
		if i < 30 {
			scopes = scopes.With(fixture.Scope(fmt.Sprint("n", i), w.namespace))
		}
	}
	// This one looks for a CommonService beside each scope.
	require.NoError(t, w.InstallOperandKind(t.Context(), view.CommonServiceKind, false))
	unseen := fixture.Request(w.namespace, "unseen", w.namespace, "db").Patch("OperandRequest", "status: null")
	w.apply(fixture.WithWidget(w.namespace, parts...).With(scopes, unseen))
	proxy := w.proxy()
	w.managerAs(proxy.Config)
	w.said(w.namespace, "services", "only 20 namespaces")
	w.said(w.namespace, "unseen", "ODLM")
	// A watch opens after its list, and so may open after the verdict.
	assert.Never(t, func() bool { return len(proxy.Watches()) >= 130 }, 3*time.Second, 20*time.Millisecond)
	read := sets.New(regexp.MustCompile(`/namespaces/n\d+/`).FindAllString(fmt.Sprint(proxy.Calls()), -1)...)
	assert.Len(t, read, 19, "with the operand's own, that is the limit")
}
