package reasons

import "slices"

// Status is the state of one row.
type Status string

// The statuses.
const (
	Error          Status = "Error"
	Unknown        Status = "Unknown"
	Pending        Status = "Pending"
	Deleting       Status = "Deleting"
	Installing     Status = "Installing"
	Upgrading      Status = "Upgrading"
	UpgradeBlocked Status = "UpgradeBlocked"
	Installed      Status = "Installed"
	Skipped        Status = "Skipped"
)

var worstFirst = []Status{Error, Unknown, Pending, Deleting, Installing, Upgrading, UpgradeBlocked, Installed, Skipped}

// Rank is lower for a worse status.
func (s Status) Rank() int { return slices.Index(worstFirst, s) }

// Available reports whether the status lets its request count as Available.
func (s Status) Available() bool { return s == Upgrading || s == UpgradeBlocked || s.Settled() }

// Settled reports whether nothing is left to do or to fix.
func (s Status) Settled() bool { return s == Installed || s == Skipped }

// InProgress reports whether the status is expected to change with no repair.
func (s Status) InProgress() bool {
	return s == Installing || s == Upgrading || s == Pending || s == Deleting
}
