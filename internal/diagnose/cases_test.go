package diagnose_test

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/opreqstatus/opreq-status/internal/cli"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/logs"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestRecordedCases(t *testing.T) {
	for _, c := range fixture.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			var judged []string
			for _, report := range c.Judge() {
				name := report.Namespace + "/" + report.Name
				judged = append(judged, name)
				require.NoError(t, fixture.CheckReport(report))
				for service, want := range c.Requests[name] {
					assertRow(t, report.Row(service), want)
				}
				for _, row := range report.Select(func(*diagnose.Row) bool { return c.Requests != nil }) {
					_, expected := c.Requests[name][row.Service]
					notInInput := c.Partial && row.OperandOf != "" && row.Status == diagnose.Unknown
					assert.True(t, expected || notInInput || row.Status.Settled(), "unexpected row %+v", row)
				}
			}
			assert.True(t, c.Starts != nil || len(judged) == len(c.Requests), "requests: %v", judged)
			assert.Subset(t, judged, slices.Collect(maps.Keys(c.Requests)))
		})
	}
}

func TestStartsOfTheCases(t *testing.T) {
	starts := 0
	for _, c := range fixture.Cases() {
		for start, want := range c.Starts {
			namespace, object, _ := strings.Cut(start, "/")
			var out strings.Builder
			cli.Run(t.Context(), append([]string{"status", object, "-n", namespace, "-o", "json"}, c.Arguments()...),
				genericiooptions.IOStreams{Out: &out, ErrOut: io.Discard})
			var answer struct{ Objects []*diagnose.Report }
			require.NoError(t, json.Unmarshal([]byte(out.String()), &answer), c.Name)
			require.Len(t, answer.Objects, 1, c.Name)
			assertRow(t, answer.Objects[0].Rows[0], want)
			starts++
		}
	}
	assert.Positive(t, starts)
}

func TestForecastsOfTheCases(t *testing.T) {
	for _, c := range fixture.Cases() {
		if c.Forecast == nil {
			continue
		}
		var out strings.Builder
		cli.Run(t.Context(), append([]string{"check", c.ChangeFile(), "-o", "json"}, c.Arguments()...),
			genericiooptions.IOStreams{Out: &out, ErrOut: io.Discard})
		var answer struct{ Requests []*diagnose.Report }
		require.NoError(t, json.Unmarshal([]byte(out.String()), &answer), c.Name)
		for request, services := range c.Forecast {
			i := slices.IndexFunc(answer.Requests, func(r *diagnose.Report) bool {
				return r.Namespace+"/"+r.Name == request
			})
			require.GreaterOrEqual(t, i, 0, c.Name)
			for service, want := range services {
				fits := func(row *diagnose.Row) bool {
					isService, _ := path.Match(service, strings.Split(row.Service, "/")[0])
					unsaid := slices.ContainsFunc(want.Mentions, func(fact string) bool {
						return !strings.Contains(row.Message, fact)
					})
					return isService && !unsaid && slices.Contains(want.Outcome, string(row.Outcome)) &&
						(want.Reason == nil || slices.Contains(want.Reason, row.Reason))
				}
				assert.True(t, slices.ContainsFunc(answer.Requests[i].Rows, fits), "%s: %s", c.Name, out.String())
			}
		}
	}
}

func glob(pattern string) string { return strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") }

func assertRow(t *testing.T, row *diagnose.Row, want fixture.Expected) {
	t.Helper()
	require.NotNil(t, row)
	assert.Contains(t, want.Status, string(row.Status), row.Message)
	assert.Contains(t, want.Reason, row.Reason, row.Message)
	culprit := row.Culprit.Kind + "/" + row.Culprit.Name
	assert.True(t, len(want.Culprit) == 0 || slices.ContainsFunc(want.Culprit, func(pattern string) bool {
		matched, _ := path.Match(pattern, culprit)
		return matched || pattern == "*"
	}), "the culprit is %s, not one of %v", culprit, want.Culprit)
	var steps strings.Builder
	for _, step := range row.Remedy {
		steps.WriteString(step.Text + "\n" + step.Command + step.Check + "\n")
	}
	for _, pattern := range slices.Concat(want.Remedy.Says, want.Remedy.Commands) {
		assert.Regexp(t, glob(pattern), row.Advice+steps.String())
	}
	for _, words := range want.Remedy.NeverSays {
		assert.NotContains(t, row.Advice+steps.String(), words)
	}
	for _, pattern := range want.Remedy.NeverRuns {
		for _, action := range remedy.Actions(row.Remedy) {
			assert.NotRegexp(t, glob(pattern), action.Command())
		}
	}
	quoted := strings.Join(cmp.Or(row.Log, &logs.Excerpt{}).Lines, "\n")
	for _, words := range want.Log {
		assert.Contains(t, quoted, words)
	}
	for _, words := range want.NeverLog {
		assert.NotContains(t, quoted, words)
	}
	for _, fact := range want.Mentions {
		assert.Contains(t, strings.ToLower(row.Message), strings.ToLower(fact))
	}
}
