package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/opreqstatus/opreq-status/internal/cli"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

type result struct {
	out, errors string
	status      int
}

func run(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var out, errOut strings.Builder
	status := cli.Run(t.Context(), args, genericiooptions.IOStreams{
		In:     strings.NewReader(stdin),
		Out:    &out,
		ErrOut: &errOut,
	})
	return result{out.String(), errOut.String(), status}
}

func saved(t *testing.T, objects fixture.Objects) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "cluster.yaml")
	require.NoError(t, os.WriteFile(file, objects.YAML(), 0o600))
	return file
}

func TestMadeChanges(t *testing.T) {
	for _, c := range fixture.MadeChanges() {
		got := run(t, string(c.Change.YAML()), "check", "-", "-f", saved(t, c.Cluster), "--complete", "-o", "json")
		var rows strings.Builder
		for _, row := range gjson.Get(got.out, "requests.#.services|@flatten").Array() {
			fmt.Fprintln(&rows, row.Get("outcome"), row.Get("reason"), row.Get("wantedVersion"), row.Get("message"))
		}
		assert.Regexp(t, "^"+c.Want, rows.String(), "%s: %s", c.Name, got.errors)
		stops := regexp.MustCompile(`^Fail|^Unknown|would delete`).MatchString(c.Want)
		assert.Equal(t, stops, got.status == 1, c.Name)
	}
}

func TestAllowDeletePassesADeletionAndNoFailure(t *testing.T) {
	check := func(name string, flags ...string) result {
		c := fixture.MadeChangeNamed(name)
		args := append([]string{"check", "-", "-f", saved(t, c.Cluster), "--complete"}, flags...)
		return run(t, string(c.Change.YAML()), args...)
	}
	refused := check("a renamed inline operand")
	assert.Equal(t, 1, refused.status)
	assert.Contains(t, refused.errors, "add --allow-delete")
	allowed := check("a renamed inline operand", "--allow-delete")
	assert.Zero(t, allowed.status)
	assert.Equal(t, refused.out, allowed.out)
	assert.Equal(t, 1, check("a missing channel", "--allow-delete").status)
}

func TestCheckWithNoFile(t *testing.T) {
	usual := fixture.MadeChangeNamed("an install").Cluster
	held := usual.With(fixture.Parse(`
apiVersion: operators.coreos.com/v2
kind: OperatorCondition
metadata: {name: db.v1, namespace: ns}
spec: {conditions: [{type: Upgradeable, status: "False", reason: Busy, message: a backup runs}]}`))
	deprecated := usual.Patch("Subscription",
		`status: {conditions: [{type: ChannelDeprecated, status: "True", message: use v2}]}`)
	for want, cluster := range map[string]fixture.Objects{
		"Its catalog offers: 2.0.0 in channel v2": usual,
		"Upgradeable=False.*a backup runs":        held,
		"Its channel is deprecated.*use v2":       deprecated,
	} {
		got := run(t, "", "check", "-f", saved(t, cluster), "--complete", "-o", "json")
		assert.Zero(t, got.status, want)
		assert.Regexp(t, want, gjson.Get(got.out, "requests.0.services.0.message").Str)
	}
}

func TestCheckWithNoFileSaysThatAHoldIsNotKnown(t *testing.T) {
	cluster := fixture.MadeChangeNamed("an install").Cluster.Without("DumpHeader")
	got := run(t, "", "check", "-f", saved(t, cluster), "-o", "json")
	assert.Contains(t, got.out, "Whether it would hold an upgrade is not known")
}

func TestCheckSaysWhatItPassedOver(t *testing.T) {
	c := fixture.MadeChangeNamed("an upgrade")
	managed := c.Cluster.Patch("OperandRegistry", "metadata: {labels: {operator.ibm.com/managedByCsOperator: 'true'}}")
	input := c.Change.With(c.Cluster.Only("Deployment"))
	got := run(t, string(input.YAML()), "check", "-", "-f", saved(t, managed), "--complete")
	assert.Regexp(t, `would overwrite(?s:.*)passed over 1 object`, got.errors)
}

// However a change is saved, the answer is the same.
func TestEveryFormOfAChange(t *testing.T) {
	c := fixture.MadeChangeNamed("a Manual neighbour")
	cluster := saved(t, c.Cluster)
	want := run(t, string(c.Change.YAML()), "check", "-", "-f", cluster, "--complete")
	require.Contains(t, want.out, "ApprovalRequired")

	var stream, merged strings.Builder
	for _, object := range c.Change {
		raw, err := object.MarshalJSON()
		require.NoError(t, err)
		stream.Write(raw)
		fmt.Fprintf(&merged, "---\n<<: %s", raw)
	}
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	windows, err := utf16.String(strings.ReplaceAll("---\n"+string(c.Change.YAML())+"---\n# end\n", "\n", "\r\n"))
	require.NoError(t, err)
	for form, text := range map[string]string{
		"a JSON list":             string(c.Change.JSON()),
		"a JSON stream":           stream.String(),
		"a JSON stream, one line": strings.ReplaceAll(stream.String(), "\n", ""),
		"merge keys":              merged.String(),
		"saved on Windows":        windows,
	} {
		assert.Equal(t, want, run(t, text, "check", "-", "-f", cluster, "--complete"), form)
	}

	folder := t.TempDir()
	for name, text := range map[string]string{
		"objects.yaml":       strings.ReplaceAll(string(c.Change.YAML()), " namespace: ns", " namespace: elsewhere"),
		"unused.yaml":        "a: [",
		"kustomization.yaml": "{namespace: ns, resources: [objects.yaml]}",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	assert.Equal(t, want, run(t, "", "check", folder, "-f", cluster, "--complete"), "a kustomization")
}

// aliasBomb is a small request that is huge once its aliases are filled in.
func aliasBomb() string {
	text := "apiVersion: operator.ibm.com/v1alpha1\nkind: OperandRequest\nmetadata: {name: a}\n"
	text += "a: &a " + strings.Repeat("x", 100_000) + "\n"
	return text + "b: [" + strings.Repeat("*a, ", 2_000) + "]\n"
}

func TestBadChangeIsRefusedWithItsCause(t *testing.T) {
	cluster := saved(t, fixture.Installed("ns", "db"))
	request := string(fixture.Request("ns", "services", "ns", "db").YAML())
	registry := string(fixture.Registry("ns", "db").YAML())
	for input, cause := range map[string]string{
		strings.Replace(request, "registryNamespace", "registryNamspace",
			1): `unknown field "spec.requests[0].registryNamspace"`,
		strings.Replace(request, "- name: db", "- {name: db, Kind: A}", 1):         `operands[0].Kind`,
		strings.Replace(request, "kind: OperandRequest", "kind: OperandReqest", 1): "write kind OperandRequest",
		strings.Replace(request, "ibm.com/v1alpha1", "ibm.com/v1",
			1): "apiVersion operator.ibm.com/v1alpha1",
		strings.Replace(registry, "channel: v1", "channel: 4.10", 1): "channel",
		strings.Replace(registry, "scope: public", "installMode: Cluster",
			1): "must be one of namespace, cluster, no-op",
		request + "---\n" + request:                                       "is in standard input too",
		strings.Replace(registry, "channel: v1", "startingCSV: db.v1", 1): "channel",
		aliasBomb(): "aliases",
		"a: [":      "line 1: not valid YAML",
		"a: 1":      "lacks apiVersion or kind",
		"":          "found no OperandRequest",
	} {
		got := run(t, input, "check", "-", "-f", cluster)
		assert.Equal(t, 2, got.status, input)
		assert.Contains(t, got.errors, cause)
	}
}
