package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

const retryPlan = " OLM never retries a failed plan, so then delete the Subscription and the CSV that did not install, and have the Subscription made again."

var planReasons = []Reason{
	{
		Name: conditions.ReasonApprovalRequired, Stage: Plan, Patience: None,
		Meaning: "The InstallPlan waits for a person. One Manual Subscription makes the plan manual for its whole namespace, and going back to Automatic does not approve a plan that exists.",
		Mend:    "Review the plan, and approve it if you want all that it installs.",
		Fix:     `kubectl patch "$KIND/$NAME" -n "$NS" --type merge -p '{"spec":{"approved":true}}'`,
		Link:    linkApproval,
	},
	{
		Name: conditions.ReasonInstallPlanAPIMissing, Stage: Plan, Patience: None,
		Meaning: "The bundle holds a manifest whose API the cluster does not serve, and that fails the plan for every operator in it.",
		Mend:    "Install what provides the API, or choose a version of the operator that does not need it." + retryPlan,
		Link:    linkRefresh,
	},
	{
		Name: conditions.ReasonCRDUpgradeRejected, Stage: Plan, Patience: None,
		Meaning: "OLM refused a new CRD: existing resources do not fit its schema, or it drops a version that is still stored.",
		Mend:    "Edit or migrate the resources that OLM names. Never delete the CRD: that deletes their data." + retryPlan,
		Link:    linkCRDVersion + "#upgrade-existing-objects-to-a-new-stored-version",
	},
	{
		Name: conditions.ReasonConversionWebhookUnavailable, Stage: Plan, Patience: None,
		Meaning: "A CRD's conversion webhook does not answer, often because an uninstall took its Service away, so OLM cannot check the existing resources.",
		Mend:    "Restore the webhook's Service, or remove the webhook from the CRD's spec.conversion if no stored resource needs it. Never delete the CRD: that deletes its data." + retryPlan,
		Link:    linkCRDVersion + "#webhook-conversion",
	},
	{
		Name: conditions.ReasonInstallPlanFailed, Stage: Plan, Patience: None,
		Meaning: "The InstallPlan failed, or could not be created, for a cause that has no reason of its own.",
		Mend:    "Mend what OLM's words name." + retryPlan,
		Link:    linkRefresh,
	},
	{
		Name: conditions.ReasonInstallPlanForbidden, Stage: Plan, Patience: Long,
		Meaning: "OLM may not create one of the plan's manifests. It keeps trying, so the plan stays Installing.",
		Mend:    "Grant the missing permission, usually to the OperatorGroup's ServiceAccount, or lift the quota or policy that refuses it.",
		Link:    linkScopedInstall,
	},
}
