package cli

import (
	"slices"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/text"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// usersOf lists the requests, as NAMESPACE/NAME, that use an operator. It has those that can be read, and those that ODLM has noted on the Subscription.
func usersOf(v *view.View, site *finding.Site) (users []string) {
	if site.Subscription != nil {
		users = odlm.RecordedRequests(site.Subscription)
	}
	if site.Entry == nil {
		return users
	}
	requests, _ := v.RequestsOf(site.Registry)
	for _, request := range requests {
		for _, order := range request.Spec.Requests {
			if order.Registry != site.Registry.Name || request.RegistryNamespace(order) != site.Registry.Namespace {
				continue
			}
			if slices.ContainsFunc(order.Operands, func(operand odlm.Operand) bool {
				entry := site.Registry.Entry(operand.Name)
				return entry != nil && entry.PackageName == site.Entry.PackageName
			}) {
				users = append(users, request.Namespace+"/"+request.Name)
			}
		}
	}
	return users
}

// sharing names the other requests that the steps affect.
func (s *session) sharing(reports []*diagnose.Report) string {
	var others []string
	for _, r := range reports {
		for _, row := range r.Rows {
			if slices.ContainsFunc(row.Remedy, func(step remedy.Step) bool { return step.Action != nil }) {
				others = append(others, usersOf(&view.View{Source: s.source}, row.Site)...)
			}
		}
	}
	others = slices.DeleteFunc(others, func(other string) bool {
		return slices.ContainsFunc(reports, func(r *diagnose.Report) bool { return r.Namespace+"/"+r.Name == other })
	})
	if slices.Sort(others); len(others) == 0 {
		return ""
	}
	return "\n" + s.style().Paragraph("", "These requests use the same operator: "+text.Clean(text.List(slices.Compact(others), 20))+".")
}
