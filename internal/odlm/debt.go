package odlm

// Debt is news that ODLM still has to write to a request's status. ODLM drops its
// write after a conflict and does not repeat it, so a write of ours can lose that news for ever.
type Debt struct {
	// Member is set if status.members lacks that operand, and Inline if its operandCRList lacks that object.
	// With neither, the debt is the phase Running.
	Member string
	Inline Resource
}

func (d Debt) String() string {
	switch {
	case d.Inline.Name != "":
		return "the record of " + d.Inline.Kind + " " + d.Inline.Name
	case d.Member != "":
		return "the record of " + d.Member
	default:
		return "the phase " + Running
	}
}
