package workload

import "github.com/opreqstatus/opreq-status/internal/finding"

func deploymentChecks() []finding.Check[rollout] {
	return []finding.Check[rollout]{podCreationForbidden, podFault, evictedAgainAndAgain}
}

func podChecks() []finding.Check[podState] {
	return []finding.Check[podState]{podWaitsForClaim, podUnschedulable, containerFault, volumeNotAttached}
}
