package olm

import (
	"regexp"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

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
	add(conditions.ReasonBundleUnpackFailed, unpackFailure, workload.Words("unpack job not completed.*pull failed"))
	add(conditions.ReasonConversionWebhookUnavailable, planWebhookDown)
	add(conditions.ReasonCRDUpgradeRejected, planStoredVersion, planCRDRejected)
	add(conditions.ReasonInstallPlanAPIMissing, planNamesAPI, planNamesKind)
	add(conditions.ReasonOperatorGroupServiceAccountMissing, planAccountMissing)
	add(conditions.ReasonMultipleOperatorGroups, planManyGroups,
		workload.Words(olm.CSVReasonTooManyOperatorGroups, "csv created in namespace with multiple operatorgroups"))
	add(conditions.ReasonOperatorGroupMissing, planNoGroup, workload.Words(olm.CSVReasonNoOperatorGroup))
	add(conditions.ReasonInstallModeUnsupported,
		workload.Words(olm.CSVReasonUnsupportedOperatorGroup, "InstallModeType not supported"))
	add(conditions.ReasonAPIOwnerConflict,
		workload.Words(olm.CSVReasonInterOperatorGroupOwnerConflict, olm.CSVReasonOwnerConflict,
			"intersecting operatorgroups provide the same apis"))
	add(conditions.ReasonUpgradeHeldByOperator,
		workload.Words(olm.CSVReasonOperatorConditionNotUpgradeable, "operator is not upgradeable"))
	add(conditions.ReasonKubernetesVersionUnsupported, workload.Words("requirement not met: minKubeVersion"))
	add(conditions.ReasonApprovalRequired, workload.Words(olm.InstallPlanPhaseRequiresApproval))
	return phrases
}
