package diagnose_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/tree"
	"github.com/opreqstatus/opreq-status/internal/view"
)

func each(n int, layout string) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf(layout, i))
	}
	return all
}

// shapes are the clusters whose size a status or an ownerReference chooses.
var shapes = map[string]func(n int) fixture.Objects{
	"chain": func(n int) fixture.Objects {
		objects := fixture.WithWidget("ns")
		owner := "top"
		for _, name := range each(n, "w%d") {
			objects = append(objects, fixture.WidgetRequest("ns", name, "ns", name).OwnedByWidget(owner)[0],
				fixture.Widget("ns", name)[0])
			owner = name
		}
		return objects
	},
	"requests that ask for their owner": func(n int) fixture.Objects {
		objects := fixture.WithWidget("ns")
		for _, name := range each(n, "w%d") {
			objects = append(objects, fixture.WidgetRequest("ns", name, "ns", "top").OwnedByWidget("top")...)
		}
		return objects
	},
	"owned parts": func(n int) fixture.Objects {
		objects := fixture.WithWidget("ns")
		for _, name := range each(n, "c%d") {
			objects = append(objects, fixture.PendingClaim("ns", name).OwnedByWidget("top")...)
		}
		return objects
	},
	"listed parts": func(n int) fixture.Objects {
		objects := fixture.WithWidget("ns",
			each(n, "apiVersion: widgets.example.com/v1, kind: Widget, objectName: w%d")...)
		for _, name := range each(n, "w%d") {
			objects = append(objects, fixture.Widget("ns", name)...)
		}
		return objects
	},
	"namespaces": func(n int) fixture.Objects {
		return fixture.WithWidget("ns", each(n, "kind: Pod, objectName: p, namespace: n%d")...)
	},
	"scopes": func(n int) fixture.Objects {
		objects := fixture.WithWidget("ns")
		for _, name := range each(n, "s%d") {
			objects = append(objects, fixture.Scope(name, "ns")...)
		}
		return objects
	},
}

func TestRowSaysWhatTheLimitsLeaveOut(t *testing.T) {
	for shape, want := range map[string]struct {
		limit int
		says  string
	}{
		"chain":        {10, "more than 10 levels"},
		"owned parts":  {500, "Only 500 of its parts"},
		"listed parts": {500, "Only 500 of its parts"},
		"namespaces":   {19, "only 20 namespaces"},
		"scopes":       {19, "only 20 namespaces"},
	} {
		message := func(n int) string {
			v := &view.View{Source: shapes[shape](n).Snapshot()}
			request, _ := v.Request("ns", "services")
			return diagnose.New(diagnose.DefaultOptions()).Request(v, request, nil, time.Now()).Rows[0].Message
		}
		assert.NotContains(t, message(want.limit), want.says, shape)
		assert.Contains(t, message(want.limit+1), want.says, shape)
	}
}

func trees(source view.Source) []*tree.Node {
	options := diagnose.DefaultOptions()
	now := time.Now()
	return tree.Of(&view.View{Source: source}, diagnose.New(options), fixture.Judge(source, options, now), now)
}

func TestTreesShowEveryRequestAndStaySmall(t *testing.T) {
	for shape, n := range map[string]int{"chain": 40, "requests that ask for their owner": 600} {
		var labels []string
		for nodes := trees(shapes[shape](n).Snapshot()); len(nodes) > 0; nodes = append(nodes[1:],
			nodes[0].Children...) {
			labels = append(labels, strings.Replace(nodes[0].Label, "ns/", "", 1))
		}
		assert.Subset(t, labels, each(n, "OperandRequest w%d"), shape)
		assert.Less(t, len(labels), 100*n, shape)
	}
}

// BenchmarkTenTimesTheInput decodes, diagnoses and outlines every request.
// It fails if the cost grows more than twenty times.
func BenchmarkTenTimesTheInput(b *testing.B) {
	for name, shape := range shapes {
		b.Run(name, func(b *testing.B) {
			var took [2]time.Duration
			sizes := []fixture.Objects{shape(200), shape(2000)}
			for b.Loop() {
				for i, objects := range sizes {
					began := time.Now()
					trees(objects.Snapshot())
					took[i] += time.Since(began)
				}
			}
			growth := took[1].Seconds() / took[0].Seconds()
			b.ReportMetric(growth, "growth")
			assert.Less(b, growth, 20.0)
		})
	}
}
