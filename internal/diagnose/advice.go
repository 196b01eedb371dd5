package diagnose

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// advise says what to do about a row. Steps are made only for a fault, and only if the caller has a view for them.
func (c *rowClock) advise(row *Row, f *finding.Finding, context *finding.Context) {
	reason := f.Reason
	if context != nil && context.Registry != nil && context.Registry.ManagedByIBM() && reason.Situation == "" {
		reason = reason.In(reasons.ManagedByIBM)
	}
	target := targetOf(f, context)
	row.Culprit, row.Link, row.Advice = f.Culprit, reason.LinkUnder(c.DocsBaseURL), reason.Advice(target)
	if c.remedyView == nil || !row.IsProblem() {
		return
	}
	row.Remedy, row.Context = remedy.For(c.remedyView, f, reason, context, target), context
	if slices.ContainsFunc(row.Remedy, func(step remedy.Step) bool { return step.Action != nil }) {
		row.Advice = remedy.Advice(row.Remedy, target.Fill(reason.Confirm))
	}
}

func targetOf(f *finding.Finding, context *finding.Context) reasons.Target {
	target := reasons.Target{
		Resource:  view.Resource(schema.GroupKind{Group: f.Culprit.Group, Kind: f.Culprit.Kind}),
		Namespace: f.Culprit.Namespace, Name: f.Culprit.Name, ODLMNamespace: f.Culprit.Namespace, OLMNamespace: install.OLMNamespace(""),
	}
	if gap := f.Unread; gap != nil && gap.Obstacle == view.NotCollected {
		target.Resource, target.Namespace = finding.ToCollect(gap), gap.Namespace
	} else if f.Culprit.Kind == view.NamespaceKind.Kind {
		target.Namespace = f.Culprit.Name
	}
	if context == nil {
		return target
	}
	target.Source, target.Operator, target.OperatorNamespace = context.Source, context.Deployment.Name, cmp.Or(context.Deployment.Namespace, context.Namespace)
	if context.Registry != nil {
		target.ODLMNamespace = context.Registry.ODLMNamespace()
	}
	if context.Install != nil {
		target.OLMNamespace = install.OLMNamespace(context.Install.GlobalNamespace)
	}
	return target
}
