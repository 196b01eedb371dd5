package checks

import "github.com/opreqstatus/opreq-status/internal/finding"

// The first finding of a list wins, so a cause comes before its symptoms.
// The lists are functions because some checks run another list, and Go allows no cycle among variables.

// missingOperandChecks run on an operand that is not found. With no finding, it gets no row.
func missingOperandChecks() []finding.Check[*missingOperand] {
	return []finding.Check[*missingOperand]{
		inlineOperandInvalid,
		finding.NoFaultIf(builtInResourceIsMade),
		versionNotServed,
		operandNotObservable,
		recreatedEachTime,
		jobCleanedUp,
		finding.NoFaultIf(odlmSkipsOperand),
		operandBlocked,
		operandKindNotServed,
		templateSourceMissing,
		operandNotCreated,
	}
}

// deletionChecks run on a request that is being deleted, unless an operand holds that up.
func deletionChecks() []finding.Check[*requestCheck] {
	return []finding.Check[*requestCheck]{namespaceTerminating, cleanUpLacksRegistry, cleanUpBehindFailedPlan}
}

// unreconciledChecks run on a request that ODLM has never reconciled.
func unreconciledChecks() []finding.Check[*requestCheck] {
	return []finding.Check[*requestCheck]{
		requestOutOfScope, requestNotWatched, requestNotPassedOn, requestNeverReconciled,
	}
}

// forecastChecks run on a service whose operator would not fail.
func forecastChecks() []finding.Check[*service] {
	return []finding.Check[*service]{
		finding.OnlyIf((*service).subscriptionChanges, operatorNotWatched),
		finding.OnlyIf(needsODLM, odlmDown),
		operandsInvalid,
	}
}
