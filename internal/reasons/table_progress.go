package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

var progressReasons = []Reason{
	{
		Name:         conditions.ReasonWaitingForODLM,
		Stage:        Request,
		Patience:     Patience{ReportAfter: AtOnce, ErrorAfter: StallAfter},
		FailsRequest: true,
		OfODLM:       true,
		Meaning:      "ODLM has not acted on the request yet.",
		Fix:          "If this lasts, check that ODLM runs, and read its log.",
		Confirm:      readODLMsLog,
		Link:         linkRequest,
		Exceptions: []Exception{
			{When: OldVersionServes, Serves: true},
		},
	},
	{
		Name:     conditions.ReasonWaitingForSubscription,
		Stage:    Subscription,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: StallAfter},
		OfODLM:   true,
		Meaning:  "ODLM has not created the Subscription yet.",
		Fix:      "If this lasts, read ODLM's log.",
		Confirm:  readODLMsLog,
		Link:     linkRequest,
	},
	{
		Name:     conditions.ReasonResolving,
		Stage:    Subscription,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: StallAfter},
		Meaning:  "OLM has not created an InstallPlan for the Subscription yet.",
		Fix:      "If this lasts, read the log of OLM's catalog-operator.",
		Confirm:  readCatalogOperatorsLog,
		Link:     linkSubscriptionState,
	},
	{
		Name:     conditions.ReasonBundleUnpacking,
		Stage:    Subscription,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: StallAfter},
		Meaning:  "OLM is unpacking the operator's bundle.",
		Fix:      "If this lasts, look at the unpack Job in the catalog's namespace.",
		Link:     linkUnpack,
	},
	{
		Name:     conditions.ReasonApplyingInstallPlan,
		Stage:    Plan,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: StallAfter},
		Meaning:  "OLM is creating the plan's manifests.",
		Fix:      "If this lasts, read the log of OLM's catalog-operator.",
		Confirm:  readCatalogOperatorsLog,
		Link:     linkPlan,
	},
	{
		Name:     conditions.ReasonWaitingForCSV,
		Stage:    CSV,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: StallAfter},
		Meaning:  "The CSV has not succeeded yet.",
		Fix:      "If this lasts, read the log of olm-operator.",
		Confirm:  readOLMOperatorsLog,
		Link:     linkCSV,
	},
	{
		Name:     conditions.ReasonWaitingForDeployment,
		Stage:    CSV,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: StallAfter},
		Meaning:  "The operator's Deployment is not available yet.",
		Fix:      "If this lasts, look at the Deployment and its pods.",
		Link:     linkDeployment,
	},
	{
		Name:     conditions.ReasonWaitingForOperand,
		Stage:    Operand,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: StallAfter},
		Meaning:  "The operand is not created or not ready yet.",
		Fix:      "If this lasts, read ODLM's log.",
		Confirm:  readODLMsLog,
		Link:     linkConfig,
	},
	{
		Name:     conditions.ReasonDeleting,
		Stage:    Done,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: StallAfter},
		OfODLM:   true,
		Meaning:  "The request, or an operand, is being deleted.",
		Fix:      "If this lasts, check that the owner of each finalizer runs, and read ODLM's log.",
		Confirm:  readODLMsLog,
		Link:     linkFinalizers,
		Exceptions: []Exception{
			{When: BehindOperand, Patience: Patience{ReportAfter: AtOnce, ErrorAfter: Never}},
		},
	},
	{
		Name:      conditions.ReasonNotObservable,
		Stage:     Done,
		Patience:  Patience{ReportAfter: AtOnce, ErrorAfter: Never},
		Status:    Unknown,
		StopsODLM: true,
		Meaning: "The state is not known, because something that would show it cannot be read. " +
			"It is forbidden, is not watched or was not collected, or the API server answers with an error.",
		Fix: "Make the objects that the message names readable: grant the permission, " +
			"watch the namespace or collect them.",
		Link: linkUnknown,
		Exceptions: []Exception{
			{
				When:    NotCollected,
				Fix:     "Collect the missing objects, and add that file with one more -f.",
				Command: `kubectl get "$KIND" -n "$NS" -o yaml > more.yaml`,
			},
			{
				When: OperandForbidden,
				Fix: "Get the permission to list and watch that kind. " +
					"For the manager, add the kind to `extraOperands` in the values of its chart.",
			},
			{
				When: APIError,
				Fix: "Fix the error in the message. " +
					"It comes from the API server, or from the APIService or conversion webhook of that kind.",
				Confirm: "kubectl get apiservices.apiregistration.k8s.io",
			},
			{
				When:    APINotServed,
				Fix:     "Install the CRD or the APIService that the message names.",
				Confirm: "kubectl api-resources",
			},
			{
				When: VersionNotServed,
				Fix: "Serve that version in the CRD again, or change the apiVersion where the operand is " +
					"defined. Until then ODLM cannot update it either.",
				Confirm: "kubectl api-resources",
			},
			{
				When: OtherTenant,
				Fix: "Use the plugin, which reads with your own permissions. " +
					"Or add the request's namespace to the NamespaceScope of that namespace.",
			},
			{When: OverLimit, Fix: "Use the plugin, which has no such limit. Or split the request."},
			{
				When: Unforeseeable,
				Fix:  "Look it up in the vendor's release notes, or try the change on a test cluster first.",
				Link: linkUpgradeGraph,
			},
			{
				When: DependsOnOrder,
				Fix: "Make two changes. To uninstall the service, change the request first. " +
					"To keep it, change the registry first.",
			},
			{
				When: CatalogNotRead,
				Fix:  "Apply the CatalogSource first. When it is READY, check the rest of the change again.",
			},
			{
				When:    APIsNotListed,
				Fix:     "Check the change on the cluster, or with a file from `kubectl opreq dump`.",
				Confirm: "kubectl api-resources",
			},
			{When: InvalidObject, Fix: "Correct the field that the message names."},
		},
	},
	{
		Name:     conditions.ReasonSucceeded,
		Stage:    Done,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: Never},
		Status:   Installed,
		Meaning: "The operator runs, or the operand reports that it is ready. " +
			"On a condition, every service has passed that stage.",
	},
	{
		Name:     conditions.ReasonCreated,
		Stage:    Done,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: Never},
		Status:   Installed,
		Meaning: "The operand exists, reports no health, and has no part that is in trouble. " +
			"One with no status at all counts as created only after --grace.",
		Exceptions: []Exception{
			{When: StatusMayFollow, Patience: Patience{ReportAfter: Grace, ErrorAfter: Never}},
		},
	},
	{
		Name:     conditions.ReasonNoOp,
		Stage:    Done,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: Never},
		Status:   Skipped,
		Meaning:  "The registry's entry has installMode no-op, so ODLM installs nothing.",
	},
	{
		Name:     conditions.ReasonUserManaged,
		Stage:    Done,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: Never},
		Status:   Skipped,
		Meaning:  "The registry's entry is userManaged and has no Subscription, so ODLM does not install the operator.",
	},
	{
		Name:     conditions.ReasonAsExpected,
		Stage:    Done,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: Never},
		NoRow:    true,
		Meaning:  "The condition UpgradeBlocked, Reconciling or Stalled is False, as it is when all is well.",
	},
	{
		Name:     conditions.ReasonStageNotReached,
		Stage:    Done,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: Never},
		NoRow:    true,
		Meaning: "The condition is Unknown, because an operator is still at an earlier stage. " +
			"The condition Available names the cause.",
	},
	{
		Name:     conditions.ReasonInstallCompleted,
		Stage:    Done,
		Patience: Patience{ReportAfter: AtOnce, ErrorAfter: Never},
		NoRow:    true,
		Meaning: "This Event says that the request has become Available, and how long each operator took. " +
			"It is sent once for each generation of the request.",
	},
}
