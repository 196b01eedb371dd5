package cli

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/discovery"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/version"
	"github.com/opreqstatus/opreq-status/internal/view"
)

func (a *app) dumpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "dump [NAME | KIND/NAME]",
		Short: "Write just the objects that diagnosis needs, for a support ticket",
		Long: "Write just the objects that diagnosis needs, without environment values, operands'\n" +
			"settings or Secrets. It holds the log lines that the rows quote.\n" +
			"`status -f` on the result gives the same rows as the cluster.",
		Example: "  kubectl opreq dump -A > opreq-dump.yaml",
	}
	s := a.newSession(command)
	s.bindLogs()
	s.acceptObjects()
	s.acceptsSurvey = true
	command.RunE = func(_ *cobra.Command, args []string) error { return s.dump(args) }
	return command
}

func (s *session) dump(args []string) error {
	if err := s.open(args); err != nil {
		return err
	}
	var recorder *dump.Recorder
	var v *view.View
	var reports []*diagnose.Report
	var err error
	s.sideBySide(func() {
		recorder = dump.NewRecorder(s.source)
		recorder.WithoutLogs = !s.readsLogs
		v = &view.View{Source: recorder}
		reports, err = s.record(v, recorder)
	})
	if err != nil {
		return err
	}
	if len(recorder.Objects()) == 0 {
		return s.foundNothing()
	}
	if err := s.quote(reports); err != nil {
		return err
	}
	s.tellGaps(v.Gaps)
	return recorder.Write(s.Out, dump.Header{
		Time:                     s.now.UTC().Truncate(time.Second),
		Build:                    version.Release(),
		APIs:                     s.servedAPIs(),
		Logs:                     dump.Quotations(reports),
		KubernetesVersion:        s.kubernetesVersion(),
		WithOLM:                  s.options.Installer == demand.OLM,
		WithoutOLM:               s.options.Installer == demand.Helm,
		ClusterOperatorNamespace: s.options.ClusterOperatorNamespace,
	})
}

// record reads the subjects through the recorder, and then all that they lead to.
func (s *session) record(v *view.View, recorder *dump.Recorder) ([]*diagnose.Report, error) {
	unrecorded := &view.View{Source: s.source}
	var objects []startObject
	var err error
	if s.kinds != nil {
		objects, err = s.objects(unrecorded)
	} else if !s.subscriptions {
		requests, gap := unrecorded.Requests(s.namespace)
		requests, err = pick(&s.scope, requests, gap)
		for _, request := range requests {
			v.Request(request.Namespace, request.Name)
		}
		// A change may be the first request of a registry.
		if s.name == "" && s.labels == "" {
			(&view.View{Source: recorder}).Registries(s.namespace)
		}
	}
	if s.subscriptions || (s.name == "" && s.labels == "" && s.options.Installer != demand.Helm) {
		subs, _ := unrecorded.Subscriptions(s.namespace)
		for _, sub := range subs {
			v.Subscriptions(sub.Namespace)
		}
	}
	var starts []odlm.Resource
	for _, object := range objects {
		starts = append(starts, object.Resource)
	}
	return recorder.ReadAllThatIsNeeded(v, s.namespace, starts, s.options, s.now), err
}

// kubernetesVersion is empty if it is not known.
func (s *session) kubernetesVersion() string {
	if s.input != nil {
		return cmp.Or(s.input.Header, &dump.Header{}).KubernetesVersion
	}
	client, err := s.kubeconfig.ToDiscoveryClient()
	if err != nil {
		return ""
	}
	info, err := client.ServerVersion()
	if err != nil {
		return ""
	}
	return info.GitVersion
}

func (s *session) servedAPIs() (apis []dump.API) {
	config, err := s.kubeconfig.ToRESTConfig()
	if err != nil {
		return nil
	}
	// Not kubectl's cached client: its answer can be hours old.
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil
	}
	_, lists, err := client.ServerGroupsAndResources()
	kinds := map[string][]string{}
	if failed, partial := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); partial {
		for groupVersion := range failed.Groups {
			kinds[groupVersion.String()] = nil
		}
	} else if err != nil {
		s.tell("note: the served APIs could not be read: %v", err)
		return nil
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") {
				kinds[list.GroupVersion] = append(kinds[list.GroupVersion], resource.Kind)
			}
		}
	}
	for _, groupVersion := range slices.Sorted(maps.Keys(kinds)) {
		apis = append(apis, dump.API{
			GroupVersion: groupVersion,
			Kinds:        slices.Sorted(slices.Values(kinds[groupVersion])),
		})
	}
	return apis
}
