package cli

import (
	"slices"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// usersOf lists the requests, as NAMESPACE/NAME, that use an operator.
// It has those that can be read, and those that ODLM has noted on the Subscription.
func usersOf(v *view.View, site *finding.Site) (users []string) {
	if site.Subscription != nil {
		users = demand.RecordedRequests(site.Subscription)
	}
	if site.Entry == nil {
		return users
	}
	requests, _ := v.RequestsOf(site.Registry)
	for _, asker := range demand.Askers(requests, site.Registry, site.Entry.PackageName) {
		users = append(users, asker.Request.Namespace+"/"+asker.Request.Name)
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
	slices.Sort(others)
	if len(others) == 0 {
		return ""
	}
	return "\n" + s.style().Paragraph("",
		"These requests use the same operator: "+text.Clean(text.List(slices.Compact(others), 20))+".")
}
