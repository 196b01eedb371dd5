package finding

import "github.com/opreqstatus/opreq-status/internal/view"

// Withheld returns the finding and its fallbacks with only their reasons and dates, for another tenant's operator.
// It names each field that it keeps, so that a new one stays out. The finding may be nil.
func (f *Finding) Withheld(namespace string) *Finding {
	if f == nil {
		return nil
	}
	gap := view.Gap{Obstacle: view.OtherTenant, Namespace: namespace}
	bare := New(f.Reason.Name, RefTo(view.NamespaceKind, "", namespace),
		"The operator's state is %s. More is not shown, because %s.", f.Reason.Name, gap)
	return &Finding{
		Reason: f.Reason, Check: f.Check, Message: bare.Message, Culprit: bare.Culprit,
		Stage: f.Stage, Depth: f.Depth, Dates: f.Dates, Fallback: f.Fallback.Withheld(namespace),
		Evidence:     Evidence{Unread: f.Unread, Inconclusive: f.Inconclusive, Unconfirmed: f.Unconfirmed},
		StopsService: f.StopsService, OldPodsStillServe: f.OldPodsStillServe, Down: f.Down, HasServed: f.HasServed,
		ReportOnlyOnEscalation: f.ReportOnlyOnEscalation, proven: f.proven,
	}
}
