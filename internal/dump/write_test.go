package dump_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

func saveAndRead(t *testing.T, recorder *dump.Recorder, at time.Time) (string, *dump.Input) {
	t.Helper()
	var saved strings.Builder
	require.NoError(t, recorder.Write(&saved, dump.Header{Time: at}))
	input, err := read(saved.String())
	require.NoError(t, err)
	return saved.String(), input
}

func TestDumpGivesTheRowsOfItsSource(t *testing.T) {
	for _, c := range fixture.Cases() {
		recorder := dump.NewRecorder(c.Objects.Snapshot())
		want, err := json.Marshal(fixture.Judge(recorder, c.Options(), c.Now))
		require.NoError(t, err)
		saved, input := saveAndRead(t, recorder, c.Now)
		assert.NotContains(t, saved, "env:", c.Name)

		got, err := json.Marshal(fixture.Judge(&input.Snapshot, c.Options(), input.Taken))
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got), c.Name)
	}
}

func TestDumpKeepsOnlyTheNamesOfATemplate(t *testing.T) {
	c := fixture.Load("config-secret-template-fails")
	recorder := dump.NewRecorder(c.Objects.Replace(`"stringData":{`, `"stringData":{"user":"hunter2",`).Snapshot())
	fixture.Judge(recorder, c.Options(), c.Now)
	saved, _ := saveAndRead(t, recorder, c.Now)
	assert.Contains(t, saved, "vault-login")
	assert.NotContains(t, saved, "hunter2")
	assert.NotContains(t, saved, "password")
}

func assertOnlyThePodsSelectorIsKnown(t *testing.T, input *dump.Input) {
	t.Helper()
	v := &view.View{Source: &input.Snapshot}
	deployment, gap := v.Deployment("search", "indexer-operator", false)
	require.NotNil(t, deployment, gap)
	pods, gap := v.Pods("search", deployment.Spec.Selector)
	assert.Len(t, pods, 1)
	assert.Nil(t, gap)
	_, gap = input.Snapshot.Read(view.Query{Kind: view.PodKind, Namespace: "search"})
	assert.NotNil(t, gap, "pods were read by a selector")
	_, gap = v.Deployments("search")
	assert.NotNil(t, gap, "Deployments were read by name")
	_, gap = v.Subscriptions("search")
	assert.Nil(t, gap)
}

func TestDumpVouchesOnlyForWhatWasRead(t *testing.T) {
	c := fixture.Load("image-pull")
	recorder := dump.NewRecorder(c.Objects.Snapshot())
	fixture.Judge(recorder, c.Options(), c.Now)
	_, input := saveAndRead(t, recorder, c.Now)
	assertOnlyThePodsSelectorIsKnown(t, input)
	_, gap := (&view.View{Source: &input.Snapshot}).Deployment("search", "other", false)
	assert.NotNil(t, gap)
}

func TestFirstVersionVouchesOnlyForTheSortOfReadThatItMade(t *testing.T) {
	input, err := dump.Load([]string{fixture.Path("testdata", "dumps", "v1.yaml")}, nil)
	require.NoError(t, err)
	assertOnlyThePodsSelectorIsKnown(t, input)
}

func TestDumpHoldsOnlyThePodsThatDiagnosisNeeds(t *testing.T) {
	crashing := func(name string) fixture.Objects { return fixture.CrashingSet("ns", name, name+" has crashed") }
	other := fixture.Resource("ns", "Store", "other", "{}")
	for _, operand := range []fixture.Objects{fixture.WithWidget("ns"), fixture.ReadyWidget("ns")} {
		cluster := operand.With(crashing("own").OwnedByWidget("top"), crashing("stranger"), other,
			crashing("theirs").Only("Pod").OwnedBy(other), fixture.UnreadyPod("ns", "bare", 0)).CreatedNow()
		now := time.Now().Add(time.Hour)
		recorder := dump.NewRecorder(cluster.Snapshot())
		want := fixture.Judge(recorder, diagnose.DefaultOptions(), now)[0].Rows[0]
		saved, input := saveAndRead(t, recorder, now)
		assert.Contains(t, want.Message, "own has crashed")
		assert.Equal(t, want.Message, fixture.Judge(&input.Snapshot, diagnose.DefaultOptions(), now)[0].Rows[0].Message)
		for _, unrelated := range []string{"stranger-0", "name: bare", "theirs has crashed", "image: theirs"} {
			assert.NotContains(t, saved, unrelated)
		}
		_, gap := (&view.View{Source: &input.Snapshot}).Pods("ns",
			&metav1.LabelSelector{MatchLabels: map[string]string{"app": "stranger"}})
		assert.NotNil(t, gap, "a pod that was left out must not count as absent")
	}
}
