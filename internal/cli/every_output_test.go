package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// formsOfOutput has each command that reads files. test/e2e runs those that need a cluster.
var formsOfOutput = []string{
	"status", "status --all", "status --problems", "status --subscriptions",
	"status -o wide", "status -o json", "status -o yaml",
	"get", "get -o json", "get -o yaml", "tree", "tree --all", "timeline", "timeline -o json", "timeline -o yaml",
	"check", "check -o json", "check -o yaml", "fix",
}

// asJSON saves time, because each case is read many times.
func asJSON(t *testing.T, c fixture.Case) string {
	t.Helper()
	if c.HasLogs() {
		return c.File()
	}
	file := filepath.Join(t.TempDir(), "cluster.json")
	require.NoError(t, os.WriteFile(file, c.Objects.JSON(), 0o600))
	return file
}

func TestEveryCommandPrintsEveryCaseInEveryForm(t *testing.T) {
	for _, c := range fixture.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			// With no --now, many faults are still within their patience.
			asSaved := slices.Concat([]string{"-f", asJSON(t, c)}, c.Flags)
			later := slices.Concat(asSaved, []string{"--complete", "--now", c.Now.Format(time.RFC3339)})
			for _, flags := range [][]string{asSaved, later} {
				printed := map[string]string{}
				for _, form := range formsOfOutput {
					printed[form] = assertPrints(t, form, flags)
				}
				for _, reason := range gjson.Get(printed["status -o json"],
					"requests.#.services.#(remedy)#.reason|@flatten").Array() {
					assert.Contains(t, printed["status"], reason.Str, "the text leaves out a fault that the JSON has")
				}
			}
		})
	}
}

func assertPrints(t *testing.T, form string, flags []string) string {
	t.Helper()
	got := run(t, "", append(strings.Fields(form), flags...)...)
	if got.status == 2 {
		assert.Regexp(t, "error: .*(found no|--subscriptions)", got.errors, form)
		return ""
	}
	assert.NotEmpty(t, got.out, form)
	assert.NotContains(t, got.out, "%!", form)
	if strings.HasSuffix(form, "json") {
		assert.True(t, json.Valid([]byte(got.out)), form)
	}
	if strings.HasSuffix(form, "yaml") {
		_, err := yaml.YAMLToJSON([]byte(got.out))
		assert.NoError(t, err, form)
	}
	return got.out
}
