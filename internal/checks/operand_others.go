package checks

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/checks/controllers"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// otherOperands has a row for each resource of an operator's kinds that ODLM did not make for the request.
func (c *requestCheck) otherOperands() (results []finding.Result) {
	if !c.options.AllOperands || c.descent != nil {
		return nil
	}
	type key struct {
		kind            schema.GroupKind
		namespace, name string
	}
	shown := map[key]bool{}
	for _, s := range c.services {
		if !s.showsOperands() {
			continue
		}
		set := s.operandSet()
		for _, e := range set.Expected {
			shown[key{e.GroupVersionKind().GroupKind(), e.Namespace, e.Name}] = true
		}
	}
	for _, s := range c.services {
		set := s.operandSet()
		for _, kind := range controllers.CustomKinds(s.operator.Owned, s.operator.Examples) {
			var objects []*view.Operand
			var gap *view.Gap
			unseen := c.view.Track(func() { objects, gap = c.view.Operands(kind, c.request.Namespace) })
			if k := (key{kind.GroupKind(), c.request.Namespace, view.Any}); gap != nil &&
				len(objects) == 0 && !shown[k] {
				shown[k] = true
				result := s.unlistedOperands(odlm.ResourceOf(kind, k.namespace, k.name), gap)
				result.Unseen = unseen
				results = append(results, result)
			}
			for _, object := range objects {
				if k := (key{kind.GroupKind(), object.Namespace, object.Name}); !shown[k] {
					shown[k] = true
					e := odlm.Expected{Resource: odlm.ResourceOf(kind, object.Namespace, object.Name)}
					result := operandResult(s, e.Resource, nil)
					result.Unseen = unseen.And(c.view.Track(func() {
						result.Finding, result.Details.Times = set.examine(e, object)
					}))
					results = append(results, result)
				}
			}
		}
	}
	return results
}
