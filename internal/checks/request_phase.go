package checks

import (
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// odlmSilentFor reports whether ODLM has written conditions, and none for that long.
func (c *requestCheck) odlmSilentFor(duration time.Duration) bool {
	last := c.request.Status.LastCondition
	return !last.IsZero() && c.view.Passed(last.Add(duration))
}

// addUnwrittenPhase keeps a request from being Available while its phase stays behind.
// IBM's operators wait for the phase Running.
// Rows is as in addFailedPhase.
func (c *requestCheck) addUnwrittenPhase(rows [][]finding.Result) {
	status := &c.request.Status
	if status.Phase == odlm.Running || status.Phase == odlm.Failed || status.Phase == "" {
		return
	}
	noMember := status.Phase == odlm.Pending && len(status.Members) == 0
	couldRun := !c.pendingPhase().Blocked
	// A row that waits for ODLM's work says more than the phase does.
	workLeft := slices.ContainsFunc(slices.Concat(rows...), func(r finding.Result) bool { return r.Reason.OfODLM })
	if !noMember && (!couldRun || workLeft || !c.odlmSilentFor(durations.ODLMSilentWhileInstalling)) {
		return
	}
	for i, s := range c.services {
		operator := &rows[i][0]
		if !operator.Running() || operator.Reason.IsFault() {
			continue
		}
		f := finding.New(conditions.ReasonRequestNotReconciled, c.requestCulprit(),
			"The operator runs, but the request stays in phase %s.", status.Phase)
		if couldRun {
			f = f.WithNote("ODLM has probably lost its write of Running, and then looks again only after three hours.").
				In(reasons.WriteLost).Because(finding.ODLMStopped{WriteLost: true})
		} else {
			f = f.WithNote("ODLM has recorded no member.").In(reasons.StaysPending)
		}
		operator.Finding = f.WithNotBefore(when.Latest(s.LastChange(), status.LastCondition)).
			WithFallback(operator.Finding)
	}
}
