package olm

import (
	"regexp"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// planError is OLM's message about a plan that cannot go on.
type planError struct {
	in      *subject
	message string
	// step is nil if the plan failed before its steps, or cannot be read.
	step *olm.Step
}

func (in *subject) explainPlanError(message string) *finding.Finding {
	e := &planError{in: in, message: message, step: in.failedStep(message)}
	f := finding.First(e, planErrorChecks())
	if in.Plan == nil || in.PlanHasFailed() {
		cause := finding.PlanFailed{Plan: in.Plan, Unsupported: e.unsupported()}
		if f.Is(conditions.ReasonInstallPlanAPIMissing) {
			cause.MissingAPI, _ = e.missingAPI()
		}
		f.Cause = cause
	}
	return f
}

func (e *planError) unsupported() bool {
	return e.step != nil && e.step.Status == olm.StepStatusUnsupportedResource
}

func (e *planError) found(reason, what string) *finding.Finding {
	subject := "InstallPlan " + e.in.PlanRef().Name
	inherited := e.step != nil && e.step.Resolving != "" && e.step.Resolving != e.in.CSVName
	if inherited {
		subject += ", on a step of " + e.step.Resolving + ","
	}
	return finding.New(reason, e.in.PlanRef(), "%s %s", subject, what).InheritedIf(inherited)
}

// ifMatches gives the reason if OLM's message matches the pattern.
func (e *planError) ifMatches(pattern *regexp.Regexp, reason, what string) *finding.Finding {
	if !pattern.MatchString(e.message) {
		return nil
	}
	return e.found(reason, what+". "+finding.Quote("OLM", e.message))
}

func conversionWebhookDown(e *planError) *finding.Finding {
	return e.ifMatches(planWebhookDown, conditions.ReasonConversionWebhookUnavailable,
		"failed because a CRD's conversion webhook does not answer")
}

func newCRDRejected(e *planError) *finding.Finding {
	return e.ifMatches(planCRDRejected, conditions.ReasonCRDUpgradeRejected, "failed because OLM refused a new CRD")
}

func planStepForbidden(e *planError) *finding.Finding {
	return e.ifMatches(planForbidden, conditions.ReasonInstallPlanForbidden, "is not allowed to create a manifest")
}

func planCannotUnpack(e *planError) *finding.Finding {
	return e.ifMatches(unpackFailure, conditions.ReasonBundleUnpackFailed, "cannot unpack a bundle")
}

func (e *planError) missingAPI() (api schema.GroupVersionKind, found bool) {
	if api, named := apiNamedIn(e.message); named {
		return api, true
	}
	if planLacksAPI.MatchString(e.message) && e.step != nil {
		return apiOf(e.step), true
	}
	return api, false
}

func planAPIMissing(e *planError) *finding.Finding {
	api, found := e.missingAPI()
	if !found {
		return nil
	}
	return e.found(conditions.ReasonInstallPlanAPIMissing,
		"failed because the cluster did not serve "+finding.DescribeAPI(api)+".")
}

func planDropsStoredVersion(e *planError) *finding.Finding {
	if !planStoredVersion.MatchString(e.message) {
		return nil
	}
	return e.found(conditions.ReasonCRDUpgradeRejected,
		"failed because OLM refused a new CRD. "+finding.Quote("OLM", e.message)).In(reasons.StoredVersion)
}

// planDeniedByWebhook is only for a 403, which OLM retries for ever. A webhook's other answers fail the plan.
func planDeniedByWebhook(e *planError) *finding.Finding {
	if e.in.Plan == nil || e.in.PlanHasFailed() || !webhookDenial.MatchString(e.message) {
		return nil
	}
	return e.found(conditions.ReasonInstallPlanForbidden,
		"is not allowed to create a manifest. "+finding.Quote("OLM", e.message))
}

func otherPlanError(e *planError) *finding.Finding {
	if e.unsupported() {
		return e.found(conditions.ReasonInstallPlanFailed,
			"failed because this OLM does not install the kind "+finding.DescribeAPI(apiOf(e.step))+".")
	}
	return e.found(conditions.ReasonInstallPlanFailed, "failed. "+finding.Quote("OLM", e.message))
}

// failedStep is the first that OLM has not carried out. It is nil if the plan failed before its steps.
func (in *subject) failedStep(message string) *olm.Step {
	if in.Plan == nil ||
		in.Plan.Status.GetCondition(olm.InstallPlanInstalled).Reason == olm.InstallPlanReasonInstallCheckFailed {
		return nil
	}
	api, namesAPI := apiNamedIn(message)
	for _, step := range in.Plan.Status.Plan {
		undone := step.Status == olm.StepStatusUnknown || step.Status == olm.StepStatusNotPresent ||
			step.Status == olm.StepStatusUnsupportedResource
		if undone && (!namesAPI || step.Resource.Kind == api.Kind) {
			return step
		}
	}
	return nil
}

func apiOf(step *olm.Step) schema.GroupVersionKind {
	api := schema.GroupVersionKind{Group: step.Resource.Group, Version: step.Resource.Version, Kind: step.Resource.Kind}
	if api.Group == "core" {
		api.Group = ""
	}
	return api
}
