package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func withoutMessages(all []metav1.Condition) (states []string) {
	for _, c := range all {
		states = append(states, fmt.Sprint(c.Type, c.Status, c.Reason))
	}
	return states
}

// TestRecordedCases loads them all into one cluster, for a manager that watches every namespace.
func TestRecordedCases(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	var all fixture.Objects
	expected := map[string]map[string]fixture.Expected{}
	usesAnotherTenant := map[string]bool{}
	for i, c := range fixture.Cases() {
		prefix := fmt.Sprint("c", i)
		// These hold only at the moment of their recording.
		isMomentary := c.Topic == "node" || c.Topic == "proof"
		if c.Origin == "recorded" && !isMomentary && !c.WithoutOLM() {
			all = all.With(c.Objects.InNamespaces(prefix))
			for request, rows := range c.Requests {
				expected[prefix+"-"+request] = rows
				usesAnotherTenant[prefix+"-"+request] = c.Name == "healthy-subscribed-onto-a-copy" ||
					c.Name == "request-not-reconciled"
			}
		}
	}
	w.apply(all.EndingAt(time.Now().Add(-time.Hour)))
	before := map[string]map[string]any{}
	for name := range expected {
		namespace, name, _ := strings.Cut(name, "/")
		if request := w.request(t, namespace, name); request.Object["status"] != nil {
			before[namespace+"/"+name] = theirs(request)
		}
	}
	// The server has just set each creationTimestamp, and the plugin counts patience from that.
	time.Sleep(quiet)
	live := w.kubectl(append([]string{"opreq", "status", "-A", "-o", "json"}, shortWaits...)...).parsed(t)
	require.Len(t, live.Requests, len(expected))
	// The manager starts only now, because the plugin would count patience from the dates that it stores.
	proxy := w.proxy()
	manager := w.managerAs(proxy.Config)

	t.Run("the live plugin gives the right answers", func(t *testing.T) {
		for _, report := range live.Requests {
			for service, want := range expected[report.Namespace+"/"+report.Name] {
				row := report.Row(service)
				require.NotNil(t, row, "%s: %s", report.Namespace, service)
				assert.Contains(t, want.Status, string(row.Status), "%s: %s", report.Namespace, row.Message)
				assert.Contains(t, want.Reason, row.Reason, "%s: %s", report.Namespace, row.Message)
			}
		}
	})

	t.Run("conditions and Warnings agree with the plugin", func(t *testing.T) {
		for _, report := range live.Requests {
			var want []string
			for _, row := range report.Rows {
				if row.Status == "Error" || row.Status == "Pending" ||
					(row.Status == "UpgradeBlocked" && !row.AwaitsUpgradeApproval()) {
					want = append(want, row.Reason+" "+row.Culprit.String()+" "+row.Link)
				}
			}
			w.sub(t).eventually(func(t *assert.CollectT) {
				stored := ours(t, w.request(t, report.Namespace, report.Name))
				if usesAnotherTenant[report.Namespace+"/"+report.Name] {
					assert.Equal(t, withoutMessages(report.Conditions), withoutMessages(stored))
				} else {
					assert.Equal(t, timeless(report.Conditions), timeless(stored))
				}
				var got []string
				for _, event := range w.events(t, report.Namespace, "type=Warning,involvedObject.name="+report.Name) {
					_, culprit, _ := strings.Cut(event.Message, " Culprit: ")
					culprit, _, _ = strings.Cut(culprit, ". Run ")
					got = append(got, event.Reason+" "+culprit+event.Message[strings.LastIndex(event.Message, " "):])
				}
				assert.ElementsMatch(t, slices.Compact(want), got, report.Namespace)
			})
		}
	})

	t.Run("all of ODLM's status survives", func(t *testing.T) {
		for name, status := range before {
			namespace, name, _ := strings.Cut(name, "/")
			after := theirs(w.request(t, namespace, name))
			assert.Equal(t, fmt.Sprint(status), fmt.Sprint(after), namespace)
		}
	})

	t.Run("each command that needs a cluster prints them all", func(t *testing.T) {
		w := w.sub(t)
		for _, command := range []string{
			"wait --timeout=0",
			"wait --timeout=0 --for=delete", "fix --apply --timeout=0", "status", "tree", "timeline", "check",
		} {
			got := w.kubectl(slices.Concat([]string{"opreq"}, strings.Fields(command), []string{"-A"}, shortWaits)...)
			assert.NotContains(t, got.errors, "panic", command)
			assert.NotEmpty(t, got.out, "%s: %s", command, got.errors)
		}
		watching, err := testbed.Run(w.Kubectl(t.Context(), binaries, "opreq", "status", "-A", "--watch"))
		require.NoError(t, err)
		w.awaitOutput(watching, "Healthy services")
		require.NoError(t, watching.Kill())
	})

	t.Run("a dump gives the same rows", func(t *testing.T) {
		w := w.sub(t)
		dumped := w.kubectl("opreq", "dump", "-A")
		require.Zero(t, dumped.status, dumped.errors)
		assert.NotContains(t, dumped.out, "OPERATOR_CONDITION_NAME", "an environment variable")
		file := filepath.Join(t.TempDir(), "dump.yaml")
		require.NoError(t, os.WriteFile(file, []byte(dumped.out), 0o644))
		for _, flags := range [][]string{shortWaits, append([]string{"--subscriptions"}, shortWaits...)} {
			status := append([]string{"opreq", "status", "-A", "-o", "json"}, flags...)
			saved := w.kubectl(append(status, "-f", file)...)
			assert.Empty(t, saved.errors)
			assert.Equal(t, w.kubectl(status...).parsed(t), saved.parsed(t))
		}
	})

	t.Run("a restart writes nothing", func(t *testing.T) {
		w := w.sub(t)
		require.NoError(t, manager.Stop())
		writes := proxy.Writes()
		address := w.address()
		restarted := w.managerAs(proxy.Config, "--metrics-secure=false", "--metrics-bind-address="+address)
		w.eventually(func(t *assert.CollectT) {
			assert.Equal(t, 8*len(expected), strings.Count(scrape(t, address), "\nopreq_condition{"))
		})
		require.NoError(t, restarted.Stop())
		assert.Empty(t, proxy.Writes()[len(writes):])
	})

	t.Run("cleanup removes our conditions and nothing else", func(t *testing.T) {
		w := w.sub(t)
		assert.Contains(t, w.kubectl("opreq", "cleanup", "-A", "--dry-run").out, "would be cleaned")
		cleaned := w.kubectl("opreq", "cleanup", "-A", "--max-hold=0")
		assert.Zero(t, cleaned.status, cleaned.errors)
		assert.Equal(t, len(expected), strings.Count(cleaned.out, " cleaned\n"))
		for name, status := range before {
			namespace, name, _ := strings.Cut(name, "/")
			request := w.request(t, namespace, name)
			assert.Empty(t, ours(t, request))
			assert.Equal(t, fmt.Sprint(status), fmt.Sprint(theirs(request)), namespace)
		}
	})
}
