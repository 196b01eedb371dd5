// Package checks follows ODLM from a request to its operators and operands, and turns their objects into findings.
// No check can see an earlier report, and the time only through the view.
// So one finding serves every request that shares a Subscription.
package checks

import (
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/checks/controllers"
	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// Options say how ODLM is set up, and what may be shown.
type Options struct {
	demand.Options
	Tenants tenant.Separation
	// AllOperands also gives rows to the resources that an operator manages in the request's namespace,
	// and that ODLM did not make.
	AllOperands bool
	// MostOperands, if set, limits those that are judged for one request.
	MostOperands int
}

// Checker runs the checks. It is not safe for concurrent use.
type Checker struct {
	options   Options
	operators cache[types.NamespacedName, olmchecks.Verdict]
	examined  cache[odlm.Resource, examinedOperand]
	// foresight is set during a forecast.
	foresight *foresight
}

// New returns a Checker. All the views that it is given must be of one cluster or dump.
func New(options Options) *Checker {
	return &Checker{
		options:   options,
		operators: cache[types.NamespacedName, olmchecks.Verdict]{},
		examined:  cache[odlm.Resource, examinedOperand]{},
	}
}

// DropStale frees the shared results that cannot be used again, and with them the objects that they have read.
func (c *Checker) DropStale() {
	c.operators.dropStale()
	c.examined.dropStale()
}

// Answer is all that the checks say of a request.
type Answer struct {
	// Results has one for each operator and operand.
	Results        []finding.Result
	PendingUpdates []odlm.PendingUpdate
	// ODLMHasNoPod is set if an update is pending, and ODLM is known not to run.
	ODLMHasNoPod bool
	Controllers  []controllers.Controller
}

// Request checks a request. The answer is not valid while the view is loading.
func (c *Checker) Request(v *view.View, request *odlm.Request) (answer Answer) {
	unseen := v.Track(func() { answer = c.newRequestCheck(v, request, nil).run() })
	// A gap that no row has taken may hide a row, so it counts for all of them.
	takesGap := func(r finding.Result) bool { return r.HealthGap != nil || r.Outage != nil || !r.Serves() }
	if !slices.ContainsFunc(answer.Results, takesGap) {
		finding.AffectedBy(view.Unseen{HealthGap: unseen.HealthGap}, answer.Results)
	}
	return answer
}

// Operators returns the Deployments of a request's operators.
func (c *Checker) Operators(v *view.View, request *odlm.Request) *workload.Deployments {
	all := &workload.Deployments{View: v}
	for _, s := range c.newRequestCheck(v, request, nil).services {
		all.Items = append(all.Items, s.operator.Deployments...)
	}
	return all
}

// Subscription returns the result for a plain Subscription.
func (c *Checker) Subscription(v *view.View, sub *olm.Subscription) finding.Result {
	result := trackedOperator(v, func() finding.Result { return c.sharedOperator(v, sub).Result })
	result.Service = sub.Name
	return result
}

func (c *Checker) judgeIn(v *view.View) controllers.Judge {
	return func(sub *olm.Subscription) finding.Result { return c.Subscription(v, sub) }
}

// trackOperator takes OLM's word for an operator that runs if saved files hold no more, as a stock must-gather does.
func trackOperator(v *view.View, judge func()) view.Unseen {
	return v.Track(func() { v.Excusing((*view.Gap).IsNotCollected, judge) })
}

func (c *Checker) sharedOperator(v *view.View, sub *olm.Subscription) olmchecks.Verdict {
	if c.foresight != nil {
		return c.foresight.verdictOn(sub)
	}
	return c.operators.get(v, view.KeyOf(sub), func(olmchecks.Verdict) bool { return true },
		func() olmchecks.Verdict { return olmchecks.Judge(v, sub) })
}
