package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func TestManagerFollowsOwnersOnlyWhileThereIsTrouble(t *testing.T) {
	w := inSharedCluster(t)
	healthy := fixture.ReadyWidget(w.namespace)
	store := fixture.Resource(w.namespace, "Store", "part", "{phase: Running}").OwnedBy(healthy.Only("Widget"))
	w.apply(healthy.With(store, fixture.StatefulSet(w.namespace, "data").OwnedBy(store)))
	proxy := w.proxy()
	w.managerAs(proxy.Config)
	w.await(conditions.Available, "True/Succeeded")
	assert.NotContains(t, strings.Join(proxy.Calls(), " "), "/stores")

	w.apply(fixture.CrashingSet(w.namespace, "data", "no license").OwnedBy(store))
	assert.Contains(t, w.await(conditions.Stalled, "True/CrashLooping").Message, "Pod "+w.namespace+"/data-0")
}

func TestJobThatRepeatsAnErrorIsReportedEarly(t *testing.T) {
	w := inSharedCluster(t)
	installing := fixture.WithWidget(w.namespace)
	w.apply(installing.With(fixture.RunningJob(w.namespace, "join").OwnedBy(installing.Only("Widget"))))
	const line = "will retry: failed to connect: role may not log in\n"
	patience := []string{"--grace=1s", "--error-after=1s", "--stall-after=1h"}
	pluginProxy, kubeconfig := w.pluginProxy()
	status := func() string { return w.kubectl(append([]string{"opreq", "status", kubeconfig}, patience...)...).out }
	pluginProxy.ServeLog(strings.Repeat(line, 9) + "copying the data\n")

	proxy := w.proxy()
	proxy.ServeLog(strings.Repeat(line, 9))
	w.managerAs(proxy.Config, append(patience, "--logs")...)
	assert.NotContains(t, w.await(conditions.Stalled, "True/OperandNotReady").Message, "may not log in")
	assert.Contains(t, w.awaitEvents("type=Warning", 1)[0].Message, "may not log in")
	assert.Regexp(t, `top +Installing +OperandNotReady`, status())

	pluginProxy.ServeLog(strings.Repeat(line, 9))
	assert.Regexp(t, `OperandNotReady \(Error`, status())
	dump := w.kubectl("opreq", "dump", kubeconfig).out
	assert.Regexp(t, `OperandNotReady \(Error(?s:.*)may not log in`, w.statusOf(dump, patience...).out)
}

func TestTenantWithNoRequestIsShownAndSaved(t *testing.T) {
	w := inSharedCluster(t)
	w.checkTenantWithNoRequest(fixture.HelmOperator(w.namespace+"-operators", "suites").Owning())
}

func TestKindIsListedInAVersionThatIsServed(t *testing.T) {
	w := inSharedCluster(t)
	operators := w.namespace + "-operators"
	w.checkTenantWithNoRequest(fixture.Namespace(operators).With(fixture.Operator(operators, "suites").Owning()))
}

func (w *world) checkTenantWithNoRequest(operator fixture.Objects) {
	t := w.T
	operators := operator[0].GetNamespace()
	suite := fixture.Resource(w.namespace, "Suite", "main", "{phase: Ready}")
	w.apply(operator.With(fixture.Scope(operators, w.namespace), suite))
	proxy, kubeconfig := w.pluginProxy()
	expect := func(status int, pattern string) {
		t.Helper()
		for _, namespace := range []string{w.namespace, operators} {
			flags := []string{"-n", namespace, "--grace=0", "--error-after=0"}
			live := w.kubectl(append([]string{"opreq", "status", kubeconfig}, flags...)...)
			dump := w.kubectl("opreq", "dump", kubeconfig, "-n", namespace)
			require.Zero(t, dump.status, dump.errors)
			for _, got := range []result{live, w.statusOf(dump.out, flags...)} {
				assert.Equal(t, status, got.status, got.errors)
				assert.Regexp(t, pattern, got.out)
			}
		}
	}
	expect(0, `Suite/main +Installed`)
	proxy.Refuse(refusing(http.StatusForbidden, "/suites"))
	expect(3, `Suite/\* +Unknown`)
	proxy.Refuse(nil)
	w.apply(operator.ScaledToZero().With(suite.Patch("Suite", "status: {phase: Installing}")))
	expect(1, `Suite/main +Error +OperatorScaledDown`)
}
