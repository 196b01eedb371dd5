package cli_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestPastedMessageGetsItsReason(t *testing.T) {
	for pasted, want := range map[string]string{
		"message: 'constraints not satisfiable: no operators found in\n" +
			"    channel v9 of package a in the catalog referenced by subscription a'": "ChannelNotFound",
		"reason: CrashLoopBackOff\nlastState: {terminated: {reason: OOMKilled}}":      "OutOfMemory",
		`"message": "failed to populate resolver cache from source a/b: \"refused\""`: "CatalogSourceUnreachable",
		"W0101 1 a.go:1] No permission to update OperandRequest":                      "RequestNotReconciled",
		"0/3 nodes are available: 3 Insufficient cpu.":                                "PodUnschedulable",
		"type: ResolutionFailed\nstatus: 'False'":                                     "No reason fits",
		"": "No reason fits",
	} {
		got := run(t, pasted, "explain", "-")
		assert.Regexp(t, "^"+want, got.out)
		assert.Equal(t, want == "No reason fits", got.status == 1, pasted)
	}
	assert.Regexp(t, "^OutOfMemory", run(t, "", "explain", "OOMKilled").out)
	assert.Equal(t, 2, run(t, "", "explain", "Banana").status)
}

func TestCauseComesFirstAndHealthyRowsFold(t *testing.T) {
	c := fixture.Load("bootstrap-job-permission-denied")
	status := func(more ...string) string {
		return run(t, "",
			append([]string{"status", "-f", c.File(), "--now", c.Now.Format(time.RFC3339)}, more...)...).out
	}
	assert.Regexp(t, `^JobFailed \(Error for \w+\)(?s:.*)> initdb: error(?s:.*)Healthy services: 1\.`, status())
	assert.LessOrEqual(t, strings.Count(status(), "\n"), 24)
	assert.NotContains(t, status(), "Installed")
	assert.Contains(t, status("--all"), "Installed")
	assert.NotContains(t, status("--logs=false"), "Permission denied")

	t.Setenv("COLUMNS", "80")
	_, table, _ := strings.Cut(status("-o", "wide", "--all"), "SERVICE")
	assert.Contains(t, table, "version: 2.0.0")
	for line := range strings.Lines(table) {
		assert.LessOrEqual(t, len(line), 81, line)
	}
}

func TestLogsOfAnArchiveAreThoseOfItsFolder(t *testing.T) {
	c := fixture.Load("odlm-forbidden-operand-kind")
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	require.NoError(t, errors.Join(archive.AddFS(os.DirFS(c.File())), archive.Close()))
	unpacked := run(t, "", "status", "-f", c.File(), "-o", "json")
	assert.Contains(t, unpacked.out, `"lines"`)
	assert.Equal(t, unpacked, run(t, packed.String(), "status", "-f", "-", "-o", "json"))
}

func TestAnyObjectCanBeTheStart(t *testing.T) {
	cluster := saved(t,
		fixture.ReadyWidget("ns").With(fixture.CrashingSet("ns", "store", "").OwnedByWidget("top"),
			fixture.Request("widgets", "twin", "ns", "db")))
	look := func(command string, more ...string) result {
		return run(t, "",
			append([]string{command, "-f", cluster, "--now", time.Now().Format(time.RFC3339)}, more...)...)
	}
	for _, name := range []string{"Widget/top", "widgets.widgets.example.com/top", "statefulset/store", "pod/store-0"} {
		got := look("status", name, "-o", "json")
		assert.Equal(t, 1, got.status, got.errors)
		assert.Equal(t, `["ns","store-0"]`,
			gjson.Get(got.out, "objects.0.[namespace,services.0.culprit.name]").Raw, name)
	}
	assert.Regexp(t, `Widget ns/top(?s:.*)StatefulSet store(?s:.*)Pod store-0 .*culprit`,
		look("tree", "widget/top").out)
	assert.Equal(t, "twin", gjson.Get(look("get", "widgets/twin", "-o", "json").out, "requests.0.name").Str,
		"a request of that namespace wins")
	assert.Contains(t, look("status", "ns/services").out, "CrashLooping")
	for name, cause := range map[string]string{
		"widget/none":             "found no Widget named none",
		"widget/":                 "write the name as",
		"operatorgroup/operators": "has no health",
	} {
		got := look("status", name)
		assert.Equal(t, 2, got.status)
		assert.Contains(t, got.errors, cause)
	}
}
