package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/remedy"
)

type fixCommand struct {
	waitCommand
	apply, yes bool
	backupDir  string
	// done lists the steps that have changed something, and backups the files that hold the objects from before.
	done    []remedy.Step
	backups []string
	// afterwards lists the person's steps that are left once the others have run.
	afterwards []remedy.Step
	// treated holds the causes that the steps were for.
	treated []diagnose.Cause
	// catchSignals makes the first Ctrl-C end the run in order.
	catchSignals func()
	// firstLook is when the cluster was first seen.
	firstLook time.Time
	// untouched is set while no look has shown anything to fix.
	untouched bool
	// ranAt is when the last step ended, or zero.
	ranAt time.Time
	// steadySince is since when the reports have called for the same thing, which is pending.
	steadySince time.Time
	pending     string
}

func (a *app) fixCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fix [NAME]",
		Short: "Show the steps that repair the requests, and with --apply run them",
		Long: "Show the steps that repair the requests. Nothing is changed without --apply.\n\n" +
			"With --apply it asks, saves the objects that it will change, runs the steps once,\nand waits. It changes nothing while it can see that the cause remains.\n\n" +
			"Exit status: 0 if every request is Available, with no upgrade blocked or in\nprogress; 1 if not; 2 if the command could not run.",
		Example: "  kubectl opreq fix services\n  kubectl opreq fix services --apply\n  kubectl opreq fix -f opreq-dump.yaml",
	}
	c := &fixCommand{waitCommand: waitCommand{session: a.newSession(command)}}
	c.bindFiles()
	c.bindWait()
	command.Flags().BoolVar(&c.apply, "apply", false, "Run the steps that are not yours, and wait for the result")
	command.Flags().BoolVarP(&c.yes, "yes", "y", false, "With --apply: do not ask, and take as done the steps of yours that no object shows")
	command.Flags().StringVar(&c.backupDir, "backup-dir", "", "With --apply: the `folder` for the saved objects; by default the current one, or a temporary one if that is read-only")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if c.apply {
			return c.runApply(args)
		}
		return c.show(args)
	}
	return command
}

func (c *fixCommand) show(args []string) error {
	if c.yes {
		return errors.New("--yes goes with --apply")
	}
	c.acceptsSubscriptions = true
	reports, gaps, err := c.lookOnce(args)
	if err != nil {
		return err
	}
	defer c.tellGaps(gaps)
	if repaired(reports) {
		return c.print("Nothing to fix.\n")
	}
	output := strings.TrimPrefix(c.style().Causes(reports), "\n") + c.sharing(reports)
	if len(c.files) == 0 && len(runnable(reports).steps) > 0 {
		output += "\nNothing was changed. Add --apply to run the steps that are not yours.\n"
	}
	return cmp.Or(c.print(output), error(exitUnavailable))
}

func repaired(reports []*diagnose.Report) bool {
	return !slices.ContainsFunc(reports, func(r *diagnose.Report) bool { return !r.Worst().Settled() })
}

// work is what can be run now.
type work struct {
	steps []remedy.Step
	// assumed lists the person's steps before them, which no object shows as done.
	assumed []remedy.Step
}

// runnable takes each row's steps up to the first that a person still has to do, and each action once.
func runnable(reports []*diagnose.Report) (w work) {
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
				w.assumed, assumed = append(w.assumed, assumed...), nil
				// An action that several rows need, such as waking ODLM, must follow the steps of all of them.
				w.steps = append(slices.DeleteFunc(w.steps, func(earlier remedy.Step) bool {
					return step.Action.Verb == remedy.Annotate && *earlier.Action == *step.Action
				}), step)
			}
		}
	}
	w.steps, w.assumed = distinct(w.steps), distinct(w.assumed)
	// A step that waits for ODLM must follow the wake, wherever that has moved.
	slices.SortStableFunc(w.steps, func(a, b remedy.Step) int { return finding.FalseFirst(a.Action.Awaited, b.Action.Awaited) })
	return w
}

func distinct(steps []remedy.Step) (kept []remedy.Step) {
	for _, step := range steps {
		if !slices.ContainsFunc(kept, func(earlier remedy.Step) bool {
			return earlier.Identity() == step.Identity()
		}) {
			kept = append(kept, step)
		}
	}
	return kept
}

func (w work) actions() []remedy.Action { return remedy.Actions(w.steps) }

// sameAs compares the consequences too, because the person has agreed to those, and not only to the commands.
func (w work) sameAs(other work) bool {
	return slices.EqualFunc(w.steps, other.steps, func(a, b remedy.Step) bool {
		return *a.Action == *b.Action && a.Text == b.Text && a.LeadsTo == b.LeadsTo
	})
}
