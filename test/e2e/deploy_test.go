package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func scrape(t require.TestingT, address string) string {
	_, body := get(t, http.DefaultClient, "http://"+address+"/metrics")
	return body
}

func (w *world) overlay(name string) fixture.Objects {
	built, err := fixture.Kustomize(name)
	require.NoError(w, err)
	return fixture.Parse(string(built))
}

func TestPodIsRestrictedAndItsFlagsParse(t *testing.T) {
	w := inSharedCluster(t)
	deployment, err := w.Client.AppsV1().Deployments("opreq-status").
		Get(t.Context(), "opreq-status", metav1.GetOptions{})
	require.NoError(t, err)
	admit := func(spec corev1.PodSpec) error {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "manager"}, Spec: spec}
		_, err := w.Client.CoreV1().Pods("opreq-status").
			Create(t.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	spec := deployment.Spec.Template.Spec
	require.NoError(t, admit(spec))
	assert.Nil(t, spec.SecurityContext.RunAsUser)
	spec.SecurityContext = nil
	require.ErrorContains(t, admit(spec), "restricted", "the namespace enforces the level")

	w.awaitOutput(w.manager(append(spec.Containers[0].Args, "--version")...), `\(go1\.`)
}

func TestMetricsAreSecuredAndFollowTheRequest(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.overlay("prometheus").Only("ServiceAccount", "ClusterRoleBinding"))
	installed := fixture.Installed(w.namespace, "db")
	w.apply(installed.Applying().PlanFailed("no").With(fixture.Request(w.namespace, "second", w.namespace, "db")))
	address := w.address()
	w.manager("--metrics-bind-address=" + address)
	as := func(token string) func(require.TestingT) (int, string) {
		client, err := rest.HTTPClientFor(&rest.Config{
			BearerToken:     token,
			TLSClientConfig: rest.TLSClientConfig{Insecure: true},
		})
		require.NoError(t, err)
		return func(t require.TestingT) (int, string) { return get(t, client, "https://"+address+"/metrics") }
	}
	scraperConfig, err := w.As(t.Context(), "opreq-status", "opreq-status-scraper")
	require.NoError(t, err)
	expect := func(present []string, absent string) {
		w.eventually(func(t *assert.CollectT) {
			_, body := as(scraperConfig.BearerToken)(t)
			for _, series := range present {
				assert.Contains(t, body, strings.ReplaceAll(series, "NS", w.namespace))
			}
			assert.NotContains(t, body, absent)
		})
	}
	expect([]string{
		`opreq_condition{request="services",request_namespace="NS",status="True",type="Stalled"} 1`,
		`opreq_service_status{operand="db",operator_namespace="NS",reason="InstallPlanFailed",request="second",` +
			`request_namespace="NS",status="Error"} 1`,
		`opreq_service_status_since_timestamp_seconds{operand="db",request="services",request_namespace="NS"} 1.`,
	}, "opreq_operator_install_duration_seconds")
	for token, want := range map[string]int{
		"":                            http.StatusUnauthorized,
		w.managerConfig().BearerToken: http.StatusForbidden,
	} {
		status, _ := as(token)(t)
		assert.Equal(t, want, status)
	}

	w.apply(installed.EndingAt(time.Now()))
	expect([]string{`opreq_operator_install_duration_seconds_count{operand="db"} 1` + "\n"}, "opreq_service_status")
	w.remove(installed.Only("OperandRequest"))
	expect([]string{`request="second"`}, `request="services"`)
}

func TestTenantWithRolesAlone(t *testing.T) {
	w := inSharedCluster(t)
	require.Zero(t, w.kubectl("create", "namespace", w.namespace).status)
	require.Zero(t, w.kubectl("apply", "-k", fixture.Path("config", "tenant"), "-n", w.namespace).status)
	config, err := w.As(t.Context(), w.namespace, "opreq-status")
	require.NoError(t, err)
	forbidden := w.namespace + "-forbidden"
	w.scope = []string{"--namespaces=" + w.namespace + "," + forbidden}
	// The catalog is a global one, which the tenant may not read. OLM has added no kind to the role view.
	ownCatalog := `"sourceNamespace":"` + w.namespace + `"`
	w.apply(w.recorded("operand-failed").Without("CatalogSource").
		Replace(ownCatalog, `"sourceNamespace":"`+fixture.GlobalNamespace+`"`).With(
		fixture.Registry(w.namespace, "broken"),
		fixture.Operator(w.namespace, "broken").Applying().PlanFailed("no").
			Replace(ownCatalog, `"sourceNamespace":"`+fixture.GlobalNamespace+`"`),
		fixture.Request(w.namespace, "broken", w.namespace, "broken"),
		fixture.Request(w.namespace, "unwatched", "elsewhere", "db"),
		fixture.Request(w.namespace, "forbidden", forbidden, "db"),
	))
	w.managerAs(config, "--leader-elect", "--leader-election-namespace="+w.namespace)

	for name, want := range map[string]string{
		"services":  "Unknown NotObservable .* permission to list and watch .* extraOperands",
		"broken":    "False InstallPlanFailed .*/install-broken",
		"unwatched": "Unknown NotObservable .* in namespace elsewhere are not watched",
		"forbidden": "Unknown NotObservable .* permission to list and watch operandregistries.operator.ibm.com in " +
			"namespace " + forbidden,
	} {
		w.eventually(func(t *assert.CollectT) {
			stored := ours(t, w.request(t, w.namespace, name))
			require.Len(t, stored, 8)
			assert.Regexp(t, want, string(stored[7].Status)+" "+stored[7].Reason+" "+stored[7].Message)
		})
	}
	w.awaitEvents("type=Warning", 1)

	kubeconfig, err := w.WriteKubeconfig(config, w.namespace)
	require.NoError(t, err)
	assert.Equal(t, 3, w.kubectl("opreq", "status", "forbidden", "--kubeconfig", kubeconfig).status)
	assert.Regexp(t, `Postgre/example-postgre +Unknown +NotObservable`,
		w.kubectl("opreq", "status", "services", "--kubeconfig", kubeconfig).out)
	assert.Contains(t, w.kubectl("opreq", "status", "-A", "--kubeconfig", kubeconfig).errors,
		"error: permission to list and watch operandrequests")
}
