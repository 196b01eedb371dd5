package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

var requestReasons = []Reason{
	{
		Name: conditions.ReasonOperandNotInRegistry, Stage: Request, Patience: Short,
		Meaning: "The request names an operand that its OperandRegistry does not list. ODLM skips it, and may still say Running.",
		Mend:    "Correct the operand's name in the request, or add the operator to the OperandRegistry.",
		Link:    linkRegistry,
	},
	{
		Name: conditions.ReasonOperandPrivate, Stage: Request, Patience: Short,
		Meaning: "The registry's entry is private, which is the default, and the request is in another namespace.",
		Mend:    "Set the entry's scope to public in the OperandRegistry, or make the request in the registry's namespace.",
		Link:    linkRegistry,
	},
	{
		Name: conditions.ReasonRequestNotReconciled, Stage: Request, Patience: Slow,
		Meaning: "ODLM has written neither a finalizer nor a phase on the request.",
		Mend:    "Check that ODLM runs, and that it watches the request's namespace.",
		Link:    linkRequest,
	},
	{
		Name: conditions.ReasonRegistryNotFound, Stage: Request, Patience: Long,
		Meaning: "The OperandRegistry does not exist. ODLM stops there: later entries get no Subscription, and no entry gets operands.",
		Mend:    "Correct registry and registryNamespace in the request, or install what provides the OperandRegistry.",
		Confirm: `kubectl get operandregistries.operator.ibm.com --all-namespaces`,
		Link:    linkRequest,
	},
	{
		Name: conditions.ReasonChannelConflict, Stage: Request, Patience: Short,
		Meaning: "The shared Subscription is on neither the channel that the request needs nor a fallback, so ODLM skips the request's operands.",
		Mend:    "Move all who share the Subscription to one channel, or add its channel to fallbackChannels in the OperandRegistry. ODLM never edits a Subscription that it did not make.",
		Link:    linkRegistry,
	},
}
