package e2e

import (
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func TestManagerOutlastsAnAPIServerThatDoesNotAnswer(t *testing.T) {
	w := inSharedCluster(t)
	installed := fixture.Installed(w.namespace, "db")
	w.apply(installed)
	admin, _ := w.through()
	probes := w.address()
	admin.Refuse(refusing(http.StatusServiceUnavailable, "/"))
	manager := w.managerAs(admin.Config, "--leader-elect",
		"--leader-election-namespace="+w.namespace, "--health-probe-bind-address="+probes)
	w.awaitOutput(manager, "will keep trying.*"+admin.Config.Host)
	w.awaitProbe(probes, "/healthz", http.StatusOK)
	admin.Refuse(nil)
	w.await(conditions.Available, "True/Succeeded")

	admin.Refuse(refusing(testbed.Hang, "/"))
	admin.EndWatches()
	time.Sleep(time.Minute)
	admin.Refuse(nil)
	w.apply(installed.Applying().PlanFailed("no").Without("OperandRequest"))
	w.await(conditions.Stalled, "True/InstallPlanFailed")
	_, exited := manager.Exited()
	assert.False(t, exited)
}

func TestManagerExitsOnceItHasLostTheLease(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db"))
	admin, _ := w.through()
	manager, err := w.RunManager(filepath.Join(binaries, "manager"), admin.Config,
		append(w.scope, "--max-hold=0", "--leader-elect", "--leader-election-namespace="+w.namespace,
			"--leader-elect-lease-duration=8s", "--leader-elect-renew-deadline=6s",
			"--leader-elect-retry-period=1s")...)
	require.NoError(t, err)
	w.await(conditions.Available, "True/Succeeded")
	admin.Refuse(refusing(http.StatusServiceUnavailable, "/leases"))
	assert.Equal(t, 1, w.awaitExit(manager))
}
