package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/change"
	"github.com/opreqstatus/opreq-status/internal/checks"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

type checkCommand struct {
	*session
	output string
}

// forecast is one answer of the command.
type forecast struct {
	reports     []*diagnose.Report
	overwritten []finding.Ref
	gaps        []view.Gap
	// unlisted is set if other requests may use a changed registry.
	unlisted *view.Gap
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Say what a change of requests, registries or configs would do, before it is applied",
		Long: "Say what ODLM and OLM would do with the requests, registries and configs in the\nfiles or folders; - is standard input. With no file, say what each operator runs,\n" +
			"what its catalog offers, and what stands in the way. It only reads.\n\nExit status: 0 if the change would go through, 1 if it would fail or that is not\nknown, and 2 for bad input.",
		Example: "  kubectl opreq check request.yaml\n  kustomize build . | kubectl opreq check -\n  kubectl opreq check registry.yaml -f opreq-dump.yaml",
	}
	c := &checkCommand{session: a.newSession(command)}
	command.Args, command.ValidArgsFunction = cobra.ArbitraryArgs, nil
	c.bindFiles()
	bindOutput(command, &c.output, "json", "yaml")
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
	kubernetes := parseKubernetes(c.kubernetesVersion())
	var answer forecast
	c.sideBySide(func() { answer, err = c.foresee(files, len(paths) > 0, kubernetes) })
	if c.input != nil {
		c.tellSkipped()
		err = cmp.Or(c.input.Err(), err)
	}
	if err != nil {
		return err
	}
	return c.show(answer, files)
}

// parseKubernetes drops a vendor's suffix, which would count as a pre-release. It returns nil if there is no version.
func parseKubernetes(gitVersion string) *semver.Version {
	version, err := semver.ParseTolerant(gitVersion)
	if err != nil {
		return nil
	}
	return &semver.Version{Major: version.Major, Minor: version.Minor, Patch: version.Patch}
}

func (c *checkCommand) foresee(files *change.Files, hasFiles bool, kubernetes *semver.Version) (answer forecast, err error) {
	v := &view.View{Source: c.source, Now: c.now}
	var applied checks.Change
	var requests []*odlm.Request
	if hasFiles {
		applied, answer.overwritten = files.Applied(v)
		requests, answer.unlisted = change.Affected(v, applied, c.namespace)
	} else {
		all, gap := v.Requests(c.namespace)
		if requests, err = pick(&c.scope, all, gap); err == nil && len(requests) == 0 {
			err = c.foundNothing()
		}
	}
	forecasts, after := checks.Foresee(c.options.Options, v, applied, requests, kubernetes)
	answer.reports = []*diagnose.Report{}
	for _, forecast := range forecasts {
		answer.reports = append(answer.reports, diagnose.Forecast(c.options, after, forecast))
	}
	slices.SortStableFunc(answer.reports, func(a, b *diagnose.Report) int { return a.Outcome().Rank() - b.Outcome().Rank() })
	answer.gaps = after.Gaps
	return answer, err
}

func (c *checkCommand) show(answer forecast, files *change.Files) (err error) {
	switch {
	case c.output != "":
		err = c.printData(c.output, statusOutput{Requests: answer.reports})
	case len(answer.reports) == 0:
		err = c.print("No request uses these objects, so nothing would happen.\n")
	default:
		err = c.print(c.style().Forecast(answer.reports))
	}
	for _, object := range answer.overwritten {
		c.tell("warning: IBM's common-service operator manages %s, and would overwrite this change; edit the CommonService", object)
	}
	if answer.unlisted != nil {
		c.tell("warning: requests in other namespaces were not checked, because %s", answer.unlisted)
	}
	if files.PassedOver > 0 {
		c.tell("note: passed over %d object(s) of other kinds", files.PassedOver)
	}
	c.tellGaps(answer.gaps)
	c.tell("note: no check can know whether images can be pulled, or what the bundle's own manifests and package dependencies need")
	if slices.ContainsFunc(answer.reports, func(r *diagnose.Report) bool { return !r.Outcome().Passes() }) || (answer.unlisted != nil && len(answer.reports) == 0) {
		return cmp.Or(err, error(exitUnavailable))
	}
	return err
}
