package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

const addToScope = "Add the namespace to the NamespaceScope's spec.namespaceMembers. " +
	"If it is there already, give the NamespaceScope operator its Role in that namespace, " +
	"and check that this operator runs. " + tether

const tether = "If IBM's Helm charts have installed the tenant, " +
	"add the namespace to global.tetheredNamespaces of each chart instead."

var commonServiceFails = Exception{
	When: CommonServiceFails,
	Fix: "Fix the error that the CommonService reports. If it is about the catalog, " +
		"add what is missing to that catalog, or name another in spec.catalogName and spec.catalogNamespace.",
	Confirm: describeCulprit,
}

var refusedOperand = Exception{
	When:        OperandRefused,
	Fix:         "Correct the value that the message names, in the request or in the OperandConfig.",
	FixUnderIBM: "Correct the value that the message names, in the request or in the CommonService.",
	Confirm:     describeCulprit,
}

var requestReasons = []Reason{
	{
		Name:         conditions.ReasonOperandNotInRegistry,
		Stage:        Request,
		Patience:     Patience{ReportAfter: Grace, ErrorAfter: Grace},
		FailsRequest: true,
		Meaning: "The request names an operand that its OperandRegistry does not list. " +
			"ODLM skips it, and may still report Running.",
		Fix: "Correct the operand's name in the request, or add the operator to the OperandRegistry.",
		FixUnderIBM: "Correct the operand's name in the request, or upgrade the foundational services to a release " +
			"that has it.",
		Link: linkRegistry,
	},
	{
		Name:         conditions.ReasonOperandPrivate,
		Stage:        Request,
		Patience:     Patience{ReportAfter: Grace, ErrorAfter: Grace},
		FailsRequest: true,
		Meaning:      "The registry's entry is private, which is the default, and the request is in another namespace.",
		Fix: "Set the entry's scope to public in the OperandRegistry, " +
			"or create the request in the registry's namespace.",
		FixUnderIBM: "Create the request in the registry's namespace.",
		Link:        linkRegistry,
	},
	{
		Name:         conditions.ReasonRequestNotReconciled,
		Stage:        Request,
		Patience:     Patience{ReportAfter: ErrorAfter, ErrorAfter: ErrorAfter},
		FailsRequest: true,
		OfODLM:       true,
		Meaning: "ODLM has never reconciled the request, has not acted on a change of the request or of its " +
			"channel, or has not written the phase Running.",
		Fix: "Check that ODLM runs, and that it watches the request's namespace.",
		Confirm: `kubectl get deployments.apps --all-namespaces --field-selector ` +
			`metadata.name=operand-deployment-lifecycle-manager`,
		Link: linkRequest,
		Exceptions: []Exception{
			{When: OutOfScope, Fix: addToScope, Confirm: describeCulprit, Link: linkScope},
			{
				When: NotWatched,
				Fix: "Use a namespace that ODLM watches, or add this one to its WATCH_NAMESPACE. " +
					"If OLM has installed ODLM, that list is the targetNamespaces of its OperatorGroup. " + tether,
				Confirm: describeCulprit,
			},
			{
				When: NotAuthorized,
				Fix: "Give the NamespaceScope operator its Role and RoleBinding in each member, " +
					"because one member without them holds up all that are new. " +
					"IBM's script authorize-namespace.sh makes both. The operator tries again within 17 minutes.",
				Confirm: `kubectl logs deployment/ibm-namespace-scope-operator -n "$NS" --tail=200`,
				Link:    linkScope,
			},
			{
				When: ODLMNotInstalled,
				Fix: "Install IBM's common-service operator in that namespace, because it installs ODLM. " +
					"If it runs already, check the conditions and Events of the CommonService.",
				Confirm: `kubectl describe commonservices.operator.ibm.com -n "$NS"`,
			},
			{
				When: ODLMChartMissing,
				Fix: "Install ODLM's Helm chart in that namespace, with the global values of the tenant's other " +
					"charts.",
				Confirm: `kubectl get deployments.apps -n "$NS"`,
				Link:    linkHelm,
			},
			commonServiceFails,
			{When: OldVersionServes, Serves: true},
			{
				When:    StaysPending,
				Fix:     "Fix the error in ODLM's log. It ends each reconcile of the request early.",
				Confirm: readODLMsLog,
			},
			{
				When: WriteLost,
				Fix: "Check that ODLM runs, and look in its log for an error that ends each reconcile of the " +
					"request early.",
				Confirm: readODLMsLog,
			},
		},
	},
	{
		Name:         conditions.ReasonRequestFailed,
		Stage:        Request,
		Patience:     Patience{ReportAfter: ErrorAfter, ErrorAfter: ErrorAfter},
		FailsRequest: true,
		OfODLM:       true,
		Meaning: "ODLM reports the phase Failed, or goes back to Pending, and no object shows why. " +
			"Operators that wait for the phase Running do not continue.",
		Fix:        "Fix the error in ODLM's log.",
		Clues:      odlmErrors,
		Confirm:    readODLMsLog,
		Link:       linkRequest,
		Exceptions: []Exception{refusedOperand},
	},
	{
		Name:         conditions.ReasonRegistryNotFound,
		Stage:        Request,
		Patience:     Patience{ReportAfter: Grace, ErrorAfter: ErrorAfter},
		FailsRequest: true,
		Meaning: "The OperandRegistry does not exist. " +
			"ODLM stops there: later entries get no Subscription, and no entry gets operands.",
		Fix:     "Correct registry and registryNamespace in the request, or install what provides the OperandRegistry.",
		Confirm: `kubectl get operandregistries.operator.ibm.com --all-namespaces`,
		Link:    linkRequest,
		Exceptions: []Exception{
			{
				When: NamespaceTerminating,
				Fix: "Nothing can be created in that namespace. " +
					"Delete the request if the tenant is being removed, or name a registry in another namespace.",
			},
			commonServiceFails,
		},
	},
	{
		Name:         conditions.ReasonChannelConflict,
		Stage:        Request,
		Patience:     Patience{ReportAfter: Grace, ErrorAfter: Grace},
		FailsRequest: true,
		Meaning: "The shared Subscription is not on the channel that the request needs, " +
			"or on one of its fallbacks. So ODLM skips the request's operands.",
		Fix: "Move all requests that share the Subscription to one channel, " +
			"or add its channel to fallbackChannels in the OperandRegistry. " +
			"ODLM never edits a Subscription that it did not create.",
		FixUnderIBM: "Make all requests that share the Subscription ask for the same entry of the registry. " +
			"ODLM never edits a Subscription that it did not create.",
		Link: linkRegistry,
	},
}
