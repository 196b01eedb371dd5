package checks

import (
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/checks/controllers"
	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Object returns the results for any object, with no request above it. Only an InstallPlan can have more than one.
func (c *Checker) Object(v *view.View, resource odlm.Resource, object *view.Operand) (results []finding.Result) {
	unseen := v.Track(func() { v.Operand(resource) })
	switch typed := object.Typed.(type) {
	case *olm.ClusterServiceVersion:
		unseen = unseen.And(trackOperator(v, func() { results = []finding.Result{c.csvResult(v, typed)} }))
	case *olm.InstallPlan:
		unseen = unseen.And(trackOperator(v, func() { results = c.planResults(v, typed) }))
	case *olm.CatalogSource:
		results = []finding.Result{tracked(v, resource, func() *finding.Finding { return c.catalogFinding(v, typed) })}
	case *odlm.Scope:
		results = []finding.Result{scopeResult(v, typed)}
	default:
		results = []finding.Result{c.resourceResult(v, resource, object)}
	}
	return finding.AffectedBy(unseen, results)
}

// tracked makes the result for an object that is no operator.
func tracked(v *view.View, resource odlm.Resource, check func() *finding.Finding) finding.Result {
	result := finding.Result{
		Service: resource.Kind + "/" + resource.Name,
		Site:    &finding.Site{Namespace: resource.Namespace},
		Details: finding.Details{OperandOf: resource.Kind},
	}
	result.Unseen = v.Track(func() { result.Finding = check() })
	return result
}

func (c *Checker) resourceResult(v *view.View, resource odlm.Resource, object *view.Operand) finding.Result {
	var times *finding.Times
	result := tracked(v, resource, func() (f *finding.Finding) {
		d := operand.NewDescent(v)
		examiner := c.alone(v).examiner(d)
		f, times = examiner.Examine(odlm.Expected{Resource: resource}, object).Result()
		// It may need no status, or wait for its operator. Below a request, that operator has a row of its own.
		if f.Is(conditions.ReasonCreated) && !object.Status.Present {
			operator := examiner.OperatorOf(resource)
			v.Recall(operator.Unseen)
			f = f.ContradictedBy(operator.Fault)
		}
		return d.WithLeftOut(f).Each(func(f *finding.Finding) {
			if f.Reason.Situation == "" && f.Site == nil {
				f.In(reasons.Unrequested)
			}
		})
	})
	result.Details.Times = times
	return result
}

func scopeResult(v *view.View, scope *odlm.Scope) finding.Result {
	return tracked(v, odlm.ResourceOf(view.ScopeKind, scope.Namespace, scope.Name),
		func() *finding.Finding { return controllers.JudgeScope(v, scope) })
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
	return &requestCheck{Checker: c, view: v, request: &odlm.Request{}}
}
