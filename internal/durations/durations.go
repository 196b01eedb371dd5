// Package durations holds every fixed length of time that can change a verdict.
// The flags --grace, --error-after and --stall-after set the others.
package durations

import "time"

// How ODLM and OLM behave.
const (
	// ODLMSilentWhileInstalling means that ODLM sleeps, because it writes every 20 s while it waits for an install.
	ODLMSilentWhileInstalling = time.Minute
	// ODLMSilentAfterError means that ODLM sleeps, because it waits for at most 17 minutes after an error.
	ODLMSilentAfterError = 20 * time.Minute
	// BindInfoEventRepeat is how soon ODLM repeats its Event about an object that it cannot copy.
	BindInfoEventRepeat = 10 * time.Minute
	// PackageServerLag is how long the package server may serve a catalog's old content. It polls every five minutes.
	PackageServerLag = 10 * time.Minute
	// TimeToResolve is how soon OLM starts an unpack Job after a Subscription has changed.
	TimeToResolve = 2 * time.Minute
	// TimeToFirstPlan is how soon a Subscription gets its first plan. A later plan is an upgrade.
	TimeToFirstPlan = time.Hour
)

// How Kubernetes behaves.
const (
	// BackOffReset is the run after which the kubelet forgets a container's earlier exits.
	BackOffReset = 10 * time.Minute
	// SecondBackOff is the kubelet's first delay that proves an earlier exit.
	SecondBackOff = 20 * time.Second
	// LongestBackOff is the kubelet's longest delay of five minutes, and some time to start.
	LongestBackOff = 6 * time.Minute
	// StatusDelay is how long after the start of a container the kubelet may first report on its pod.
	StatusDelay = 10 * time.Second
	// EventRepeat is how soon an Event comes again while its cause remains. Kubernetes delays frequent Events.
	EventRepeat = 30 * time.Minute
	// ClockMargin is how far the clocks of two machines may differ.
	ClockMargin = time.Hour
)

// Our own choices.
const (
	// ShortestRecovery is how long a container must run before its crash loop is over.
	ShortestRecovery = time.Minute
	// LongestOperatorTry is how long an operator may work before it reports the same failure again.
	LongestOperatorTry = 10 * time.Minute
	// OperandInstall is how long an operand's install may take. A later change of state shows that it was healthy.
	OperandInstall = time.Hour
	// SettlingTime is how old a service must be for a fault to count as an outage, and not as a failed install.
	SettlingTime = 10 * time.Minute
	// UnrelatedFailure is how long before an outage a Job or a pod must have failed to be no cause of it.
	UnrelatedFailure = time.Hour
	// KeepFaultWithoutEvidence is how long a pod's fault is kept while nothing shows it, as when the pod is replaced.
	KeepFaultWithoutEvidence = time.Minute
	// KeepLostDetail is how long a message keeps a detail that the objects no longer show.
	// The kubelet tries again at least every five minutes, and each try shows the detail again.
	KeepLostDetail = 10 * time.Minute
	// LogAge is how long one reading of a log is used.
	LogAge = time.Minute
	// LogAnswer is how soon the manager looks again for a log that it has asked for.
	LogAnswer = 5 * time.Second
	// AgeOfUndatedFault is the greatest age that a single look gives to a fault with no date, in an older service.
	AgeOfUndatedFault = 24 * time.Hour
)
