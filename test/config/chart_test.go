package config

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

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

func TestOnlyMonitoringReachesATenantsPlainMetrics(t *testing.T) {
	objects := render(t, "tenant.namespaces={services}", "monitoring.prometheus.namespace=metrics")
	var policy networkingv1.NetworkPolicy
	var deployment appsv1.Deployment
	convert := runtime.DefaultUnstructuredConverter.FromUnstructured
	require.NoError(t, convert(objects.Only("NetworkPolicy")[0].Object, &policy))
	require.NoError(t, convert(objects.Only("Deployment")[0].Object, &deployment))
	selects := func(selector *metav1.LabelSelector, set labels.Set) bool {
		parsed, err := metav1.LabelSelectorAsSelector(selector)
		require.NoError(t, err)
		return parsed.Matches(set)
	}
	require.True(t, selects(&policy.Spec.PodSelector, deployment.Spec.Template.Labels))
	require.Equal(t, []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}, policy.Spec.PolicyTypes)
	container := deployment.Spec.Template.Spec.Containers[0]
	// The kubelet is in no namespace.
	admits := func(namespace, portName string) bool {
		i := slices.IndexFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.Name == portName })
		return slices.ContainsFunc(policy.Spec.Ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool {
			require.Len(t, rule.Ports, 1)
			return rule.Ports[0].Port.IntVal == container.Ports[i].ContainerPort &&
				(len(rule.From) == 0 || slices.ContainsFunc(rule.From, func(peer networkingv1.NetworkPolicyPeer) bool {
					return selects(peer.NamespaceSelector, labels.Set{corev1.LabelMetadataName: namespace})
				}))
		})
	}
	for namespace, admitted := range map[string]bool{
		"metrics": true, "openshift-user-workload-monitoring": true, "services": false, releaseNamespace: false,
	} {
		assert.Equal(t, admitted, admits(namespace, "metrics"), namespace)
	}
	assert.True(t, admits("", container.LivenessProbe.HTTPGet.Port.StrVal))
	assert.True(t, admits("", container.ReadinessProbe.HTTPGet.Port.StrVal))
}
