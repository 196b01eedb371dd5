package reasons

import "github.com/opreqstatus/opreq-status/pkg/conditions"

var subscriptionReasons = []Reason{
	{
		Name: conditions.ReasonSubscriptionNotFound, Stage: Subscription, Patience: Slow,
		Meaning: "ODLM has made no Subscription for the operator.",
		Mend:    "Check that the operator's namespace exists, for ODLM never creates it, and read ODLM's log.",
		Confirm: `kubectl get "$KIND" -n "$NS"`,
		Link:    linkRegistry,
	},
	{
		Name: conditions.ReasonDuplicateSubscription, Stage: Subscription, Patience: None,
		Meaning: "Two Subscriptions are for one package. ODLM stops, and OLM resolves neither.",
		Mend:    "Delete the extra Subscription. That leaves the operator running.",
		Confirm: `kubectl get "$KIND" -n "$NS"`,
		Link:    linkSubscription,
	},
	{
		Name: conditions.ReasonOperatorGroupMissing, Stage: Subscription, Patience: Short,
		Meaning: "The operator's namespace has no OperatorGroup, so OLM installs nothing there. The Subscription does not say so.",
		Mend:    "Create one OperatorGroup in the operator's namespace, with target namespaces that the operator supports.",
		Confirm: `kubectl get operatorgroups.operators.coreos.com -n "$NS"`,
		Link:    linkGroupTrouble,
	},
	{
		Name: conditions.ReasonMultipleOperatorGroups, Stage: Subscription, Patience: Short,
		Meaning: "The namespace has more than one OperatorGroup, so OLM installs nothing there and fails the CSVs that it has.",
		Mend:    "Delete all but one OperatorGroup. The newest is usually the extra one.",
		Confirm: `kubectl get "$KIND" -n "$NS"`,
		Link:    linkGroupTrouble,
	},
	{
		Name: conditions.ReasonOperatorGroupServiceAccountMissing, Stage: Subscription, Patience: Short,
		Meaning: "The OperatorGroup names a ServiceAccount that does not exist. OLM may report that as a missing group.",
		Mend:    "Create the ServiceAccount with the permissions that installs need, or remove serviceAccountName from the OperatorGroup.",
		Link:    linkScopedInstall,
	},
	{
		Name: conditions.ReasonCatalogSourceNotFound, Stage: Subscription, Patience: Short,
		Meaning: "The CatalogSource that should supply the operator does not exist.",
		Mend:    "Create the CatalogSource, or name an existing one in {source}. Mirrored catalogs often have other names.",
		Confirm: `kubectl get catalogsources.operators.coreos.com --all-namespaces`,
		Link:    linkCatalogState,
	},
	{
		Name: conditions.ReasonCatalogSourceNotVisible, Stage: Subscription, Patience: Short,
		Meaning: "A Subscription sees only the catalogs of its own namespace and of OLM's global one, and this catalog is in neither, or the OperatorGroup hides the global ones.",
		Mend:    "Create the CatalogSource in a namespace that the Subscription sees, and name it in {source}.",
		Link:    linkSubscription,
	},
	{
		Name: conditions.ReasonCatalogSourceUnreachable, Stage: Subscription, Patience: Long,
		Meaning: "OLM cannot reach a catalog. Any catalog that the namespace sees blocks resolution, even one that nobody uses.",
		Mend:    "Mend the catalog's pod or address, or delete a catalog that nobody needs. On an air-gapped site, check its image's mirror and spec.secrets. If it is deleted already, restart OLM's catalog-operator.",
		Link:    linkCatalogState,
	},
	{
		Name: conditions.ReasonPackageNotFound, Stage: Subscription, Patience: Short,
		Meaning: "The catalog has no such package.",
		Mend:    "Correct the package or the catalog in {source}. A mirrored catalog may have been pruned of it.",
		Confirm: `kubectl get packagemanifests.packages.operators.coreos.com -n "$NS"`,
		Link:    linkPackages,
	},
	{
		Name: conditions.ReasonChannelNotFound, Stage: Subscription, Patience: Short,
		Meaning: "The package has no such channel in the catalog.",
		Mend:    "Name a channel that is on offer in {source}, or update the catalog.",
		Link:    linkPackages,
	},
	{
		Name: conditions.ReasonStartingCSVNotFound, Stage: Subscription, Patience: Short,
		Meaning: "The channel does not hold the version that startingCSV asks for.",
		Mend:    "Correct or remove startingCSV in {source}.",
		Link:    linkInstall,
	},
	{
		Name: conditions.ReasonDependencyNotFound, Stage: Subscription, Patience: Short,
		Meaning: "The operator needs a package or an API that no visible catalog offers.",
		Mend:    "Add a catalog that offers the dependency. On an air-gapped site, mirror the dependency too.",
		Confirm: `kubectl get packagemanifests.packages.operators.coreos.com -n "$NS"`,
		Link:    linkResolution,
	},
	{
		Name: conditions.ReasonResolutionFailed, Stage: Subscription, Patience: Short,
		Meaning: "OLM cannot resolve the namespace's Subscriptions, for a cause that has no reason of its own.",
		Mend:    "Mend the conflict that OLM's words name. OLM shows one at a time, so another may follow.",
		Link:    linkResolution,
	},
	{
		Name: conditions.ReasonBlockedByOtherSubscription, Stage: Subscription, Patience: Short,
		Meaning: "OLM resolves a namespace as a whole, and another Subscription there is broken or provides the same API.",
		Mend:    "Mend or delete the other Subscription. This one then goes on by itself.",
		Link:    linkResolution,
	},
	{
		Name: conditions.ReasonOrphanedCSV, Stage: Subscription, Patience: Short,
		Meaning: "A CSV of the package exists that no Subscription's status names, and OLM will not install beside it.",
		Mend:    "Delete the orphaned CSV. The operator stops until OLM installs it again; its CRDs and their data stay.",
		Fix:     `kubectl delete "$KIND/$NAME" -n "$NS"`,
		Link:    linkRefresh,
	},
	{
		Name: conditions.ReasonBundleUnpackFailed, Stage: Subscription, Patience: Long,
		Meaning: "OLM cannot pull or unpack the operator's bundle image.",
		Mend:    "Make the bundle image pullable: on an air-gapped site, check its mirror and the pull secret. Then delete the failed unpack Job and its ConfigMap in the catalog's namespace, and the InstallPlan if it has failed.",
		Link:    linkUnpack,
	},
}
