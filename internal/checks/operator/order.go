package operator

import "github.com/opreqstatus/opreq-status/internal/finding"

// The first finding of a list wins, so a cause comes before its symptoms.

// entryChecks run for each operand of a request, before its operator is looked for.
func entryChecks() []finding.Check[*Subject] {
	return []finding.Check[*Subject]{registryFault, operandNotInRegistry, noOp}
}

// noSubscriptionChecks run unless the entry has exactly one Subscription.
func noSubscriptionChecks() []finding.Check[*Subject] {
	return []finding.Check[*Subject]{
		severalSubscriptions,
		subscriptionsNotObservable,
		usersCSVMissing,
		userManaged,
		operandPrivate,
		operatorNamespaceTerminating,
		csvLeftInDeletion,
		behindEarlierError,
		entryNamesNoPackage,
		packageServerDown,
		finding.OnlyIf(odlmFindsNoChannel, catalogHidesPackage, channelNotOffered,
			namedCatalogNotFound, packageNotOffered),
		finding.OnlyIf(odlmIsAtRunning, memberNotActedOn, subscriptionDeleted),
		operatorNamespaceMissing,
		subscriptionNotFound,
	}
}

// channelChecks compare the entry with its one Subscription.
func channelChecks() []finding.Check[*Subject] {
	return []finding.Check[*Subject]{
		finding.NoFaultIf(isUserManaged),
		finding.OnlyIf(odlmCannotUpdate, catalogHidesPackage,
			finding.OnlyIf(packageKnown, channelNotOffered, namedCatalogNotFound, packageNotOffered)),
		finding.NoFaultIf(channelAccepted),
		finding.NoFaultIf(odlmAcceptsAnyChannel),
		channelHeldByRequest,
		channelHeldByPerson,
		privateEntryNotMoved,
		finding.NoFaultIf(catalogAtFault),
		odlmRecordedNoChannel,
		packageServerDown,
		channelChangeNotActedOn,
		channelNotMoved,
	}
}

// noDeploymentChecks run if Helm should have installed the operator, and no Deployment is found.
func noDeploymentChecks() []finding.Check[*Subject] {
	return []finding.Check[*Subject]{deploymentsNotObservable, userManaged, helmDeploymentNotFound}
}
