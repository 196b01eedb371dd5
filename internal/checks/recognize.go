package checks

import (
	"slices"
	"strings"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/workload"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// odlmPhrases come first, because ODLM's errors wrap those of other programs.
var odlmPhrases = []workload.Phrase{
	{Pattern: workload.Words("No permission to update OperandRequest"), Reason: conditions.ReasonRequestNotReconciled},
	{
		Pattern: workload.Words("Not found operandregistry", "failed to get suitable OperandRegistry"),
		Reason:  conditions.ReasonRegistryNotFound,
	},
	{
		Pattern: workload.Words("failed to reconcile Operands for OperandRequest"),
		Reason:  conditions.ReasonOperandNotCreated,
	},
	{
		Pattern: workload.Words("failed to reconcile Operators for OperandRequest"),
		Reason:  conditions.ReasonRequestFailed,
	},
}

// Recognize returns the reason that a pasted text shows, and the words that tell. It returns nothing if none fits.
func Recognize(pasted string) (reason, words string) {
	// YAML folds a long message, and JSON escapes its quotes.
	pasted = strings.ReplaceAll(strings.Join(strings.Fields(pasted), " "), `\"`, `"`)
	for _, phrase := range slices.Concat(odlmPhrases, olmchecks.Phrases(), workload.Phrases()) {
		words = phrase.Pattern.FindString(pasted)
		if words != "" {
			return phrase.Reason, words
		}
	}
	return "", ""
}
