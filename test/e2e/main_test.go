package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

var (
	binaries string
	// shared serves the tests whose managers keep to their own namespaces.
	shared     *testbed.Cluster
	namespaces atomic.Int32
)

func TestMain(m *testing.M) {
	status, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func runTests(m *testing.M) (status int, err error) {
	binaries, err = os.MkdirTemp("", "opreq-status-bin-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(binaries)) }()
	build := exec.Command("go", "build", "-o", binaries+string(filepath.Separator))
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build.Args = append(build.Args, "-race")
	}
	build.Args = append(build.Args, "./cmd/...")
	build.Dir = fixture.Path()
	if output, err := build.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, output)
	}
	// The race detector otherwise sleeps for a second at each exit.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		return 0, err
	}
	shared, err = testbed.StartComplete(context.Background())
	if err != nil {
		return 0, err
	}
	return m.Run(), shared.Stop()
}

// world is one test's part of a cluster.
type world struct {
	*testing.T
	*testbed.Cluster
	namespace string
	// scope is the flag that keeps a manager out of other tests' namespaces.
	scope []string
}

func inSharedCluster(t *testing.T) *world {
	t.Parallel()
	namespace := fmt.Sprint("test", namespaces.Add(1))
	return &world{T: t, Cluster: shared, namespace: namespace, scope: []string{"--namespaces=" + namespace}}
}

// inOwnCluster has install.yaml applied, and the CRDs that install says.
func inOwnCluster(t *testing.T, install ...func(*testbed.Cluster) error) *world {
	t.Parallel()
	cluster, err := testbed.Start()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Stop()) })
	for _, crds := range install {
		require.NoError(t, crds(cluster))
	}
	w := &world{T: t, Cluster: cluster, namespace: "test"}
	w.apply(fixture.File("install.yaml"))
	return w
}

var (
	withOLM  = (*testbed.Cluster).InstallOLM
	withODLM = (*testbed.Cluster).InstallODLM
)

// sub is the same world for a subtest.
func (w *world) sub(t *testing.T) *world {
	inner := *w
	inner.T = t
	return &inner
}

func (w *world) apply(objects fixture.Objects) {
	w.Helper()
	require.NoError(w, w.Apply(w.Context(), objects))
}

func (w *world) remove(objects fixture.Objects) {
	w.Helper()
	require.NoError(w, w.Delete(w.Context(), objects))
}

// recorded moves a case of one namespace, and its catalog, into the test's.
func (w *world) recorded(name string) fixture.Objects {
	objects := fixture.Load(name).Objects.InNamespaces("moved")
	return objects.Replace(objects.Only("OperandRequest")[0].GetNamespace(), w.namespace).
		Replace(fixture.GlobalNamespace, w.namespace)
}

func (w *world) managerConfig() *rest.Config {
	config, err := w.AsManager(w.Context())
	require.NoError(w, err)
	return config
}

func (w *world) proxy() *testbed.Proxy {
	proxy, err := testbed.NewProxy(w.managerConfig())
	require.NoError(w, err)
	w.Cleanup(proxy.Close)
	return proxy
}

func (w *world) address() string {
	address, err := testbed.FreeAddress()
	require.NoError(w, err)
	return address
}

// The recorded objects are old, so a step with no fault must never run out of patience.
var shortWaits = []string{"--grace=1s", "--error-after=2s", "--stall-after=1000000h"}

func (w *world) manager(flags ...string) *testbed.Process {
	return w.managerAs(w.managerConfig(), flags...)
}

// managerAs fails the test unless the manager stops cleanly on SIGTERM, which it does not after a data race.
func (w *world) managerAs(config *rest.Config, flags ...string) *testbed.Process {
	manager, err := w.RunManager(filepath.Join(binaries, "manager"), config,
		slices.Concat(shortWaits, []string{"--max-hold=0"}, w.scope, flags)...)
	require.NoError(w, err)
	w.Cleanup(func() {
		if !manager.Killed() {
			assert.NoError(w, manager.Stop())
		}
		assert.NotContains(w, manager.Output(), "panic")
		if w.Failed() {
			w.Log(manager.Output())
		}
	})
	return manager
}

type result struct {
	out, errors string
	status      int
}

func run(t *testing.T, command *exec.Cmd) result {
	t.Helper()
	var out, errOut strings.Builder
	command.Stdout = &out
	command.Stderr = &errOut
	if _, exited := errors.AsType[*exec.ExitError](command.Run()); !exited {
		require.NotNil(t, command.ProcessState, "%v did not start", command.Args)
	}
	return result{out.String(), errOut.String(), command.ProcessState.ExitCode()}
}

func (w *world) kubectl(args ...string) result {
	w.Helper()
	return run(w.T, w.Kubectl(w.Context(), binaries, args...))
}

// background runs kubectl until the test ends.
func (w *world) background(args ...string) *testbed.Process {
	process, err := testbed.Run(w.Kubectl(w.Context(), binaries, args...))
	require.NoError(w, err)
	return process
}

// statusOf runs `status -f` on a dump.
func (w *world) statusOf(dump string, flags ...string) result {
	command := w.Kubectl(w.Context(), binaries, append([]string{"opreq", "status", "-f", "-"}, flags...)...)
	command.Stdin = strings.NewReader(dump)
	return run(w.T, command)
}
