// Package conditions names the conditions that opreq-status puts on an
// OperandRequest, and stores them next to ODLM's own entries.
package conditions

// The eight condition types.
const (
	// SubscriptionsReady is True when every operator has a Subscription that resolves.
	SubscriptionsReady = "SubscriptionsReady"
	// InstallPlansReady is True when every operator is past its InstallPlan.
	InstallPlansReady = "InstallPlansReady"
	// CSVsReady is True when every operator runs.
	CSVsReady = "CSVsReady"
	// OperandsReady is True when every operand exists and none reports trouble.
	OperandsReady = "OperandsReady"
	// UpgradeBlocked is True when an operator runs but its next version cannot be installed.
	UpgradeBlocked = "UpgradeBlocked"
	// Reconciling is True while work is in progress and nothing has failed.
	Reconciling = "Reconciling"
	// Stalled is True when something needs a person. It is the one to page on.
	Stalled = "Stalled"
	// Available is True when everything that the request asks for runs.
	Available = "Available"
)

// types is the order in which the conditions are stored.
var types = []string{
	SubscriptionsReady, InstallPlansReady, CSVsReady, OperandsReady,
	UpgradeBlocked, Reconciling, Stalled, Available,
}
