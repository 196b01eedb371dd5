package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestStatusTakesKubectlsFlags(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db").With(
		fixture.Request(w.namespace, "typo", w.namespace, "bd").Patch("OperandRequest", "metadata: {labels: {team: %s}}", w.namespace)))
	status := func(args ...string) result {
		return w.kubectl(append([]string{"opreq", "status", "--grace=0s", "--context=testbed", "-n", w.namespace}, args...)...)
	}
	all := status()
	assert.Equal(t, 1, all.status)
	assert.Regexp(t, `(?s)/typo\n.*bd +Error +OperandNotInRegistry.*/services\n.*db +Installed.*Culprit: OperandRegistry .*Link: +https://`, all.out)
	assert.Zero(t, status("services").status)
	assert.NotContains(t, status("--problems").out, "/services")
	assert.Regexp(t, `db +Installed +Succeeded +\S+ +1.0.0 +Succeeded +install-db`, status("-o", "wide").out)
	assert.Contains(t, status("-o", "yaml").out, "\n    reason: OperandNotInRegistry\n")
	assert.Len(t, status("-A", "-l", "team="+w.namespace, "-o", "json").parsed(t).Requests, 1)
	assert.Equal(t, w.namespace, status("--subscriptions", "-o", "json").parsed(t).Subscriptions[0].Namespace)
	assert.Equal(t, result{status: 2, errors: "error: found no OperandRequest named absent in namespace " + w.namespace + "; -A looks in all\n"}, status("absent"))
	assert.Contains(t, w.kubectl("opreq", "timeline", "services", "-n", w.namespace).out, "resolving |#")
}

func TestKubectlCompletesNames(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Request(w.namespace, "services", w.namespace))
	require.NoError(t, os.Symlink("kubectl-opreq", filepath.Join(binaries, "kubectl_complete-opreq")))
	assert.Equal(t, "services\n:4\n", w.kubectl("__complete", "opreq", "wait", "-n", w.namespace, "se").out)
	assert.Equal(t, "OutOfMemory\n:4\n", w.kubectl("__complete", "opreq", "explain", "Out").out)
	assert.Contains(t, w.kubectl("opreq", "__complete", "status", "-n", "test").out, w.namespace+"\n")
}

func TestWaitAndWatch(t *testing.T) {
	w := inSharedCluster(t)
	installed := fixture.Installed(w.namespace, "db")
	w.apply(installed.Applying())
	wait := []string{"opreq", "wait", "services", "-n", w.namespace, "--timeout=10m"}
	timedOut := w.kubectl(append(wait, "--timeout=0")...)
	assert.Equal(t, 1, timedOut.status)
	assert.Contains(t, timedOut.errors, "timed out")
	assert.Equal(t, 2, w.kubectl("opreq", "wait", "absent", "-n", w.namespace).status)

	watching, failing := w.background("opreq", "status", "--watch", "-n", w.namespace), w.background(wait...)
	w.awaitOutput(watching, "ApplyingInstallPlan")
	w.awaitOutput(failing, "db +Installing +ApplyingInstallPlan")
	w.apply(installed.Applying().PlanFailed("out of luck"))
	assert.Equal(t, 1, w.awaitExit(failing))
	assert.Contains(t, failing.Output(), "out of luck")
	w.awaitOutput(watching, "db +Error +InstallPlanFailed")

	w.apply(installed.Applying())
	succeeding := w.background(wait...)
	w.awaitOutput(succeeding, "ApplyingInstallPlan")
	w.apply(installed)
	assert.Zero(t, w.awaitExit(succeeding))
	assert.Regexp(t, `INSTALL TIME\ndb +Installed +Succeeded +\d+s`, succeeding.Output())
	w.awaitOutput(watching, "db +Installed")
}
