package checks

import (
	"regexp"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// odlmPhrases come first, because ODLM's errors wrap those of other programs.
func odlmPhrases() []workload.Phrase {
	means := workload.Means[string]
	return []workload.Phrase{
		means(conditions.ReasonRequestNotReconciled, "No permission to update OperandRequest"),
		means(conditions.ReasonRequestNotReconciled, "Please authorize service account").In(reasons.NotAuthorized),
		means(conditions.ReasonRequestNotReconciled, "does not contain the correct version of ODLM").
			In(reasons.CommonServiceFails),
		means(conditions.ReasonSubscriptionNotFound, "[Ff]ailed to get suitable OperandRegistry.* is forbidden"),
		means(conditions.ReasonRegistryNotFound, "Not found operandregistry",
			"[Ff]ailed to get suitable OperandRegistry"),
		means(conditions.ReasonChannelNotFound, "Not found PackageManifest .* has channel"),
		means(conditions.ReasonPackageNotFound, "Not found PackageManifest"),
		means(conditions.ReasonOperandNotCreated, "failed to reconcile Operands for OperandRequest",
			"failed to create (k8s|custom) resource"),
		means(conditions.ReasonOperandNotCreated, "Found empty value reference").In(reasons.SourceMissing),
		means(conditions.ReasonRequestFailed, "failed to reconcile Operators for OperandRequest"),
		means(conditions.ReasonOperandNotReady, `No (Secret|Configmap) \S+ in the namespace`).
			In(reasons.BindingMissing),
	}
}

// lastPhrases do not say who met the error, so they get the reason that a request most often has with it.
// The last two are an operand's status, as a row quotes it.
func lastPhrases() []workload.Phrase {
	means := workload.Means[string]
	return []workload.Phrase{
		means(conditions.ReasonOperandNotCreated, "failed calling (admission )?webhook",
			`admission webhook "[^"]*" denied`),
		means(conditions.ReasonDeploymentRejected, `^(spec\.selector: .*)?field is immutable`),
		means(conditions.ReasonRequestFailed, "field is immutable", `is forbidden: User "[^"]*" cannot`),
		means(conditions.ReasonLicenseExpired, "(?i:license is expired|invalid license)"),
		means(conditions.ReasonOperandFailed, "(Failure|Failed|Error)=True", "phase is (Failed|Unable)"),
		means(conditions.ReasonOperandNotReady, `[A-Z]\w+=False`, "these are not ready",
			`(phase|state) is (Pending|Creating|Updating|Blocked|Unready|Not[A-Z]\w+)`),
	}
}

var quoteMarks = regexp.MustCompile(`(?m)^[ \t>]+`)

// Recognize returns the reason that a pasted text shows, with the fix that fits it, and the words that tell.
// The reason is nil if none fits.
func Recognize(pasted string) (reason *reasons.Reason, words string) {
	// YAML folds a long message, JSON escapes its quotes, and a ticket puts marks before its lines.
	pasted = strings.Join(strings.Fields(quoteMarks.ReplaceAllString(pasted, "")), " ")
	pasted = strings.ReplaceAll(pasted, `\"`, `"`)
	if name := olmchecks.ReasonFor(strings.TrimSuffix(pasted, ".")); name != "" {
		return reasons.Get(name), pasted
	}
	// What a CSV went through before it last succeeded is over.
	sinceSuccess := pasted[max(strings.LastIndex(pasted, string(olm.CSVReasonInstallSuccessful)), 0):]
	for _, tier := range []struct {
		text    string
		phrases []workload.Phrase
	}{
		{pasted, slices.Concat(odlmPhrases(), olmchecks.Phrases(), workload.Phrases())},
		{sinceSuccess, slices.Concat(olmchecks.Symptoms(), lastPhrases())},
	} {
		for _, phrase := range tier.phrases {
			words = phrase.Pattern.FindString(tier.text)
			if words != "" {
				return reasons.Get(phrase.Reason).In(phrase.Situation).Given(pasted, []string{tier.text}), words
			}
		}
	}
	return nil, ""
}
