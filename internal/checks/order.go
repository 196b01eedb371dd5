package checks

import "github.com/opreqstatus/opreq-status/internal/finding"

// The first finding of a list wins, so a cause comes before its symptoms.
// The lists are functions because some checks run another list, and Go allows no cycle among variables.

// entryChecks run for each operand of a request, before its operator is looked for.
func entryChecks() []finding.Check[*service] {
	return []finding.Check[*service]{registryFault, operandNotInRegistry, noOp}
}

// noSubscriptionChecks run unless the entry has exactly one Subscription.
func noSubscriptionChecks() []finding.Check[*service] {
	return []finding.Check[*service]{
		severalSubscriptions,
		subscriptionsNotObservable,
		usersCSVMissing,
		userManaged,
		operandPrivate,
		behindEarlierError,
		entryNamesNoPackage,
		packageServerDown,
		finding.OnlyIf(odlmFindsNoChannel, catalogHidesPackage, channelNotOffered, namedCatalogNotFound, packageNotOffered),
		memberNotActedOn,
		subscriptionDeleted,
		operatorNamespaceMissing,
		subscriptionNotFound,
	}
}

// channelChecks compare the entry with its one Subscription.
func channelChecks() []finding.Check[*service] {
	return []finding.Check[*service]{
		finding.NoFaultIf(isUserManaged),
		finding.OnlyIf(odlmCannotUpdate, catalogHidesPackage, finding.OnlyIf(packageKnown, channelNotOffered, namedCatalogNotFound, packageNotOffered)),
		finding.NoFaultIf(channelAccepted),
		finding.NoFaultIf(odlmAcceptsAnyChannel),
		channelHeldByRequest,
		channelHeldByPerson,
		finding.NoFaultIf(catalogAtFault),
		odlmRecordedNoChannel,
		packageServerDown,
		channelChangeNotActedOn,
		channelNotMoved,
	}
}

// noDeploymentChecks run if Helm should have installed the operator, and no Deployment is found.
func noDeploymentChecks() []finding.Check[*service] {
	return []finding.Check[*service]{deploymentsNotObservable, userManaged, helmDeploymentNotFound}
}

// missingOperandChecks run on an operand that is not found. With no finding, it gets no row.
func missingOperandChecks() []finding.Check[*missingOperand] {
	return []finding.Check[*missingOperand]{
		inlineOperandInvalid,
		finding.NoFaultIf(builtInResourceIsMade),
		versionNotServed,
		createdButHidden,
		recreatedEachTime,
		jobCleanedUp,
		finding.NoFaultIf(odlmSkipsOperand),
		finding.OnlyIf(operandMayExist, finding.NoFaultIf(operandNotCollected), operandNotObservable),
		operandBlocked,
		operandKindNotServed,
		templateSourceMissing,
		operandNotCreated,
	}
}

// deletionChecks run on a request that is being deleted, unless an operand holds that up.
func deletionChecks() []finding.Check[deletion] {
	return []finding.Check[deletion]{namespaceTerminating, cleanUpLacksRegistry, cleanUpBehindFailedPlan}
}
