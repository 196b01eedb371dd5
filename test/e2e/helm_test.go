package e2e

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func (w *world) helm(kubeconfig string, args ...string) result {
	command := exec.Command("helm", append(args, "--kubeconfig="+kubeconfig, "--namespace="+w.namespace)...)
	command.Env = append(os.Environ(), "KUBECACHEDIR="+w.TempDir())
	return run(w.T, command)
}

var chart = fixture.Path("charts", "opreq-status")

// podManager runs the manager as the Deployment in the test's namespace would: with its account and its flags,
// but on no port.
func (w *world) podManager() *testbed.Process {
	deployment, err := w.Client.AppsV1().Deployments(w.namespace).Get(w.Context(), "opreq-status", metav1.GetOptions{})
	require.NoError(w, err)
	config, err := w.As(w.Context(), w.namespace, deployment.Spec.Template.Spec.ServiceAccountName)
	require.NoError(w, err)
	args := strings.ReplaceAll(strings.Join(deployment.Spec.Template.Spec.Containers[0].Args, " "),
		"$(POD_NAMESPACE)", w.namespace)
	w.scope = nil
	return w.managerAs(config,
		append(strings.Fields(args), "--metrics-bind-address=0",
			"--health-probe-bind-address=0", "--leader-election-namespace="+w.namespace)...)
}

func TestChartInstallsUpgradesAndUninstalls(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	ours := func() string {
		names := w.kubectl("get",
			"clusterroles,clusterrolebindings,roles,rolebindings,serviceaccounts,services,deployments",
			"-n", w.namespace, "-o", "name").out
		return strings.Join(regexp.MustCompile(`.*opreq-status.*`).FindAllString(names, -1), " ")
	}
	w.remove(fixture.File("install.yaml").Only("ClusterRole", "ClusterRoleBinding"))
	require.Empty(t, ours())
	installed := w.helm(w.Kubeconfig, "install", "opreq-status", chart, "--create-namespace")
	require.Zero(t, installed.status, installed.errors)

	w.apply(fixture.Installed(w.namespace, "db").Applying().PlanFailed("no"))
	manager := w.podManager()
	w.await(conditions.Stalled, "True/InstallPlanFailed")
	assert.Regexp(t, `\n`+w.namespace+` +services +False +InstallPlanFailed\n`, w.checkFromTheManual())
	require.NoError(t, manager.Stop())

	upgraded := w.helm(w.Kubeconfig, "upgrade", "opreq-status", chart,
		"--set=flags.docs-base-url=https://runbooks.example.com")
	require.Zero(t, upgraded.status, upgraded.errors)
	w.podManager()
	w.eventually(func(t *assert.CollectT) {
		assert.Contains(t, fmt.Sprint(w.request(t, w.namespace, "services")),
			"https://runbooks.example.com#installplanfailed")
	})

	require.Zero(t, w.helm(w.Kubeconfig, "uninstall", "opreq-status").status)
	assert.Empty(t, ours())
}

// checkFromTheManual runs the command with which docs/install.md lists the verdicts.
func (w *world) checkFromTheManual() string {
	manual, err := os.ReadFile(fixture.Path("docs", "install.md"))
	require.NoError(w, err)
	columns := regexp.MustCompile(`kubectl get operandrequests -A -o custom-columns='(.*)'`).FindSubmatch(manual)
	require.NotNil(w, columns)
	return w.kubectl("get", "operandrequests", "-A", "-o", "custom-columns="+string(columns[1])).out
}

func TestChartKnowsEveryFlag(t *testing.T) {
	t.Parallel()
	schema, err := os.ReadFile(filepath.Join(chart, "values.schema.json"))
	require.NoError(t, err)
	setByTheChart := strings.Fields(
		"health-probe-bind-address leader-elect logs metrics-bind-address metrics-cert-path metrics-secure namespaces")
	notForAPod := strings.Fields("kubeconfig leader-election-namespace version")
	var flags []string
	for _, m := range flagLine.FindAllStringSubmatch(run(t, exec.Command(filepath.Join(binaries, "manager"), "--help")).
		errors, -1) {
		flags = append(flags, strings.TrimPrefix(m[1], "--"))
	}
	assert.ElementsMatch(t, flags,
		slices.AppendSeq(slices.Concat(setByTheChart, notForAPod),
			maps.Keys(gjson.GetBytes(schema, "properties.flags.properties").Map())))
}
