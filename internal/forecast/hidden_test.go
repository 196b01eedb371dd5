package forecast_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/forecast"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// readLog notes the kinds and namespaces that a forecast reads. Hiding any other can change nothing.
type readLog struct {
	view.Source
	places sets.Set[view.Gap]
}

func (l readLog) Read(query view.Query) ([]metav1.Object, *view.Gap) {
	kind := query.Kind.GroupKind()
	l.places.Insert(view.Gap{Kind: kind})
	isOLMs := slices.Contains(slices.Concat(install.OLMNamespaces, view.GlobalCatalogNamespaces), query.Namespace)
	if !isOLMs {
		l.places.Insert(view.Gap{Kind: kind, Namespace: query.Namespace})
	}
	return l.Source.Read(query)
}

// gaps hides each kind everywhere, and in each namespace that is not OLM's.
func (l readLog) gaps(random *rand.Rand) []view.Gap {
	obstacles := []view.Obstacle{view.Forbidden, view.NotCollected, view.Unavailable}
	gaps := append(l.places.UnsortedList(), view.Gap{Kind: fixture.Discovery})
	slices.SortFunc(gaps, func(a, b view.Gap) int {
		return cmp.Or(cmp.Compare(a.Kind.String(), b.Kind.String()), cmp.Compare(a.Namespace, b.Namespace))
	})
	for i := range gaps {
		gaps[i].Obstacle = obstacles[random.IntN(len(obstacles))]
	}
	return gaps
}

// verdict is what an answer would stop.
type verdict struct{ fails, removes, deletesOperand bool }

func verdictOf(answer *forecast.Answer) (v verdict) {
	for _, f := range answer.Forecasts {
		for _, row := range f.Results {
			removes := row.Details.Outcome == finding.Remove
			v.fails = v.fails || !row.Details.Outcome.Passes()
			v.removes = v.removes || removes
			v.deletesOperand = v.deletesOperand || (removes && row.Details.OperandOf != "")
		}
	}
	return v
}

func (v verdict) isAsStrictAs(other verdict) bool {
	return v.fails || (!other.fails && (v.removes || !other.removes) && (v.deletesOperand || !other.deletesOperand))
}

// scenario is a change and its cluster.
type scenario struct {
	name            string
	cluster, change fixture.Objects
	withoutOLM      bool
	now             time.Time
}

func scenarios() (all []scenario) {
	for _, c := range fixture.MadeChanges() {
		all = append(all, scenario{c.Name, c.Cluster, c.Change, false, time.Now()})
	}
	for _, c := range fixture.RecordedChanges() {
		all = append(all, scenario{c.Name, c.Cluster, c.Change, c.WithoutOLM, time.Now()})
	}
	for _, c := range fixture.Cases() {
		if c.Forecast != nil {
			change := fixture.File("testdata", "cases", c.Name, "change.yaml")
			all = append(all, scenario{c.Name, c.Objects, change, c.WithoutOLM(), c.Now})
		}
	}
	return all
}

func TestHidingAKindNeverTurnsAFailureOrARemovalIntoAPass(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	stopped := 0
	for _, s := range scenarios() {
		snapshot := s.cluster.Snapshot()
		snapshot.APIs = map[schema.GroupVersion][]string{}
		for _, object := range s.cluster {
			kind := object.GroupVersionKind()
			snapshot.APIs[kind.GroupVersion()] = append(snapshot.APIs[kind.GroupVersion()], kind.Kind)
		}
		options := optionsFor(s.withoutOLM)
		files := read(t, s.change)
		reads := readLog{snapshot, sets.New[view.Gap]()}
		seen := verdictOf(foresee(t, reads, options, s.now, files))
		if seen == (verdict{}) {
			continue
		}
		stopped++
		for _, gap := range reads.gaps(random) {
			blind := verdictOf(foresee(t, fixture.Hide(snapshot, gap), options, s.now, files))
			assert.True(t, blind.isAsStrictAs(seen), "%s: %s %s %s: %+v became %+v",
				s.name, gap.Obstacle, gap.Kind.Kind, gap.Namespace, seen, blind)
		}
	}
	assert.Greater(t, stopped, 100, "too few changes fail or remove something")
}
