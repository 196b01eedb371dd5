package forecast_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/change"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/forecast"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// foresee reads the change as the plugin does.
func foresee(t *testing.T, source view.Source, options forecast.Options, now time.Time, objects fixture.Objects) *forecast.Answer {
	t.Helper()
	files, err := change.Read([]string{"-"}, bytes.NewReader(objects.JSON()), "default")
	require.NoError(t, err)
	v := &view.View{Source: source, Now: now}
	applied, err := files.Applied(v)
	require.NoError(t, err)
	return forecast.Of(options, v, applied)
}

func optionsFor(withoutOLM bool) forecast.Options {
	options := forecast.Options{Options: diagnose.DefaultOptions().Options}
	if withoutOLM {
		options.Installer = demand.Helm
	}
	return options
}

// prediction is a forecast in the terms of a recorded answer.
type prediction struct {
	// deleted has the operands' rows. Hedged has those of them whose message says that they may stay.
	deleted, hedged sets.Set[string]
	uninstalls      bool
	// warned is set if a row says that the order decides between all and nothing.
	warned        bool
	fails         bool
	subscriptions map[string]string
	wanted        sets.Set[string]
}

func predict(t *testing.T, c fixture.RecordedChange) prediction {
	answer := foresee(t, c.Cluster.Snapshot(), optionsFor(c.WithoutOLM), time.Now(), c.Change)
	p := prediction{deleted: sets.New[string](), hedged: sets.New[string](), subscriptions: map[string]string{}, wanted: sets.New[string]()}
	for _, f := range answer.Forecasts {
		for _, row := range f.Results {
			t.Log(f.Subject, row.Service, row.Details.Outcome, row.Message)
			p.uninstalls = p.uninstalls || strings.Contains(row.Message, "uninstall")
			p.warned = p.warned || row.Reason.Situation == reasons.DependsOnOrder
			p.fails = p.fails || !row.Details.Outcome.Passes()
			if row.Details.Outcome != finding.Remove || row.Details.OperandOf == "" {
				continue
			}
			p.deleted.Insert(row.Culprit.String())
			if strings.Contains(row.Message, "depends on the order") || strings.Contains(row.Message, "It stays if") {
				p.hedged.Insert(row.Culprit.String())
			}
		}
	}
	subs, _ := answer.After.Subscriptions("")
	for _, sub := range subs {
		spec := sub.Spec
		p.subscriptions[view.KeyOf(sub).String()] = fmt.Sprint(spec.Package, " ", spec.Channel, " ", spec.CatalogSource, " ", spec.InstallPlanApproval)
	}
	return p
}

func TestRecordedChanges(t *testing.T) {
	assert.GreaterOrEqual(t, len(fixture.RecordedChanges()), 200)
	for _, c := range fixture.RecordedChanges() {
		t.Run(c.Name, func(t *testing.T) {
			t.Log(c.Edits)
			p := predict(t, c)
			for _, deleted := range c.Answer.Deleted {
				if strings.HasPrefix(deleted, "Subscription ") {
					assert.True(t, p.uninstalls, "missed %s", deleted)
				} else {
					assert.True(t, p.deleted.Has(deleted), "missed %s", deleted)
				}
			}
			assert.Empty(t, sets.List(p.deleted.Difference(p.hedged).Delete(c.Answer.Deleted...)), "false alarms")
			assert.Equal(t, c.Answer.Subscriptions, p.subscriptions, "subs")
			if slices.Contains(slices.Collect(maps.Values(c.Answer.Phases)), "Failed") {
				assert.True(t, p.fails, "missed failure")
			}
		})
	}
}
