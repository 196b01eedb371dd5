package dump

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/view"
)

const firstVersion = "v1"

// migrateFirstVersion works out what was really read.
// That version marks a whole kind as collected after any read of it.
func (h *Header) migrateFirstVersion() {
	for i := range h.Collected {
		c := &h.Collected[i]
		c.Coverage = view.Coverage{Thorough: true}
		switch (schema.GroupKind{Group: c.Group, Kind: c.Kind}) {
		case view.SubscriptionKind.GroupKind(), view.InstallPlanKind.GroupKind(),
			view.CSVKind.GroupKind(), view.OperatorGroupKind.GroupKind():
		case view.PodKind.GroupKind():
			c.Labels = view.Any
		case view.EventKind.GroupKind():
			c.About = view.About{Kind: view.PodKind.Kind, Name: view.Any}
		case view.DeploymentKind.GroupKind():
			if !h.WithoutOLM {
				c.Name = view.Any
			}
		default:
			c.Name = view.Any
		}
	}
}

// migrateFirstVersionObject keeps an operand from looking untouched.
// That version drops a status in which it recognises nothing.
func migrateFirstVersionObject(object metav1.Object) {
	if operand, ok := object.(*view.Operand); ok {
		operand.Status.Present = true
	}
}
