package diagnose_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func TestNothingIsKeptOfADeletedOperand(t *testing.T) {
	cluster := fixture.ReadyWidget("ns").CreatedNow()
	snapshot := cluster.Snapshot()
	diagnoser := diagnose.New(diagnose.DefaultOptions())
	v := &view.View{Source: snapshot}
	request, _ := v.Request("ns", "services")
	widgets, _ := v.Operands(cluster.Only("Widget")[0].GroupVersionKind(), "ns")
	widget := weak.Make(widgets[0])
	row := weak.Make(diagnoser.Request(v, request, nil, time.Now()).Rows[0])
	for _, object := range cluster {
		fixture.Event{Type: "DELETED", Object: object}.ApplyTo(snapshot)
	}
	runtime.GC()
	assert.Nil(t, row.Value())
	require.NotNil(t, widget.Value(), "the shared result holds it")

	diagnoser.DropStale()
	runtime.GC()
	assert.Nil(t, widget.Value())
	runtime.KeepAlive(diagnoser)
}

func TestARequestPastTheLimitSaysSoAndIsNotAvailable(t *testing.T) {
	const limit = 3
	options := diagnose.DefaultOptions()
	options.MostOperands = limit
	for _, count := range []int{limit, limit + 2} {
		cluster := fixture.Installed("ns", "db")
		var inline []string
		var widgets objects
		for i := range count {
			name := fmt.Sprint("w", i)
			inline = append(inline,
				"{name: db, apiVersion: widgets.example.com/v1, kind: Widget, instanceName: "+name+"}")
			widgets = widgets.With(fixture.ReadyWidget("ns").Only("Widget").Replace(`"top"`, `"`+name+`"`))
		}
		for form, listed := range map[string]objects{
			"inline": cluster.Patch("OperandRequest", "spec: {requests: [{registry: registry, operands: [%s]}]}",
				strings.Join(inline, ", ")),
			"config": cluster.With(victim{objects: widgets}.configIn("ns")),
		} {
			report := fixture.Judge(listed.With(widgets).CreatedNow().Snapshot(), options, time.Now().Add(time.Hour))[0]
			if count == limit {
				assert.Equal(t, diagnose.Installed, report.Worst(), form)
				continue
			}
			assert.Equal(t, conditions.ReasonNotObservable, report.Rows[0].Reason, form)
			assert.Contains(t, report.Rows[0].Message, "the manager reads at most 3 operands of one request", form)
			assert.Len(t, report.Rows, limit+2, form)
			if form == "inline" {
				assert.Len(t, report.PendingUpdates, count, "ODLM's record of each one must be safe")
			}
		}
	}
}
