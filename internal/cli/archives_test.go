package cli_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/testbed/temp"
)

func withoutStatus(t *testing.T, subscription *fixture.Object) string {
	t.Helper()
	bare := subscription.DeepCopy()
	delete(bare.Object, "status")
	bare.SetResourceVersion("99999999")
	encoded, err := bare.MarshalJSON()
	require.NoError(t, err)
	return string(encoded)
}

func TestFilesBesideTheObjectsChangeNoAnswer(t *testing.T) {
	c := fixture.Load("image-pull")
	cluster := string(c.Objects.YAML())
	want := run(t, "", "status", "-f", temp.Folder(t, map[string]string{"m.yaml": cluster}))
	for name, content := range map[string]string{
		"version.json":                  `{"spec": {"overrides": [{"kind": "Deployment"}]}}`,
		"pod.json":                      `{"metadata": {"owner": {"apiVersion": "operators.coreos.com/v1"}}}`,
		"events.json":                   `{"items": [{"about": {"kind": "Pod"}}]}`,
		"list.json":                     `[{"target": {"kind": "Deployment"}}]`,
		"count.json":                    `{"items": 3, "of": {"kind": "Pod"}}`,
		"patch.yaml":                    "target:\n  kind: Deployment\n",
		"config/subscriptions/n/s.json": withoutStatus(t, c.Objects.Only("Subscription")[0]),
	} {
		for _, folder := range []string{"a-first/", "z-last/"} {
			archive := temp.Folder(t, map[string]string{"m.yaml": cluster, folder + name: content})
			got := run(t, "", "status", "-f", archive)
			assert.Equal(t, want.out, got.out, folder+name)
		}
	}
}

func TestSubscriptionOfInsightsShowsNoFault(t *testing.T) {
	bare := withoutStatus(t, fixture.Load("healthy").Objects.Only("Subscription")[0])
	archive := temp.Folder(t, map[string]string{"config/subscriptions/n/s.json": bare})
	for _, args := range [][]string{{"-f", archive}, {"-f", archive, "--complete"}, {"-f", "-"}} {
		got := run(t, bare, append([]string{"status"}, args...)...)
		assert.Regexp(t, `^NotObservable (?s:.*)no\s+status`, got.out, args)
		assert.Equal(t, 3, got.status, args)
	}
}

func TestInputWithNoSubjectSaysWhatItHolds(t *testing.T) {
	got := run(t, string(fixture.Load("healthy").Objects.Only("Pod", "Deployment").YAML()), "status", "-f", "-")
	assert.Contains(t, got.errors, "The input holds these kinds: Deployment, Pod.")
	assert.Equal(t, 2, got.status)
}

func TestOperatorsOwnContainerIsQuoted(t *testing.T) {
	c := fixture.Load("task-fails-in-second-controller")
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(c.File())))
	const pod = "shop-workspace-manager-5c8f7-q2x9d"
	more := temp.Folder(t, map[string]string{
		"namespaces/shop/pods/" + pod + "/copy/copy/logs/current.log": "error: of the init container\n",
		"namespaces/shop/pods/" + pod + "/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: " + pod +
			"\n  namespace: shop\n  resourceVersion: '9999999'\n" +
			"spec: {initContainers: [{name: copy}], containers: [{name: manager}]}\n" +
			"status: {conditions: [{type: Ready, status: 'True'}]}\n",
	})
	got := run(t, "", "status", "-f", folder, "-f", more, "--complete", "--now", "2026-11-02T09:00:00Z")
	assert.Contains(t, got.out, "container manager of "+pod)
}
