package diagnose_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// worstRow takes a single look at the first request, some time after the objects were made.
func worstRow(o objects, later time.Duration) *diagnose.Row {
	created := time.Now().Add(-60 * 24 * time.Hour).UTC().Format(time.RFC3339)
	for _, kind := range []string{"OperandRequest/services", "Widget"} {
		o = o.Patch(kind, "metadata: {creationTimestamp: %q}", created)
	}
	reports := fixture.Judge(o.Snapshot(), diagnose.DefaultOptions(), time.Now().Add(later))
	report := reports[slices.IndexFunc(reports, func(r *diagnose.Report) bool { return r.Name == "services" })]
	return report.Rows[0]
}

func deploymentDown(namespace, name string) objects {
	return fixture.HelmOperator(namespace, name).
		Patch("Deployment", `{metadata: {annotations: null}, status: {availableReplicas: 0, unavailableReplicas: 1, `+
			`conditions: [{type: Available, status: "False"}]}}`).With(
		fixture.CrashingSet(namespace, name, "").Only("Pod").
			Patch("Pod", "metadata: {labels: {name: %s}, ownerReferences: null}", name))
}

func TestRunningTenant(t *testing.T) {
	ready := fixture.ReadyWidget("ns")
	unready := ready.Patch("Widget",
		`status: {conditions: [{type: Ready, status: "False", message: Waiting for pods}]}`)
	crashing := fixture.CrashingSet("ns", "store", "").OwnedByWidget("top")
	nested := fixture.WidgetRequest("ns", "nested", "ns", "base").OwnedByWidget("top").With(
		fixture.Widget("ns", "base").Patch("Widget",
			"status: {service: null, phase: Pending}"), fixture.CrashingSet("ns", "base", "").OwnedByWidget("base"))
	unreconciled := ready.Patch("OperandRequest", "status: null")
	elsewhere := deploymentDown("other", odlm.Operator)
	rollout := deploymentDown("ns", "web").OwnedByWidget("top").
		Patch("Deployment", "status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}")
	tainted := crashing.Patch("Pod",
		`{spec: {tolerations: [{key: known, operator: Exists}]}, status: {containerStatuses: null, conditions: [
  {type: PodScheduled, status: "False", reason: Unschedulable,
      message: "0/1 nodes are available: 1 node(s) had untolerated taint(s)."}]}}`).
		With(fixture.Parse("{apiVersion: v1, kind: Node, metadata: {name: node}, spec: {taints: [{key: known, " +
			"effect: NoSchedule}, {key: dedicated, value: gpu, effect: NoSchedule}]}}"))
	for name, c := range map[string]struct {
		objects objects
		later   time.Duration
		want    string
	}{
		"a crash below Ready": {
			ready.With(crashing),
			0,
			`Error CrashLooping Pod/store-0 .*still reports that it is ready`,
		},
		"a young crash below Ready": {ready.With(crashing), -9 * time.Minute, `Installed Succeeded`},
		"a crash that is not its own": {
			ready.With(fixture.CrashingSet("ns", "store", "")),
			0,
			`Installed Succeeded`,
		},
		"a rollout beside the old pod": {ready.With(rollout), 0, `UpgradeBlocked CrashLooping Pod/web-0`},
		"too few instances": {
			ready.Patch("Widget", "status: {instances: 3, readyInstances: 2}"),
			0,
			`Error OperandNotReady Widget/top .*3 instances`,
		},
		"a nested request below Ready": {
			ready.With(nested),
			0,
			`Error CrashLooping Pod/base-0 .*nested OperandRequest ns/nested`,
		},
		"the database before its client": {unready.With(crashing, nested), 0, `Error CrashLooping Pod/base-0`},
		"the owner's words stay": {
			unready.With(crashing),
			0,
			`Error CrashLooping Pod/store-0 .*code 1.*Waiting for pods`,
		},
		"the pod's disk is full": {
			unready.With(fixture.CrashingSet("ns", "store", "FATAL: No space left on device").OwnedByWidget("top").
				Patch("Pod", "spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data-0}}]}"),
				fixture.PendingClaim("ns", "data-0").Patch("PersistentVolumeClaim", "status: {phase: Bound}")),
			0,
			`Error VolumeFull PersistentVolumeClaim/data-0`,
		},
		"a volume that is fully attached": {
			unready.With(fixture.CrashingSet("ns", "store", "volume is fully attached").OwnedByWidget("top")),
			0,
			`Error CrashLooping`,
		},
		"a license that only its date ends": {
			ready.Patch("Widget",
				`status: {licenseStatus: {valid: true, licenseExpiration: %q}}`, time.Now().UTC().Format(time.RFC3339)),
			time.Hour,
			`Error LicenseExpired Widget/top`,
		},
		"a long operation": {
			ready.Patch("Widget", `status: {progress: 40%%, phase: InProgress, conditions: [{type: Started, `+
				`status: "True", lastTransitionTime: %q}]}`, time.Now().UTC().Format(time.RFC3339)),
			2 * time.Hour,
			`Installing OperandNotReady Widget/top .*40%`,
		},
		"a taint that only the node names": {
			unready.With(tainted),
			0,
			`Error PodUnschedulable Pod/store-0 .*tolerate: dedicated=gpu:NoSchedule\.`,
		},
		"ODLM is down, and nothing waits": {
			ready.With(deploymentDown("ns", odlm.Operator)),
			0,
			`Installed Succeeded`,
		},
		"ODLM is down, and a request waits": {
			unreconciled.With(deploymentDown("ns", odlm.Operator)),
			0,
			`Error CrashLooping Pod/operand-deployment-lifecycle-manager-0 ODLM does not run`,
		},
		"another tenant's ODLM is down": {unreconciled.With(elsewhere), 0, `Error RequestNotReconciled`},
		"an ODLM elsewhere watches this namespace": {
			unreconciled.With(elsewhere.Patch("Deployment",
				`spec: {template: {spec: {containers: [{name: manager, env: [{name: WATCH_NAMESPACE, `+
					`value: "a,ns"}]}]}}}`)),
			0,
			`Error CrashLooping`,
		},
	} {
		row := worstRow(c.objects, c.later)
		assert.Regexp(t, "^"+c.want,
			fmt.Sprintf("%s %s %s/%s %s", row.Status, row.Reason, row.Culprit.Kind,
				row.Culprit.Name, row.Message), name)
		assert.False(t, row.IsProblem() && row.Reason != conditions.ReasonRequestNotReconciled &&
			time.Since(row.Since) > 25*time.Hour, "%s is dated from the install", name)
	}
}

func TestOldODLMIsWokenByARestart(t *testing.T) {
	for csv, runs := range map[string]bool{"odlm.v4.3.1": false, "odlm.v4.3.2": true} {
		running := fixture.HelmOperator("ns", odlm.Operator).
			Patch("Deployment", "metadata: {annotations: null, labels: {olm.owner: %s}}", csv)
		row := worstRow(fixture.ReadyWidget("ns").Without("Subscription", "ClusterServiceVersion", "InstallPlan").
			With(running, fixture.Offer("ns", "db", fixture.Channel("db", 1, ""))), time.Hour)
		assert.Equal(t, runs, row.Repairable(), "%s: %s", csv, row.Advice)
	}
}
