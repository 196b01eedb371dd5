package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestStatusTakesKubectlsFlags(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db").With(
		fixture.Request(w.namespace, "typo", w.namespace, "bd").
			Patch("OperandRequest", "metadata: {labels: {team: %s}}", w.namespace)))
	status := func(args ...string) result {
		return w.kubectl(append([]string{"opreq", "status", "--grace=0s", "--context=testbed", "-n", w.namespace},
			args...)...)
	}
	all := status()
	assert.Equal(t, 1, all.status)
	assert.Regexp(t, `(?s)^OperandNotInRegistry .*Culprit: OperandRegistry .*Link: +https://.*/typo\nbd +Error `+
		`+OperandNotInRegistry.*Healthy services: 1\.`, all.out)
	assert.Regexp(t, `(?s)/typo\n.*bd +Error +OperandNotInRegistry.*/services\n.*db +Installed`, status("--all").out)
	assert.Zero(t, status("services").status)
	assert.NotContains(t, status("--problems").out, "/services")
	assert.Regexp(t, `db +Installed +Succeeded +\S+ +1.0.0 +Succeeded +install-db +v1 `,
		status("services", "-o", "wide").out)
	assert.Regexp(t, `\ntypo +Error +Running +0/1 +OperandNotInRegistry\nservices +Installed +Running +1/1 +-\n$`,
		w.kubectl("opreq", "get", "--grace=0s", "-n", w.namespace).out)
	assert.Regexp(t, `(?s)OperandRegistry \S+ +<- culprit.*CSV db.v1 +Succeeded\n\W+Deployment db +1/1 ready`,
		w.kubectl("opreq", "tree", "--all", "--grace=0s", "-n", w.namespace).out)
	assert.Contains(t, status("-o", "yaml").out, "\n    reason: OperandNotInRegistry\n")
	assert.Len(t, status("-A", "-l", "team="+w.namespace, "-o", "json").parsed(t).Requests, 1)
	assert.Equal(t, w.namespace, status("--subscriptions", "-o", "json").parsed(t).Subscriptions[0].Namespace)
	assert.Equal(t, result{
		status: 2,
		errors: "error: found no OperandRequest named absent in namespace " + w.namespace + "; -A looks in all\n",
	}, status("absent"))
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

	watching := w.background("opreq", "status", "--watch", "-n", w.namespace)
	failing := w.background(wait...)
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

func TestWaitGatesAnUpgrade(t *testing.T) {
	w := inSharedCluster(t)
	old := fixture.Installed(w.namespace, "db").
		Patch("Subscription", "metadata: {annotations: {%s.services.db/request: v1}}", w.namespace)
	w.apply(old.EndingAt(time.Now().Add(-time.Minute)))
	wait := []string{"opreq", "wait", "services", "-n", w.namespace, "--grace=1s"}
	require.Zero(t, w.kubectl(wait...).status)

	// The API server dates a change in whole seconds, so one in the second of the creation does not show.
	time.Sleep(time.Second)
	moved := old.Only("OperandRegistry", "Subscription").Replace(`"channel":"v1"`, `"channel":"v2"`).
		Replace(`/request":"v1"`, `/request":"v2"`)
	for _, kind := range []string{"OperandRegistry", "Subscription"} {
		w.apply(moved.Only(kind))
		early := w.kubectl(append(wait, "--timeout=0")...)
		assert.Equal(t, 1, early.status, "only the %s has changed", kind)
		assert.Contains(t, early.out, "Upgrading", kind)
	}

	waiting := w.background(wait...)
	w.awaitOutput(waiting, "Upgrading")
	upgraded := moved.Only("Subscription").With(old.Only("InstallPlan", "ClusterServiceVersion")).
		Replace("db.v1", "db.v2").Replace("1.0.0", "2.0.0").Replace("install-db", "install-db2").
		Patch("ClusterServiceVersion", "spec: {replaces: db.v1}")
	w.apply(upgraded.Only("Subscription", "InstallPlan").PlanFailed("no").
		Patch("Subscription", "status: {state: UpgradePending, installedCSV: db.v1}"))
	assert.Equal(t, 1, w.awaitExit(waiting))
	assert.Contains(t, waiting.Output(), "UpgradeBlocked")

	w.apply(upgraded.Only("InstallPlan").
		Patch("InstallPlan", "{spec: {approval: Manual, approved: false}, status: {phase: RequiresApproval}}"))
	wait = append(wait, shortWaits...)
	assert.Zero(t, w.kubectl(wait...).status, "people often leave an upgrade unapproved on purpose")
	assert.Equal(t, 1, w.kubectl(append(wait, "--fail-on=UpgradeBlocked")...).status)
	assert.Equal(t, 2, w.kubectl(append(wait, "--fail-on=Blocked")...).status)
}

func TestWaitForDeleteNamesWhatHoldsItUp(t *testing.T) {
	w := inSharedCluster(t)
	request := fixture.Request(w.namespace, "services", w.namespace, "db").
		Patch("OperandRequest", "metadata: {finalizers: [finalizer.request.ibm.com]}")
	w.apply(request)
	wait := []string{"opreq", "wait", "services", "-n", w.namespace, "--for=delete"}
	waiting := w.background(wait...)
	require.Zero(t, w.kubectl("delete", "operandrequest/services", "-n", w.namespace, "--wait=false").status)
	held := w.kubectl(append(wait, shortWaits...)...)
	assert.Equal(t, 1, held.status)
	assert.Regexp(t, `(?s)DeletionBlocked.*Culprit: OperandRegistry `, held.out)

	_, exited := waiting.Exited()
	assert.False(t, exited)
	require.Zero(t, w.kubectl("patch", "operandrequest/services", "-n", w.namespace, "--type=merge", "-p",
		`{"metadata":{"finalizers":null}}`).status)
	assert.Zero(t, w.awaitExit(waiting), waiting.Output())
	assert.Zero(t, w.kubectl(wait...).status)
}

func TestWaitRedrawsOnATerminal(t *testing.T) {
	w := inSharedCluster(t)
	installed := fixture.Installed(w.namespace, "db")
	w.apply(installed.Applying())
	command := w.Kubectl(t.Context(), binaries, "opreq", "wait", "-n", w.namespace)
	command.Env = append(command.Env, "TERM=xterm", "NO_COLOR=1")
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 80})
	require.NoError(t, err)
	output := bufio.NewReader(terminal)
	frame, err := output.ReadString('\x1b')
	require.NoError(t, err)
	w.apply(installed)
	rest, _ := io.ReadAll(output) // The end of a terminal's output comes as an error.
	require.NoError(t, errors.Join(command.Wait(), terminal.Close()))

	assert.Contains(t, frame, "ApplyingInstallPlan")
	const erase = "[3A\r\x1b[J"
	assert.Equal(t, 3, strings.Count(frame, "\n"))
	assert.True(t, strings.HasPrefix(string(rest), erase), "%q", rest)
	assert.Regexp(t, `^\s*OperandRequest \S+ is available`,
		string(rest[bytes.LastIndex(rest, []byte(erase))+len(erase):]))
}
