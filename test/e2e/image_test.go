//go:build linux

package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Only this architecture is compiled: `make image` differs in its list alone.
func TestImageIsPushedPulledAndRun(t *testing.T) {
	w := inSharedCluster(t)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	reference, err := name.NewTag(server.Listener.Addr().String() + "/opreq-status:v1.2.3")
	require.NoError(t, err)
	push := exec.Command("make", "-C", fixture.Path(), "image-push", "IMAGE="+reference.Name(),
		"VERSION=v1.2.3", "DIST="+t.TempDir(), "ARCHITECTURES="+runtime.GOARCH)
	push.Env = append(os.Environ(), "DOCKER_CONFIG="+t.TempDir())
	pushed := run(t, push)
	require.Zero(t, pushed.status, pushed.errors)

	image, err := remote.Image(reference, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	require.NoError(t, err)
	file, err := image.ConfigFile()
	require.NoError(t, err)
	assert.Equal(t, "65532:65532", file.Config.User)
	root := t.TempDir()
	unpack := exec.Command("tar", "-x", "-C", root)
	unpack.Stdin = mutate.Extract(image)
	require.Equal(t, result{}, run(t, unpack))
	require.NoError(t, os.Chmod(filepath.Join(root, "licenses"), 0o755)) // Otherwise only root could remove it.
	assert.FileExists(t, filepath.Join(root, "licenses", "LICENSE"))

	w.apply(fixture.Installed(w.namespace, "db"))
	command := w.container(root, file.Config.Entrypoint[0])
	command.Args = slices.Concat(command.Args, w.scope, []string{
		"--health-probe-bind-address=0",
		"--max-hold=0",
		"--leader-elect",
		"--metrics-bind-address=" + w.address(),
	})
	manager, err := testbed.Run(command)
	require.NoError(t, err)
	defer func() { assert.NoError(t, manager.Stop(), manager.Output()) }()
	w.await(conditions.Available, "True/Succeeded")
	assert.Contains(t, manager.Output(), "v1.2.3")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", manager.PID()))
	require.NoError(t, err)
	assert.Regexp(t, `Uid:\s+[1-9]`, string(status))
}

// container runs a program of an unpacked image. If the test is root,
// the program sees only the image and a pod's credentials, under a UID such as OpenShift assigns.
func (w *world) container(root, program string) *exec.Cmd {
	// The lease is in the namespace of the account, so this one needs an account of its own.
	require.Zero(w, w.kubectl("apply", "-k", fixture.Path("config", "tenant"), "-n", w.namespace).status)
	config, err := w.As(w.Context(), w.namespace, "opreq-status")
	require.NoError(w, err)
	if os.Geteuid() != 0 {
		kubeconfig, err := w.WriteKubeconfig(config, w.namespace)
		require.NoError(w, err)
		return exec.Command(filepath.Join(root, program), "--kubeconfig="+kubeconfig)
	}
	account := files{"token": []byte(config.BearerToken), "ca.crt": config.CAData, "namespace": []byte(w.namespace)}
	require.NoError(w, os.CopyFS(filepath.Join(root, "var/run/secrets/kubernetes.io/serviceaccount"), account.tree()))
	require.NoError(w, os.Chmod(root, 0o755))
	server, err := url.Parse(config.Host)
	require.NoError(w, err)
	return &exec.Cmd{
		Path: program, Args: []string{program}, Dir: "/",
		Env: []string{
			"KUBERNETES_SERVICE_HOST=" + server.Hostname(),
			"KUBERNETES_SERVICE_PORT=" + server.Port(),
		},
		SysProcAttr: &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: 1000680000}},
	}
}
