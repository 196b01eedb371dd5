package checks

import (
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// addFailedPhase makes sure that a failed try of ODLM's is never ignored.
// Rows holds each service's results, its operator's first.
func (c *requestCheck) addFailedPhase(rows [][]finding.Result) {
	status := &c.request.Status
	stoppedEarly := status.StoppedEarly()
	if status.Phase != odlm.Failed && !stoppedEarly {
		return
	}
	before := slices.Concat(rows...)
	for i, s := range c.services {
		suspected := stoppedEarly || status.MayHaveFailed(s.Operand.Name)
		if !suspected || s.operator.Is(conditions.ReasonNoOp) {
			continue
		}
		suspects := rows[i]
		if !status.BlamesMember() {
			suspects = before
		}
		// A row that cannot be seen may or may not explain the failure.
		for _, suspect := range suspects {
			finding.AffectedBy(view.Unseen{Outage: suspect.Outage}, rows[i])
		}
		if slices.ContainsFunc(suspects, explainsFailure) {
			continue
		}
		blamed := rows[i][min(1, len(rows[i])-1):]
		for n := range blamed {
			blamed[n].Finding = s.requestFailed(blamed[n])
			blamed[n].Runs = finding.Proof{}
		}
	}
}

// explainsFailure looks at the fallbacks too, because an unmade operand may show the progress of the sibling
// that it waits for.
func explainsFailure(r finding.Result) bool {
	for f := r.Finding; f != nil; f = f.Fallback {
		if f.Reason.Status == reasons.Unknown || (f.Reason.IsFault() && f.Reason.Status != reasons.Pending) {
			return true
		}
	}
	return false
}

func (s *service) requestFailed(r finding.Result) *finding.Finding {
	meanwhile := r.Finding
	detail := r.Message
	if r.Serves() {
		meanwhile = s.waitingAfterFailure()
		detail = ""
	}
	if blocker := s.operator.OperandBlocker; blocker != nil {
		return meanwhile.ExplainedBy(blocker)
	}
	f := finding.New(conditions.ReasonRequestFailed, s.requestCulprit(),
		"%s, and gives the cause only in its log. %s", s.whatODLMReports(), detail)
	f.Stage = meanwhile.Stage
	f.Depth = finding.Symptom
	f.Cause = finding.ODLMStopped{WriteLost: s.odlmSilentFor(durations.ODLMSilentAfterError)}
	// ODLM dates its conditions anew at each try.
	f.EarliestPossibleStart = s.lastChange()
	return f.WithNotBefore(s.request.Status.LastCondition).WithFallback(meanwhile)
}

func (s *service) waitingAfterFailure() *finding.Finding {
	f := finding.New(conditions.ReasonWaitingForODLM, s.requestCulprit(),
		"%s, and will try again.", s.whatODLMReports())
	f.Stage = reasons.Operand
	return f.WithNotBefore(s.request.Status.LastCondition)
}

func (s *service) whatODLMReports() string {
	if s.request.Status.StoppedEarly() {
		return "ODLM has gone back to the phase Pending because of an error"
	}
	return "ODLM reports the phase Failed for " + s.Operand.Name
}

// stopsODLM reports whether the entry ends ODLM's reconcile with an error.
func (s *service) stopsODLM() bool {
	if s.operator.Reason.Situation == reasons.UserManaged {
		return true
	}
	return s.operator.Reason.StopsODLM && s.Subscription() == nil && s.mayHaveFailed()
}

// mayHaveFailed is true in a forecast, because ODLM reports its failure only after the change.
func (s *service) mayHaveFailed() bool {
	return s.foresight != nil || s.request.Status.MayHaveFailed(s.Operand.Name)
}

// lastChange is the latest date that the objects give for a change after which ODLM may fail for a moment.
func (s *service) lastChange() time.Time {
	latest := s.request.CreationTimestamp.Time
	if s.Registry != nil {
		latest = s.LastChange()
	}
	if times := s.operator.Details.Times; times != nil {
		latest = when.Latest(latest, times.Created, times.Finished)
	}
	if config := s.wantedOperands().SoFar().Config; config != nil {
		latest = when.Latest(latest, view.SpecChanged(config))
	}
	return when.Latest(latest, view.SpecChanged(s.request))
}
