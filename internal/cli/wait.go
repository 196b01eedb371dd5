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
	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/text"
)

type waitCommand struct {
	*session
	timeout time.Duration
	started time.Time
	last    []*diagnose.Report
}

func (a *app) waitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "wait [NAME]",
		Short: "Show progress until the requests are Available, or fail early with the cause",
		Long: "Show progress until the requests are Available and no longer Reconciling.\n\n" +
			"Exit status: 0 then; 1 as soon as a service is in Error, or at the timeout; 3 if\nthe worst is Unknown at the timeout; 2 if the command failed or found nothing.",
		Example: "  kubectl apply -f request.yaml && kubectl opreq wait services --timeout=20m",
	}
	c := &waitCommand{session: a.newSession(command)}
	command.Flags().DurationVar(&c.timeout, "timeout", time.Hour, "How long to wait; 0 looks once")
	command.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	return command
}

func (c *waitCommand) run(args []string) error {
	if c.timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	c.started = time.Now()
	err := c.watch(args, time.After(c.timeout), c.progress)
	if !errors.Is(err, errDeadline) {
		return err
	}
	if err := c.printCauses(); err != nil {
		return err
	}
	c.tell("error: timed out after %s", c.timeout)
	return cmp.Or(outcome(c.last), error(exitUnavailable))
}

func (c *waitCommand) progress(reports []*diagnose.Report) error {
	if len(reports) == 0 {
		return c.foundNothing()
	}
	if err := c.print(c.changes(reports)); err != nil {
		return err
	}
	c.last = reports
	if reports[0].Worst() == diagnose.Error {
		return cmp.Or(c.printCauses(), error(exitUnavailable))
	}
	if slices.ContainsFunc(reports, func(r *diagnose.Report) bool { return !r.Complete() }) {
		return nil
	}
	style, summary := c.style(), ""
	for _, r := range reports {
		summary += "\n" + style.Summary(r)
	}
	return cmp.Or(c.print(summary+style.Causes(reports)), errFinished)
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
			if old := before[report.Heading(r)].Row(row.Service); old == nil || old.Status != row.Status || old.Reason != row.Reason {
				fmt.Fprintf(&lines, "%6s  %s%s  %s  %s\n", text.Duration(c.now.Sub(c.started)), prefix, row.Service, row.Status, row.Reason)
			}
		}
	}
	return lines.String()
}

func (c *waitCommand) printCauses() error { return c.print(c.style().Causes(c.last)) }
