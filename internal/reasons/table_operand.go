package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

var operandReasons = []Reason{
	{
		Name: conditions.ReasonOperandFailed, Stage: Operand, Patience: Long,
		Meaning: "The operand reports a failure.",
		Fix:     "Fix the error that the operand reports. If it is a setting, change it in the OperandConfig or the request. The operator's log has more detail.",
		Link:    linkConfig,
	},
	{
		Name: conditions.ReasonOperandNotCreated, Stage: Operand, Patience: Slow,
		Meaning: "The operator runs, but ODLM has not created the operand.",
		Fix:     "Read ODLM's log. The usual causes are a value that the operand's CRD rejects, an earlier resource that failed, and a kind that ODLM is not allowed to manage.",
		Confirm: `kubectl get operandconfigs.operator.ibm.com -n "$NS" -o yaml`,
		Link:    linkConfig,
	},
	{
		Name: conditions.ReasonDeletionBlocked, Stage: Operand, Patience: Slow,
		Meaning: "A finalizer keeps an operand from being deleted, so the request cannot be deleted either.",
		Fix:     "Let the finalizer's operator finish: check that it runs, and read its log. Removing the finalizer skips its clean-up, so do that last.",
		Link:    linkFinalizers,
	},
	{
		Name: conditions.ReasonOperandNotReady, Stage: Operand, Patience: Waiting,
		Meaning: "The operand exists and reports that it is not ready.",
		Fix:     "Check the parts that the operand names, and the operator's log.",
		Link:    linkPods,
		Exceptions: []Exception{
			{When: OperandPaused, Patience: Never},
		},
	},
}
