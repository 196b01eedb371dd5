package remedy_test

import (
	"slices"
	"strings"
	"testing"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// forEachRepair edits each cluster that has a repair, and visits each of its rows that has steps.
func forEachRepair(edit func(objects) objects, visit func(cluster, *diagnose.Row)) {
	for _, c := range fixture.Cases() {
		for _, cluster := range clustersOf(c) {
			cluster.objects = edit(cluster.objects)
			for _, report := range fixture.Judge(cluster.objects.Snapshot(), c.Options(), c.Now) {
				for _, row := range report.Select(func(row *diagnose.Row) bool { return len(row.Remedy) > 0 }) {
					visit(cluster, row)
				}
			}
		}
	}
}

func TestEveryRepairAccountsForWhatItDrops(t *testing.T) {
	marked := func(o objects) objects {
		return patchAny(o, "Subscription", `metadata: {labels: {team: blue}, annotations: {example.com/ticket: "1"}}`)
	}
	deleted := map[string]int{}
	forEachRepair(marked, func(c cluster, row *diagnose.Row) {
		actions := remedy.Actions(row.Remedy)
		v := &view.View{Source: c.objects.Snapshot()}
		for _, action := range actions {
			if !action.Deletes() {
				continue
			}
			deleted[action.Kind.Kind]++
			switch action.Kind {
			case view.SubscriptionKind:
				assert.Contains(t, row.Advice, "annotations are lost: example.com/ticket.", c.name)
				if last := actions[len(actions)-1]; last.Verb == remedy.Label {
					assert.True(t, last.Awaited, c.name)
					assert.JSONEq(t, `{"metadata":{"labels":{"team":"blue"}}}`, last.Patch, c.name)
				} else {
					assert.Regexp(t, "labels are lost: .*team", row.Advice, c.name)
				}
			case view.CSVKind:
				assert.Contains(t, row.Advice, "Edits to the CSV", c.name)
				csv, _ := v.CSVOrCopy(action.Namespace, action.Name)
				assert.NotEqual(t, olm.CSVPhaseSucceeded, csv.Status.Phase, "%s: a CSV that works is deleted", c.name)
			}
		}
	})
	assert.Greater(t, deleted["Subscription"], 5)
	assert.Greater(t, deleted["ClusterServiceVersion"], 20)
}

func TestWhatGitOpsTracksIsLeftToAPerson(t *testing.T) {
	for metadata, tool := range map[string]string{
		`{annotations: {argocd.argoproj.io/tracking-id: "app:x/Y:z/w"}}`: "Argo CD",
		`{labels: {app.kubernetes.io/instance: app}}`:                    "Argo CD",
		`{labels: {kustomize.toolkit.fluxcd.io/name: app}}`:              "Flux",
		`{labels: {helm.toolkit.fluxcd.io/name: app}}`:                   "Flux",
	} {
		named := 0
		forEachRepair(func(o objects) objects { return patchAny(o, "Subscription", "metadata: "+metadata) },
			func(c cluster, row *diagnose.Row) {
				for _, action := range remedy.Actions(row.Remedy) {
					assert.False(t, action.Kind == view.SubscriptionKind && action.Verb != remedy.Annotate &&
						!action.Awaited, "%s: %s", c.name, action.Command())
				}
				if strings.Contains(row.Advice, tool+" tracks Subscription") {
					named++
				}
			})
		assert.Greater(t, named, 5, metadata)
	}
}

func TestRollbackRemovesTheDeploymentThatOnlyTheNewVersionHas(t *testing.T) {
	const remove = "delete deployments/booking-helper"
	helper := func(available int) objects {
		return fixture.Parse(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: booking-helper, namespace: travel, labels: {olm.owner: booking-operator.v1.1.0}}
status: {availableReplicas: %d}`, available)
	}
	c := fixture.Load("upgrade-rolled-back")
	assert.Equal(t, 1, slices.Index(outline(c, c.Objects.With(helper(0)).Snapshot()), remove))
	interrupted := c.Objects.With(helper(0)).Without("ClusterServiceVersion/booking-operator.v1.1.0")
	assert.Equal(t, remove, outline(c, interrupted.Snapshot())[0])

	for _, stage := range []objects{c.Objects, c.Objects.Without("ClusterServiceVersion/booking-operator.v1.1.0")} {
		serving := c.Edited(func(objects) objects { return stage.With(helper(1)) })
		assert.NotContains(t, outline(c, serving.Snapshot()), remove)
		steps := serving.Judge()[0].Rows[0].Remedy
		assert.Contains(t, steps[0].Text, "Roll back")
		assert.Contains(t, steps[len(steps)-1].Command, "delete deployments.apps/booking-helper")
	}
}

func TestWakeNamesTheOperandThatODLMRecreates(t *testing.T) {
	c := fixture.Load("csv-deleted")
	assert.NotContains(t, c.Judge()[0].Rows[0].Advice, "instanceName")
	c.Objects = c.Objects.With(fixture.Parse(`
apiVersion: operator.ibm.com/v1alpha1
kind: OperandRequest
metadata: {name: reports, namespace: other}
spec: {requests: [{registry: common-service, registryNamespace: ops,
    operands: [{name: db, apiVersion: db.example.com/v1, kind: Table}]}]}`))
	assert.Regexp(t, "deletes and creates again .*: Table other/reports-[0-9a-f]{14}", c.Judge()[0].Rows[0].Advice)
}

func TestAnotherVersionInTheCatalogChangesWhatAStepLeadsTo(t *testing.T) {
	for _, name := range []string{"csv-deleted", "orphaned-csv", "upgrade-rolled-back"} {
		leadsTo := func(version string) string {
			return fixture.Load(name).Edited(func(o objects) objects { return offering(o, "v1.0", version, "1.0.0") }).
				Judge()[0].Rows[0].Remedy[0].LeadsTo
		}
		assert.Contains(t, leadsTo("1.0.0"), "1.0.0", name)
		assert.NotEqual(t, leadsTo("1.0.1"), leadsTo("1.0.2"), name)
	}
}
