package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

var operandReasons = []Reason{
	{
		Name: conditions.ReasonOperandFailed, Stage: Operand, Patience: Long,
		Meaning:     "The operand reports a failure.",
		Fix:         "Fix the error that the operand reports. If it is a setting, change it in the OperandConfig or the request. The operator's log has more detail.",
		FixUnderIBM: "Fix the error that the operand reports. If it is a setting, change it in the CommonService. The operator's log has more detail.",
		Confirm:     readOperatorsLog,
		Link:        linkConfig,
	},
	{
		Name: conditions.ReasonOperandNotCreated, Stage: Operand, Patience: Slow,
		Meaning: "The operator runs, but ODLM has not created the operand.",
		Fix:     "Read ODLM's log. The usual causes are a value that the operand's CRD rejects, an earlier resource that failed, and a kind that ODLM is not allowed to manage.",
		Confirm: readODLMsLog,
		Then:    wakeODLM,
		Link:    linkConfig,
		Exceptions: []Exception{
			{When: KindNotServed, Fix: "Install what provides that API, such as cert-manager for a Certificate. If the cluster serves it, give ODLM permission for it.", Confirm: "kubectl api-resources"},
			{When: SourceMissing, Fix: "Create the object that the template requires, or fix what should create it. If it exists, check the key or path that the OperandConfig reads. ODLM's log names the field."},
		},
	},
	{
		Name: conditions.ReasonOperandConfigInvalid, Stage: Operand, Patience: Short, FailsRequest: true,
		Meaning:     "ODLM cannot act on the OperandConfig, or on the request's inline operand, as it is written.",
		Fix:         "Correct the part of the OperandConfig or the request that the message names.",
		FixUnderIBM: "Correct the request, or the part of the CommonService from which that service of the OperandConfig comes.",
		Link:        linkConfig,
	},
	{
		Name: conditions.ReasonJobFailed, Stage: Operand, Patience: Short,
		Meaning: "A Job of an operand has given up. Kubernetes does not run it again.",
		Fix:     "Read the log of the Job's pod, and fix its error. The Job runs again only if its owner creates it again, so follow the vendor's steps for that.",
		Confirm: readPodsLog,
		Link:    linkJobs,
	},
	{
		Name: conditions.ReasonDeletionBlocked, Stage: Operand, Patience: Slow,
		Meaning: "The request cannot be deleted. A finalizer keeps one of its operands, or ODLM cannot finish its clean-up.",
		Fix:     "Let the finalizer's operator finish: check that it runs, and read its log. Removing the finalizer skips its clean-up, so do that last.",
		Confirm: readOperatorsLog,
		Link:    linkFinalizers,
		Exceptions: []Exception{
			{When: RegistryGone, Fix: "Create the OperandRegistry again, until the request is gone. Removing the finalizer instead leaves the operators and operands installed.", Confirm: `kubectl get "$KIND" -n "$NS"`},
			{When: NamespaceTerminating, Fix: "Check in ODLM's log that it lacks permission in that namespace. No Role can be created there any more, so remove the finalizer yourself. Then remove the operators and operands that no other request uses.", Confirm: readODLMsLog},
			{When: BehindFailedPlan, Fix: "Delete the failed InstallPlan. ODLM then finishes the uninstall at its next try.", Confirm: describeCulprit},
		},
	},
	{
		Name: conditions.ReasonOperandNotReady, Stage: Operand, Patience: Waiting,
		Meaning: "The operand exists and is not ready, and nothing below it shows why. It reports so, or its status is missing or out of date.",
		Fix:     "Check the parts that the operand names, and the operator's log.",
		Confirm: readOperatorsLog,
		Link:    linkPods,
		Exceptions: []Exception{
			{When: OperandPaused, Patience: Never},
			{When: NoStatusYet, Patience: Delayed},
			{When: NoController, Patience: Slow, Fix: "Check that the controller of this kind runs, such as cert-manager for a Certificate, and that it watches the operand's namespace.", Confirm: describeCulprit},
			{When: OutOfScope, Patience: Slow, Fix: addToScope, Confirm: describeCulprit, Link: linkScope},
			{When: BindingMissing, Fix: "Fix what should create the object that ODLM names. That is usually the operand or its operator.", Confirm: describeCulprit},
		},
	},
}
