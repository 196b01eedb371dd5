package reasons

// Delay is a length of time, which a flag may set. Its value is its name in the manual.
type Delay string

// The delays.
const (
	AtOnce        Delay = "at once"
	Grace         Delay = "after --grace"
	ErrorAfter    Delay = "after --error-after"
	StallAfter    Delay = "after --stall-after"
	SixStallAfter Delay = "after six times --stall-after"
	Never         Delay = "never"
)

// Patience is how long a state may last before the row shows it, and before the row is an Error.
type Patience struct {
	ReportAfter, ErrorAfter Delay
}

// Escalates reports whether the state becomes an error if it lasts.
func (p Patience) Escalates() bool { return p.ErrorAfter != Never }

// isFault is false for a state that is normal for a while. Such a state gets no Warning until it is an error.
func (p Patience) isFault() bool {
	return p.ErrorAfter == AtOnce || p.ErrorAfter == Grace || p.ErrorAfter == ErrorAfter
}

func (p Patience) String() string {
	switch {
	case !p.Escalates():
		return "shown " + string(p.ReportAfter) + ", with no Warning, and never an Error"
	case p.ReportAfter == p.ErrorAfter:
		return "a Warning and Error " + string(p.ErrorAfter)
	case p.isFault():
		return "a Warning " + string(p.ReportAfter) + ", and Error " + string(p.ErrorAfter)
	default:
		return "shown " + string(p.ReportAfter) + ", with a Warning and Error " + string(p.ErrorAfter)
	}
}
