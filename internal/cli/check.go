package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"

	"github.com/opreqstatus/opreq-status/internal/change"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/dryrun"
	"github.com/opreqstatus/opreq-status/internal/forecast"
	"github.com/opreqstatus/opreq-status/internal/view"
)

type checkCommand struct {
	*session
	output      string
	allowDelete bool
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Say what a change of requests, registries or configs would do, before it is applied",
		Long: "Say what ODLM and OLM would do with the requests, registries and configs in the\n" +
			"files or folders; - is standard input. With no file, say what each operator runs,\n" +
			"what its catalog offers, and what stands in the way. It changes nothing.\n" +
			"It cannot know whether images can be pulled, or what a bundle's own manifests need.\n\n" +
			"Exit status: 0 if the change would go through; 1 if it would fail, if it would\n" +
			"delete an operand, or if that is not known; 2 for bad input.",
		Example: "  kubectl opreq check request.yaml\n  kustomize build . | kubectl opreq check -\n" +
			"  kubectl opreq check registry.yaml -f opreq-dump.yaml",
	}
	c := &checkCommand{session: a.newSession(command)}
	command.Args = cobra.ArbitraryArgs
	command.ValidArgsFunction = nil
	c.bindFiles()
	bindOutput(command, &c.output, "json", "yaml")
	command.Flags().BoolVar(&c.allowDelete, "allow-delete", false, "Exit with 0 even if ODLM would delete operands")
	command.RunE = func(_ *cobra.Command, paths []string) error { return c.run(paths) }
	return command
}

func (c *checkCommand) run(paths []string) error {
	if slices.Contains(paths, "-") && slices.Contains(c.files, "-") {
		return errors.New("standard input cannot be both the change and the cluster")
	}
	if err := c.prepare(nil); err != nil {
		return err
	}
	files, err := change.Read(paths, c.In, cmp.Or(c.namespace, *c.kubeconfig.Namespace, metav1.NamespaceDefault))
	if err != nil {
		return err
	}
	if err := c.open(nil); err != nil {
		return err
	}
	dryRuns, err := c.dryRunClient(files)
	if err == nil && dryRuns != nil {
		err = dryRuns.Apply(c.command.Context())
	}
	if err != nil {
		return err
	}
	answer, err := c.foresee(files)
	if err != nil {
		return err
	}
	if dryRuns != nil {
		dryRuns.WriteOperands(c.command.Context(), answer.Writes)
	}
	reports := c.reportsOf(answer)
	if err := c.show(reports); err != nil {
		return err
	}
	c.tellNotes(answer, files, dryRuns)
	return c.outcome(reports)
}

// dryRunClient is nil if there is no change, or no cluster.
func (c *checkCommand) dryRunClient(files *change.Files) (*dryrun.Client, error) {
	if len(files.Objects) == 0 || c.input != nil {
		return nil, nil
	}
	config, err := c.kubeconfig.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	// Not kubectl's cached mapper: its answer can be hours old.
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return dryrun.New(config, restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(client)), files)
}

// parseKubernetes drops a vendor's suffix, which would count as a pre-release. It returns nil if there is no version.
func parseKubernetes(gitVersion string) *semver.Version {
	version, err := semver.ParseTolerant(gitVersion)
	if err != nil {
		return nil
	}
	return &semver.Version{Major: version.Major, Minor: version.Minor, Patch: version.Patch}
}

func (c *checkCommand) foresee(files *change.Files) (answer *forecast.Answer, err error) {
	options := forecast.Options{Options: c.options.Options, Kubernetes: parseKubernetes(c.kubernetesVersion())}
	c.sideBySide(func() {
		v := &view.View{Source: c.source, Now: c.now}
		if len(files.Objects) == 0 {
			answer, err = c.survey(options, v)
			return
		}
		var applied forecast.Change
		applied, err = files.Applied(v)
		if err == nil {
			answer = forecast.Of(options, v, applied)
		}
	})
	return answer, cmp.Or(c.finishReading(), err)
}

func (c *checkCommand) survey(options forecast.Options, v *view.View) (*forecast.Answer, error) {
	all, gap := v.Requests(c.namespace)
	requests, err := pick(&c.scope, all, gap)
	if err == nil && len(requests) == 0 {
		err = c.foundNothing()
	}
	return forecast.Survey(options, v, requests), err
}

func (c *checkCommand) reportsOf(answer *forecast.Answer) []*diagnose.Report {
	reports := []*diagnose.Report{}
	for _, foreseen := range answer.Forecasts {
		reports = append(reports, diagnose.Forecast(c.options, answer.After, foreseen))
	}
	slices.SortStableFunc(reports, func(a, b *diagnose.Report) int { return a.Outcome().Rank() - b.Outcome().Rank() })
	return reports
}

func (c *checkCommand) show(reports []*diagnose.Report) error {
	switch {
	case c.output != "":
		return c.printData(c.output, statusOutput{Requests: reports})
	case len(reports) == 0:
		return c.print("No request uses these objects, so nothing would happen.\n")
	default:
		return c.print(c.style().Forecast(reports))
	}
}

func (c *checkCommand) tellNotes(answer *forecast.Answer, files *change.Files, dryRuns *dryrun.Client) {
	for _, object := range files.Overwritten(&view.View{Source: c.source}) {
		c.tell("warning: IBM's common-service operator manages %s, "+
			"and would overwrite this change; edit the CommonService", object)
	}
	if files.PassedOver > 0 {
		c.tell("note: passed over %d object(s) of other kinds", files.PassedOver)
	}
	if dryRuns != nil && dryRuns.Skipped() != "" {
		c.tell("note: not checked with a dry run: %s", dryRuns.Skipped())
	}
	c.tellGaps(answer.After.Gaps)
}

func (c *checkCommand) outcome(reports []*diagnose.Report) (err error) {
	deletions := 0
	for _, r := range reports {
		deletions += len(r.Select((*diagnose.Row).DeletesOperand))
		if !r.Outcome().Passes() {
			err = exitUnavailable
		}
	}
	if deletions > 0 && !c.allowDelete {
		c.tell("error: ODLM would delete %d operand(s); if you intend that, add --allow-delete", deletions)
		return exitUnavailable
	}
	return err
}
