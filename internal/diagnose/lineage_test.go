package diagnose_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

const (
	saysReady      = `{conditions: [{type: Ready, status: "True"}]}`
	saysInstalling = "{phase: Installing}"
	saysFailed     = "{phase: Failed, message: no license}"
	countsStages   = "{stagesDone: 2}"
)

func widgetThat(status string) objects {
	return fixture.WithWidget("ns").Patch("Widget", "status: null").Patch("Widget", "status: %s", status)
}

// worstInTime judges when --error-after has passed.
func worstInTime(o objects) *diagnose.Row {
	return fixture.Case{Objects: o.CreatedNow(), Now: time.Now().Add(8 * time.Minute)}.Judge()[0].Rows[0]
}

func verdict(row *diagnose.Row) string {
	return fmt.Sprintf("%s %s %s/%s", row.Status, row.Reason, row.Culprit.Kind, row.Culprit.Name)
}

func TestAFaultIsFoundThroughAnyOwnersAndOnlyThroughItsOwn(t *testing.T) {
	faults := []struct {
		objects objects
		want    string
		// inWorkload is set if even an owner that says that it is ready is contradicted.
		inWorkload bool
	}{
		{fixture.CrashingSet("ns", "leaf", ""), "Error CrashLooping Pod/leaf-0", true},
		{fixture.PendingClaim("ns", "leaf"), "Error VolumeNotBound PersistentVolumeClaim/leaf", false},
		{fixture.RetryingJob("ns", "leaf", 3), "Error JobFailed Job/leaf", false},
		{fixture.Certificate("ns", "leaf"), "Error OperandFailed Certificate/leaf", false},
		{fixture.CrashingSet("ns", "leaf", "").Only("Pod"), "Error CrashLooping Pod/leaf-0", false},
	}
	random := rand.New(rand.NewPCG(31, 0))
	for i := range 300 {
		fault := faults[i%len(faults)]
		statuses := []string{saysInstalling, saysFailed, countsStages, "null"}
		if fault.inWorkload {
			statuses = append(statuses, saysReady)
		}
		anyStatus := func() string { return statuses[random.IntN(len(statuses))] }
		below := func(owner objects) (chain objects) {
			for level := range random.IntN(5) {
				owner = fixture.Resource("ns", fmt.Sprint("Kind", random.IntN(3)),
					fmt.Sprint("part-", level), anyStatus()).
					OwnedBy(owner)
				chain = chain.With(owner)
			}
			return chain.With(fault.objects.OwnedBy(owner))
		}
		cluster := widgetThat(anyStatus())
		own := cluster.With(below(cluster.Only("Widget")))
		require.Equal(t, fault.want, verdict(worstInTime(own)), "%s", own.YAML())

		// It has the name of the operand, and another kind.
		stranger := fixture.Resource("ns", "Gadget", "top", anyStatus())
		beside := cluster.With(stranger, below(stranger))
		require.Equal(t, verdict(worstInTime(cluster)), verdict(worstInTime(beside)),
			"%s", beside.YAML())
	}
}

// tenantClusters also go through the test that hides each kind.
func tenantClusters() map[string]objects {
	installing := widgetThat(saysInstalling)
	widget := installing.Only("Widget")
	store := func(status string) objects { return fixture.Resource("ns", "Store", "store", status).OwnedBy(widget) }
	healthySet := fixture.StatefulSet("ns", "data").OwnedBy(store("null"))
	labelled := func(label string) objects {
		pool := fixture.Resource("ns", "Pool", "pool", saysInstalling).
			Patch("Pool", "metadata: {labels: {%s: top}}", label)
		return installing.With(pool, fixture.CrashingSet("ns", "data", "").OwnedBy(pool))
	}
	backup := fixture.Resource("ns", "Backup", "last-year", saysFailed).OwnedBy(widget)
	ring := store(saysInstalling)
	unattached := fixture.WaitingPod("ns", "db-1", "FailedAttachVolume", `Multi-Attach error for volume "data"`).
		OwnedBy(widget)
	client := fixture.Operator("ns", "client").Only("Deployment").OwnedBy(widget).
		Patch("Deployment", "status: {availableReplicas: 0, unavailableReplicas: 1}")
	ofClient := func(pod objects) objects {
		return pod.Patch("Pod", "metadata: {labels: {name: client}, ownerReferences: null}")
	}
	probeFails := client.With(ofClient(fixture.UnreadyPod("ns", "client-a", 3*time.Minute)))
	lacksSecret := fixture.WaitingPod("ns", "web", "FailedMount", `secret "tls" not found`).OwnedBy(widget)
	return map[string]objects{
		"a part has failed above healthy pods": installing.With(store(saysFailed), healthySet, probeFails),
		"a paused part beside a failure":       widgetThat(saysFailed).With(store("{phase: Paused}"), healthySet),
		"an old backup has failed": installing.With(backup,
			fixture.RetryingJob("ns", "dump", 3).OwnedBy(backup)),
		"tied by its vendor's label":     labelled("example.com/cluster"),
		"tied by another vendor's label": labelled("other.io/cluster"),
		"owners in a ring": installing.
			Patch("Widget", "metadata: {ownerReferences: [{apiVersion: %s, kind: Store, name: store}]}",
				fixture.ProductAPI).
			With(ring, fixture.CrashingSet("ns", "data", "").OwnedBy(ring)),
		"an unattached volume beside a probe": installing.With(unattached, probeFails),
		"an unattached volume beside a crash": installing.With(unattached, client,
			ofClient(fixture.CrashingSet("ns", "client", "").Only("Pod"))),
		"a lost node beside a probe": installing.With(probeFails, fixture.UnreadyPod("ns", "db-1", time.Minute).
			Patch("Pod", "status: {containerStatuses: [{name: main, ready: true}]}").OwnedBy(widget)),
		"a Secret of another's Certificate": installing.With(probeFails, lacksSecret, fixture.Certificate("ns", "tls")),
		"a Secret of no Certificate":        installing.With(lacksSecret, fixture.Certificate("ns", "other")),
		"a Job runs":                        installing.With(fixture.RunningJob("ns", "join").OwnedBy(widget)),
		"a Job runs below a silent operand": widgetThat(countsStages).
			With(fixture.RunningJob("ns", "join").OwnedBy(widget)),
		"the operator of a part is down": installing.With(store(saysInstalling), healthySet,
			fixture.Operator("ns", "stores").Owning().ScaledToZero()),
	}
}

func TestCausesBelowAndBesideAnOperand(t *testing.T) {
	wanted := map[string]string{
		"a part has failed above healthy pods": "Error OperandFailed Store/store",
		"a paused part beside a failure":       "Error OperandFailed Widget/top",
		"an old backup has failed":             "Installing OperandNotReady Widget/top",
		"tied by its vendor's label":           "Error CrashLooping Pod/data-0",
		"tied by another vendor's label":       "Installing OperandNotReady Widget/top",
		"owners in a ring":                     "Error CrashLooping Pod/data-0",
		"an unattached volume beside a probe":  "Error PodNotReady Pod/db-1",
		"an unattached volume beside a crash":  "Error PodNotReady Pod/db-1",
		"a lost node beside a probe":           "Installing PodNotReady Pod/db-1",
		"a Secret of another's Certificate":    "Error OperandFailed Certificate/tls",
		"a Secret of no Certificate":           "Installing PodNotReady Pod/web",
		"a Job runs":                           "Installing OperandNotReady Job/join",
		"a Job runs below a silent operand":    "Installed Succeeded /",
		"the operator of a part is down":       "Error OperatorScaledDown Deployment/stores",
	}
	clusters := tenantClusters()
	require.Len(t, clusters, len(wanted))
	for name, cluster := range clusters {
		assert.Equal(t, wanted[name], verdict(worstInTime(cluster)), name)
	}
}

func TestAnOwnerThatCannotBeReadIsNamed(t *testing.T) {
	for status, want := range map[string]diagnose.Status{
		saysReady: diagnose.Installed, countsStages: diagnose.Unknown, saysInstalling: diagnose.Unknown,
	} {
		cluster := widgetThat(status)
		store := fixture.Resource("ns", "Store", "store", saysInstalling).OwnedBy(cluster.Only("Widget"))
		c := fixture.Case{Objects: cluster.With(store, fixture.CrashingSet("ns", "data", "").OwnedBy(store))}
		gap := view.Gap{Obstacle: view.Forbidden, Kind: store[0].GroupVersionKind().GroupKind()}
		report := fixture.Judge(fixture.Hide(c.Snapshot(), gap), c.Options(), time.Now())[0]
		assert.Equal(t, want, report.Row("db/Widget/top").Status, status)
		assert.Contains(t, fmt.Sprint(report.Conditions),
			"permission to list and watch store.products.example.com", status)
	}
}

func TestAllOperandsAreOfTheKindsThatTheOperatorOwns(t *testing.T) {
	const example = `metadata: {annotations: {alm-examples: '[{"apiVersion": "%s", "kind": "Gadget", ` +
		`"metadata": {"name": "a"}}]'}}`
	resources := fixture.Resource("ns", "Suite", "main", saysReady).
		With(fixture.Resource("ns", "Gadget", "main", saysReady))
	ownsNone := fixture.Installed("ns", "db").Patch("ClusterServiceVersion", example, fixture.ProductAPI).
		Patch("ClusterServiceVersion", "spec: {customresourcedefinitions: null}")
	for want, operator := range map[string]objects{"db/Gadget/main": ownsNone, "db/Suite/main": ownsNone.Owning()} {
		var services []string
		c := fixture.Case{Objects: operator.With(resources), Now: time.Now(), Flags: []string{"--all-operands"}}
		for _, row := range c.Judge()[0].Rows {
			services = append(services, row.Service)
		}
		assert.ElementsMatch(t, []string{"db", want}, services)
	}
}

func TestAdviceOnAPartNamesOnlyItsOwnOperatorsLog(t *testing.T) {
	for _, status := range []string{saysFailed, saysInstalling} {
		owner := widgetThat(saysInstalling)
		store := fixture.Resource("ns", "Store", "store", status).OwnedBy(owner.Only("Widget"))
		cluster := owner.With(store, fixture.StatefulSet("ns", "data").OwnedBy(store))
		for want, o := range map[string]objects{
			"kubectl describe store":         cluster,
			"kubectl logs deployment/stores": cluster.With(fixture.Operator("ns", "stores").Owning()),
			"kubectl logs deployment/db":     cluster.Replace(fixture.ProductAPI, "widgets.example.com/v1"),
		} {
			row := worstInTime(o)
			require.Equal(t, "store", row.Culprit.Name, status)
			assert.Contains(t, fmt.Sprint(row.Remedy), want, status)
		}
	}
	row := worstInTime(tenantClusters()["a Secret of another's Certificate"])
	assert.Contains(t, fmt.Sprint(row.Remedy), "kubectl describe certificate")
}
