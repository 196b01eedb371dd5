package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/cli-runtime/pkg/printers"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/remedy"
	"github.com/opreqstatus/opreq-status/internal/repair"
	"github.com/opreqstatus/opreq-status/internal/text"
)

// stepLimit is the longest that a step may take.
const stepLimit = 2 * time.Minute

func (c *fixCommand) carryOut(w repair.Work, reports []*diagnose.Report) error {
	ctx := c.command.Context()
	unwatched, err := c.withoutWatches()
	if err != nil {
		return err
	}
	if err := c.print(c.style().Causes(reports) + unwatched.sharing(reports) + "\n"); err != nil {
		return err
	}
	config, err := c.kubeconfig.ToRESTConfig()
	if err != nil {
		return err
	}
	r, err := repair.New(config, w.Actions())
	if err != nil {
		return err
	}
	if err := r.CheckPermissions(ctx); err != nil {
		return fmt.Errorf("%s: %w", c.unchanged(), err)
	}
	if err := c.ask(w); err != nil {
		return err
	}
	if err := c.save(ctx, r, w); err != nil {
		return c.stopped(fmt.Errorf("%s: %w", c.unchanged(), err))
	}
	for _, report := range reports {
		for _, row := range report.Rows {
			c.afterwards = append(c.afterwards,
				slices.DeleteFunc(slices.Clone(row.Remedy), func(step remedy.Step) bool { return !step.Afterwards })...)
		}
	}
	// From here on, Ctrl-C must not end the command before it has said what it changed.
	c.catchSignals()
	if err := c.runSteps(ctx, r, w); err != nil {
		return c.stopped(err)
	}
	// The time that the person and the steps took is not a part of the wait.
	now := c.loop.cluster.Clock.Now()
	c.policy.Ran(reports, now)
	c.loop.deadline = now.Add(c.timeout)
	c.loop.wakeAt = now
	return nil
}

func (c *fixCommand) runSteps(ctx context.Context, r *repair.Repair, w repair.Work) error {
	for i, step := range w.Steps {
		if err := c.print("Running: " + step.Command + "\n"); err != nil {
			return err
		}
		limited, cancel := context.WithTimeout(ctx, stepLimit)
		err := r.Run(limited, i)
		cancel()
		if err == nil || errors.Is(err, repair.ErrStillDeleting) {
			c.policy.Done = append(c.policy.Done, step)
		}
		if err != nil {
			return fmt.Errorf("stopped after %d of %d steps: %w", i, len(w.Steps), err)
		}
	}
	limited, cancel := context.WithTimeout(ctx, stepLimit)
	defer cancel()
	if err := r.Confirm(limited); err != nil {
		return fmt.Errorf("cannot confirm the steps: %w", err)
	}
	return nil
}

// stopped gives status 1 if the cluster has moved or is too slow, because the command itself worked.
func (c *fixCommand) stopped(err error) error {
	if !errors.Is(err, repair.ErrMoved) && !errors.Is(err, repair.ErrStillDeleting) &&
		!errors.Is(err, repair.ErrNotCreated) {
		return err
	}
	c.tell("error: %v", err)
	return exitUnavailable
}

func (c *fixCommand) ask(w repair.Work) error {
	if c.yes {
		return nil
	}
	if !printers.IsTerminal(c.In) {
		return errors.New(c.unchanged() + ": there is no terminal to ask on, so add --yes")
	}
	question := fmt.Sprintf("Run the %d step(s) that are not yours?", len(w.Steps))
	if len(w.Assumed) > 0 {
		question = "No object shows whether you have done your own step. Have you, and should the " +
			strconv.Itoa(len(w.Steps)) + " step(s) after it run?"
	}
	if err := c.print(question + " [y/N] "); err != nil {
		return err
	}
	// An error, such as the end of the input, leaves the answer at no.
	answer, _ := bufio.NewReader(c.In).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		c.tell("%s", c.unchanged())
		return exitUnavailable
	}
	return nil
}

// save reads the objects, checks that a fresh diagnosis still gives the same steps, and writes the objects to a file.
func (c *fixCommand) save(ctx context.Context, r *repair.Repair, w repair.Work) error {
	if err := r.Read(ctx); err != nil {
		return err
	}
	// The watches may be behind, and the person may have taken long to answer.
	fresh, err := c.withoutWatches()
	if err != nil {
		return err
	}
	reports, _, err := fresh.look()
	if err != nil {
		return err
	}
	if !repair.Runnable(reports).SameAs(w) {
		return repair.ErrMoved
	}
	backup, err := r.Backup(ctx)
	if err != nil || len(backup.YAML) == 0 {
		return err
	}
	if backup.LacksClusterRoles {
		c.tell("note: you may not read the operator's ClusterRoles and bindings, so the saved file lacks them")
	}
	pattern := "opreq-fix-" + time.Now().UTC().Format("20060102-150405") + "-*.yaml"
	file, err := os.CreateTemp(cmp.Or(c.backupDir, "."), pattern)
	if err != nil && c.backupDir == "" {
		file, err = os.CreateTemp("", pattern)
	}
	if err != nil {
		return fmt.Errorf("cannot save the objects: %w", err)
	}
	_, err = file.Write(backup.YAML)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("cannot save the objects: %w", err)
	}
	c.backups = append(c.backups, file.Name())
	return c.print("Saved the objects as they are now to " + file.Name() + "\n")
}

// withoutWatches returns a copy of the session whose reads go to the API server, and wait for its answer.
func (s *session) withoutWatches() (*session, error) {
	fresh := *s
	fresh.diagnoser = nil
	fresh.now = time.Time{}
	return &fresh, fresh.openCluster()
}

// unchanged begins the message of a run that ends before its steps.
func (c *fixCommand) unchanged() string {
	if len(c.policy.Done) > 0 {
		return "nothing more was changed"
	}
	return "nothing was changed"
}

// tellAfterwards is needed because no row shows those steps once the others have run.
func (c *fixCommand) tellAfterwards() error {
	var output string
	for _, step := range repair.Distinct(c.afterwards) {
		output += c.style().Paragraph("Left to you: ", step.Text) + "  " + step.Command + "\n"
	}
	return c.print(output)
}

// tellChanges ends a run that has changed something and has not succeeded.
func (c *fixCommand) tellChanges() error {
	style := c.style()
	account := "\nThe repair is not complete. This run has made these changes:\n"
	var leaves []string
	for _, step := range c.policy.Done {
		account += "  " + step.Command + "\n"
		if step.Leaves != "" {
			leaves = append(leaves, step.Leaves)
		}
	}
	if len(leaves) > 0 {
		account += "They leave this state, unless OLM and ODLM have repaired it since:\n" +
			style.Paragraph("  ", strings.Join(leaves, " "))
	}
	account += "To go on, fix the cause that is shown, and run the same command again.\n"
	if slices.ContainsFunc(c.policy.Done,
		func(step remedy.Step) bool { return step.Action.Deletes() || step.Action.Verb == remedy.Patch }) {
		account += "Or restore the objects. That does not restore their status, which OLM writes:\n"
		for _, file := range slices.Backward(c.backups) {
			account += "  kubectl apply --server-side --force-conflicts -f " + text.ShellWord(file) + "\n"
		}
	}
	return c.print(account)
}
