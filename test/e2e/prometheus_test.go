package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// prometheus runs the shipped alerts, without their waits, and scrapes as the shipped ServiceMonitor says.
// It returns the URL.
func (w *world) prometheus(target string) string {
	shipped := w.overlay("prometheus")
	w.apply(shipped.Only("ServiceAccount", "ClusterRoleBinding"))
	scraper, err := w.As(w.Context(), "opreq-status", "opreq-status-scraper")
	require.NoError(w, err)
	endpoint := gjson.GetBytes(shipped.Only("ServiceMonitor").JSON(), "items.0.spec.endpoints.0")
	rules := gjson.GetBytes(shipped.Only("PrometheusRule").JSON(), "items.0.spec").Raw
	// The Prometheus Operator names the job after the Service.
	job := w.overlay("default").Only("Service")[0].GetName()
	folder := w.TempDir()
	require.NoError(w, os.CopyFS(folder, files{
		"rules.yaml": regexp.MustCompile(`"for": *"\w+"`).ReplaceAll([]byte(rules), []byte(`"for":"0s"`)),
		"prometheus.yaml": fmt.Appendf(nil, `
global: {scrape_interval: 2s, evaluation_interval: 1s}
rule_files: [rules.yaml]
scrape_configs:
  - {job_name: %s, scheme: %s, tls_config: {insecure_skip_verify: %s}, authorization: {credentials: %s},
      static_configs: [{targets: [%q]}]}`,
			job, endpoint.Get("scheme"), endpoint.Get("tlsConfig.insecureSkipVerify"), scraper.BearerToken, target),
	}.tree()))
	address := w.address()
	server, err := testbed.Run(exec.Command("prometheus", "--config.file="+filepath.Join(folder, "prometheus.yaml"),
		"--storage.tsdb.path="+folder, "--web.listen-address="+address))
	require.NoError(w, err)
	w.Cleanup(func() { assert.NoError(w, server.Stop(), server.Output()) })
	return "http://" + address
}

func TestAlertsAndDashboardOnARealPrometheus(t *testing.T) {
	w := inSharedCluster(t)
	installed := fixture.Installed(w.namespace, "db")
	w.apply(installed.Applying().PlanFailed("no").EndingAt(time.Now().Add(-time.Hour)))
	metrics := w.address()
	manager := w.manager("--metrics-bind-address=" + metrics)
	server := w.prometheus(metrics)
	// expect matches the labels and the value of each series that a query gives, one a line.
	expect := func(query, want string) {
		t.Helper()
		w.eventually(func(t *assert.CollectT) {
			status, body := get(t, http.DefaultClient,
				server+"/api/v1/query?query="+url.QueryEscape(strings.ReplaceAll(query, "$namespace", ".+")))
			require.Equal(t, http.StatusOK, status, body)
			var lines []string
			for _, series := range gjson.Get(body, "data.result").Array() {
				lines = append(lines, series.Get("metric").Raw+" "+series.Get("value.1").Str)
			}
			assert.Regexp(t, "^"+want+"$", strings.Join(lines, "\n"), query)
		})
	}
	dashboard, err := os.ReadFile(fixture.Path("config", "grafana", "dashboard.json"))
	require.NoError(t, err)
	panels := gjson.GetBytes(dashboard, "panels.#.targets.0.expr").Array()
	expectPanels := func(want ...string) {
		t.Helper()
		require.Len(t, panels, len(want))
		for i, query := range panels {
			expect(query.Str, want[i])
		}
	}
	const firing, zero, none = `max by (alertname, operand) (ALERTS{alertstate="firing"})`, "{} 0", ""

	expect(firing, `{"alertname":"OperandRequestStalled","operand":"db"} 1`)
	expectPanels("{} 1", zero, zero, zero,
		`{"operand":"db","reason":"InstallPlanFailed",.*"status":"Error"} 3[6-9]\d\d\S*`,
		`{"reason":"InstallPlanFailed"} 1`, none)

	const firingSince = `ALERTS_FOR_STATE{alertname="OperandRequestStalled"}`
	_, before := get(t, http.DefaultClient, server+"/api/v1/query?query="+url.QueryEscape(firingSince))
	require.NoError(t, manager.Stop())
	expect(`max by (alertname) (ALERTS{alertname="OpreqStatusDown"})`, `.*OpreqStatusDown.* 1`)
	manager = w.manager("--metrics-bind-address=" + metrics)
	expect("opreq_warmed_up", `.* 1`)
	expect(firingSince, ".* "+gjson.Get(before, "data.result.0.value.1").Str)

	w.apply(installed.EndingAt(time.Now()))
	expect(firing, none)
	expectPanels(zero, zero, zero, zero, none, none, `{"operand":"db"} \d\S*`)

	require.NoError(t, manager.Stop())
	expect(firing, `{"alertname":"OpreqStatusDown"} 1`)
	expectPanels(none, none, none, none, none, none, none)
}
