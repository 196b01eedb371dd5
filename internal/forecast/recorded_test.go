package forecast_test

import (
	"bytes"
	"maps"
	"path"
	"regexp"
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

func read(t *testing.T, objects fixture.Objects) *change.Files {
	t.Helper()
	files, err := change.Read([]string{"-"}, bytes.NewReader(objects.JSON()), "default")
	require.NoError(t, err)
	return files
}

func foresee(
	t *testing.T,
	source view.Source,
	options forecast.Options,
	now time.Time,
	files *change.Files,
) *forecast.Answer {
	t.Helper()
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
	// deleted lists the operands. Hedged has those of them whose message says that they may stay.
	deleted, hedged sets.Set[string]
	created         sets.Set[string]
	// warnings has the messages of the rows that are Unknown because the order decides between all and nothing.
	warnings string
	// uninstalled lists the packages.
	uninstalled sets.Set[string]
	fails       bool
	// awaitsOLM is set if an operator would be installed or upgraded. Its operands cannot be listed before that.
	awaitsOLM     bool
	subscriptions map[string]string
}

var hedge = regexp.MustCompile(`depends on the order|It stays if`)

func predict(t *testing.T, c fixture.RecordedChange) prediction {
	answer := foresee(t, c.Cluster.Snapshot(), optionsFor(c.WithoutOLM), time.Now(), read(t, c.Change))
	p := prediction{
		deleted:       sets.New[string](),
		hedged:        sets.New[string](),
		created:       sets.New[string](),
		uninstalled:   sets.New[string](),
		subscriptions: map[string]string{},
	}
	for _, f := range answer.Forecasts {
		for _, row := range f.Results {
			t.Log(f.Subject, row.Service, row.Details.Outcome, row.Message)
			p.add(row, c.PackagesOf(row.Service))
		}
	}
	for _, write := range answer.Writes {
		if !write.Exists {
			p.created.Insert(finding.RefToResource(write.Resource).String())
		}
	}
	subs, _ := answer.After.Subscriptions("")
	for _, sub := range subs {
		fields := []string{
			sub.Spec.Package,
			sub.Spec.Channel,
			sub.Spec.CatalogSource,
			string(sub.Spec.InstallPlanApproval),
		}
		p.subscriptions[view.KeyOf(sub).String()] = strings.Join(fields, " ")
	}
	return p
}

func (p *prediction) add(row finding.Result, packages []string) {
	p.fails = p.fails || !row.Details.Outcome.Passes()
	p.awaitsOLM = p.awaitsOLM || strings.Contains(row.Message, "would install") || row.Details.WantedVersion != ""
	if strings.Contains(row.Message, "uninstall") {
		p.uninstalled.Insert(packages...)
	}
	if row.Reason.Situation == reasons.DependsOnOrder {
		p.warnings += row.Message
	}
	if row.Details.Outcome != finding.Remove || row.Details.OperandOf == "" {
		return
	}
	p.deleted.Insert(row.Culprit.String())
	if hedge.MatchString(row.Message) {
		p.hedged.Insert(row.Culprit.String())
	}
}

func (p *prediction) foretells(deleted string) bool {
	if strings.HasPrefix(deleted, "Subscription ") {
		return p.uninstalled.Has(path.Base(deleted))
	}
	return p.deleted.Has(deleted) || strings.Contains(p.warnings, deleted)
}

// The ways in which a forecast may differ from what ODLM did. A missed deletion is none of them.
const (
	falseAlarm         = "false alarm"
	otherSubscriptions = "other Subscriptions"
	missedOperand      = "missed operand"
	missedFailure      = "missed failure"
)

func (p *prediction) differences(c fixture.RecordedChange) (differences []string) {
	if p.deleted.Difference(p.hedged).Delete(c.Answer.Deleted...).Len() > 0 {
		differences = append(differences, falseAlarm)
	}
	if !maps.Equal(p.subscriptions, c.Answer.Subscriptions) {
		differences = append(differences, otherSubscriptions)
	}
	unforeseen := func(object string) bool {
		isOperand := !strings.HasPrefix(object, "Subscription ") && !strings.HasPrefix(object, "OperandRequest ")
		return isOperand && !p.created.Has(object)
	}
	if !p.fails && !p.awaitsOLM && slices.ContainsFunc(c.Answer.Created, unforeseen) {
		differences = append(differences, missedOperand)
	}
	if !p.fails && c.BreaksARequest() {
		differences = append(differences, missedFailure)
	}
	return differences
}

// knownDifferences lists the changes whose forecast is not what ODLM did.
var knownDifferences = map[string][]string{
	// Two entries of one package name different approvals, so the last reconcile wins.
	"090": {otherSubscriptions},
	"162": {otherSubscriptions},
	"189": {otherSubscriptions},
	"193": {otherSubscriptions},
	// Only one of a package's entries is user-managed, so ODLM deletes and creates the Subscription in turn.
	"024": {otherSubscriptions},
	"121": {otherSubscriptions},
	"188": {otherSubscriptions},
	"202": {otherSubscriptions},
	// ODLM had not finished with a request that the change does not touch.
	"110": {otherSubscriptions},
	"177": {otherSubscriptions},
	"206": {otherSubscriptions},
	// ODLM met the objects in an order other than the usual one.
	"044": {falseAlarm},
	"077": {otherSubscriptions},
	// The Subscription lacks the record of the entry that is dropped.
	"150": {falseAlarm},
	// A request of another registry holds the operator. For Helm, only a ConfigMap records that.
	"545": {falseAlarm},
}

func TestRecordedChanges(t *testing.T) {
	require.GreaterOrEqual(t, len(fixture.RecordedChanges()), 200)
	for _, c := range fixture.RecordedChanges() {
		t.Run(c.Name, func(t *testing.T) {
			p := predict(t, c)
			for _, deleted := range c.Answer.Deleted {
				assert.True(t, p.foretells(deleted), "missed %s", deleted)
			}
			assert.Equal(t, knownDifferences[c.Name], p.differences(c), c.Edits)
		})
	}
}
