package checks

import (
	"slices"

	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

func requestResource(request *odlm.Request) odlm.Resource {
	return odlm.Resource{Kind: view.RequestKind.Kind, Namespace: request.Namespace, Name: request.Name}
}

// causeIn returns the worst cause of a nested request, or nil if nothing is known to hold it up.
func (c *requestCheck) causeIn(d *operand.Descent, ref finding.Ref) (cause *finding.Finding) {
	if gap := c.view.Outside(ref.Namespace); gap != nil {
		d.Withheld(gap)
		return nil
	}
	request, _ := c.view.Request(ref.Namespace, ref.Name)
	if request == nil {
		return nil
	}
	explain := func() *finding.Finding {
		nested := c.newRequestCheck(c.view, request, d)
		results := nested.results()
		for i, r := range results {
			if r.Restarts != nil && !r.Restarts.Unconfirmed {
				results[i].Finding = r.Restarts
			}
			c.view.Recall(view.Unseen{HealthGap: r.Unread})
		}
		held := slices.DeleteFunc(results, func(r finding.Result) bool {
			return r.Serves() || r.Reason.Status == reasons.Unknown
		})
		if len(held) == 0 {
			return nil
		}
		worst := slices.MinFunc(held, func(a, b finding.Result) int { return finding.Compare(a.Finding, b.Finding) })
		return worst.InheritedThrough(nested.requestCulprit()).Each(func(f *finding.Finding) {
			f.NotBefore = when.Latest(f.NotBefore, request.CreationTimestamp.Time)
		})
	}
	c.view.Opening([]string{request.Namespace}, func() {
		cause = d.Deeper(func() *finding.Finding { return d.Once(requestResource(request), explain, nil) })
	})
	return cause
}

// causeInListedRequests looks at the requests among the service's resources. Nothing else ties them to its operands.
func (s *operandSet) causeInListedRequests() (deepest *finding.Finding) {
	if !slices.ContainsFunc(s.Expected, isRequest) {
		return nil
	}
	d := s.descent
	if d == nil {
		d = operand.NewDescent(s.view, requestResource(s.request))
		defer func() { deepest = d.WithLeftOut(deepest) }()
	}
	for _, e := range s.Expected {
		if isRequest(e) {
			deepest = finding.Better(deepest, s.causeIn(d, finding.RefToResource(e.Resource)))
		}
	}
	return deepest
}

func isRequest(e odlm.Expected) bool {
	return e.GroupVersionKind().GroupKind() == view.RequestKind.GroupKind()
}
