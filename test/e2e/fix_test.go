package e2e

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// failedPlan has a plan that lacks an API of the test's own group.
func (w *world) failedPlan() (objects fixture.Objects, api schema.GroupVersionKind) {
	api = schema.GroupVersionKind{Group: w.namespace + ".example.com", Version: "v1", Kind: "ServiceMonitor"}
	objects = w.recorded("installplan-api-missing").Replace("monitoring.coreos.com", api.Group)
	w.apply(objects)
	return objects, api
}

func (w *world) fixArgs(flags ...string) []string {
	return slices.Concat([]string{"opreq", "fix", "services", "-n", w.namespace, "--backup-dir=" + w.backups()},
		shortWaits, flags)
}

func (w *world) backups() string {
	folder := filepath.Join(w.Folder, w.namespace)
	require.NoError(w, os.MkdirAll(folder, 0o700))
	return folder
}

// through runs the plugin as the administrator, and returns the proxy that sees its calls.
func (w *world) through() (*testbed.Proxy, string) {
	proxy, err := testbed.NewProxy(w.Config)
	require.NoError(w, err)
	w.Cleanup(proxy.Close)
	kubeconfig, err := w.WriteKubeconfig(proxy.Config, "default")
	require.NoError(w, err)
	return proxy, "--kubeconfig=" + kubeconfig
}

func changesThrough(proxy *testbed.Proxy) []string {
	return slices.DeleteFunc(proxy.Writes(), func(call string) bool {
		return strings.Contains(call, "selfsubjectaccessreviews")
	})
}

func TestFixRetriesAPlanOnlyOnceItsCauseIsGone(t *testing.T) {
	w := inSharedCluster(t)
	objects, api := w.failedPlan()
	proxy, kubeconfig := w.through()

	standing := w.kubectl(w.fixArgs("--apply", "--yes", kubeconfig)...)
	assert.Equal(t, 1, standing.status)
	assert.Contains(t, standing.out, "1. Install what provides ServiceMonitor")

	require.NoError(t, w.InstallOperandKind(t.Context(), api, false))
	shown := w.kubectl(w.fixArgs(kubeconfig)...)
	assert.Regexp(t, `1\. Have OLM carry out(?s:.*)kubectl patch installplans(?s:.*)Add --apply`, shown.out)
	refused := w.kubectl(w.fixArgs("--apply", kubeconfig)...)
	assert.Equal(t, 2, refused.status)
	assert.Contains(t, refused.errors, "no terminal")
	assert.Empty(t, changesThrough(proxy))

	fixing := w.background(w.fixArgs("--apply", "--yes", kubeconfig)...)
	w.awaitOutput(fixing, "ApplyingInstallPlan")
	saved, err := filepath.Glob(filepath.Join(w.backups(), "*.yaml"))
	require.NoError(t, err)
	require.Len(t, saved, 1)
	content, err := os.ReadFile(saved[0])
	require.NoError(t, err)
	assert.Contains(t, string(content), "phase: Failed")

	w.apply(objects.Only("InstallPlan", "ClusterServiceVersion").Patch("InstallPlan", "status: {phase: Complete}").
		Patch("ClusterServiceVersion", "status: {phase: Succeeded}"))
	assert.Zero(t, w.awaitExit(fixing), fixing.Output())
	assert.Len(t, changesThrough(proxy), 1)
	assert.Equal(t, result{out: "Nothing to fix.\n"}, w.kubectl(w.fixArgs("--apply")...))
}

func TestFixHasAPlanCreateItsDeletedCSVAgain(t *testing.T) {
	w := inSharedCluster(t)
	objects, api := w.failedPlan()
	w.remove(objects.Only("ClusterServiceVersion"))
	require.NoError(t, w.InstallOperandKind(t.Context(), api, false))
	w.awaitOutput(w.background(w.fixArgs("--apply", "--yes")...), "ApplyingInstallPlan")
	status := w.kubectl("get", "installplan/install-ldd74", "-n", w.namespace,
		"-o=jsonpath={.status.phase} {.status.plan[:2].status} [{.status.startTime}{.status.conditions}]")
	assert.Equal(t, "Installing Unknown Present []", status.out)
}

func TestFixTriesOnce(t *testing.T) {
	w := inSharedCluster(t)
	objects, api := w.failedPlan()
	require.NoError(t, w.InstallOperandKind(t.Context(), api, false))
	proxy, kubeconfig := w.through()
	fixing := w.background(w.fixArgs("--apply", "--yes", kubeconfig)...)
	w.awaitOutput(fixing, "ApplyingInstallPlan")
	time.Sleep(time.Second) // The new failure must be in a later second than the retry.
	w.apply(objects.Only("InstallPlan").EndingAt(time.Now()))
	assert.Equal(t, 1, w.awaitExit(fixing))
	assert.Len(t, changesThrough(proxy), 1)
}

func TestFixChecksItsPermissionsFirst(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("csv-deleted"))
	readOnly, err := w.WriteKubeconfig(w.managerConfig(), "default")
	require.NoError(t, err)
	got := w.kubectl(w.fixArgs("--apply", "--yes", "--kubeconfig="+readOnly)...)
	assert.Equal(t, 2, got.status)
	assert.Regexp(t,
		"nothing was changed: you have no permission to delete subscriptions.* or to patch operandregistries",
		got.errors)
}

func TestFixStopsIfTheClusterMovesWhileItAsks(t *testing.T) {
	w := inSharedCluster(t)
	objects := w.recorded("csv-deleted")
	w.apply(objects)
	proxy, kubeconfig := w.through()
	answer := func(reply string, meanwhile func()) (status int, screen string) {
		command := w.Kubectl(t.Context(), binaries, w.fixArgs("--apply", kubeconfig)...)
		terminal, err := pty.Start(command)
		require.NoError(t, err)
		output := bufio.NewReader(terminal)
		for !strings.HasSuffix(screen, "[y/N]") {
			more, err := output.ReadString(']')
			require.NoError(t, err, screen+more)
			screen += more
		}
		meanwhile()
		_, err = terminal.WriteString(reply + "\n")
		require.NoError(t, err)
		rest, _ := io.ReadAll(output) // The end of a terminal's output comes as an error.
		require.Error(t, command.Wait())
		require.NoError(t, terminal.Close())
		return command.ProcessState.ExitCode(), string(rest)
	}
	for name, test := range map[string]struct {
		reply, says string
		meanwhile   func()
	}{
		"no": {"n", "nothing was changed", func() {}},
		"an annotation that the step would drop": {"y", "cluster has changed", func() {
			require.Zero(t, w.kubectl("annotate",
				"subscription/pager-operator", "-n", w.namespace, "example.com/note=1").status)
		}},
		"another object of the same name": {"y", "cluster has changed", func() {
			w.remove(objects.Only("Subscription"))
			w.apply(objects.Only("Subscription"))
		}},
	} {
		status, screen := answer(test.reply, test.meanwhile)
		assert.Equal(t, 1, status, name)
		assert.Contains(t, screen, test.says, name)
	}
	_, screen := answer("y", func() {
		w.apply(fixture.Operator(w.namespace, "pager-operator").Only("ClusterServiceVersion").
			Replace("pager-operator.v1", "pager-operator.v1.0.0"))
	})
	assert.Contains(t, screen, "cluster has changed", "the fault went away")
	assert.Empty(t, changesThrough(proxy))
}

func TestFixGoesOnAfterAnInterruption(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("csv-deleted").
		With(fixture.Request(w.namespace, "other", w.namespace, "pager-operator").
			Replace(`"registry":"registry"`, `"registry":"common-service"`)))
	proxy, kubeconfig := w.through()
	proxy.Refuse(func(r *http.Request) int {
		if r.Method == http.MethodPatch {
			return http.StatusBadRequest
		}
		return 0
	})
	first := w.kubectl(w.fixArgs("--apply", "--yes", kubeconfig)...)
	assert.Equal(t, 2, first.status)
	assert.Contains(t, first.errors, "stopped after 1 of 2 steps")
	assert.Regexp(t, `made these changes:\n  kubectl delete subscriptions(?s:.*)has no Subscription`, first.out)
	assert.Contains(t, first.out, "use the same operator: "+w.namespace+"/other.")

	second := w.kubectl(w.fixArgs("--apply", "--yes", "--timeout=2s")...)
	assert.Equal(t, 1, second.status, "no ODLM answers here")
	assert.Equal(t, 1, strings.Count(second.out, "Running: "), second.out)
	assert.Equal(t, "1",
		w.kubectl("get", "operandregistry/common-service", "-n", w.namespace, "-o",
			"jsonpath={.metadata.annotations.opreq-status/wake}").out)
}

func TestFixActsOnTheSubscriptionThatODLMCreates(t *testing.T) {
	for name, test := range map[string]struct {
		edit       func(fixture.Objects) fixture.Objects
		path, want string
	}{
		"orphaned-csv": {
			path: "{.status.installedCSV}",
			want: "page-operator.v1.0.0",
			edit: func(o fixture.Objects) fixture.Objects {
				return o.Without("Subscription").Patch("OperandRequest", "status: {phase: Running}")
			},
		},
		"csv-deleted": {path: "{.metadata.labels.team}", want: "blue", edit: func(o fixture.Objects) fixture.Objects {
			return o.Patch("Subscription", "metadata: {labels: {team: blue}}")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := inSharedCluster(t)
			objects := w.recorded(name)
			w.apply(test.edit(objects))
			w.awaitOutput(w.background(w.fixArgs("--apply", "--yes")...),
				"Running: kubectl annotate(?s:.*)Running: kubectl patch subscriptions")
			w.apply(objects.Only("Subscription"))
			w.eventually(func(t *assert.CollectT) {
				assert.Equal(t, test.want,
					w.kubectl("get", "subscription", objects.Only("Subscription")[0].GetName(),
						"-n", w.namespace, "-o=jsonpath="+test.path).out)
			})
		})
	}
}

func TestFixEndsWithTheStepThatIsLeftToAPerson(t *testing.T) {
	w := inSharedCluster(t)
	objects := w.recorded("old-olm-unapproved-plan-deleted")
	w.apply(objects)
	abandoned := w.currentCSV(t, objects.Only("Subscription"))
	w.apply(fixture.Operator(w.namespace, "helper").Only("Deployment").
		Patch("Deployment", "metadata: {labels: {olm.owner: %s}}", abandoned))
	got := w.kubectl(w.fixArgs("--apply", "--yes", "--timeout=2s", "--grace=0s")...)
	assert.Regexp(t, `Running: (?s:.*)Left to you: Delete Deployment helper`, got.out)
	assert.Zero(t, w.kubectl("get", "deployment/helper", "-n", w.namespace).status)
}

func (w *world) currentCSV(t require.TestingT, sub fixture.Objects) string {
	stored, err := w.Resource(sub[0]).Get(w.Context(), sub[0].GetName(), metav1.GetOptions{})
	require.NoError(t, err)
	name, _, _ := unstructured.NestedString(stored.Object, "status", "currentCSV")
	return name
}

func TestFixWritesAStatusAgainThatOLMHasOverwritten(t *testing.T) {
	w := inSharedCluster(t)
	objects := w.recorded("old-olm-unapproved-plan-deleted")
	w.apply(objects)
	sub := objects.Only("Subscription")
	stuck := w.currentCSV(t, sub)
	w.background(w.fixArgs("--apply", "--yes")...)
	w.eventually(func(c *assert.CollectT) { assert.NotEqual(c, stuck, w.currentCSV(c, sub)) })
	w.apply(sub)
	w.eventually(func(c *assert.CollectT) { assert.NotEqual(c, stuck, w.currentCSV(c, sub)) })
}

func TestFixLeavesAStatusThatOLMHasWrittenForANewPlan(t *testing.T) {
	w := inSharedCluster(t)
	objects := w.recorded("old-olm-unapproved-plan-deleted")
	w.apply(objects)
	sub := objects.Only("Subscription")
	wanted := w.currentCSV(t, sub)
	fixing := w.background(w.fixArgs("--apply", "--yes", "--timeout=2s")...)
	w.eventually(func(c *assert.CollectT) { assert.NotEqual(c, wanted, w.currentCSV(c, sub)) })
	w.apply(sub.Patch("Subscription", "status: {installPlanRef: {name: install-new}}"))
	w.awaitExit(fixing)
	assert.Equal(t, wanted, w.currentCSV(t, sub))
}

func TestFixNeverApprovesAndNeverAppliesAFile(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("approval-required"))
	proxy, kubeconfig := w.through()
	got := w.kubectl(w.fixArgs("--apply", "--yes", kubeconfig)...)
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.out, `"approved":true`)
	assert.Empty(t, proxy.Writes())

	file := fixture.Load("upgrade-rolled-back").File()
	assert.Contains(t, w.kubectl("opreq", "fix", "-f", file).out, "booking-operator.v1.1.0 -n travel --cascade=orphan")
	assert.Equal(t, 2, w.kubectl("opreq", "fix", "-f", file, "--apply", "--yes").status)
}
