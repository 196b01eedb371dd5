package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

var progressReasons = []Reason{
	{
		Name: conditions.ReasonWaitingForODLM, Stage: Request, Patience: Waiting,
		Meaning: "ODLM has yet to act on the request.",
		Mend:    "If this lasts, check that ODLM runs, and read its log.",
		Link:    linkRequest,
	},
	{
		Name: conditions.ReasonWaitingForSubscription, Stage: Subscription, Patience: Waiting,
		Meaning: "ODLM has yet to create the Subscription.",
		Mend:    "If this lasts, read ODLM's log.",
		Confirm: `kubectl get subscriptions.operators.coreos.com -n "$NS"`,
		Link:    linkRequest,
	},
	{
		Name: conditions.ReasonResolving, Stage: Subscription, Patience: Waiting,
		Meaning: "OLM has yet to make an InstallPlan for the Subscription.",
		Mend:    "If this lasts, read the log of OLM's catalog-operator.",
		Link:    linkSubscriptionState,
	},
	{
		Name: conditions.ReasonBundleUnpacking, Stage: Subscription, Patience: Waiting,
		Meaning: "OLM is unpacking the operator's bundle.",
		Mend:    "If this lasts, look at the unpack Job in the catalog's namespace.",
		Link:    linkUnpack,
	},
	{
		Name: conditions.ReasonApplyingInstallPlan, Stage: Plan, Patience: Waiting,
		Meaning: "OLM is creating the plan's manifests.",
		Mend:    "If this lasts, read the log of OLM's catalog-operator.",
		Link:    linkPlan,
	},
	{
		Name: conditions.ReasonWaitingForCSV, Stage: CSV, Patience: Waiting,
		Meaning: "The CSV has yet to succeed.",
		Mend:    "If this lasts, read the log of olm-operator.",
		Link:    linkCSV,
	},
	{
		Name: conditions.ReasonWaitingForDeployment, Stage: CSV, Patience: Waiting,
		Meaning: "The operator's Deployment has yet to become available.",
		Mend:    "If this lasts, look at the Deployment and its pods.",
		Link:    linkDeployment,
	},
	{
		Name: conditions.ReasonWaitingForOperand, Stage: Operand, Patience: Waiting,
		Meaning: "The operand has yet to be created, or to report that it is ready.",
		Mend:    "If this lasts, read the logs of ODLM and of the operator.",
		Link:    linkConfig,
	},
	{
		Name: conditions.ReasonDeleting, Stage: Done, Patience: Waiting,
		Meaning: "The request, or an operand, is being deleted.",
		Mend:    "If this lasts, check that the owner of each finalizer runs, and read its log.",
		Link:    linkFinalizers,
	},
	{
		Name: conditions.ReasonNotObservable, Stage: Done, Patience: Never,
		Meaning: "Something that would show the state cannot be read: it is forbidden, is not watched or was not collected, or the API server answers with an error.",
		Mend:    "Make the objects that the message names readable: grant the permission, watch the namespace or collect them.",
		Link:    linkUnknown,
	},
	{
		Name: conditions.ReasonSucceeded, Stage: Done, Patience: Never,
		Meaning: "The operator runs, or the operand reports that it is ready.",
	},
	{
		Name: conditions.ReasonCreated, Stage: Done, Patience: Never,
		Meaning: "The operand exists. It reports no health, or cannot be read.",
	},
	{
		Name: conditions.ReasonNoOp, Stage: Done, Patience: Never,
		Meaning: "The registry's entry has installMode no-op, so ODLM installs nothing.",
	},
	{
		Name: conditions.ReasonUserManaged, Stage: Done, Patience: Never,
		Meaning: "The registry's entry is userManaged and has no Subscription: the operator is not ODLM's to install.",
	},
}
