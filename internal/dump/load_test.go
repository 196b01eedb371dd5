package dump_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/testbed/temp"
	"github.com/opreqstatus/opreq-status/internal/view"
)

var sample = fixture.Load("image-pull")

func read(content string) (*dump.Input, error) {
	return dump.Load([]string{"-"}, strings.NewReader(content))
}

func verdict(t *testing.T, source view.Source) string {
	t.Helper()
	reports := fixture.Judge(source, sample.Options(), sample.Now)
	require.NotEmpty(t, reports)
	encoded, err := json.Marshal(reports)
	require.NoError(t, err)
	return string(encoded)
}

func each(t *testing.T, marshal func(any) ([]byte, error), separator string) string {
	t.Helper()
	var documents []string
	for _, object := range sample.Objects {
		encoded, err := marshal(object)
		require.NoError(t, err)
		documents = append(documents, string(encoded))
	}
	return strings.Join(documents, separator)
}

func filler(count int) (objects fixture.Objects) {
	for i := range count {
		objects = objects.With(fixture.Parse("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d}\ndata: {a: %s}",
			i, strings.Repeat("x", 100<<10)))
	}
	return objects
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	asYAML := string(sample.Objects.YAML())
	asJSON := string(sample.Objects.JSON())
	utf16 := func(s string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).
			NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	stale := sample.Objects.Only("Pod").
		Patch("Pod", `{metadata: {resourceVersion: "1"}, status: {containerStatuses: null}}`)
	typedPods := strings.NewReplacer("- apiVersion: v1\n  kind: Pod\n  ", "- ", "kind: List", "kind: PodList").
		Replace(string(sample.Objects.Only("Pod").YAML()))
	forms := map[string]string{
		"documents":            each(t, yaml.Marshal, "---\n"),
		"joined with cat":      each(t, yaml.Marshal, ""),
		"JSON lines":           each(t, json.Marshal, "\n"),
		"a JSON array":         "[" + each(t, json.Marshal, ",") + "]",
		"indented":             regexp.MustCompile(`(?m)^`).ReplaceAllString(asYAML, "    "),
		"a stale copy after":   asYAML + "---\n" + string(stale.YAML()),
		"a typed list":         string(sample.Objects.Without("Pod").YAML()) + "---\n" + typedPods,
		"longer than a batch":  string(sample.Objects[:3].With(filler(25), sample.Objects[3:]).YAML()),
		"JSON with no newline": each(t, json.Marshal, ""),
		"anchors": strings.Replace(strings.ReplaceAll(asYAML,
			"\n    namespace: search\n", "\n    <<: *here\n"), "<<: *here", "<<: &here {namespace: search}", 1),
	}
	for format, clean := range map[string]string{"YAML": asYAML, "JSON": asJSON + "\n"} {
		maps.Copy(forms, map[string]string{
			format:             clean,
			format + " CRLF":   strings.ReplaceAll(clean, "\n", "\r\n"),
			format + " BOM":    "\uFEFF" + clean,
			format + " UTF-16": utf16(clean),
			format + " prompt": "[root@bastion ~]# oc get all -o yaml\nWarning: v1 is deprecated\n" +
				clean + "[root@bastion ~]# ",
			format + " PowerShell": "PS C:\\Users\\me> kubectl get opreq\n" + clean + "PS C:\\Users\\me>\n",
			format + " fence": "Hello, see: below\nOutput:\n\n```yaml\n$ kubectl get opreq\n" +
				clean + "```\nThanks: me\n",
			format + " given twice": clean + "me@laptop:~/work$ kubectl get opreq\n" + clean,
			format + " compressed":  gzipped(t, []byte(clean)),
		})
	}
	want := verdict(t, sample.Objects.Snapshot())
	for name, content := range forms {
		t.Run(name, func(t *testing.T) {
			input, err := read(content)
			require.NoError(t, err)
			assert.JSONEq(t, want, verdict(t, &input.Snapshot))
		})
	}
}

func TestBadInputNamesItsLineAndCause(t *testing.T) {
	const head = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
	long := string(filler(25).YAML())
	laughs := head + "a0: &a0 " + strings.Repeat("x", 1000) + "\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for want, content := range map[string]string{
		"line 2: this is the output of `kubectl describe`": "$ oc describe opreq\nName:         services\n" +
			"Namespace:    shop\n",
		"line 1: this is neither YAML nor JSON": "NAME       AGE\nservices   5m\n",
		"holds no Kubernetes objects":           "",
		"line 50: the list ends without its kind": strings.Join(
			strings.SplitAfter(string(sample.Objects.YAML()), "\n")[:50], ""),
		"line 4: the JSON ends early": "{\n\"apiVersion\": \"v1\",\n\"items\": [\n{\"a\": ",
		"line 5: not valid JSON": "{\"apiVersion\": \"v1\",\n\"kind\": \"PodList\"}\n" +
			"$ again\n{\n\"a\": x}",
		"line 4: not valid JSON":                          "{\n\"items\": [{\n\"a\": 1,\n}]}",
		"line 4: not valid YAML":                          head + "spec: \"never closed",
		"line 154: not valid YAML":                        long + "x: @y\n",
		"line 147: this ConfigMap has no metadata.name":   strings.Replace(long, "name: c24", "nome: c24", 1),
		`line 4: not valid YAML: key "kind" already set`:  head + "kind: Pod\n",
		"line 1: Pod p cannot be read":                    head + "spec: {containers: 3}\n",
		`line 1: there is no kind "pod": write Pod`:       strings.Replace(head, "Pod", "pod", 1),
		"line 1: this is neither YAML nor JSON, in UTF-8": "a\x00p\x00i\x00",
		"PodCondition.status.conditions.status": head +
			"status: {conditions: [{type: Ready, status: True}]}\n",
		`parsing time "2026-12-25 11:00:00"`: strings.Replace(head, "p}",
			"p, creationTimestamp: 2026-12-25 11:00:00}", 1),
		"line 2: aliases expand past the limit": "---\n" + head + "a: &a " +
			strings.Repeat("x", 100<<10) + "\nb: [" + strings.Repeat("*a, ", 99) + "]\n",
		"only a newer kubectl-opreq can read": "apiVersion: opreq-status/v3\nkind: DumpHeader\n",
		"aliases expand past the limit":       laughs,
		"line 2: values are nested deeper": "---\n" + head + "spec: " +
			strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"line 1: values are nested deeper":           `{"spec":` + strings.Repeat("[", 20000),
		"line 4: an object is larger than the limit": head + "spec: " + strings.Repeat("x", 9<<20),
		"line 1: an object is larger than the limit": `{"spec":"` + strings.Repeat("x", 9<<20),
		"the archive is damaged or cut off":          gzipped(t, sample.Objects.YAML())[:900],
		"cannot be read from a pipe":                 "PK\x03\x04",
	} {
		_, err := read(content)
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "standard input")
	}
}

func TestTextThatIsPassedOverIsNamed(t *testing.T) {
	// PowerShell's >> adds UTF-16 to a file that is UTF-8.
	input, err := read(string(sample.Objects.JSON()) + "\na\x00:\x00\n\x00b\x00:\x00\n")
	require.NoError(t, err)
	require.Len(t, input.Skipped, 1)
	assert.Contains(t, input.Skipped[0], "2 line(s) that are not part of an object")
}

func gzipped(t *testing.T, content []byte) string {
	t.Helper()
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, err := writer.Write(content)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return out.String()
}

// packed writes the files as a folder, a .tar.gz and a .zip.
func packed(t *testing.T, files map[string]string) []string {
	t.Helper()
	folder := temp.Folder(t, files)
	var tarred, zipped bytes.Buffer
	tarWriter := tar.NewWriter(&tarred)
	zipWriter := zip.NewWriter(&zipped)
	require.NoError(t, tarWriter.AddFS(os.DirFS(folder)))
	require.NoError(t, zipWriter.AddFS(os.DirFS(folder)))
	require.NoError(t, tarWriter.Close())
	require.NoError(t, zipWriter.Close())
	require.NoError(t, os.WriteFile(folder+".tar.gz", []byte(gzipped(t, tarred.Bytes())), 0o644))
	require.NoError(t, os.WriteFile(folder+".zip", zipped.Bytes(), 0o644))
	return []string{folder, folder + ".tar.gz", folder + ".zip"}
}

func TestMustGatherLayout(t *testing.T) {
	files := map[string]string{
		"timestamp":       "2026-12-25 12:40:00.5 +0100 CET m=+1.4\n2026-12-25 12:45:29 +0100 CET m=+39.7\n",
		"image/timestamp": "2026-12-25 11:41:00.1 +0000 UTC m=+9.6\n",
		"image/namespaces/search/pods/p/logs/current.log": "\x00not yaml",
		"image/namespaces/search/core/secrets.yaml":       "never read, and so not reported as skipped",
		"image/etcd_info/members.json":                    `{"members": [1, 2]}`,
		"image/namespaces/empty/apps/deployments.yaml": "---\napiVersion: apps/v1\nitems: null\n" +
			"kind: DeploymentList\n",
		"image/namespaces/search/everything/in-one-for-brevity.yml": string(sample.Objects.YAML()),
	}
	for _, path := range packed(t, files) {
		input, err := dump.Load([]string{path}, nil)
		require.NoError(t, err)
		assert.JSONEq(t, verdict(t, sample.Objects.Snapshot()), verdict(t, &input.Snapshot))
		assert.Equal(t, "11:45:29", input.Taken.UTC().Format(time.TimeOnly))
		assert.Empty(t, input.Skipped)
		assert.Equal(t, 2, input.PassedOver)
		v := &view.View{Source: &input.Snapshot}
		_, gap := v.Deployments("empty")
		assert.Nil(t, gap, "an empty list shows absence")
		_, gap = v.Deployments("elsewhere")
		assert.NotNil(t, gap, "a missing file does not")
	}
}

func TestBrokenFileThatMattersFailsTheFolder(t *testing.T) {
	for _, path := range packed(t,
		map[string]string{"a.yaml": string(sample.Objects.YAML()), "cut.yaml": string(sample.Objects.YAML()[:2000])}) {
		_, err := dump.Load([]string{path}, nil)
		assert.ErrorContains(t, err, "cut.yaml: line ")
	}
}

func TestArchiveLimits(t *testing.T) {
	var claimed bytes.Buffer
	require.NoError(t, tar.NewWriter(&claimed).WriteHeader(&tar.Header{Name: "a.log", Size: 1 << 40}))
	_, err := read(gzipped(t, claimed.Bytes()))
	require.ErrorContains(t, err, "expands past the limit of 32 GiB")

	member := gzipped(t, []byte("#"+strings.Repeat(" ", 1<<20)+"\n"))
	_, err = read(strings.Repeat(member, 200))
	assert.ErrorContains(t, err, "expand past the limit of 200 times")
}

func TestSameGroupAndKindAreNeeded(t *testing.T) {
	input, err := read(
		string(sample.Objects.With(sample.Objects.Only("Subscription").
			Replace("operators.coreos.com/v1alpha1", "messaging.example.com/v1")).YAML()))
	require.NoError(t, err)
	subs, _ := (&view.View{Source: &input.Snapshot}).Subscriptions("search")
	assert.Len(t, subs, 1)
}

func FuzzLoad(f *testing.F) {
	small := sample.Objects.Only("OperandRequest", "OperandRegistry", "Subscription")
	for _, seed := range slices.Concat([][]byte{small.YAML(), small.JSON()},
		bytes.Split([]byte("- a\n|a: &a [*a]\n|[{}]|```\n{\n```|items:\n-\nkind: PodList|<<: &a {<<: *a}"),
			[]byte("|"))) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		input, err := read(string(content))
		if err != nil {
			assert.ErrorContains(t, err, "standard input")
			return
		}
		for _, report := range fixture.Judge(&input.Snapshot, sample.Options(), sample.Now) {
			assert.Len(t, report.Conditions, 8)
		}
	})
}
