package remedy_test

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// A cluster is a case, with an edit that changes what is safe.
type cluster struct {
	name    string
	objects fixture.Objects
}

func has(objects fixture.Objects, kind string) bool {
	return slices.ContainsFunc(objects, func(o *fixture.Object) bool { return o.GetKind() == kind })
}

func patchAny(objects fixture.Objects, kind, patch string) fixture.Objects {
	if !has(objects, kind) {
		return objects
	}
	return objects.Patch(kind, patch)
}

var olmIsDown = fixture.Parse(
	"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: catalog-operator, namespace: olm}\nspec: {replicas: 0}")

// hazards are the states in which deleting the CSV of an operator that serves could leave it without its permissions.
var hazards = map[string]func(fixture.Objects) fixture.Objects{
	"manual approval": func(o fixture.Objects) fixture.Objects {
		return patchAny(o, "Subscription", "spec: {installPlanApproval: Manual}").
			Replace(`"packageName":`, `"installPlanApproval":"Manual","packageName":`)
	},
	"catalog down": func(o fixture.Objects) fixture.Objects {
		return patchAny(o, "CatalogSource", "status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}")
	},
	"OLM down": func(o fixture.Objects) fixture.Objects { return o.With(olmIsDown) },
	"package server down": func(o fixture.Objects) fixture.Objects {
		return o.With(olmIsDown.Replace("catalog-operator", "packageserver"))
	},
	"two OperatorGroups": func(o fixture.Objects) fixture.Objects {
		return o.With(o.Only("OperatorGroup").Patch("OperatorGroup", "metadata: {name: second}"))
	},
	"conversion webhook": func(o fixture.Objects) fixture.Objects {
		return patchAny(o, "ClusterServiceVersion", "spec: {webhookdefinitions: [{type: ConversionWebhook}]}")
	},
}

// clustersOf returns the case itself, and the case without one random object, without its plans, and so on.
func clustersOf(c fixture.Case) []cluster {
	// Each case has its own seed, so that a new case leaves the others as they are.
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(c.Name))), 0))
	i := random.IntN(len(c.Objects))
	all := []cluster{
		{c.Name, c.Objects},
		{c.Name + " without " + c.Objects[i].GetName(), slices.Delete(slices.Clone(c.Objects), i, i+1)},
	}
	for _, kind := range []string{"OperatorGroup", "InstallPlan"} {
		if has(c.Objects, kind) {
			all = append(all, cluster{c.Name + " without any " + kind, c.Objects.Without(kind)})
		}
	}
	if has(c.Objects, "Subscription") {
		all = append(all, cluster{c.Name + " without Subscriptions", c.Objects.Without("Subscription")},
			cluster{
				c.Name + " with orphans that cannot be adopted",
				cannotBeAdopted(c.Objects.Without("Subscription")),
			})
	}
	return all
}

func actionsOf(c fixture.Case, objects fixture.Objects) []remedy.Action {
	return actionsIn(c, objects.Snapshot())
}

func actionsIn(c fixture.Case, source view.Source) (actions []remedy.Action) {
	for _, report := range fixture.Judge(source, c.Options(), c.Now) {
		for _, row := range report.Rows {
			actions = append(actions, remedy.Actions(row.Remedy)...)
		}
	}
	return actions
}

func operatorServes(objects fixture.Objects, action remedy.Action) bool {
	v := &view.View{Source: objects.Snapshot()}
	csv, _ := v.CSVOrCopy(action.Namespace, action.Name)
	return slices.ContainsFunc(csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs,
		func(spec olm.StrategyDeploymentSpec) bool {
			d, _ := v.Deployment(action.Namespace, spec.Name, true)
			return d != nil && d.Status.AvailableReplicas > 0
		})
}

func TestNoActionBreaksTheLimits(t *testing.T) {
	allowed := map[string][]remedy.Verb{
		"Subscription":          {remedy.Delete, remedy.Patch, remedy.PatchStatus, remedy.Annotate, remedy.Label},
		"ClusterServiceVersion": {remedy.DeleteAndOrphan, remedy.Delete, remedy.PatchStatus, remedy.Label},
		"InstallPlan":           {remedy.Delete, remedy.PatchStatus},
		"OperandRegistry":       {remedy.Annotate},
		"Job":                   {remedy.Delete},
		"ConfigMap":             {remedy.Delete},
	}
	servingDeleted := 0
	for _, c := range fixture.Cases() {
		for _, cluster := range clustersOf(c) {
			deletesServing := func(a remedy.Action) bool {
				return a.Kind == view.CSVKind && a.Deletes() && operatorServes(cluster.objects, a)
			}
			actions := actionsOf(c, cluster.objects)
			for _, action := range actions {
				assert.Contains(t, allowed[action.Kind.Kind], action.Verb, "%s: %s", cluster.name, action.Command())
				assert.NotRegexp(t, "approved|finalizers", action.Patch, cluster.name)
				assert.False(t, action.Verb == remedy.Delete && deletesServing(action),
					"%s: a pod that serves is stopped", cluster.name)
				if action.Kind.Kind == "Job" || action.Kind.Kind == "ConfigMap" {
					assert.Regexp(t, "^[0-9a-f]{63}$", action.Name,
						"%s: only OLM's unpack objects may be deleted", cluster.name)
				}
			}
			if !slices.ContainsFunc(actions, deletesServing) {
				continue
			}
			servingDeleted++
			for name, hazard := range hazards {
				if name == "manual approval" && keepsAVersion(cluster.objects, actions) ||
					name == "catalog down" && !has(cluster.objects, "CatalogSource") {
					continue
				}
				assert.False(t, slices.ContainsFunc(actionsOf(c, hazard(cluster.objects)), deletesServing),
					"%s, with %s", cluster.name, name)
			}
		}
	}
	assert.Greater(t, servingDeleted, 20, "too few clusters reach the guard")
}

func TestEveryStepIsManualOrHasAnAction(t *testing.T) {
	for _, c := range fixture.Cases() {
		for _, report := range c.Judge() {
			for _, row := range report.Rows {
				assert.Equal(t, row.IsExplained(), len(row.Remedy) > 0, "%s: %s", c.Name, row.Service)
				assert.True(t, row.IsProblem() || !row.Repairable(), "%s: %s", c.Name, row.Service)
				for _, step := range row.Remedy {
					assert.NotRegexp(t, `\$[A-Z]|\{source\}|-n ''`, step.Text+step.Command+step.Check, c.Name)
					assert.Equal(t, step.Action == nil, step.Manual, c.Name)
					assert.Contains(t, row.Advice, step.Text, c.Name)
				}
			}
		}
	}
}

// keepsAVersion is true for a rollback, and for a successor that is let through. Neither needs a new plan.
func keepsAVersion(objects fixture.Objects, actions []remedy.Action) bool {
	deleted := slices.DeleteFunc(slices.Clone(actions), func(a remedy.Action) bool {
		return a.Kind != view.CSVKind || !a.Deletes()
	})
	return len(objects.Only("ClusterServiceVersion/"+strings.TrimRight(deleted[0].Name, "v0123456789."))) > len(deleted)
}
