package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// Only this platform's archive is built: `make dist` differs in its list alone.
func TestArchiveInstallsAsAPlugin(t *testing.T) {
	w := inSharedCluster(t)
	dist := t.TempDir()
	installed := t.TempDir()
	build := exec.Command("make", "-C", fixture.Path(), "dist", "VERSION=v1.2.3",
		"DIST="+dist, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	built := run(t, build)
	require.Zero(t, built.status, built.errors)

	name := fmt.Sprintf("kubectl-opreq_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(dist, name))
	require.NoError(t, err)
	for _, listing := range []string{"checksums.txt", "opreq.yaml"} {
		content, err := os.ReadFile(filepath.Join(dist, listing))
		require.NoError(t, err)
		assert.Contains(t, string(content), fmt.Sprintf("%x", sha256.Sum256(archive)))
	}

	require.NoError(t, exec.Command("tar", "-xzf", filepath.Join(dist, name), "-C", installed).Run())
	w.apply(fixture.Installed(w.namespace, "db"))
	assert.Contains(t, run(t, w.Kubectl(t.Context(), installed, "opreq", "version")).out, "kubectl-opreq v1.2.3 ")
	assert.Regexp(t, `db +Installed`,
		run(t, w.Kubectl(t.Context(), installed, "opreq", "status", "-n", w.namespace)).out)
}

func TestKrewManifestLeavesOutWhatItsIndexRefuses(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	tools := t.TempDir()
	// The compiler is a stand-in, because compiling for each platform takes many minutes.
	require.NoError(t, os.WriteFile(filepath.Join(tools, "go"),
		[]byte("#!/bin/sh\nwhile [ \"$1\" != -o ]; do shift; done; echo >\"$2\"\n"), 0o755))
	build := exec.Command("make", "-C", fixture.Path(), "dist", "DIST="+dist)
	build.Env = append(os.Environ(), "PATH="+tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	built := run(t, build)
	require.Zero(t, built.status, built.errors)
	assert.FileExists(t, filepath.Join(dist, "kubectl-opreq_linux_s390x.tar.gz"))
	manifest, err := os.ReadFile(filepath.Join(dist, "opreq.yaml"))
	require.NoError(t, err)
	assert.NotContains(t, string(manifest), "s390x")
	assert.Contains(t, string(manifest), "ppc64le")
}
