package config

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

const releaseNamespace = "opreq-status"

func helm(command string, values ...string) (string, error) {
	args := []string{command, fixture.Path("charts", "opreq-status"), "--namespace=" + releaseNamespace}
	if command == "lint" {
		args = append(args, "--strict")
	}
	for _, value := range values {
		args = append(args, "--set="+value)
	}
	output, err := exec.Command("helm", args...).CombinedOutput()
	return string(output), err
}

func render(t *testing.T, values ...string) fixture.Objects {
	t.Helper()
	output, err := helm("template", values...)
	require.NoError(t, err, output)
	return fixture.Parse(output)
}

// asApplied names the objects, and gives them the namespace that kubectl and the API server would.
func asApplied(objects fixture.Objects) map[string]string {
	applied := map[string]string{}
	for _, object := range objects {
		if object.GetKind() == "Namespace" {
			continue // Helm creates it.
		}
		if object.GetNamespace() == "" && !strings.HasPrefix(object.GetKind(), "Cluster") {
			object.SetNamespace(releaseNamespace)
		}
		if subjects, ok := object.Object["subjects"].([]any); ok && object.GetKind() == "RoleBinding" {
			if subject := subjects[0].(map[string]any); subject["namespace"] == nil {
				subject["namespace"] = releaseNamespace
			}
		}
		applied[object.GetKind()+"/"+object.GetName()] = string(fixture.Objects{object}.YAML())
	}
	return applied
}

func TestChartRendersWhatConfigHolds(t *testing.T) {
	for values, overlays := range map[string][]string{
		"":                                       {"default"},
		"monitoring.stack=kube-prometheus-stack": {"default", "prometheus"},
		"monitoring.stack=kube-prometheus":       {"default", "kube-prometheus"},
		"monitoring.stack=openshift":             {"openshift"},
		"tenant.namespaces={opreq-status}":       {"tenant-events"},
		"tenant.namespaces={opreq-status} tenant.conditions=true": {"tenant"},
	} {
		var want fixture.Objects
		for _, overlay := range overlays {
			want = want.With(build(t, overlay))
		}
		assert.Equal(t, asApplied(want), asApplied(render(t, strings.Fields(values)...)), values)
		output, err := helm("lint", strings.Fields(values)...)
		assert.NoError(t, err, output)
	}
}

func TestChartValues(t *testing.T) {
	objects := render(t, "image.repository=registry.example.com/m", "image.digest=sha256:"+strings.Repeat("a", 64),
		"imagePullSecrets[0].name=pull",
		"flags.grace=1m", "flags.max-hold=0", "flags.olm=false",
		"resources.limits.memory=1Gi", "tolerations[0].operator=Exists",
		"extraOperands[0].apiGroup=db.example.com", "extraOperands[0].resources={tables}",
		"tenant.namespaces={services}", "tenant.ibmOperands=true",
		"monitoring.stack=openshift", "monitoring.labels.release=metrics", "monitoring.dashboard=true")
	for selector, parts := range map[string][]string{
		"Deployment": {
			`"registry.example.com/m@sha256:aaa`, `"imagePullSecrets":[{"name":"pull"}]`, `"memory":"1Gi"`,
			`"tolerations":[{"operator":"Exists"}]`,
			`"--namespaces=$(POD_NAMESPACE),services"`, `"--grace=1m","--max-hold=0","--olm=false"`,
		},
		"Role/opreq-status":     {`"resources":["tables"],"verbs":["get","list","watch"]`, `"namespace":"services"`},
		"Role/opreq-status-ibm": {`"keycloaks"`, `"namespace":"services"`},
		"ServiceMonitor":        {`"release":"metrics"`, `"endpoints":[{"port":"metrics"}]`},
		"PrometheusRule":        {`"release":"metrics"`, `{{ $labels.operand }}`},
	} {
		for _, part := range parts {
			assert.Contains(t, gjson.GetBytes(objects.Only(selector).JSON(), "@ugly").Raw, part)
		}
	}
	assert.Len(t, objects.Only("RoleBinding/opreq-status-view"), 2)
	assert.NotContains(t, string(objects.Without("RoleBinding/opreq-status-view").JSON()), "ClusterRole")
	dashboard, err := os.ReadFile(fixture.Path("config", "grafana", "dashboard.json"))
	require.NoError(t, err)
	shipped, _, _ := unstructured.NestedString(objects.Only("ConfigMap")[0].Object, "data", "opreq-status.json")
	assert.JSONEq(t, string(dashboard), shipped)
}

func TestChartRefusesWrongValues(t *testing.T) {
	for values, named := range map[string]string{
		"imag.tag=1":              "imag",
		"flags.grace=soon":        "grace",
		"flags.grace=30":          "grace",
		"flags.namespaces=a":      "namespaces",
		"tenant.namespaces={Big}": "namespaces",
		"monitoring.stack=yes":    "stack",
		"extraOperands[0].apiGroup=* extraOperands[0].resources={a}":      "apiGroup",
		"extraOperands[0].apiGroup= extraOperands[0].resources={secrets}": "resources",
		"tenant.namespaces={a} flags.write-conditions=true":               "tenant.conditions",
	} {
		output, err := helm("template", strings.Fields(values)...)
		require.Error(t, err, values)
		assert.Contains(t, output, named, values)
	}
}
