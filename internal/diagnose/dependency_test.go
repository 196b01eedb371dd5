package diagnose_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestDependencyCanBeTheCauseOfARow(t *testing.T) {
	needs := func(o objects, pkg string) objects {
		return o.Patch("ClusterServiceVersion",
			`metadata: {annotations: {operatorframework.io/properties: '{"properties": [{"type": `+
				`"olm.package.required", "value": {"packageName": "%s"}}]}'}}`, pkg)
	}
	const generated = "metadata: {labels: null, annotations: {olm.generated-by: install-app}}"
	byOLM := func(name string) objects {
		return fixture.Operator("ns", name).Patch("Subscription", generated)
	}
	plain := fixture.Installed("ns", "app")
	app := needs(plain, "lib")
	lib := byOLM("lib")
	needsAPI := plain.Patch("ClusterServiceVersion",
		"spec: {customresourcedefinitions: {required: [{name: books.example.com}]}}")
	withAPI := lib.Patch("ClusterServiceVersion",
		"spec: {customresourcedefinitions: {owned: [{name: books.example.com}]}}")
	unsubscribed := app.PlanFailed("no").
		Patch("InstallPlan", "status: {plan: [{resolving: lib.v1, status: Unknown, resource: {kind: Subscription, "+
			"name: lib-v1-catalog-ns}}]}")
	for name, c := range map[string]struct {
		cluster objects
		want    string
	}{
		"it runs": {app.With(lib), "Installed Succeeded "},
		"its plan has failed": {
			app.With(lib.Applying().PlanFailed("no")),
			"Error InstallPlanFailed install-lib",
		},
		"it is needed for its API": {
			needsAPI.With(withAPI.Applying().PlanFailed("no")),
			"Error InstallPlanFailed install-lib",
		},
		"its CSV was deleted": {
			app.With(lib.Without("ClusterServiceVersion", "Deployment")),
			"Error CSVNotFound lib.v1",
		},
		"it is still being installed": {app.With(lib.Applying()), "Installing ApplyingInstallPlan install-lib"},
		"it has no Subscription yet":  {unsubscribed, "Error InstallPlanFailed install-app"},
		"it was subscribed later":     {unsubscribed.With(lib), "Installed Succeeded "},
		"its own dependency has failed": {
			app.With(needs(lib, "base"), byOLM("base").Applying().PlanFailed("no")),
			"Error InstallPlanFailed install-base",
		},
		"the two need each other": {
			app.With(needs(lib, "app")).Patch("Subscription", generated),
			"Installed Succeeded ",
		},
		"a person has installed it": {
			app.With(lib.Applying().PlanFailed("no").Patch("Subscription", "metadata: {annotations: null}")),
			"Installed Succeeded ",
		},
		"a neighbour that is not needed": {plain.With(lib.Applying().PlanFailed("no")), "Installed Succeeded "},
	} {
		created := c.cluster.Patch("OperandRequest",
			"metadata: {creationTimestamp: %q}", time.Now().UTC().Format(time.RFC3339))
		row := fixture.Judge(created.Snapshot(), diagnose.DefaultOptions(), time.Now().Add(10*time.Minute))[0].Rows[0]
		assert.Equal(t, c.want, string(row.Status)+" "+row.Reason+" "+row.Culprit.Name, "%s: %s", name, row.Message)
	}
}
