package diagnose

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/logs"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// advise says what to do about a row. Only a problem gets steps that can be run, and causes the reads that they need.
func (c *rowClock) advise(row *Row, f *finding.Finding, site *finding.Site) {
	site = cmp.Or(site, &finding.Site{})
	target := targetOf(f, site)
	// What the culprit's owners say may be about something else.
	reason := f.Reason.Given(row.Lead(), finding.Quotes(row.Lead()))
	var steps []remedy.Step
	if row.IsProblem() {
		steps = remedy.For(reason, f.Cause, install.FactsFor(c.view, *site, f.Cause, c.BriefFacts), target)
	} else {
		steps = remedy.For(reason, nil, nil, target)
	}
	if row.IsExplained() {
		row.Remedy = steps
		row.Site = site
		if row.Status != Unknown {
			row.LogQuery = c.logQuery(f, site, target)
			row.OtherLogs = c.otherLogs(f, row.LogQuery)
			row.advice = &adviceInputs{reason, target}
		}
	}
	if reason.Shared {
		row.sharedFix = reason.Fix
	}
	row.Culprit = f.Culprit
	row.Link = f.Reason.LinkUnder(c.DocsBaseURL)
	row.Advice = remedy.Advice(steps, reason, target)
}

func targetOf(f *finding.Finding, site *finding.Site) reasons.Target {
	target := reasons.Target{
		Resource:          view.Resource(schema.GroupKind{Group: f.Culprit.Group, Kind: f.Culprit.Kind}),
		Namespace:         f.Culprit.Namespace,
		Name:              f.Culprit.Name,
		ODLMNamespace:     cmp.Or(site.ODLMNamespace(), f.Culprit.Namespace),
		OLMNamespace:      install.OLMNamespace(site.GlobalNamespace),
		Source:            "the OperandRegistry",
		Replace:           toReplace(f.KeepsSpec),
		Operator:          site.Deployment.Name,
		OperatorNamespace: cmp.Or(site.Deployment.Namespace, site.Namespace),
	}
	if len(f.Controllers) > 0 {
		target.Operator = f.Controllers[0].Name
		target.OperatorNamespace = f.Controllers[0].Namespace
	}
	if gap := f.Unread; gap != nil && gap.Obstacle == view.NotCollected {
		target.Resource = finding.ToCollect(gap)
		target.Namespace = gap.Namespace
	} else if f.Culprit.Kind == view.NamespaceKind.Kind {
		target.Namespace = f.Culprit.Name
	}
	if registry := site.Registry; registry != nil {
		target.Source = finding.RefOf(view.RegistryKind, registry).String()
		target.UnderIBM = registry.ManagedByIBM()
	}
	if sub := site.Subscription; sub != nil && !odlm.Owns(sub) {
		target.Source = finding.RefOf(view.SubscriptionKind, sub).String()
	}
	return target
}

func toReplace(keepsSpec finding.Ref) string {
	switch keepsSpec.Kind {
	case view.JobKind.Kind:
		return " Job " + keepsSpec.Name + " keeps the spec that it was created with. " +
			"So after a change of the spec, delete that Job, if its owner does not replace it."
	case view.PodKind.Kind:
		return " A StatefulSet does not replace a pod that is not ready. " +
			"So after a change of the spec, delete Pod " + keepsSpec.Name + "."
	default:
		return ""
	}
}

// logQuery picks the one log that may have the deciding fact, or returns nil.
func (c *rowClock) logQuery(f *finding.Finding, site *finding.Site, target reasons.Target) *logs.Query {
	q := f.Log
	source := f.Reason.LogSource()
	switch {
	case q != nil:
	case source == reasons.ODLM && site.Request != nil:
		q = &logs.Query{
			Namespace:  target.ODLMNamespace,
			Deployment: string(source),
			Focus:      logs.Focus{Namespace: site.Request.Namespace, Name: site.Request.Name},
		}
	case source == reasons.Operator && target.Operator != "":
		q = &logs.Query{
			Namespace:  target.OperatorNamespace,
			Deployment: target.Operator,
			Focus:      logs.Focus{Namespace: f.Culprit.Namespace, Name: f.Culprit.Name, Unnamed: true},
		}
	case source == reasons.OLMOperator, source == reasons.CatalogOperator:
		q = &logs.Query{
			Namespace:  target.OLMNamespace,
			Deployment: string(source),
			Focus:      logs.Focus{Namespace: f.Culprit.Namespace},
		}
	}
	// A check names only a pod that the row may show. A controller's log is about all the objects that it serves.
	if q == nil || (q.Pod == "" && !c.inTenant(q.Namespace)) {
		return nil
	}
	return q
}

// otherLogs are those of the controllers beside the operator.
func (c *rowClock) otherLogs(f *finding.Finding, first *logs.Query) (others []logs.Query) {
	if first == nil || len(f.Controllers) == 0 || first.Deployment != f.Controllers[0].Name {
		return nil
	}
	for _, other := range f.Controllers[1:] {
		if c.inTenant(other.Namespace) {
			others = append(others, logs.Query{Namespace: other.Namespace, Deployment: other.Name, Focus: first.Focus})
		}
	}
	return others
}

// adviceInputs are kept for a log, which may call for another step.
type adviceInputs struct {
	reason *reasons.Reason
	target reasons.Target
}

// Quote adds the lines of the row's log. They never change its verdict, but they may choose its step.
func (r *Row) Quote(excerpt *logs.Excerpt) {
	if !r.Quotes(excerpt) {
		r.Log = nil
		return
	}
	r.Log = excerpt
	general := r.advice.reason
	target := r.advice.target
	fitted := r.reasonGiven(excerpt)
	switch {
	case r.LogQuery.Pod != "":
		r.Remedy = remedy.Refit(r.Remedy, general, fitted, target)
	case fitted != general:
		// To wake ODLM would only repeat that error.
		r.Remedy = remedy.For(fitted, nil, nil, target)
	}
	r.Advice = remedy.Advice(r.Remedy, fitted, target)
}

// Quotes reports whether the excerpt has lines that belong in the row.
func (r *Row) Quotes(excerpt *logs.Excerpt) bool {
	if excerpt == nil || len(excerpt.Lines) == 0 {
		return false
	}
	// ODLM logs nothing about an API that is not served, so its other errors are about other operands.
	return r.advice.reason.Situation != reasons.KindNotServed || r.reasonGiven(excerpt) != r.advice.reason
}

func (r *Row) reasonGiven(excerpt *logs.Excerpt) *reasons.Reason {
	general := r.advice.reason
	switch {
	case r.LogQuery.Pod != "":
		// The other lines of a container's log are less sure to be the cause.
		return general.Given(excerpt.Lines[0], excerpt.Lines[:1])
	// The errors of an ODLM that has since reached the phase Running are over.
	case r.LogQuery.Deployment == string(reasons.ODLM) && r.Site.Request != nil &&
		r.Site.Request.Status.Phase != odlm.Running:
		return general.GivenODLMsLog(excerpt.Lines)
	default:
		return general
	}
}
