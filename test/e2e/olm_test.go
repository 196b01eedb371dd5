package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// These faults need reads beyond the Subscription's namespace and the usual watches.

// reconstructed applies a case in the test's namespace, as if it had ended just now.
func (w *world) reconstructed(name string) fixture.Objects {
	return w.recorded(name).EndingAt(time.Now())
}

func TestUnpackJobIsNamed(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.reconstructed("unpack-pod-fails-after-pull").Patch("Job", `status: {conditions: [
  {type: FailureTarget, status: "True", reason: BackoffLimitExceeded},
      {type: Failed, status: "True", reason: BackoffLimitExceeded}]}`))
	w.manager()
	assert.Regexp(t, `Container extract .* Culprit: Job `+w.namespace+`/8d5baa5b`,
		w.await(conditions.Stalled, "True/BundleUnpackFailed").Message)
}

func TestOLMsOwnPodIsNamed(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	objects := w.reconstructed("olm-operator-crashing")
	w.apply(objects)
	w.manager()
	assert.Contains(t, w.await(conditions.Stalled, "True/OLMNotRunning").Message, "Culprit: Pod olm/olm-operator-")
}

func TestPackageServerThatIsDownIsNamed(t *testing.T) {
	w := inOwnCluster(t, withOLM, withODLM)
	w.apply(w.reconstructed("olm-operator-crashing").Without("Subscription", "InstallPlan", "ClusterServiceVersion").
		Replace("olm-operator", "packageserver"))
	w.manager()
	assert.Contains(t, w.await(conditions.Stalled, "True/OLMNotRunning").Message, "Culprit: Pod olm/packageserver-")
}

func TestContainerThatKeepsBeingKilledIsCaughtWhileReady(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.reconstructed("out-of-memory-between-kills"))
	w.manager()
	w.await(conditions.Stalled, "True/OutOfMemory")
}

func TestPackageManifestIsReadOnlyWhenItMayHaveChanged(t *testing.T) {
	w := inSharedCluster(t)
	objects := w.recorded("upgrade-no-edge")
	w.apply(objects.Replace("-operator.v2.0.0", "-operator.v1.0.0"))
	proxy := w.proxy()
	w.managerAs(proxy.Config)
	w.await(conditions.Available, "True/Succeeded")
	reads := func() int { return strings.Count(strings.Join(proxy.Calls(), " "), "/packagemanifests") }
	before := reads()

	w.apply(objects.Only("PackageManifest", "CatalogSource").
		Patch("CatalogSource", `status: {connectionState: {lastConnect: "2030-01-01T00:00:00Z"}}`))
	time.Sleep(quiet)
	assert.Equal(t, before, reads())

	w.apply(objects.Only("CatalogSource").Patch("CatalogSource", "spec: {image: catalog:2}"))
	w.await(conditions.UpgradeBlocked, "True/NoUpgradePath")
	assert.LessOrEqual(t, reads(), before+4, "the later lists come at growing intervals")
}
