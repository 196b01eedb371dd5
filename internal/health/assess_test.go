package health_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/health"
)

var subject = health.Subject{Generation: 2}

func TestConventions(t *testing.T) {
	for status, want := range map[string]health.State{
		`{}`:                                    health.Silent,
		`[1, two]`:                              health.Silent,
		`{phase: Hibernating, conditions: odd}`: health.Silent,
		`{state: paused, conditions: [{type: Ready, status: "False"}]}`:        health.Paused,
		`{currentState: Credentials are not set}`:                              health.NotReady,
		`{tlsStatus: NotRequired}`:                                             health.Silent,
		`{service: {status: NotReady, managedResources: [{status: Ready}]}}`:   health.Ready,
		`{service: {status: Ready, managedResources: [{status: NotReady}]}}`:   health.NotReady,
		`{phase: Running, observedGeneration: 1}`:                              health.NotReady,
		`{phase: Failed, observedGeneration: 1}`:                               health.Failed,
		`{conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`: health.NotReady,
		`{observedGeneration: 2, conditions: [{type: Ready, status: "True",
    observedGeneration: 1}]}`: health.Ready,
		`{conditions: [{type: Done, status: "False"}, {type: HasErrors, status: "False"}]}`: health.NotReady,
		`{conditions: [{type: Done, status: "True"}, {type: Started, status: "False"}]}`:    health.Ready,
		`{ingress: [{conditions: [{type: Admitted, status: "False"}]}]}`:                    health.Failed,
		`{ingress: [{conditions: [{type: Admitted, status: "False"}]},
    {conditions: [{type: Admitted, status: "True"}]}]}`: health.Ready,
		`{phase: NotInstalled}`:                                        health.NotReady,
		`{phase: Unready}`:                                             health.NotReady,
		`{state: Blocked}`:                                             health.NotReady,
		`{phase: Incomplete}`:                                          health.NotReady,
		`{phase: Completed with 0 errors}`:                             health.Ready,
		`{phase: Completed with 10 errors}`:                            health.Failed,
		`{zenStatus: InMaintenance, progress: 100%}`:                   health.Paused,
		`{pods: 3, readyPods: 2}`:                                      health.NotReady,
		`{conditions: [{type: ReconciliationPaused, status: "True"}]}`: health.Paused,
		`{phase: Running, notAfter: "2026-01-01T00:00:00Z",
    licenseStatus: {valid: false, licenseStatus: over}, instances: 2, readyInstances: 1}`: health.Ready,
		`{phase: Running}`:                                             health.Ready,
		`{state: no errors found}`:                                     health.Silent,
		`{ready: false}`:                                               health.NotReady,
		`{phase: Failing over}`:                                        health.NotReady,
		`{dbStatus: UpdateFailed}`:                                     health.Failed,
		`{phase: Ready, lastBackupStatus: Failed}`:                     health.Ready,
		`{phase: Ready, health: red}`:                                  health.Failed,
		`{replicas: 3, readyReplicas: 2}`:                              health.NotReady,
		`{service: {status: NotReady}}`:                                health.NotReady,
		`{conditions: [{type: Ready, status: "False"}]}`:               health.NotReady,
		`{conditions: [{type: Ready, status: false, reason: ErrX}]}`:   health.Failed,
		`{conditions: [{type: NotReady, status: "True"}]}`:             health.NotReady,
		`{conditions: [{type: x.io/shards-ready, status: "Unknown"}]}`: health.NotReady,
		`{conditions: [{type: Ready, status: "True"}, {type: Progressing, status: "True"},
    {type: Degraded, status: "True"}]}`: health.Ready,
		`{conditions: [{type: Ready, status: "False"}, {type: Ready, status: "True"}]}`: health.Ready,
		`{conditions: [{type: Failed, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"},
		  {type: Ready, status: "True", lastTransitionTime: "2026-01-02T00:00:00Z"}]}`: health.Ready,
	} {
		var read, reread health.Status
		raw, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(status, "\t", " ")))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(raw, &read))
		assert.Equal(t, want, health.Assess(read, subject).State, status)

		dumped, err := json.Marshal(read)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(dumped, &reread))
		assert.Equal(t, health.Assess(read, subject), health.Assess(reread, subject), "after a dump: %s", status)
		assert.Equal(t, read.Present, reread.Present, "after a dump: %s", status)
	}
}

// TestAgreementWithArgoCD is the measurement in docs/operands.md. Its data is not ours to ship.
func TestAgreementWithArgoCD(t *testing.T) {
	folder := os.Getenv("ARGO_HEALTH")
	if folder == "" {
		t.Skip("set ARGO_HEALTH to a folder of Argo CD's health test data, with an expected.tsv")
	}
	labels, err := os.ReadFile(filepath.Join(folder, "expected.tsv"))
	require.NoError(t, err)
	var total, agreed, silent, silentAgreed int
	for _, line := range strings.Split(strings.TrimSpace(string(labels)), "\n")[1:] {
		file, label, _ := strings.Cut(line, "\t")
		if strings.HasPrefix(file, "operators.coreos.com/") {
			continue
		}
		content, err := os.ReadFile(filepath.Join(folder, file))
		require.NoError(t, err)
		var operand struct {
			metav1.TypeMeta
			Metadata metav1.ObjectMeta
			Status   health.Status
		}
		raw, err := yaml.YAMLToJSON(content)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(raw, &operand))
		assessment := health.Assess(operand.Status, health.Subject{
			Dialect:    health.DialectOf(operand.GroupVersionKind()),
			Generation: operand.Metadata.Generation,
		})
		assert.False(t, label == "Healthy" && (assessment.State > health.Ready || assessment.Short != ""),
			"%s is healthy, not %q", file, assessment.Message)
		agrees := (label == "Healthy") == (assessment.State <= health.Ready)
		total++
		if agrees {
			agreed++
		} else {
			t.Logf("%s: %s, but %q", file, label, assessment.Message)
		}
		if assessment.State == health.Silent {
			silent++
			if agrees {
				silentAgreed++
			}
		}
	}
	t.Logf("%d of %d agree; of those that report health, %d of %d", agreed, total, agreed-silentAgreed, total-silent)
}
