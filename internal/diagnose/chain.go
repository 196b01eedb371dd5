package diagnose

import (
	"cmp"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// A check is named for the fault that it finds, and returns nil when it has nothing to report.
type check func(*install) *finding

// operator is the diagnosis of one operator, before any request is known.
type operator struct {
	verdict
	// examples decide which operands the operator gets.
	examples []odlm.Example
	// operandBlocker is why ODLM will create no operands although the operator runs.
	operandBlocker *finding
	// exists means that the operator has a CSV or a Helm Deployment, working or not. ODLM then creates its operands.
	exists bool
}

// checks lists what applies to the install. Causes come before their symptoms.
func (in *install) checks() []check {
	checks := []check{duplicateSubscription, operatorGroupMissing, multipleOperatorGroups, groupServiceAccountMissing, orphanedCSV}
	switch {
	case in.needsResolver():
		checks = append(checks, catalogNotFound, catalogNotVisible, resolutionFailed, bundleUnpackFailed, catalogUnreachable)
	default:
		checks = append(checks, replacedVersionDown, planFault, csvNotFound)
	}
	switch {
	case in.csv == nil:
	case in.steady():
		checks = append(checks, rolloutFault)
	default:
		checks = append(checks,
			installModeUnsupported, apiOwnerConflict, deploymentRejected, workloadFault, deploymentNotFound,
			upgradeHeldByOperator, requirementsNotMet, apiServiceUnavailable, csvFailed, podNotReady)
	}
	return checks
}

func (in *install) firstFinding() *finding {
	for _, check := range in.checks() {
		if f := check(in); f != nil {
			return f
		}
	}
	return nil
}

func (in *install) diagnose() operator {
	result := operator{verdict: verdict{
		finding: in.progress(), facts: in.facts(), source: in.subCulprit().String(),
		running: in.serving != nil, upgrading: in.serving != nil && !in.steady(),
	}}
	if f := in.firstFinding(); f != nil {
		f.notBefore = when.Latest(f.notBefore, in.sub.CreationTimestamp.Time)
		result.finding = f.until(result.finding)
	} else if gap, likeliest := in.blindSpot(); gap != nil && !result.running {
		result.finding = unobservable(result.finding, gap, likeliest)
	}
	if gap := in.workload.gap; result.running && gap != nil && gap.Cause != view.NotCollected && !result.leavesUnserved() {
		// A CSV can stay Succeeded while its pod is down, so it alone does not prove that the operator runs.
		result.finding = unobservable(result.finding, gap, "none, because OLM reports no fault of the installed version")
		result.stage = reasons.CSV
	}
	result.exists = in.csv != nil || in.previous != nil
	if odlm.Owns(in.sub) {
		result.source = "the OperandRegistry"
	}
	// An operator that is down still has operands, and their finalizers wait for it.
	if csv := cmp.Or(in.serving, in.csv); csv != nil {
		result.examples = odlm.Examples(csv.Annotations)
	}
	if in.steady() && in.planHasFailed() {
		result.operandBlocker = planFault(in)
	}
	return result
}

// blindSpot returns the first thing that could hide a cause and cannot be seen.
func (in *install) blindSpot() (gap *view.Gap, likeliest string) {
	switch {
	case in.groupsGap != nil && in.plan == nil && in.csv == nil,
		in.groupsGap != nil && in.csv != nil && in.csv.Status.Phase == "",
		in.planBlamesUnseenGroup():
		return in.groupsGap, "the namespace has no OperatorGroup, or more than one"
	case in.csvName == "":
		if _, gap := in.ownCatalog(); in.condition(olm.SubscriptionBundleUnpacking) == nil {
			return gap, "the catalog is missing or unreachable"
		}
		return nil, ""
	case in.plan == nil && in.planGap != nil && (in.csv == nil || in.csvAwaitsPlan()):
		return in.planGap, "the plan awaits approval, or cannot create a manifest"
	case in.csv == nil && !in.planUnfinished():
		return in.csvGap, "the CSV has failed, or was deleted"
	case in.csv != nil && in.reachedRollout():
		return in.workload.blindSpot()
	default:
		return nil, ""
	}
}

func (in *install) facts() Facts {
	facts := Facts{
		SubscriptionState: text.Clean(string(in.sub.Status.State)),
		InstallPlan:       in.planCulprit().Name,
		OperatorNamespace: text.Clean(in.sub.Namespace),
		CSV:               text.Clean(in.csvName),
		Times:             in.times(),
	}
	if csv := cmp.Or(in.csv, in.previous); csv != nil {
		facts.CSV, facts.CSVPhase, facts.Version = text.Clean(csv.Name), text.Clean(string(csv.Status.Phase)), versionOf(csv)
	}
	if in.serving != nil {
		facts.RunningVersion = versionOf(in.serving)
	}
	return facts
}

func versionOf(csv *olm.ClusterServiceVersion) string {
	if version := csv.Spec.Version.String(); version != "0.0.0" {
		return version
	}
	return ""
}
