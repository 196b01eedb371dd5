package remedy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// hiding forbids one kind in every namespace. The list of the requests to judge stays readable.
type hiding struct {
	*view.Snapshot
	kind schema.GroupKind
}

func (h hiding) Read(query view.Query) ([]metav1.Object, *view.Gap) {
	if query.Kind.GroupKind() != h.kind || query == (view.Query{Kind: view.RequestKind}) {
		return h.Snapshot.Read(query)
	}
	return nil, &view.Gap{Obstacle: view.Forbidden, Kind: h.kind, Namespace: query.Namespace}
}

func TestHidingAKindAddsNoAction(t *testing.T) {
	withActions := 0
	for _, c := range fixture.Cases() {
		for _, cluster := range clustersOf(c) {
			snapshot := cluster.objects.Snapshot()
			seen := actionsIn(c, snapshot)
			if len(seen) > 0 {
				withActions++
			}
			for kind := range view.KnownKinds() {
				for _, action := range actionsIn(c, hiding{snapshot, kind}) {
					if action.Verb != remedy.Annotate {
						assert.Contains(t, seen, action, "%s, with %s hidden", cluster.name, kind.Kind)
					}
				}
			}
		}
	}
	assert.Greater(t, withActions, 50, "too few clusters have a repair")
}
