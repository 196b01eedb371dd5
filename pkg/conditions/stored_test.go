package conditions_test

import (
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

const (
	theirs      = `{"type":"Ready","status":"True","reason":"has spaces","lastUpdateTime":"then"}`
	unavailable = `{"type":"Available","status":"False","reason":"R","message":"m",` +
		`"lastTransitionTime":"1970-01-01T00:00:01Z"}`
	available = `{"type":"Available","status":"True","reason":"R","message":"m",` +
		`"lastTransitionTime":"1970-01-01T00:00:01Z"}`
)

func want(status metav1.ConditionStatus) []metav1.Condition {
	return []metav1.Condition{{
		Type:               conditions.Available,
		Status:             status,
		Reason:             "R",
		Message:            "m",
		LastTransitionTime: metav1.NewTime(time.Unix(1, 0)),
	}}
}

func list(entries string) string { return `{"conditions":[` + entries + `]}` }

func TestPatchPutsOursLastAndOnce(t *testing.T) {
	for before, after := range map[string]string{
		`null`:                list(available),
		`{"conditions":null}`: list(available),
		`{"phase":"Pending"}`: `{"phase":"Pending","conditions":[` + available + `]}`,
		list(unavailable + "," + theirs + "," + unavailable + "," +
			theirs): list(theirs + "," + theirs + "," + available),
	} {
		raw, err := conditions.Read([]byte(before)).Patch("7", want(metav1.ConditionTrue))
		require.NoError(t, err)
		patch, err := jsonpatch.DecodePatch(raw)
		require.NoError(t, err)
		patched, err := patch.Apply([]byte(`{"metadata":{"resourceVersion":"1"},"status":` + before + `}`))
		require.NoError(t, err)
		assert.JSONEq(t, `{"metadata":{"resourceVersion":"7"},"status":`+after+`}`, string(patched))
	}
}

func TestOrderAloneMattersOnlyUntilAvailable(t *testing.T) {
	differs := func(entries string, status metav1.ConditionStatus) bool {
		return conditions.Read([]byte(list(entries))).Differs(want(status))
	}
	assert.False(t, differs(theirs+","+unavailable, metav1.ConditionFalse))
	assert.True(t, differs(unavailable+","+theirs, metav1.ConditionFalse))
	assert.False(t, differs(available+","+theirs, metav1.ConditionTrue))
	assert.True(t, differs(theirs+","+unavailable, metav1.ConditionTrue))
}
