package odlm

// PendingUpdate is something new that ODLM has yet to write to a request's status.
// ODLM drops its write after a conflict, so a write of ours can lose the update.
type PendingUpdate struct {
	// Inline is the operand that operandCRList lacks. Nothing repairs the loss of that record.
	// If it is zero, the update is the phase Running with every member, and waking ODLM repairs its loss.
	Inline Resource
	// Blocked is set while an operator is missing. ODLM can write the update only after that has changed.
	Blocked bool
	// Members names the operands of the spec that the update waits for.
	Members []string
}

// IsPhase reports whether the update is the phase Running.
func (u PendingUpdate) IsPhase() bool { return u.Inline == Resource{} }

func (u PendingUpdate) String() string {
	if u.IsPhase() {
		return "the phase " + Running
	}
	return "the record of " + u.Inline.Kind + " " + u.Inline.Name
}
