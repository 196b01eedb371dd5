package diagnose_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/opreqstatus/opreq-status/internal/cli"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// describe puts a verdict on unindented lines and its words on indented ones, so that a diff shows which has changed.
func describe(out *strings.Builder, reports []*diagnose.Report) {
	for _, r := range reports {
		fmt.Fprintf(out, "# %s/%s\n%s\n", r.Namespace, r.Name, states(r))
		// The messages of the other conditions are constant, or repeat those of the rows.
		for _, c := range r.Conditions {
			if c.Type == conditions.Available ||
				(c.Status == metav1.ConditionTrue &&
					(c.Type == conditions.InstallPlansReady || c.Type == conditions.CSVsReady)) {
				fmt.Fprintf(out, "    %s at %s: %s\n", c.Type,
					c.LastTransitionTime.UTC().Format(time.TimeOnly), c.Message)
			}
		}
		for _, row := range r.Rows {
			fmt.Fprintf(out, "%s %s %s", row.Service, row.Status, row.Reason)
			fmt.Fprintf(out, " | %s | since=%s approximate=%t warn=%t", row.Culprit,
				row.Since.Format(time.RFC3339), row.SinceApproximate, row.Warn)
			fmt.Fprintf(out, " | csv=%s version=%s phase=%s state=%s plan=%s", row.CSV,
				row.Version, row.CSVPhase, row.SubscriptionState, row.InstallPlan)
			fmt.Fprintf(out, " | check=%s\n", row.Check)
			for _, words := range []string{row.Message, row.Advice, row.Link} {
				if words != "" {
					fmt.Fprintf(out, "    %s\n", words)
				}
			}
			for i, step := range row.Remedy {
				if step.Check != "" {
					step.Text += " To check: " + step.Check
				}
				// A lone person's step repeats the advice.
				if len(row.Remedy) > 1 || step.Command != "" {
					fmt.Fprintf(out, "step %d runs=%t %s\n    %s\n", i+1, step.Action != nil, step.Command, step.Text)
				}
			}
		}
		out.WriteString("\n")
	}
}

// describeObjects has what `status` says of each Subscription and Deployment on its own.
func describeObjects(out *strings.Builder, c fixture.Case) {
	v := &view.View{Source: c.Snapshot()}
	diagnoser := diagnose.New(c.Options())
	var reports []*diagnose.Report
	subs, _ := v.Subscriptions("")
	for _, sub := range subs {
		reports = append(reports, diagnoser.Subscription(v, sub, nil, c.Now))
	}
	deployments, _ := v.Deployments("")
	for _, d := range deployments {
		resource := odlm.Resource{APIVersion: "apps/v1", Kind: "Deployment", Namespace: d.Namespace, Name: d.Name}
		object, _ := v.Operand(resource)
		reports = append(reports, diagnoser.Object(v, resource, object, nil, c.Now))
	}
	for _, r := range reports {
		row := r.Rows[0]
		fmt.Fprintf(out, "# %s %s/%s %s %s check=%s\n", r.Kind, r.Namespace, r.Name, row.Status, row.Reason, row.Check)
	}
}

// readLog notes each query. Reads decide what the manager watches, and what a dump holds.
type readLog struct {
	view.Source
	queries sets.Set[string]
}

func (l readLog) Read(q view.Query) ([]metav1.Object, *view.Gap) {
	line := fmt.Sprintln(q.Kind.Kind, q.Namespace+"/"+q.Name, q.Labels, q.About.Kind, q.About.Name)
	if q.Thorough {
		line += " thorough"
	}
	if q.OnlyForDetail {
		line += " optional"
	}
	l.queries.Insert(strings.Join(strings.Fields(line), " "))
	return l.Source.Read(q)
}

func describeReads(out *strings.Builder, c fixture.Case) {
	reads := readLog{c.Snapshot(), sets.New[string]()}
	fixture.Judge(reads, c.Options(), c.Now)
	fmt.Fprintf(out, "# reads\n%s\n\n", strings.Join(sets.List(reads.queries), "\n"))
}

func describeForecast(t *testing.T, out *strings.Builder, c fixture.Case, files ...string) {
	args := slices.Concat([]string{"check"}, files, c.Arguments())
	out.WriteString(strings.TrimSpace("# check "+strings.Repeat("change.yaml", len(files))) + "\n")
	status := cli.Run(t.Context(), args, genericiooptions.IOStreams{Out: out, ErrOut: io.Discard})
	fmt.Fprintf(out, "exit status %d\n\n", status)
}

func TestGoldenCases(t *testing.T) {
	t.Setenv("COLUMNS", "")
	for _, c := range fixture.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			var out strings.Builder
			describe(&out, c.Judge())
			describeObjects(&out, c)
			describeReads(&out, c)
			describeForecast(t, &out, c)
			if c.Forecast != nil {
				describeForecast(t, &out, c, c.ChangeFile())
			}
			golden.Assert(t, out.String(), fixture.Golden("cases", c.Name))
		})
	}
}

func TestGoldenVariants(t *testing.T) {
	names := sets.New[string]()
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			file := fixture.Golden("variants", v.name)
			require.NotContains(t, names, file, "two variants have this name")
			names.Insert(file)
			var out strings.Builder
			describe(&out, v.judge())
			golden.Assert(t, out.String(), file)
		})
	}
}
