package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

var csvReasons = []Reason{
	{
		Name: conditions.ReasonInstallModeUnsupported, Stage: CSV, Patience: None,
		Meaning: "The operator does not support the set of namespaces that the OperatorGroup targets.",
		Mend:    "Change the OperatorGroup's targetNamespaces to a mode that every operator in the namespace supports, or move this operator with installMode or namespace in the OperandRegistry.",
		Link:    linkGroupMembership,
	},
	{
		Name: conditions.ReasonAPIOwnerConflict, Stage: CSV, Patience: Short,
		Meaning: "Another operator already provides one of the same APIs to this namespace.",
		Mend:    "Keep one provider: use the operator that is there, or narrow the OperatorGroups until their target namespaces do not overlap.",
		Confirm: `kubectl get clusterserviceversions.operators.coreos.com -n "$NS"`,
		Link:    linkGroupIntersection,
	},
	{
		Name: conditions.ReasonRequiredAPIMissing, Stage: CSV, Patience: Short,
		Meaning: "The CSV requires an API that the cluster does not serve.",
		Mend:    "Install what provides the API, or choose an operator that is built for this platform. OLM then goes on by itself.",
		Link:    linkCSV,
	},
	{
		Name: conditions.ReasonKubernetesVersionUnsupported, Stage: CSV, Patience: Short,
		Meaning: "The cluster is older than the CSV's minKubeVersion.",
		Mend:    "Upgrade the cluster, or name an older channel in {source}.",
		Confirm: `kubectl version`,
		Link:    linkCSV,
	},
	{
		Name: conditions.ReasonCSVNotFound, Stage: CSV, Patience: Short,
		Meaning: "The Subscription names a CSV that does not exist, and no plan is left to create it.",
		Mend:    "Delete the Subscription and have it made again. ODLM does that at its next reconcile, which an edit to the OperandRegistry's annotations starts.",
		Confirm: `kubectl get "$KIND" -n "$NS"`,
		Link:    linkRefresh,
	},
	{
		Name: conditions.ReasonCSVFailed, Stage: CSV, Patience: Short,
		Meaning: "The CSV failed for a cause that has no reason of its own.",
		Mend:    "Mend what OLM's words name, or report them to the operator's makers.",
		Link:    linkCSV,
	},
	{
		Name: conditions.ReasonAPIServiceUnavailable, Stage: CSV, Patience: Slow,
		Meaning: "The operator's pod is ready, but its aggregated API does not become available.",
		Mend:    "Check that the control plane can reach the pod's port, through firewalls and NetworkPolicies.",
		Confirm: `kubectl get apiservices.apiregistration.k8s.io`,
		Link:    linkAggregated,
	},
	{
		Name: conditions.ReasonRequirementsNotMet, Stage: CSV, Patience: Slow,
		Meaning: "The CSV stays Pending on a requirement, such as a ServiceAccount or its permissions.",
		Mend:    "Supply the requirement. If an older CSV still owns it, add the new CSV to its ownerReferences.",
		Link:    linkCSV,
	},
	{
		Name: conditions.ReasonUpgradeHeldByOperator, Stage: CSV, Patience: Short,
		Meaning: "The running operator says that it must not be upgraded now.",
		Mend:    "Let the operator finish what its words name. Override Upgradeable in spec.overrides only if its makers say that this is safe.",
		Link:    linkOperatorCondition,
	},
	{
		Name: conditions.ReasonDeploymentRejected, Stage: CSV, Patience: Short,
		Meaning: "The API server refuses the operator's Deployment, for example because an upgrade changes its selector.",
		Mend:    "If a field is immutable, delete the Deployment: the operator stops until OLM creates the new one. Otherwise mend the policy, or the Subscription's config, that the words name.",
		Link:    linkCSV,
	},
	{
		Name: conditions.ReasonDeploymentNotFound, Stage: CSV, Patience: Short,
		Meaning: "The operator's Deployment does not exist.",
		Mend:    "Without OLM, install the operator's Helm chart in that namespace. With OLM, read olm-operator's log, for it should create the Deployment again.",
		Confirm: `kubectl get "$KIND" -n "$NS"`,
		Link:    linkCSV,
	},
	{
		Name: conditions.ReasonPodCreationForbidden, Stage: CSV, Patience: Short,
		Meaning: "The Deployment may not create its pod: a quota, pod security or another admission rule refuses it.",
		Mend:    "Raise the quota or allow the pod, as the words say. The Deployment then goes on by itself.",
		Link:    linkDeployment,
	},
	{
		Name: conditions.ReasonImagePullFailed, Stage: CSV, Patience: Long,
		Meaning: "The operator's image cannot be pulled.",
		Mend:    "Check that the image exists and that the node may pull it. On an air-gapped site, check that it is mirrored, that a mirror rule (ImageDigestMirrorSet) covers it, and that the pull secret holds the mirror's credentials.",
		Link:    linkPodWaiting,
	},
	{
		Name: conditions.ReasonCrashLooping, Stage: CSV, Patience: Long,
		Meaning: "A container of the operator keeps exiting.",
		Mend:    "Read the log of the container's last run.",
		Confirm: `kubectl logs "$KIND/$NAME" -n "$NS" --all-containers --previous --ignore-errors`,
		Link:    linkRunningPod,
	},
	{
		Name: conditions.ReasonOutOfMemory, Stage: CSV, Patience: Long,
		Meaning: "A container of the operator is killed for the memory that it uses.",
		Mend:    "Raise the memory limit, through subscriptionConfig in the OperandRegistry or spec.config in a Subscription of your own. OLM undoes edits to the Deployment.",
		Link:    linkMemory,
	},
	{
		Name: conditions.ReasonContainerConfigError, Stage: CSV, Patience: Long,
		Meaning: "A container of the operator cannot be created, most often for want of a Secret or a ConfigMap.",
		Mend:    "Create or mend what the kubelet's words name. The pod then starts by itself.",
		Link:    linkRunningPod,
	},
	{
		Name: conditions.ReasonPodUnschedulable, Stage: CSV, Patience: Long,
		Meaning: "No node can take the operator's pod.",
		Mend:    "Add capacity, or give a node the label or take away the taint that the scheduler's words name.",
		Link:    linkPodPending,
	},
	{
		Name: conditions.ReasonPodNotReady, Stage: CSV, Patience: Waiting,
		Meaning: "The operator's pod exists and is not ready, as after a failed mount or probe.",
		Mend:    "Read the pod's Events and its log.",
		Link:    linkRunningPod,
	},
}
