package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/repair"
)

type fixCommand struct {
	waitCommand
	apply, yes bool
	backupDir  string
	policy     repair.Policy
	// backups lists the files that hold the objects from before.
	backups []string
	// afterwards lists the person's steps that are left once the others have run.
	afterwards []remedy.Step
	// catchSignals makes the first Ctrl-C end the run in order.
	catchSignals func()
}

func (a *app) fixCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fix [NAME]",
		Short: "Show the steps that repair the requests, and with --apply run them",
		Long: "Show the steps that repair the requests. Nothing is changed without --apply.\n\n" +
			"With --apply it asks, saves the objects that it will change, runs the steps once,\n" +
			"and waits. It changes nothing while it can see that the cause remains.\n\n" +
			"Exit status: 0 if every request is Available, with no upgrade blocked or in\n" +
			"progress; 1 if not; 2 if the command could not run.",
		Example: "  kubectl opreq fix services\n  kubectl opreq fix services --apply\n" +
			"  kubectl opreq fix -f opreq-dump.yaml",
	}
	c := &fixCommand{waitCommand: waitCommand{session: a.newSession(command)}}
	c.bindFiles()
	c.bindWait()
	command.Flags().BoolVar(&c.apply, "apply", false, "Run the steps that are not yours, and wait for the result")
	command.Flags().BoolVarP(&c.yes, "yes", "y", false,
		"With --apply: do not ask, and take as done the steps of yours that no object shows")
	command.Flags().StringVar(&c.backupDir, "backup-dir", "",
		"With --apply: the `folder` for the saved objects; by default the current one, "+
			"or a temporary one if that is read-only")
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
	if repair.Repaired(reports) {
		return c.print("Nothing to fix.\n")
	}
	output := strings.TrimPrefix(c.style().Causes(reports), "\n") + c.sharing(reports)
	if len(c.files) == 0 && len(repair.Runnable(reports).Steps) > 0 {
		output += "\nNothing was changed. Add --apply to run the steps that are not yours.\n"
	}
	return cmp.Or(c.print(output), error(exitUnavailable))
}
