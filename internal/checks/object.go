package checks

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Object returns the result for any object, with no request above it.
func (c *Checker) Object(v *view.View, resource odlm.Resource, object *view.Operand) finding.Result {
	result := finding.Result{
		Service: resource.Kind + "/" + resource.Name,
		Site:    &finding.Site{Namespace: resource.Namespace},
		Details: finding.Details{OperandOf: resource.Kind},
	}
	d := operand.NewDescent(v)
	result.Unseen = v.Track(func() {
		v.Operand(resource)
		result.Finding, result.Details.Times = c.alone(v).examiner(d).
			Examine(odlm.Expected{Resource: resource}, object).Result()
	})
	result.Finding = result.WithNote(d.LeftOut())
	return result
}

// ObjectOutline returns the objects below any object.
func (c *Checker) ObjectOutline(v *view.View, resource odlm.Resource, object *view.Operand) []*Node {
	check := c.alone(v)
	nodes := check.partNodes(check.examiner(operand.NewDescent(v)).Examine(odlm.Expected{Resource: resource}, object))
	if len(nodes) == 1 && nodes[0].Object == finding.RefToResource(resource) {
		return nodes[0].Children
	}
	return nodes
}

// alone is for the plugin, which needs no request to know what it may read.
func (c *Checker) alone(v *view.View) *requestCheck {
	check := &requestCheck{Checker: c, view: v, request: &odlm.Request{}}
	check.tenant = &tenant.Tenant{View: v, Request: check.request, Separation: c.options.Tenants}
	return check
}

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
		for _, kind := range s.ownedKinds() {
			var objects []*view.Operand
			var gap *view.Gap
			unseen := c.view.Track(func() { objects, gap = c.view.Operands(kind, c.request.Namespace) })
			if k := (key{kind.GroupKind(), c.request.Namespace, view.Any}); gap != nil &&
				len(objects) == 0 && !shown[k] {
				shown[k] = true
				result := s.unlistedOperands(resourceOf(kind, k.namespace, k.name), gap)
				result.Unseen = unseen
				results = append(results, result)
			}
			for _, object := range objects {
				if k := (key{kind.GroupKind(), object.Namespace, object.Name}); !shown[k] {
					shown[k] = true
					e := odlm.Expected{Resource: resourceOf(kind, object.Namespace, object.Name)}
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

func resourceOf(kind schema.GroupVersionKind, namespace, name string) odlm.Resource {
	return odlm.Resource{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: namespace, Name: name}
}

// ownedKinds goes by the examples of an operator that has no CSV.
func (s *service) ownedKinds() []schema.GroupVersionKind {
	kinds := slices.Clone(s.operator.Owned)
	for _, example := range s.operator.Examples {
		kinds = append(kinds, schema.FromAPIVersionAndKind(example.APIVersion, example.Kind))
	}
	return slices.DeleteFunc(kinds, func(kind schema.GroupVersionKind) bool {
		return view.HasOwnType(kind.GroupKind()) || !view.IsOperandKind(kind.GroupKind())
	})
}
