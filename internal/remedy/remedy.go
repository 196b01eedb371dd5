package remedy

import (
	"cmp"
	"strings"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// A remedy returns nil if it does not fit the state.
type remedy = func(*state) []Step

// The first remedy that fits wins. Those that follow from a change of the registry come first, because the fault that is shown no longer matters then.
var remedies = []remedy{
	backOutOfLeftChannel,
	reinstallFromNewChannel,
	reinstallWithNewSettings,
	releaseSuccessor,
	deleteSupersededPlan,
	retryFailedPlan,
	replaceStalePlan,
	replaceDeletedPlan,
	restoreCSV,
	adoptOrReplaceOrphan,
	recreateSubscription,
	deleteDuplicate,
	moveToUnnumberedChannel,
	retryUnpack,
	wakeThenReadLog,
	fixThenWake,
	widenOperatorGroup,
	leaveCommandToPerson,
	fixOrGoBack,
}

// For returns the steps for a finding. Reason is the finding's, with the advice that fits the registry. The context may be nil.
func For(v *view.View, f *finding.Finding, reason *reasons.Reason, context *finding.Context, target reasons.Target) []Step {
	s := &state{Context: cmp.Or(context, &finding.Context{}), view: v, finding: f, general: byPerson(reason.FixFor(target))}
	if target.Name != "" {
		s.general = byPerson(s.general.Text + " To check:").withExample(target.Fill(reason.Confirm))
	}
	s.command = target.Fill(reason.Command)
	for _, remedy := range remedies {
		if steps := remedy(s); steps != nil {
			return steps
		}
	}
	if reason.Then != "" {
		return []Step{s.general, byPerson(reason.Then)}
	}
	return []Step{s.general}
}

// Advice says the steps in one paragraph, which ends with a command that is safe to paste.
func Advice(steps []Step, confirm string) string {
	var sentences []string
	for _, step := range steps {
		explanation := strings.TrimSuffix(strings.TrimSuffix(step.Explanation(), " To check:"), " To do it:")
		sentences = append(sentences, text.Sentence(strings.TrimSuffix(explanation, ":")))
	}
	return strings.Join(sentences, " ") + " To check: " + confirm
}
