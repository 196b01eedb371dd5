package diagnose

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// advise says what to do about a row. Only a problem gets steps, and causes the reads that they need.
func (c *rowClock) advise(row *Row, f *finding.Finding, site *finding.Site) {
	site = cmp.Or(site, &finding.Site{})
	target := targetOf(f, site)
	steps := remedy.For(f.Reason, nil, nil, target)
	if row.IsProblem() {
		steps = remedy.For(f.Reason, f.Cause, install.FactsFor(c.view, *site, f.Cause, c.BriefFacts), target)
		row.Remedy, row.Site = steps, site
	}
	row.Culprit, row.Link, row.Advice = f.Culprit, f.Reason.LinkUnder(c.DocsBaseURL), remedy.Advice(steps, f.Reason, target)
}

func targetOf(f *finding.Finding, site *finding.Site) reasons.Target {
	target := reasons.Target{
		Resource:  view.Resource(schema.GroupKind{Group: f.Culprit.Group, Kind: f.Culprit.Kind}),
		Namespace: f.Culprit.Namespace, Name: f.Culprit.Name, ODLMNamespace: cmp.Or(site.ODLMNamespace(), f.Culprit.Namespace), OLMNamespace: install.OLMNamespace(site.GlobalNamespace),
		Source: "the OperandRegistry", Operator: site.Deployment.Name, OperatorNamespace: cmp.Or(site.Deployment.Namespace, site.Namespace),
	}
	if gap := f.Unread; gap != nil && gap.Obstacle == view.NotCollected {
		target.Resource, target.Namespace = finding.ToCollect(gap), gap.Namespace
	} else if f.Culprit.Kind == view.NamespaceKind.Kind {
		target.Namespace = f.Culprit.Name
	}
	if registry := site.Registry; registry != nil {
		target.Source, target.UnderIBM = finding.RefOf(view.RegistryKind, registry).String(), registry.ManagedByIBM()
	}
	if sub := site.Subscription; sub != nil && !odlm.Owns(sub) {
		target.Source = finding.RefOf(view.SubscriptionKind, sub).String()
	}
	return target
}
