package e2e

import (
	"compress/gzip"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// envtestMirror serves the test's own API server as setup-envtest expects a release, and returns the URL of the index.
func envtestMirror(t *testing.T) string {
	folder := t.TempDir()
	archive, err := os.Create(filepath.Join(folder, "envtest.tar.gz"))
	require.NoError(t, err)
	hash := sha512.New()
	packer, err := gzip.NewWriterLevel(io.MultiWriter(archive, hash), gzip.NoCompression)
	require.NoError(t, err)
	pack := exec.Command("tar", "-ch", "-C", os.Getenv("KUBEBUILDER_ASSETS"), "kube-apiserver", "etcd", "kubectl")
	pack.Stdout = packer
	require.NoError(t, errors.Join(pack.Run(), packer.Close(), archive.Close()))

	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(server.Close)
	index := fmt.Sprintf(
		"releases: {v1.34.0: {envtest-v1.34.0-%s-%s.tar.gz: {hash: '%x', selfLink: '%s/envtest.tar.gz'}}}",
		runtime.GOOS, runtime.GOARCH, hash.Sum(nil), server.URL)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "index.yaml"), []byte(index), 0o600))
	return server.URL + "/index.yaml"
}

func TestDemoWithoutMicromamba(t *testing.T) {
	t.Parallel()
	path := t.TempDir()
	tools := t.TempDir()
	for _, program := range []string{"bash", "dirname", "git", "go", "mkdir"} {
		found, err := exec.LookPath(program)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(found, filepath.Join(path, program)))
	}
	// setup-envtest leaves its folder read-only.
	t.Cleanup(func() { assert.NoError(t, exec.Command("chmod", "-R", "u+w", tools).Run()) })
	demo := exec.Command("make", "-C", fixture.Path(), "demo")
	demo.Env = append(os.Environ(), "PATH="+path, "TOOLS="+tools,
		"KUBEBUILDER_ASSETS=", "ENVTEST_INDEX="+envtestMirror(t))
	got := run(t, demo)
	require.Zero(t, got.status, got.errors)
	assert.FileExists(t, filepath.Join(tools, "k8s", "1.34.0-"+runtime.GOOS+"-"+runtime.GOARCH, "kube-apiserver"))
	assert.Regexp(t, `(?s)Fault 7: .*Warning +VolumeNotBound.*status suite/main.*Pod suite/topology-api.*`+
		`Fail: OperandNotInRegistry.*Cleaning up`, got.out)
}
