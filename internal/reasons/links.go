package reasons

const (
	odlmDesign = "https://github.com/IBM/operand-deployment-lifecycle-manager/blob/master/docs/design/" +
		"operand-deployment-lifecycle-manager.md"
	linkRequest  = odlmDesign + "#operandrequest-spec"
	linkRegistry = odlmDesign + "#operandregistry-spec"
	linkConfig   = odlmDesign + "#operandconfig-spec"

	okd                   = "https://docs.okd.io/latest/operators/"
	linkSubscriptionState = okd + "admin/olm-status.html#olm-status-conditions_olm-status"
	linkCatalogState      = okd + "admin/olm-status.html#olm-cs-status-cli_olm-status"
	linkRefresh           = okd +
		"admin/olm-troubleshooting-operator-issues.html#olm-refresh-subs_olm-troubleshooting-operator-issues"
	linkApproval = okd +
		"admin/olm-upgrading-operators.html#olm-approving-pending-upgrade_olm-upgrading-operators"
	linkScopedInstall     = okd + "admin/olm-creating-policy.html#olm-policy-understanding_olm-creating-policy"
	linkOperatorCondition = okd + "understanding/olm/olm-operatorconditions.html"
	operatorGroups        = okd + "understanding/olm/olm-understanding-operatorgroups.html"
	linkGroupTrouble      = operatorGroups + "#olm-operatorgroups-troubleshooting_olm-understanding-operatorgroups"
	linkGroupMembership   = operatorGroups + "#olm-operatorgroups-membership_olm-understanding-operatorgroups"
	linkGroupIntersection = operatorGroups + "#olm-operatorgroups-intersection_olm-understanding-operatorgroups"

	olmDocs          = "https://olm.operatorframework.io/docs/"
	linkInstall      = olmDocs + "tasks/install-operator-with-olm/"
	linkPackages     = olmDocs + "tasks/list-operators-available-to-install/"
	linkResolution   = olmDocs + "concepts/olm-architecture/dependency-resolution/"
	linkUpgradeGraph = olmDocs + "concepts/olm-architecture/operator-catalog/creating-an-update-graph/"
	linkPlan         = olmDocs + "concepts/crds/installplan/"
	linkSubscription = olmDocs + "troubleshooting/subscription/"
	linkUnpack       = linkSubscription + "#subscriptions-failing-due-to-unpacking-errors"
	linkCSV          = olmDocs + "troubleshooting/clusterserviceversion/#how-to-debug-a-failing-csv"

	kubernetes     = "https://kubernetes.io/docs/"
	linkPods       = kubernetes + "tasks/debug/debug-application/debug-pods/"
	linkPodWaiting = linkPods + "#my-pod-stays-waiting"
	linkPodPending = linkPods + "#my-pod-stays-pending"
	linkRunningPod = kubernetes + "tasks/debug/debug-application/debug-running-pod/"
	linkMemory     = kubernetes + "tasks/configure-pod-container/assign-memory-resource/"
	linkDeployment = kubernetes + "concepts/workloads/controllers/deployment/#failed-deployment"
	linkCRDVersion = kubernetes + "tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/"
	linkAggregated = kubernetes + "tasks/extend-kubernetes/configure-aggregation-layer/"
	linkEviction   = kubernetes + "concepts/scheduling-eviction/node-pressure-eviction/"
	linkVolumes    = kubernetes + "concepts/storage/persistent-volumes/#lifecycle-of-a-volume-and-claim"
	linkExpansion  = kubernetes + "concepts/storage/persistent-volumes/#expanding-persistent-volumes-claims"
	linkJobs       = kubernetes + "concepts/workloads/controllers/job/#handling-pod-and-container-failures"
	linkFinalizers = kubernetes + "concepts/overview/working-with-objects/finalizers/"

	linkCertificates = "https://cert-manager.io/docs/troubleshooting/"
	linkHelm         = "https://helm.sh/docs/intro/using_helm/"
	linkScope        = "https://github.com/IBM/ibm-namespace-scope-operator#readme"

	linkUnknown = "https://github.com/opreqstatus/opreq-status/blob/main/docs/troubleshooting.md#a-row-is-unknown"
)
