package operand

import "github.com/opreqstatus/opreq-status/internal/finding"

// operandChecks say what an operand that exists reports of itself.
func operandChecks() []finding.Check[*Object] {
	return []finding.Check[*Object]{
		jobOperand, workloadAsObject, certificateExpired, licenseExpired, operandWithoutStatus,
		operandWithoutHealth, bindInfoWaits, operandReportsHealth, operandSilent,
	}
}

// partChecks look below an operand. Here a definite finding wins over any earlier one that is not.
func partChecks() []finding.Check[*Parts] {
	return []finding.Check[*Parts]{
		claimRefused,
		deploymentPartFault,
		podPartFault,
		statefulSetRefused,
		jobPartFault,
		mountWaitsForCertificate,
		partNotReady,
		customPartFault,
		issuerPartFault,
		ownedRequestFault,
		claimPending,
		jobStillRuns,
	}
}
