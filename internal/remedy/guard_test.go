package remedy_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func secondTenant(o objects, entry string) objects {
	return o.Patch("Subscription", `metadata: {annotations: {other.services.pager-operator/request: v1.0}}`).
		With(fixture.Request("other", "services", "other", "pager-operator"), fixture.Registry("other").
			Patch("OperandRegistry",
				"spec: {operators: [{name: pager-operator, packageName: pager-operator, namespace: ops, %s}]}", entry))
}

// cannotBeAdopted takes a requirement from each CSV, which only a new plan creates.
func cannotBeAdopted(o objects) objects {
	return patchAny(o, "ClusterServiceVersion", "status: {phase: Pending, reason: RequirementsNotMet}")
}

func TestGuardNamesWhatStandsInTheWay(t *testing.T) {
	orphan := cannotBeAdopted
	holds := func(o objects) objects {
		return o.Patch("OperatorCondition",
			`status: {conditions: [{type: Upgradeable, status: "False", message: migrating}]}`)
	}
	for name, test := range map[string]struct {
		of   string
		edit func(objects) objects
		says string
		runs bool
	}{
		"a second tenant": {
			"csv-deleted",
			func(o objects) objects { return secondTenant(o, "channel: v1.0") },
			"Wake ODLM for OperandRegistry other/registry too",
			true,
		},
		"a second tenant on another channel": {
			"csv-deleted",
			func(o objects) objects { return secondTenant(o, "channel: v2.0") },
			"other/services uses the operator too, and asks for channel v2.0",
			false,
		},
		"a second tenant that would not return": {
			"csv-deleted",
			func(o objects) objects { return secondTenant(o, "installMode: no-op") },
			"would not record it again",
			false,
		},
		"a pin that a person has set": {
			"csv-deleted",
			func(o objects) objects { return o.Patch("Subscription", "spec: {installPlanApproval: Manual}") },
			"has Manual approval",
			false,
		},
		"a pin in the registry": {
			"csv-deleted",
			hazards["manual approval"],
			"Delete Subscription",
			true,
		},
		"no manifest": {
			"csv-deleted",
			func(o objects) objects { return o },
			"installs is unknown",
			true,
		},
		"a newer head": {
			"csv-deleted",
			func(o objects) objects { return offering(o, "v1.0", "1.0.7") },
			"goes past",
			true,
		},
		"an older head": {
			"csv-deleted",
			func(o objects) objects { return offering(o, "v1.0", "0.9.0") },
			"downgrade the operator",
			false,
		},
		"a channel that is gone": {
			"csv-deleted",
			func(o objects) objects { return offering(o, "v2.0", "2.0.0") },
			"no catalog offers channel v1.0",
			false,
		},
		"a catalog that is gone": {
			"csv-deleted",
			func(o objects) objects { return o.Without("CatalogSource") },
			"has no CatalogSource",
			false,
		},
		"no pod serves, and a catalog is down": {"csv-deleted", hazards["catalog down"], "is not READY", false},
		"an operator that holds its upgrade": {
			"orphaned-csv",
			func(o objects) objects { return offering(holds(orphan(o)), "v1.0", "1.0.7") },
			"Upgradeable=False (migrating)",
			false,
		},
		"the same version again": {
			"orphaned-csv",
			func(o objects) objects { return offering(holds(orphan(o)), "v1.0", "1.0.0") },
			"Delete CSV",
			true,
		},
		"a hold that is overridden": {"orphaned-csv", func(o objects) objects {
			return offering(holds(orphan(o)), "v1.0", "1.0.7").
				Patch("OperatorCondition", `spec: {overrides: [{type: Upgradeable, status: "True"}]}`)
		}, "goes past", true},
		"only the name says that it is ours": {"orphaned-csv", func(o objects) objects {
			return o.Patch("ClusterServiceVersion", "metadata: {labels: null, annotations: null}")
		}, "nothing shows that CSV page-operator.v1.0.0 is of package", false},
		"properties that name another package": {"orphaned-csv", func(o objects) objects {
			return o.Replace(`\"packageName\":\"page-operator\"`, `\"packageName\":\"page-community\"`)
		}, "is not of package page-operator", false},
		"another operator needs it": {"orphaned-csv", func(o objects) objects {
			return orphan(o).With(fixture.Operator("wiki", "app").Patch("ClusterServiceVersion",
				`metadata: {annotations: {operatorframework.io/properties: '{"properties": [{"type": "x", `+
					`"value": 1}, {"type": "olm.package.required", "value": {"packageName": "page-operator"}}]}'}}`))
		}, "CSV app.v1 depends on this operator", false},
		"a neighbour that is not settled": {
			"orphaned-csv",
			func(o objects) objects { return orphan(o).With(fixture.Operator("wiki", "app").Only("Subscription")) },
			"Subscription app is not settled",
			false,
		},
	} {
		reports := fixture.Load(test.of).Edited(test.edit).Judge()
		row := reports[0].Rows[0]
		assert.Contains(t, row.Advice, test.says, name)
		assert.Equal(t, test.runs, row.Repairable(), "%s: %s", name, row.Advice)
	}
}

func TestODLMIsWokenFirstOnlyWhileItSleeps(t *testing.T) {
	for phase, first := range map[string]bool{"Running": true, "Installing": false} {
		c := fixture.Load("healthy").Edited(func(o objects) objects {
			return o.Without("Docstore").Patch("OperandRequest", "status: {phase: %s}", phase)
		})
		c.Now = c.Now.Add(time.Hour)
		row := c.Judge()[0].Rows[0]
		assert.Equal(t, first, row.Repairable(), phase)
		assert.Contains(t, row.Advice, "Wake ODLM", phase)
	}
}
