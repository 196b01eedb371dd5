package conditions

// Faults of the request. docs/reasons.md explains every reason.
const (
	ReasonOperandNotInRegistry = "OperandNotInRegistry"
	ReasonOperandPrivate       = "OperandPrivate"
	ReasonRequestNotReconciled = "RequestNotReconciled"
	ReasonRegistryNotFound     = "RegistryNotFound"
	ReasonChannelConflict      = "ChannelConflict"
	ReasonRequestFailed        = "RequestFailed"
)

// Faults that keep a Subscription from resolving.
const (
	ReasonSubscriptionNotFound               = "SubscriptionNotFound"
	ReasonDuplicateSubscription              = "DuplicateSubscription"
	ReasonOperatorGroupMissing               = "OperatorGroupMissing"
	ReasonMultipleOperatorGroups             = "MultipleOperatorGroups"
	ReasonOperatorGroupServiceAccountMissing = "OperatorGroupServiceAccountMissing"
	ReasonCatalogSourceNotFound              = "CatalogSourceNotFound"
	ReasonCatalogSourceNotVisible            = "CatalogSourceNotVisible"
	ReasonCatalogSourceUnreachable           = "CatalogSourceUnreachable"
	ReasonPackageNotFound                    = "PackageNotFound"
	ReasonChannelNotFound                    = "ChannelNotFound"
	ReasonStartingCSVNotFound                = "StartingCSVNotFound"
	ReasonDependencyNotFound                 = "DependencyNotFound"
	ReasonResolutionFailed                   = "ResolutionFailed"
	ReasonBlockedByOtherSubscription         = "BlockedByOtherSubscription"
	ReasonOrphanedCSV                        = "OrphanedCSV"
	ReasonBundleUnpackFailed                 = "BundleUnpackFailed"
	ReasonOperatorGroupInvalid               = "OperatorGroupInvalid"
	ReasonCatalogInvalid                     = "CatalogInvalid"
	ReasonNoUpgradePath                      = "NoUpgradePath"
	ReasonOLMNotRunning                      = "OLMNotRunning"
)

// Faults of an InstallPlan.
const (
	ReasonApprovalRequired             = "ApprovalRequired"
	ReasonInstallPlanAPIMissing        = "InstallPlanAPIMissing"
	ReasonCRDUpgradeRejected           = "CRDUpgradeRejected"
	ReasonConversionWebhookUnavailable = "ConversionWebhookUnavailable"
	ReasonInstallPlanFailed            = "InstallPlanFailed"
	ReasonInstallPlanForbidden         = "InstallPlanForbidden"
	ReasonStaleInstallPlan             = "StaleInstallPlan"
)

// Faults of a CSV, or of the operator's Deployment and pods.
const (
	ReasonInstallModeUnsupported       = "InstallModeUnsupported"
	ReasonAPIOwnerConflict             = "APIOwnerConflict"
	ReasonRequiredAPIMissing           = "RequiredAPIMissing"
	ReasonKubernetesVersionUnsupported = "KubernetesVersionUnsupported"
	ReasonCSVNotFound                  = "CSVNotFound"
	ReasonCSVFailed                    = "CSVFailed"
	ReasonAPIServiceUnavailable        = "APIServiceUnavailable"
	ReasonRequirementsNotMet           = "RequirementsNotMet"
	ReasonUpgradeHeldByOperator        = "UpgradeHeldByOperator"
	ReasonDeploymentRejected           = "DeploymentRejected"
	ReasonDeploymentNotFound           = "DeploymentNotFound"
	ReasonOperatorScaledDown           = "OperatorScaledDown"
	ReasonPodCreationForbidden         = "PodCreationForbidden"
	ReasonImagePullFailed              = "ImagePullFailed"
	ReasonCrashLooping                 = "CrashLooping"
	ReasonOutOfMemory                  = "OutOfMemory"
	ReasonContainerConfigError         = "ContainerConfigError"
	ReasonPodUnschedulable             = "PodUnschedulable"
	ReasonPodNotReady                  = "PodNotReady"
	ReasonPodEvicted                   = "PodEvicted"
)

// Faults of an operand.
const (
	ReasonOperandFailed        = "OperandFailed"
	ReasonOperandNotCreated    = "OperandNotCreated"
	ReasonDeletionBlocked      = "DeletionBlocked"
	ReasonOperandNotReady      = "OperandNotReady"
	ReasonOperandConfigInvalid = "OperandConfigInvalid"
	ReasonVolumeNotBound       = "VolumeNotBound"
	ReasonVolumeFull           = "VolumeFull"
	ReasonCertificateExpired   = "CertificateExpired"
	ReasonLicenseExpired       = "LicenseExpired"
	ReasonJobFailed            = "JobFailed"
)

// Steps on the way, and outcomes.
const (
	ReasonWaitingForODLM         = "WaitingForODLM"
	ReasonWaitingForSubscription = "WaitingForSubscription"
	ReasonResolving              = "Resolving"
	ReasonBundleUnpacking        = "BundleUnpacking"
	ReasonApplyingInstallPlan    = "ApplyingInstallPlan"
	ReasonWaitingForCSV          = "WaitingForCSV"
	ReasonWaitingForDeployment   = "WaitingForDeployment"
	ReasonWaitingForOperand      = "WaitingForOperand"
	ReasonDeleting               = "Deleting"
	ReasonNotObservable          = "NotObservable"
	ReasonSucceeded              = "Succeeded"
	ReasonCreated                = "Created"
	ReasonNoOp                   = "NoOp"
	ReasonUserManaged            = "UserManaged"
)

// Reasons that no row carries.
const (
	// ReasonAsExpected is the reason of UpgradeBlocked, Reconciling and Stalled while they are False.
	ReasonAsExpected = "AsExpected"
	// ReasonStageNotReached is the reason of a stage that an operator has not reached yet.
	ReasonStageNotReached = "StageNotReached"
	// ReasonInstallCompleted is the reason of the Event that sums up an install.
	ReasonInstallCompleted = "InstallCompleted"
)
