package install

import (
	"cmp"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

func (in *Install) Context() *finding.Context {
	context := &finding.Context{Source: in.SubRef().String(), Namespace: in.Sub.Namespace, Install: &finding.Progress{
		Subscription: in.Sub, Plan: in.Plan, CSVName: in.CSVName, CSV: in.CSV, Previous: in.Previous, Serving: in.Serving,
		Steady: in.Steady(), HeldByPrevious: in.HeldByPrevious(), GlobalNamespace: in.globalNamespace(),
	}}
	if in.CSV == nil {
		context.Install.Abandoned = in.Abandoned()
	}
	if odlm.Owns(in.Sub) {
		context.Source = "the OperandRegistry"
	}
	if csv := cmp.Or(in.Serving, in.CSV); csv != nil && len(DeploymentNames(csv)) > 0 {
		context.Deployment = finding.RefTo(view.DeploymentKind, csv.Namespace, DeploymentNames(csv)[0])
	}
	return context
}
