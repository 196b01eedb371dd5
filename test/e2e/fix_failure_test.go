package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInterruptedFixSaysHowToRestore(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("reinstall-loses-subscription-config"))
	fixing := w.background(w.fixArgs("--apply", "--yes")...)
	w.awaitOutput(fixing, "Running: kubectl annotate")
	require.Error(t, fixing.Stop())
	assert.Equal(t, 1, w.awaitExit(fixing))
	assert.NotContains(t, fixing.Output(), "nothing was changed")

	restore := regexp.MustCompile(`kubectl (apply .*)`).FindStringSubmatch(fixing.Output())
	require.NotNil(t, restore, fixing.Output())
	for range 2 {
		restored := w.kubectl(strings.Fields(restore[1])...)
		assert.Zero(t, restored.status, restored.errors)
	}
	assert.Equal(t, "1Gi",
		w.kubectl("get", "subscription/pager-operator", "-n", w.namespace,
			"-o=jsonpath={.spec.config.resources.limits.memory}").out)
}

func TestFixStopsAtADeletionThatDoesNotFinish(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("csv-deleted"))
	require.Zero(t, w.kubectl("patch", "subscription/pager-operator", "-n", w.namespace, "--type=merge", "-p",
		`{"metadata":{"finalizers":["example.com/hold"]}}`).status)
	got := w.kubectl(w.fixArgs("--apply", "--yes", "--timeout=0", "--grace=0s")...)
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.errors, "is not gone after 1m0s")
	assert.Contains(t, got.out, "made these changes")
	assert.NotContains(t, got.out, "Running: kubectl annotate")
}

func TestFixFailsEarlyOnTheStatusThatItIsGiven(t *testing.T) {
	w := inSharedCluster(t)
	objects, api := w.failedPlan()
	require.NoError(t, w.InstallOperandKind(t.Context(), api, false))
	fixing := w.background(w.fixArgs("--apply", "--yes", "--fail-on=Pending")...)
	w.awaitOutput(fixing, "ApplyingInstallPlan")
	// Without the flag, a fault that is older than the steps gets three minutes to clear.
	w.apply(objects.Only("InstallPlan").
		Patch("InstallPlan", "{spec: {approved: false}, status: {phase: RequiresApproval}}"))
	assert.Equal(t, 1, w.awaitExit(fixing))
	assert.Contains(t, fixing.Output(), "ApprovalRequired")
}

func TestFixChecksThePermissionsOfWhatMustFollow(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("orphaned-csv").Without("Subscription").
		Replace(`"packageName":"page`, `"installPlanApproval":"Manual","packageName":"page`).
		Patch("OperandRequest", "status: {phase: Running}"))
	readOnly, err := w.WriteKubeconfig(w.managerConfig(), "default")
	require.NoError(t, err)
	assert.Contains(t, w.kubectl(w.fixArgs("--apply", "--yes", "--kubeconfig="+readOnly)...).errors,
		"patch subscriptions.operators.coreos.com/status")
}
