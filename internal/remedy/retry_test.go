package remedy_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// stepsAfter gives the first letter of each step's status, once the action has changed the case's plan.
func stepsAfter(t *testing.T, c fixture.Case, action *remedy.Action) string {
	raw, err := c.Objects.Only("InstallPlan")[0].MarshalJSON()
	require.NoError(t, err)
	if action.JSONPatch {
		patch, err := jsonpatch.DecodePatch([]byte(action.Patch))
		require.NoError(t, err)
		raw, err = patch.Apply(raw)
		require.NoError(t, err)
	}
	var plan olm.InstallPlan
	require.NoError(t, json.Unmarshal(raw, &plan))
	var letters strings.Builder
	for _, step := range plan.Status.Plan {
		letters.WriteByte(step.Status[0])
	}
	return letters.String()
}

func TestRetryFitsWhatIsLeftOfThePlan(t *testing.T) {
	// The plan has six steps of alarm-operator, of which the CSV and the CRD are Created,
	// and then five of zone-operator.
	const asItFailed = "CCUUUU" + "UUUUU"
	alarmRemoved := func(o objects) objects { return o.Without("ClusterServiceVersion", "Subscription/alarm") }
	for name, test := range map[string]struct {
		edit      func(objects) objects
		service   string
		want      string
		causeGone bool
	}{
		"nothing has changed": {edit: func(o objects) objects { return o }, want: asItFailed},
		"a CSV was deleted": {
			edit: func(o objects) objects { return o.Without("ClusterServiceVersion") },
			want: "UCUUUU" + "UUUUU",
		},
		"the innocent operator was removed": {service: "alarm-operator", want: "CCUUUU" + "PPPPP",
			edit: func(o objects) objects { return o.Without("Subscription/zone") }},
		"the broken operator was removed": {edit: alarmRemoved, want: "CCPPPP" + "UUUUU", causeGone: true},
		"a Subscription has yet to name its CSV": {service: "alarm-operator", want: asItFailed,
			edit: func(o objects) objects { return o.Patch("Subscription/zone", "status: {currentCSV: null}") }},
		"a dependency has no Subscription yet": {
			service: "alarm-operator",
			want:    asItFailed,
			edit: func(o objects) objects {
				return o.Without("Subscription/zone").Replace(`"kind":"ServiceAccount"`, `"kind":"Subscription"`)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := fixture.Load("shared-plan-failed").Edited(test.edit)
			steps := c.Judge()[0].Row(cmp.Or(test.service, "zone-operator")).Remedy
			assert.Equal(t, test.causeGone, steps[0].Action != nil)
			assert.Equal(t, test.want, stepsAfter(t, c, steps[len(steps)-1].Action))
		})
	}
}
