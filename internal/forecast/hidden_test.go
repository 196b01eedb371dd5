package forecast_test

import (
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

// discovery stands for the list of APIs, as if that were a kind.
var discovery = schema.GroupKind{Kind: "APIResourceList"}

// hiding keeps one kind from being read. Its Gap's namespace is empty for every namespace.
type hiding struct {
	view.Source
	view.Gap
}

func (h hiding) Read(query view.Query) ([]metav1.Object, *view.Gap) {
	elsewhere := h.Namespace != "" && query.Namespace != "" && query.Namespace != h.Namespace
	if query.Kind.GroupKind() != h.Kind || elsewhere {
		return h.Source.Read(query)
	}
	return nil, &view.Gap{Obstacle: h.Obstacle, Kind: h.Kind, Namespace: query.Namespace}
}

func (h hiding) Serves(kind schema.GroupVersionKind) (bool, *view.Gap) {
	if h.Kind != discovery {
		return h.Source.Serves(kind)
	}
	return false, &view.Gap{Obstacle: h.Obstacle, Kind: kind.GroupKind()}
}

// gapsIn lists each way to hide one kind of the cluster: everywhere, or in one namespace that is not OLM's.
func gapsIn(cluster fixture.Objects) (gaps []view.Gap) {
	kinds := sets.New(discovery)
	for kind := range view.KnownKinds() {
		kinds.Insert(kind)
	}
	places := sets.New[view.Gap]()
	for _, object := range cluster {
		kind := object.GroupVersionKind().GroupKind()
		kinds.Insert(kind)
		namespace := object.GetNamespace()
		if namespace != "" && namespace != fixture.GlobalNamespace &&
			!slices.Contains(install.OLMNamespaces, namespace) {
			places.Insert(view.Gap{Obstacle: view.Forbidden, Kind: kind, Namespace: namespace})
		}
	}
	for kind := range kinds {
		for _, obstacle := range []view.Obstacle{view.Forbidden, view.NotCollected, view.Unavailable} {
			gaps = append(gaps, view.Gap{Obstacle: obstacle, Kind: kind})
		}
	}
	return append(gaps, places.UnsortedList()...)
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
		seen := verdictOf(foresee(t, snapshot, options, s.now, files))
		if seen == (verdict{}) {
			continue
		}
		stopped++
		for _, gap := range gapsIn(s.cluster) {
			blind := verdictOf(foresee(t, hiding{snapshot, gap}, options, s.now, files))
			assert.True(t, blind.isAsStrictAs(seen), "%s: %s %s %s: %+v became %+v",
				s.name, gap.Obstacle, gap.Kind.Kind, gap.Namespace, seen, blind)
		}
	}
	assert.Greater(t, stopped, 100, "too few changes fail or remove something")
}
