package dump_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

func TestObjectsAreFoundWhateverTheirPathSays(t *testing.T) {
	pod := fixture.Load("image-pull").Objects.Only("Pod")
	neighbour := pod.Replace(`"namespace":"search"`, `"namespace":"other"`)
	for name, content := range map[string][]byte{
		"namespaces/search/core/pods.yaml":        pod.YAML(),
		"namespaces/search/pods/all.json":         pod.JSON(),
		"namespaces/other/core/pods.yaml":         pod.YAML(),
		"namespaces/other/pods.yaml":              neighbour.With(pod).YAML(),
		"namespaces/other/pods.json":              neighbour.With(pod).JSON(),
		"namespaces/search/apps/deployments.yaml": fixture.Operator("search", "db").Only("Deployment").With(pod).YAML(),
		"namespaces/search/core/everything.yaml":  pod.YAML(),
	} {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, fstest.MapFS{name: {Data: content}}))
		in, err := dump.Load([]string{folder}, nil)
		require.NoError(t, err, name)
		pods, _ := in.Snapshot.Read(view.Query{Kind: view.PodKind, Namespace: "search"})
		assert.Len(t, pods, 1, name)
	}
}

func TestNameInAnArchiveHasALimit(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	require.NoError(t,
		errors.Join(w.WriteHeader(&tar.Header{Name: strings.Repeat("a/", 3000) + "pods.yaml"}), w.Close()))
	_, err := dump.Load([]string{"-"}, &archive)
	assert.ErrorContains(t, err, "longer than the limit of 4096 bytes")
}
