package olm

import (
	"regexp"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Phrases lists OLM's messages and words that tell a reason with no object at hand, a cause before its symptom.
// The types of conditions are not among them, because a healthy object has those too.
func Phrases() []workload.Phrase {
	var phrases []workload.Phrase
	add := func(reason string, patterns ...*regexp.Regexp) {
		for _, pattern := range patterns {
			phrases = append(phrases, workload.Phrase{Pattern: pattern, Reason: reason})
		}
	}
	add(conditions.ReasonCatalogInvalid, brokenChannel)
	add(conditions.ReasonResolutionFailed, unreadableCSV)
	add(conditions.ReasonCatalogSourceUnreachable, catalogByNamespace, catalogByName,
		catalogInNamespace, workload.Words("TRANSIENT_FAILURE"))
	add(conditions.ReasonCatalogSourceNotFound, noCatalog, install.TargetedMissing)
	add(conditions.ReasonPackageNotFound, noPackage)
	add(conditions.ReasonChannelNotFound, noChannel)
	add(conditions.ReasonStartingCSVNotFound, noStart)
	add(conditions.ReasonOrphanedCSV, orphanClause)
	add(conditions.ReasonResolutionFailed, rivalAPIClause, workload.Words("originate from package"))
	add(conditions.ReasonDependencyNotFound, dependencyClause, noCandidateClause)
	add(conditions.ReasonResolutionFailed, workload.Words("constraints not satisfiable"))
	add(conditions.ReasonBundleUnpackFailed, unpackFailure,
		workload.Words("unpack job not completed.*pull failed", "Bundle image pull failed", "ErrorPreventedUnpacking",
			"bigger than total allowed limit", "Bundle(Lookup|Unpack).*(DeadlineExceeded|BackoffLimitExceeded)"))
	add(conditions.ReasonConversionWebhookUnavailable, planWebhookDown)
	add(conditions.ReasonCRDUpgradeRejected, planStoredVersion, planCRDRejected)
	add(conditions.ReasonInstallPlanAPIMissing, planNamesAPI, planNamesKind,
		workload.Words("api-server resource not found",
			"could not find the requested resource.*InstallComponentFailed"))
	add(conditions.ReasonOperatorGroupServiceAccountMissing, planAccountMissing)
	add(conditions.ReasonMultipleOperatorGroups, planManyGroups,
		workload.Words(olm.CSVReasonTooManyOperatorGroups, "csv created in namespace with multiple operatorgroups"))
	add(conditions.ReasonOperatorGroupMissing, planNoGroup, workload.Words(olm.CSVReasonNoOperatorGroup))
	add(conditions.ReasonInstallModeUnsupported,
		workload.Words(olm.CSVReasonUnsupportedOperatorGroup, "InstallModeType not supported"))
	add(conditions.ReasonAPIOwnerConflict,
		workload.Words(olm.CSVReasonInterOperatorGroupOwnerConflict, olm.CSVReasonOwnerConflict,
			"intersecting operatorgroups provide the same apis", "conflicting CRD owner in namespace"))
	add(conditions.ReasonOperatorGroupInvalid,
		workload.Words(olm.CSVReasonNoTargetNamespaces, olm.CSVReasonCannotModifyStaticOperatorGroupProvidedAPIs))
	add(conditions.ReasonInstallPlanForbidden,
		workload.Words("retrying execution due to error: .*(is forbidden|denied the request)"))
	add(conditions.ReasonDeploymentRejected, workload.Words(`Deployment(\.apps)? "[^"]*" is (invalid|forbidden)`))
	add(conditions.ReasonUpgradeHeldByOperator,
		workload.Words(olm.CSVReasonOperatorConditionNotUpgradeable, "operator is not upgradeable"))
	add(conditions.ReasonKubernetesVersionUnsupported, workload.Words("requirement not met: minKubeVersion"))
	add(conditions.ReasonApprovalRequired, workload.Words(olm.InstallPlanPhaseRequiresApproval))
	return phrases
}

// Symptoms are OLM's words for a fault that it does not explain. The history of a healthy CSV has some of them too.
func Symptoms() []workload.Phrase {
	means := workload.Means[olm.ConditionReason]
	return []workload.Phrase{
		means(conditions.ReasonCSVFailed, "install strategy failed", olm.CSVReasonComponentFailedNoRetry,
			olm.CSVReasonInvalidStrategy, olm.CSVReasonInvalidInstallModes, olm.CSVReasonInvalidWebhookDescription),
		means(conditions.ReasonInstallPlanFailed, olm.CSVReasonComponentFailed),
		means(conditions.ReasonAPIServiceUnavailable, olm.CSVReasonAPIServiceInstallFailed,
			olm.CSVReasonAPIServiceResourceIssue, "(?i:api ?services? not installed)"),
		means(conditions.ReasonPodNotReady, olm.CSVReasonInstallCheckFailed, olm.CSVReasonComponentUnhealthy,
			"install timeout", "exceeded its progress deadline"),
		means(conditions.ReasonWaitingForDeployment, olm.CSVReasonWaiting,
			`waiting for deployment \S+ to become ready`),
		means(conditions.ReasonWaitingForCSV, "Webhook install failed"),
		means(conditions.ReasonRequirementsNotMet, olm.CSVReasonRequirementsNotMet,
			"one or more requirements couldn't be found", "status: (NotPresent|PresentNotSatisfied)"),
		means(conditions.ReasonResolutionFailed, "ConstraintsNotSatisfiable", "ErrorPreventedResolution"),
		means(conditions.ReasonCatalogSourceUnreachable, olm.UnhealthyCatalogSourceFound,
			olm.CatalogSourceRegistryServerError, olm.CatalogSourceSpecInvalidError, olm.CatalogSourceConfigMapError),
		means(conditions.ReasonCatalogSourceNotFound, olm.NoCatalogSourcesFound, olm.SubscriptionReasonInvalidCatalog),
		means(conditions.ReasonBundleUnpackFailed, "Job was active longer than specified deadline"),
	}
}

// ReasonFor is for one of OLM's words that is asked about alone. In a longer text, these show no fault.
func ReasonFor(word string) string {
	switch olm.ConditionReason(word) {
	case olm.CSVReasonInstallSuccessful, olm.CSVReasonCopied, olm.SubscriptionReasonUpgradeSucceeded,
		olm.SubscriptionStateAtLatest:
		return conditions.ReasonSucceeded
	case olm.AllCatalogSourcesHealthy, olm.CatalogSourcesAdded, olm.CatalogSourcesUpdated:
		return conditions.ReasonAsExpected
	case olm.CSVReasonRequirementsUnknown, olm.CSVReasonRequirementsMet, olm.CSVReasonNeedsReinstall,
		olm.CSVReasonNeedsCertRotation, olm.CSVReasonAPIServiceResourcesNeedReinstall,
		olm.CSVReasonDetectedClusterChange, olm.CSVReasonBeingReplaced, olm.CSVReasonReplaced:
		return conditions.ReasonWaitingForCSV
	case olm.CSVReasonWaitingForCleanupToComplete:
		return conditions.ReasonDeleting
	case olm.SubscriptionStateUpgradeAvailable, olm.SubscriptionStateUpgradePending, olm.InstallPlanNotYetReconciled,
		olm.ConditionReason(olm.SubscriptionInstallPlanPending):
		return conditions.ReasonApplyingInstallPlan
	// OLM deletes old plans, so these matter only while the CSV has not succeeded.
	case olm.ReferencedInstallPlanNotFound, olm.ConditionReason(olm.SubscriptionInstallPlanMissing):
		return conditions.ReasonWaitingForCSV
	case olm.SubscriptionStateFailed:
		return conditions.ReasonInstallPlanFailed
	case olm.CatalogSourcesDeleted:
		return conditions.ReasonCatalogSourceNotFound
	case olm.ConditionReason(olm.SubscriptionCatalogSourcesUnhealthy), olm.CatalogSourceIntervalInvalidError:
		return conditions.ReasonCatalogSourceUnreachable
	case olm.ConditionReason(batchv1.JobReasonDeadlineExceeded):
		return conditions.ReasonBundleUnpackFailed
	default:
		return ""
	}
}
