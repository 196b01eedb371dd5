package repair

import (
	"slices"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/remedy"
)

// Repaired reports whether every row is settled.
func Repaired(reports []*diagnose.Report) bool {
	return !slices.ContainsFunc(reports, func(r *diagnose.Report) bool { return !r.Worst().Settled() })
}

// Work is what can be run now.
type Work struct {
	Steps []remedy.Step
	// Assumed lists the person's steps before them, which no object shows as done.
	Assumed []remedy.Step
}

// Runnable takes each row's steps up to the first that a person still has to do, and each action once.
func Runnable(reports []*diagnose.Report) (w Work) {
	for _, r := range reports {
		for _, row := range r.Rows {
			var assumed []remedy.Step
			for _, step := range row.Remedy {
				if row.Outage != nil || (step.Action == nil && !step.Unverifiable) {
					break
				}
				if step.Action == nil {
					assumed = append(assumed, step)
					continue
				}
				w.Assumed = append(w.Assumed, assumed...)
				assumed = nil
				// An action that several rows need, such as waking ODLM, must follow the steps of all of them.
				w.Steps = append(slices.DeleteFunc(w.Steps, func(earlier remedy.Step) bool {
					return step.Action.Verb == remedy.Annotate && *earlier.Action == *step.Action
				}), step)
			}
		}
	}
	w.Steps = Distinct(w.Steps)
	w.Assumed = Distinct(w.Assumed)
	// A step that waits for ODLM must follow the wake, wherever that has moved.
	slices.SortStableFunc(w.Steps, func(a, b remedy.Step) int {
		return finding.FalseFirst(a.Action.Awaited, b.Action.Awaited)
	})
	return w
}

// Distinct keeps the first of the steps that do the same thing.
func Distinct(steps []remedy.Step) (kept []remedy.Step) {
	for _, step := range steps {
		if !slices.ContainsFunc(kept, func(earlier remedy.Step) bool {
			return earlier.Identity() == step.Identity()
		}) {
			kept = append(kept, step)
		}
	}
	return kept
}

// Actions lists what the steps do.
func (w Work) Actions() []remedy.Action { return remedy.Actions(w.Steps) }

// SameAs compares the consequences too, because the person has agreed to those, and not only to the commands.
func (w Work) SameAs(other Work) bool {
	return slices.EqualFunc(w.Steps, other.Steps, func(a, b remedy.Step) bool {
		return *a.Action == *b.Action && a.Text == b.Text && a.LeadsTo == b.LeadsTo
	})
}
