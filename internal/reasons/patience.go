package reasons

// Patience is how long a state may last before it is reported, and before it is an error.
type Patience int

// The patiences. The first four are for faults, and the rest for states that are normal for a while.
const (
	None Patience = iota + 1
	Short
	Long
	Slow
	Waiting
	// Delayed is like Waiting, for a state that would look like a fault if it were shown at once.
	Delayed
	// Lengthy is like Waiting, for an operation that takes hours.
	Lengthy
	// Never is for what is not a fault, however long it lasts.
	Never
	// Quiet is like Never, for an outcome that the first moments may still change.
	Quiet
)

var patiences = [...]struct{ name, timing string }{
	None:    {"none", "a Warning and Error at once"},
	Short:   {"short", "a Warning and Error after --grace"},
	Long:    {"long", "a Warning after --grace, and Error after --error-after"},
	Slow:    {"slow", "a Warning and Error after --error-after"},
	Waiting: {"waiting", "shown at once, with a Warning and Error after --stall-after"},
	Delayed: {"delayed", "shown after --grace, with a Warning and Error after --stall-after"},
	Lengthy: {"lengthy", "shown at once, with a Warning and Error after six times --stall-after"},
	Never:   {"never", "no Warning, and never an Error"},
	Quiet:   {"quiet", "shown after --grace, with no Warning"},
}

func (p Patience) String() string { return patiences[p].name }

// Escalates reports whether the state becomes an error if it lasts.
func (p Patience) Escalates() bool { return p < Never }
