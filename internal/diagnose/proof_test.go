package diagnose_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// madeClusters are named for their state. Each has the request "services", and was saved just now.
func madeClusters() map[string]objects {
	database := fixture.WithDatabase("ns")
	noInstance := database.Patch("Cluster", "status: {readyInstances: null}")
	starting := noInstance.Patch("Cluster",
		`status: {phase: Setting up primary, conditions: [{type: Ready, status: "False"}]}`)
	fence := func(o objects, instance string) objects {
		return o.Patch("Cluster", `metadata: {annotations: {cnpg.io/fencedInstances: '["%s"]'}}`, instance)
	}
	oneOfTwo := database.Patch("Cluster", "{spec: {instances: 2}, status: {instances: 2}}")
	wasReady := fixture.UnreadyPod("ns", "db-1", 0).OwnedByDatabase()
	silent := fixture.ReadyWidget("ns").Patch("Widget", "status: {conditions: null, image: main}")
	noPod := fixture.StatefulSet("ns", "store").Patch("StatefulSet", "status: {replicas: 0, readyReplicas: 0}").
		OwnedByWidget("top")
	rotation := func(phase, reason string) objects {
		return fixture.Installed("ns", "db").Patch("ClusterServiceVersion",
			`status: {phase: %[1]s, reason: %[2]s, conditions: [{phase: Succeeded, reason: InstallSucceeded}, `+
				`{phase: Pending, reason: NeedsCertRotation}, {phase: %[1]s, reason: %[2]s}]}`, phase, reason)
	}
	monitored := fixture.Installed("ns", "db").
		Patch("OperandRegistry", "metadata: {annotations: {status-monitored-services: db}}").
		Patch("ClusterServiceVersion", `metadata: {annotations: {alm-examples: '[`+
			`{"apiVersion": "widgets.example.com/v1", "kind": "Menu", "metadata": {"name": "top"}, "spec": {}}, `+
			`{"apiVersion": "widgets.example.com/v1", "kind": "Widget", "metadata": {"name": "top"}, "spec": {}}]'}}`).
		With(fixture.ReadyWidget("ns").Only("Widget"), fixture.Parse(`
apiVersion: widgets.example.com/v1
kind: Menu
metadata: {name: top, namespace: ns, creationTimestamp: "2020-01-01T00:00:00Z"}
---
apiVersion: operator.ibm.com/v1alpha1
kind: OperandConfig
metadata: {name: registry, namespace: ns}
spec: {services: [{name: db, spec: {menu: {}, widget: {}}}]}`))
	return map[string]objects{
		"serves":            database,
		"first status":      database.Patch("Cluster", "status: null").Patch("Cluster", "status: {image: postgres}"),
		"no ready instance": noInstance,
		"all fenced":        fence(noInstance, "*").With(wasReady),
		"primary fenced":    fence(oneOfTwo, "db-1").With(wasReady),
		"replica fenced":    fence(oneOfTwo, "db-2").With(wasReady.Replace("db-1", "db-2")),
		"fenced, and failed": fence(noInstance, "*").With(wasReady).Patch("Cluster",
			"status: {phase: Unable to create required cluster objects, phaseReason: deadline exceeded}"),
		"primary down beside a fence": fence(oneOfTwo, "db-2").Patch("Cluster", "status: {readyInstances: null}").
			With(wasReady, wasReady.Replace("db-1", "db-2")),
		"replica not ready":  oneOfTwo.With(wasReady.Replace("db-1", "db-2")),
		"went down":          starting.With(wasReady),
		"never came up":      starting.With(fixture.UnreadyPod("ns", "db-1", 3*time.Minute).OwnedByDatabase()),
		"Job failed twice":   starting.With(fixture.RetryingJob("ns", "initdb", 2).OwnedByDatabase()),
		"Job failed 3 times": starting.With(fixture.RetryingJob("ns", "initdb", 3).OwnedByDatabase()),
		"Job's next try lasts": starting.With(fixture.RetryingJob("ns", "initdb", 3).OwnedByDatabase(),
			fixture.UnreadyPod("ns", "initdb-next", 0).Patch("Pod",
				`{metadata: {labels: {job-name: initdb}}, status: {conditions: [{type: Ready, status: "True"}]}}`)),
		"backup fails": database.Patch("Cluster", `status: {conditions: [{type: Ready, status: "True"}, `+
			`{type: ContinuousArchiving, status: "False", reason: ContinuousArchivingFailing, message: no bucket}]}`),
		"silent":               silent,
		"silent above a crash": silent.With(fixture.CrashingSet("ns", "store", "").OwnedByWidget("top")),
		"silent above a pod":   silent.With(fixture.UnreadyPod("ns", "web", 3*time.Minute).OwnedByWidget("top")),
		"silent above a claim": silent.With(fixture.PendingClaim("ns", "data").OwnedByWidget("top")),
		"silent above no pod":  silent.With(noPod),
		"ready above no pod":   fixture.ReadyWidget("ns").With(noPod),
		"ready above a crash": fixture.ReadyWidget("ns").
			With(fixture.CrashingSet("ns", "store", "").OwnedByWidget("top")),
		"certificates rotate":    rotation("Installing", "InstallSucceeded"),
		"rotation fails":         rotation("Failed", "InstallComponentFailed"),
		"one of two must report": monitored,
		"it has begun to report": monitored.Patch("Widget", "status: {conditions: null, nodes: []}"),
	}
}

func TestHealthNeedsProof(t *testing.T) {
	// Each is the worst row after a minute, and after eight: status, reason, and words of its message.
	wanted := map[string][2]string{
		"serves":                      {"Installed Succeeded"},
		"first status":                {"Installing OperandNotReady health"},
		"no ready instance":           {"Installing OperandNotReady instances"},
		"all fenced":                  {"Installing OperandNotReady fencedInstances"},
		"primary fenced":              {"Installing OperandNotReady fencedInstances"},
		"replica fenced":              {"Installed Succeeded fencedInstances"},
		"fenced, and failed":          {"Installing OperandNotReady fencedInstances Unable deadline"},
		"primary down beside a fence": {"Installing PodNotReady db-1", "Error PodNotReady db-1"},
		"replica not ready":           {"Installed Succeeded db-2"},
		"went down":                   {"Installing PodNotReady down", "Error PodNotReady down"},
		"never came up":               {"Installing PodNotReady"},
		"Job failed twice":            {"Installing OperandNotReady"},
		"Job failed 3 times":          {"Installing JobFailed code", "Error JobFailed code"},
		"Job's next try lasts":        {"Installing OperandNotReady"},
		"backup fails":                {"Installed Succeeded bucket"},
		"silent":                      {"Installed Created"},
		"silent above a crash":        {"Installing CrashLooping", "Error CrashLooping"},
		"silent above a pod":          {"Installing PodNotReady"},
		"silent above a claim":        {"Installing VolumeNotBound", "Error VolumeNotBound"},
		"silent above no pod":         {"Installing OperandNotReady part"},
		"ready above no pod":          {"Installed Succeeded store", "Error OperandNotReady store"},
		"ready above a crash":         {"Installed Succeeded exiting", "Error CrashLooping"},
		"certificates rotate":         {"Installed Succeeded certificates"},
		"rotation fails":              {"Error CSVFailed"},
		"one of two must report":      {"Installed Created"},
		"it has begun to report":      {"Installing OperandNotReady Widget health"},
	}
	for name, o := range madeClusters() {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, wanted, name)
			for i, later := range []time.Duration{time.Minute, 8 * time.Minute} {
				want := strings.Fields(cmp.Or(wanted[name][i], wanted[name][0]))
				report := judgeMade(o, later)
				require.NoError(t, fixture.CheckReport(report))
				row := report.Rows[0]
				if operands := report.Select(func(row *diagnose.Row) bool {
					return row.OperandOf != ""
				}); len(operands) > 0 {
					row = operands[0]
				}
				assertRow(t, row, fixture.Expected{Status: want[:1], Reason: want[1:2], Mentions: want[2:]})
			}
		})
	}
}

func judgeMade(o objects, later time.Duration) *diagnose.Report {
	now := time.Now()
	for _, object := range o {
		if object.GetCreationTimestamp().Time.IsZero() {
			o = o.Patch(object.GetKind()+"/"+object.GetName(),
				"metadata: {creationTimestamp: %q}", now.UTC().Format(time.RFC3339))
		}
	}
	return fixture.Judge(o.Snapshot(), diagnose.DefaultOptions(), now.Add(later))[0]
}

func TestRowThatShowsAFaultIsExplainedBeforeItsWarning(t *testing.T) {
	row := judgeMade(madeClusters()["never came up"], 0).Rows[0]
	assert.False(t, row.Warn)
	assert.Equal(t, "Pod ns/db-1", row.Culprit.String())
	require.NotNil(t, row.LogQuery)
	assert.Equal(t, "db-1", row.LogQuery.Pod)
	require.Len(t, row.Remedy, 1)
	assert.False(t, row.Repairable())
}

func TestDatabaseThatLacksAReplicaServesAndIsNotComplete(t *testing.T) {
	report := judgeMade(madeClusters()["replica not ready"], time.Minute)
	assert.True(t, report.Worst().Available())
	assert.False(t, report.Complete())
}

func TestFailingBackupIsNamedInACondition(t *testing.T) {
	report := judgeMade(madeClusters()["backup fails"], time.Minute)
	assert.Contains(t, meta.FindStatusCondition(report.Conditions, conditions.OperandsReady).Message, "no bucket")
	assert.True(t, report.Delivered())
}

func TestOperatorThatWasJustScaledDownIsNotComplete(t *testing.T) {
	newest := fixture.Installed("ns", "db").With(fixture.Offer("ns", "db", fixture.Channel("db", 1, "")))
	assert.True(t, judgeMade(newest, 0).Complete())
	assert.False(t, judgeMade(newest.Patch("Deployment", "spec: {replicas: 0}"), 0).Complete())
}

func TestOldDatabaseWhosePodIsBeingReplacedIsNoError(t *testing.T) {
	longAgo := time.Now().Add(-48 * time.Hour).UTC().Format(time.RFC3339)
	leaving := fixture.UnreadyPod("ns", "db-1", 0).OwnedByDatabase().
		Patch("Pod", "metadata: {deletionTimestamp: %q}", time.Now().UTC().Format(time.RFC3339)).
		Patch("Pod", "metadata: {creationTimestamp: %q}", longAgo).
		Patch("Pod", "status: {containerStatuses: [{name: main, state: {running: {startedAt: %q}}}]}", longAgo)
	database := madeClusters()["no ready instance"].Patch("Cluster", "metadata: {creationTimestamp: %q}", longAgo)
	assert.Equal(t, diagnose.Installing, judgeMade(database.With(leaving), time.Minute).Worst())
	assert.Equal(t, diagnose.Error, judgeMade(database.With(leaving), time.Hour).Worst())
}
