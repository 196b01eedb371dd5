package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

var operandReasons = []Reason{
	{
		Name: conditions.ReasonOperandFailed, Stage: Operand, Patience: Long,
		Meaning: "The operand reports a failure.",
		Mend:    "Mend what the operand's words name, in the OperandConfig or the request if it is a setting. The operator's log has more.",
		Link:    linkConfig,
	},
	{
		Name: conditions.ReasonOperandNotCreated, Stage: Operand, Patience: Slow,
		Meaning: "The operator runs, but ODLM has not created the operand.",
		Mend:    "Read ODLM's log. The usual causes are a value that the operand's CRD rejects, an earlier resource that failed, and a kind that ODLM may not manage.",
		Confirm: `kubectl get operandconfigs.operator.ibm.com -n "$NS" -o yaml`,
		Link:    linkConfig,
	},
	{
		Name: conditions.ReasonDeletionBlocked, Stage: Operand, Patience: Slow,
		Meaning: "A finalizer keeps an operand from being deleted, and with it the request.",
		Mend:    "Let the finalizer's operator finish: check that it runs, and read its log. Removing the finalizer skips its clean-up, so do that last.",
		Link:    linkFinalizers,
	},
	{
		Name: conditions.ReasonOperandNotReady, Stage: Operand, Patience: Waiting,
		Meaning: "The operand exists and reports that it is not ready.",
		Mend:    "Look at the parts that the operand names, and at the operator's log.",
		Link:    linkPods,
	},
}
