package config

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/wake"
)

func build(t *testing.T, overlay string) fixture.Objects {
	t.Helper()
	built, err := fixture.Kustomize(overlay)
	require.NoError(t, err)
	return fixture.Parse(string(built))
}

func TestRolesWriteLittleAndReadNoSecrets(t *testing.T) {
	var writable []string
	for _, object := range build(t, "default").Only("Role", "ClusterRole") {
		var role rbacv1.ClusterRole
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role))
		for _, rule := range role.Rules {
			assert.NotContains(t, slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs), "*")
			assert.NotContains(t, rule.Resources, "secrets")
			if slices.Contains(rule.Resources, "configmaps") {
				assert.Equal(t, []string{wake.ConfigMapName}, rule.ResourceNames)
				assert.Equal(t, []string{"create", "patch"}, rule.Verbs)
			}
			if slices.ContainsFunc(rule.Verbs,
				func(verb string) bool { return verb != "get" && verb != "list" && verb != "watch" }) {
				writable = append(writable, rule.Resources...)
			}
		}
	}
	slices.Sort(writable)
	assert.Equal(t, []string{
		"configmaps",
		"events",
		"leases",
		"operandrequests/status",
		"subjectaccessreviews",
		"tokenreviews",
	}, slices.Compact(writable))
}

func TestOverlays(t *testing.T) {
	assert.NotContains(t, string(build(t, "default").YAML()), "monitoring.coreos.com")
	for _, object := range build(t, "tenant") {
		assert.NotContains(t, object.GetKind(), "Cluster")
	}
	assert.NotContains(t, string(build(t, "tenant-events").YAML()), "configmaps")
	monitor := string(build(t, "openshift").Only("ServiceMonitor").YAML())
	assert.Contains(t, monitor, "openshift-service-ca.crt")
	assert.NotContains(t, monitor, "File:", "user-workload monitoring rejects files")
	assert.NotContains(t, monitor, "insecureSkipVerify")
}

func TestAlerts(t *testing.T) {
	rules, err := yaml.Marshal(build(t, "prometheus").Only("PrometheusRule")[0].Object["spec"])
	require.NoError(t, err)
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata")))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "rules.yaml"), rules, 0o644))
	output, err := exec.Command("promtool", "test", "rules", filepath.Join(folder, "alerts.yaml")).CombinedOutput()
	require.NoError(t, err, string(output))

	runbook, err := os.ReadFile(fixture.Path("docs", "alerting.md"))
	require.NoError(t, err)
	for _, link := range strings.Split(string(rules), "docs/alerting.md#")[1:] {
		assert.Contains(t, strings.ToLower(string(runbook)), "\n### "+strings.Fields(link)[0]+"\n")
	}
}
