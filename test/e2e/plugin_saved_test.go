package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// files is the content of a folder or an archive, by name.
type files map[string][]byte

func (f files) tree() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, content := range f {
		tree[name] = &fstest.MapFile{Data: content}
	}
	return tree
}

func (f files) tgz(t *testing.T) []byte {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	archive := tar.NewWriter(packer)
	require.NoError(t, errors.Join(archive.AddFS(f.tree()), archive.Close(), packer.Close()))
	return out.Bytes()
}

func (f files) zip(t *testing.T) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	require.NoError(t, errors.Join(archive.AddFS(f.tree()), archive.Close()))
	return out.Bytes()
}

// status runs the plugin on the files as a folder.
func (f files) status(t *testing.T) result {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, f.tree()))
	return run(t, offline(nil, "status", "-f", folder))
}

func TestSavedFormsGiveTheSameRows(t *testing.T) {
	t.Parallel()
	objects := fixture.Load("image-pull").Objects
	rest := objects.Without("Pod").YAML()
	pods := objects.Only("Pod").YAML()
	whole := files{"all.yaml": objects.YAML()}
	want := whole.status(t).out
	require.Contains(t, want, "ImagePullFailed")
	for name, saved := range map[string]files{
		"an archive in a folder": {"case/gather.tgz": whole.tgz(t)},
		"two archives deep":      {"case.zip": files{"a.tar.gz": files{"b.zip": whole.zip(t)}.tgz(t)}.zip(t)},
		"objects in text files":  {"rest.log": rest, "pods.txt": objects.Only("Pod").JSON()},
		"objects after a fence": {
			"ticket.yaml": slices.Concat([]byte("```yaml\n"), rest, []byte("```\nAnd the pods:\n"), pods),
		},
		"headings of a script": {
			"out.yaml": slices.Concat([]byte("=== all ===\n"), rest, []byte("=== pods ===\n"), pods),
		},
		"pods that are put off": {"g.tgz": files{"rest.yaml": rest, "namespaces/search/core/pods.yaml": pods}.tgz(t)},
		"broken pods, not needed": {
			"all.yaml":                        objects.YAML(),
			"namespaces/other/core/pods.yaml": bytes.ReplaceAll(pods[:len(pods)/2], []byte("search"), []byte("other")),
		},
	} {
		assert.Equal(t, want, saved.status(t).out, name)
	}
	assert.Contains(t, files{"all.yaml": objects.YAML(), "a.log": []byte("started"), "b.png": {0}}.status(t).errors,
		"passed over 2 file(s)")
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	t.Parallel()
	objects := fixture.Load("image-pull").Objects
	rest := objects.Without("Pod").YAML()
	pods := objects.Only("Pod")
	nested := files{"all.yaml": rest}
	for range 4 {
		nested = files{"inner.tgz": nested.tgz(t)}
	}
	for want, saved := range map[string]files{
		`inside more than 2 archives`: nested,
		`pods.json: .*cut off`:        {"rest.yaml": rest, "pods.json": pods.JSON()[:2000]},
		`core/pods.yaml: .*cut off`:   {"rest.yaml": rest, "namespaces/search/core/pods.yaml": pods.YAML()[:2000]},
		`xz -dc FILE`:                 {"dump.tar.xz": []byte("\xfd7zXZ\x00")},
	} {
		got := saved.status(t)
		assert.Equal(t, 2, got.status, want)
		assert.Regexp(t, want, got.errors)
	}
	for want, text := range map[string]string{
		"lacks apiVersion or kind: give the whole output": "status:\n  phase: Failed\n",
		"colour codes: save the output":                   "\x1b[36mapiVersion\x1b[0m: v1\n",
		"line 3315: an object has more than": "apiVersion: v1\nkind: Pod\nx:\n" +
			strings.Repeat(strings.Repeat("- ", 150)+"a\n", 26000),
		"more than the limit of 400000": "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nx: [" +
			strings.Repeat("1,", 4<<20-100) + "1]\n",
	} {
		got := run(t, offline([]byte(text), "status", "-f", "-"))
		assert.Equal(t, 2, got.status, want)
		assert.Contains(t, got.errors, want)
	}
}

func TestNewerCopyWinsInEitherOrder(t *testing.T) {
	t.Parallel()
	dumped := func(objects fixture.Objects, at time.Time) []byte {
		recorder := dump.NewRecorder(objects.Snapshot())
		fixture.Judge(recorder, diagnose.DefaultOptions(), at)
		var saved bytes.Buffer
		require.NoError(t, recorder.Write(&saved, dump.Header{Time: at}))
		return saved.Bytes()
	}
	installed := fixture.Installed("ns", "db")
	broken := fixture.Load("image-pull").Objects
	ready := broken.Only("Pod").
		Patch("Pod", `{metadata: {resourceVersion: "99999999"}, status: {phase: Running, containerStatuses: null, `+
			`conditions: [{type: Ready, status: "True"}]}}`)
	for fault, copies := range map[string][2][]byte{
		"InstallPlanFailed": {
			dumped(installed.Applying().PlanFailed("no"), time.Now()),
			dumped(installed, time.Now().Add(time.Hour)),
		},
		"ImagePullFailed": {broken.YAML(), ready.YAML()},
	} {
		older := copies[0]
		newer := copies[1]
		require.Contains(t, files{"a.yaml": older}.status(t).out, fault)
		for _, both := range []files{{"a.yaml": older, "b.yaml": newer}, {"a.yaml": newer, "b.yaml": older}} {
			got := both.status(t).out
			assert.Contains(t, got, "OperandRequest ")
			assert.NotContains(t, got, fault)
		}
	}
}
