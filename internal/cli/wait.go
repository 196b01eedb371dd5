package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/repair"
	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// shortestFirstLook lets a very short timeout still see the cluster once.
const shortestFirstLook = 5 * time.Second

const forAvailable, forDelete = "available", "delete"

type waitCommand struct {
	*session
	timeout time.Duration
	// until is the value of --for.
	until  string
	failOn []string
	stability
	// upgradeUnknown is set while nothing else keeps the wait from passing.
	upgradeUnknown bool
	last           []*diagnose.Report
	loop           watch
}

func (a *app) waitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "wait [NAME | KIND/NAME]",
		Short: "Show progress until the requests are Available, or fail early with the cause",
		Long: "Show progress until the requests are Available and no longer Reconciling, or\n" +
			"with --for=delete, until they are gone.\n\n" +
			"Exit status: 0 then; 1 as soon as a service is in Error or the upgrade that its\n" +
			"registry asks for is blocked, or at the timeout; 3 if the state is not known at\n" +
			"the timeout; 2 if the command failed or found nothing.",
		Example: "  kubectl apply -f request.yaml && kubectl opreq wait services --timeout=20m",
	}
	c := &waitCommand{session: a.newSession(command)}
	c.bindWait()
	c.acceptObjects()
	command.RunE = func(_ *cobra.Command, args []string) error { return c.wait(args, c.progress) }
	return command
}

func (c *waitCommand) bindWait() {
	c.bindLogs()
	c.command.Flags().DurationVar(&c.stableFor, "stable-for", 30*time.Second,
		"How long the newest container of each operator must have run; 0 turns this off")
	c.command.Flags().DurationVar(&c.timeout, "timeout", time.Hour, "How long to wait; 0 looks once")
	c.command.Flags().StringVar(&c.until, "for", forAvailable, "What to wait for: available, or delete")
	c.command.Flags().StringSliceVar(&c.failOn, "fail-on", nil,
		"Also fail as soon as a service has this `status`: UpgradeBlocked or Pending")
}

// wait calls decide after each look, until that returns an error or the time is up.
func (c *waitCommand) wait(args []string, decide func([]*diagnose.Report) error) error {
	if c.timeout < 0 || c.stableFor < 0 {
		return errors.New("--timeout and --stable-for cannot be negative")
	}
	c.until = strings.ToLower(c.until)
	if c.until != forAvailable && c.until != forDelete {
		return fmt.Errorf("--for must be available or delete, not %q", c.until)
	}
	for _, status := range c.failOn {
		if !slices.Contains([]diagnose.Status{diagnose.Error, diagnose.UpgradeBlocked, diagnose.Pending},
			diagnose.Status(status)) {
			return fmt.Errorf("--fail-on must be UpgradeBlocked or Pending, not %q", status)
		}
	}
	c.loop.timeout = &c.timeout
	c.loop.firstLook = max(c.timeout, shortestFirstLook)
	if c.timeout == 0 {
		c.loop.firstLook = time.Minute
	}
	err := c.watch(args, &c.loop, decide)
	if !errors.Is(err, errDeadline) {
		return err
	}
	if err := c.loop.checkCurrent(c.command.Context()); err != nil {
		c.tell("error: timed out after %s, and the state is not known: %v", c.timeout, err)
		return exitUnknown
	}
	if err := c.printCauses(); err != nil {
		return err
	}
	if c.toldUnstable && repair.Repaired(c.last) {
		c.tell("note: an operator's container has not yet run for %s; see --stable-for", c.stableFor)
	}
	c.tell("error: timed out after %s", c.timeout)
	if c.upgradeUnknown {
		return exitUnknown
	}
	return cmp.Or(outcome(c.last), error(exitUnavailable))
}

// tellUnknownUpgrade says why requests that are complete do not pass.
func (c *waitCommand) tellUnknownUpgrade(reports []*diagnose.Report) {
	told := c.upgradeUnknown
	c.upgradeUnknown = false
	if c.until == forDelete || slices.ContainsFunc(reports, func(r *diagnose.Report) bool { return !r.Complete() }) {
		return
	}
	for _, r := range reports {
		for _, row := range r.Select(func(row *diagnose.Row) bool { return row.UpgradeUnknown != nil }) {
			if !told && !c.upgradeUnknown {
				c.tell("note: whether an upgrade of %s is blocked is not known, because %s",
					row.Service, row.UpgradeUnknown)
			}
			c.upgradeUnknown = true
		}
	}
}

func (c *waitCommand) progress(reports []*diagnose.Report) error {
	if len(reports) == 0 {
		return c.noneLeft()
	}
	if err := c.showProgress(reports); err != nil {
		return err
	}
	if slices.ContainsFunc(reports, c.hasFailed) {
		return cmp.Or(c.printCauses(), error(exitUnavailable))
	}
	c.tellRemarks(reports)
	c.tellUnknownUpgrade(reports)
	if c.until == forDelete || c.loop.outage != nil ||
		slices.ContainsFunc(reports, func(r *diagnose.Report) bool { return !r.Delivered() }) || !c.stable(reports) {
		return nil
	}
	style := c.style()
	summary := ""
	for _, r := range reports {
		summary += "\n" + style.Summary(r)
	}
	return cmp.Or(c.print(summary+style.Causes(reports)), errFinished)
}

func (c *waitCommand) noneLeft() error {
	if c.until != forDelete {
		return c.foundNothing()
	}
	// An empty list proves nothing while its watch fails.
	if _, gap := c.source.Read(view.Query{Kind: c.subjectKind(), Namespace: c.namespace}); gap.IsOutage() {
		return nil
	}
	if c.prefix != "" && c.last == nil {
		if err := c.doubtAboutPrefix(); err != nil {
			return err
		}
	}
	what := "request"
	if c.kinds != nil {
		what = c.kinds[0].Kind
	}
	return cmp.Or(c.print("No "+what+" is left.\n"), errFinished)
}

// hasFailed ignores a row that an outage hides, because that proves neither failure nor success.
func (c *waitCommand) hasFailed(r *diagnose.Report) bool {
	return (c.until != forDelete || r.Deleting) && slices.ContainsFunc(r.Rows, func(row *diagnose.Row) bool {
		fails := row.Status == diagnose.Error || row.MissesUpgrade() || slices.Contains(c.failOn, string(row.Status))
		return fails && row.Outage == nil
	})
}

// showProgress redraws the tables on a terminal, and elsewhere prints a line for each change.
func (c *waitCommand) showProgress(reports []*diagnose.Report) error {
	changes := c.changes(reports)
	c.last = reports
	c.loop.wakeAt = (time.Time{})
	if !c.redraws() {
		return c.print(changes)
	}
	c.loop.wakeAt = c.now.Add(time.Second)
	return c.redraw(c.tables())
}

func (c *waitCommand) tables() string {
	var tables []string
	for _, r := range c.last {
		tables = append(tables, c.style().Table(report.Heading(r), r.Rows, c.now))
	}
	return strings.Join(tables, "\n")
}

func (c *waitCommand) changes(reports []*diagnose.Report) string {
	before := map[string]*diagnose.Report{}
	for _, r := range c.last {
		before[report.Heading(r)] = r
	}
	var lines strings.Builder
	for _, r := range reports {
		prefix := ""
		if len(reports) > 1 {
			prefix = r.Namespace + "/" + r.Name + "  "
		}
		for _, row := range r.Rows {
			old := before[report.Heading(r)].Row(row.Service)
			if old == nil || old.Status != row.Status || old.Reason != row.Reason {
				fmt.Fprintf(&lines, "%6s  %s%s  %s  %s\n", text.Duration(c.now.Sub(c.loop.started)),
					prefix, row.Service, row.Status, row.Reason)
			}
		}
	}
	return lines.String()
}

func (c *waitCommand) printCauses() error {
	if c.redraws() {
		return c.print(c.tables() + c.style().Causes(c.last))
	}
	return c.print(c.style().Causes(c.last))
}
