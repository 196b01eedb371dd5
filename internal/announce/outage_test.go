package announce_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// failingSource adds a gap to each read of some kinds, and shares no result between looks.
type failingSource struct {
	*view.Snapshot
	gaps map[string]view.Gap
}

func (s failingSource) Read(query view.Query) ([]metav1.Object, *view.Gap) {
	objects, gap := s.Snapshot.Read(query)
	if failure, failing := s.gaps[query.Kind.Kind]; failing {
		failure.Kind = query.Kind.GroupKind()
		failure.Namespace = query.Namespace
		return objects, &failure
	}
	return objects, gap
}

func (failingSource) Reuse(view.Receipt) bool { return false }

// lose starts an outage of those kinds, and ends any other.
func (r *replay) lose(kinds ...string) {
	r.gaps = map[string]view.Gap{}
	for _, kind := range kinds {
		r.gaps[kind] = view.Gap{Obstacle: view.Unavailable, Detail: "etcd is full (HTTP 500)", Since: r.now}
	}
	r.look()
}

func (m moment) available() string {
	return string(m.Conditions[7].Status) + " " + m.Conditions[7].Message
}

const untilUnknown = 30*time.Second + 5*time.Minute

func TestOutageStampsNoGenerationAndEndsInUnknown(t *testing.T) {
	r := newReplay(time.Now())
	objects := fixture.Installed("ns", "db")
	r.put(objects)
	r.lose("Deployment")
	r.put(objects.Patch("OperandRequest", "metadata: {generation: 2}"))
	r.pass(untilUnknown - time.Second)
	assert.Equal(t, "True Generation 1: Every service runs.", r.last().available())

	r.pass(time.Second)
	row := r.last().Rows[0]
	assert.Contains(t, r.last().available(), "Unknown Generation 2: ")
	assert.Equal(t, "The current state is not known, because deployments.apps in namespace ns could not be read: "+
		"etcd is full (HTTP 500).", row.Message)
	assert.NotContains(t, row.Advice, "permission")
	assert.Equal(t, metav1.ConditionUnknown, r.last().Conditions[2].Status, conditions.CSVsReady)

	r.lose()
	assert.Equal(t, "True Generation 2: Every service runs.", r.last().available())
	assert.Empty(t, r.reasons(true))
}

// Whatever the objects seem to say during an outage, no row that read them may change.
func TestOutageOfAnyKindChangesNoVerdict(t *testing.T) {
	for _, c := range fixture.Cases() {
		if len(c.Requests) > 1 || c.WithoutOLM() {
			continue
		}
		r, objects := watching(c.Name)
		r.pass(time.Hour)
		before := r.last().Conditions
		var kinds []string
		for _, object := range objects {
			kinds = append(kinds, object.GetKind())
		}
		slices.Sort(kinds)
		for _, kind := range slices.Compact(kinds) {
			if kind == "OperandRequest" || kind == "Event" || kind == "PackageManifest" {
				continue
			}
			// The worst case is a cache that has lost every object of the kind.
			for _, object := range objects.Only(kind) {
				fixture.Event{Type: "DELETED", Object: object}.ApplyTo(r.snapshot)
			}
			r.lose(kind)
			r.pass(time.Minute)
			require.Equal(t, before, r.last().Conditions, "%s without %s", c.Name, kind)
			r.gaps = nil
			r.put(objects.Only(kind))
			require.Equal(t, before, r.last().Conditions, "%s after %s", c.Name, kind)
		}
	}
}

func TestPatienceStopsDuringAnOutage(t *testing.T) {
	r, _ := watching("no-operatorgroup")
	since := r.now
	r.pass(10 * time.Second)
	r.lose("OperatorGroup")
	r.pass(time.Hour)
	r.lose()
	r.pass(19 * time.Second)
	assert.Empty(t, r.reasons(true))
	r.pass(time.Second)
	assert.Equal(t, []string{"OperatorGroupMissing"}, r.reasons(true))
	assert.Equal(t, since, r.last().Rows[0].Since)
}

func TestOutageHoldsOnlyTheRowsThatReadTheKind(t *testing.T) {
	r, objects := watching("healthy")
	r.lose("Login")
	r.put(objects.Only("Docstore").Patch("Docstore", `status: {service: null, conditions: null, phase: Failed}`))
	r.pass(untilUnknown)
	assert.Equal(t, diagnose.Unknown, r.last().Row("login-operator/Login/example-login").Status)
	assert.Equal(t, diagnose.Installed, r.last().Row("login-operator").Status)
	assert.Equal(t, []string{"OperandFailed"}, r.reasons(true))
}

func TestFailedReadOfPackagesClearsNoFault(t *testing.T) {
	r, _ := watching("channel-not-offered")
	r.pass(time.Minute)
	require.True(t, r.last().is(conditions.Stalled))
	r.lose("PackageManifest")
	r.pass(time.Minute)
	r.lose()
	assert.Len(t, r.flips(conditions.Stalled), 1)
	assert.Len(t, r.reasons(true), 1)
}

func TestOutageOfAKindThatOnlyAddsDetailChangesNothing(t *testing.T) {
	for name, kind := range map[string]string{"channel-not-found": "PackageManifest", "never-ready": "Event"} {
		r, _ := watching(name)
		r.pass(time.Hour)
		r.lose(kind)
		r.pass(time.Hour)
		assert.Equal(t, diagnose.Error, r.last().Worst(), name)
	}
}

func TestOperatorIsNotVouchedForWithoutItsDeployment(t *testing.T) {
	objects := fixture.Installed("ns", "db").Without("Deployment")
	for cause, want := range map[view.Obstacle]diagnose.Status{
		view.Forbidden:    diagnose.Unknown,
		view.Unavailable:  diagnose.Unknown,
		view.NotCollected: diagnose.Installed,
	} {
		snapshot := objects.Snapshot()
		snapshot.MarkGap(view.Gap{
			Obstacle:  cause,
			Kind:      schema.GroupKind{Group: "apps", Kind: "Deployment"},
			Namespace: "ns",
		})
		assert.Equal(t, want, fixture.Judge(snapshot, diagnose.DefaultOptions(), time.Now())[0].Worst(), cause)
	}
}
