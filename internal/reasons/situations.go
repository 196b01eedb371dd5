package reasons

// Situation is a case of one reason that has its own patience or advice. Its value completes the sentence "If ...".
type Situation string

// Each of these is in the Exceptions of one reason.
const (
	BehindLongFault Situation = "the other Subscription's fault has a long patience, such as an image that cannot be pulled"
	BehindSlowFault Situation = "the other Subscription's fault has a slow patience"
	BehindUpgrade   Situation = "the other Subscription is upgrading, and shows no fault"

	ApprovalWouldFail Situation = "the plan needs an API that the cluster does not serve"
	PlanNotCreated    Situation = "OLM cannot create the plan at all"

	OperandPaused Situation = "the operand is paused"
	BehindOperand Situation = "an operand holds up the deletion"

	APIError      Situation = "the API server answers with an error, or does not answer"
	APINotServed  Situation = "the cluster does not serve the API"
	InvalidObject Situation = "an object has a field of the wrong type"
)

// Exception changes a reason in one situation. A field that is left out stays as it is.
type Exception struct {
	When         Situation
	Patience     Patience
	Fix, Confirm string

	applied *Reason
}

// In returns the reason as it is in the situation.
func (r *Reason) In(situation Situation) *Reason {
	for _, exception := range r.Exceptions {
		if exception.When == situation {
			return exception.applied
		}
	}
	return r
}
