package cli

import (
	"context"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"

	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

func (a *app) cleanupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cleanup [NAME]",
		Short: "Remove our conditions from the requests, and nothing else",
		Long: "Remove our conditions from the requests, so that none stays stale after an uninstall.\n" +
			"Stop the manager first, or it writes them again. Choose a time when ODLM is idle:\nit drops its own status update if that collides with this one.",
		Example: "  kubectl opreq cleanup -A",
	}
	s := &session{app: a, command: command}
	s.bind(a, command)
	dryRun := command.Flags().Bool("dry-run", false, "Only list the requests that have our conditions")
	command.RunE = func(_ *cobra.Command, args []string) error { return s.cleanup(args, *dryRun) }
	return command
}

func (s *session) cleanup(args []string, dryRun bool) error {
	requests, err := s.listRequests(args)
	if err != nil {
		return err
	}
	if len(requests) == 0 && s.name != "" {
		return s.foundNothing()
	}
	config, err := s.kubeconfig.ToRESTConfig()
	if err != nil {
		return err
	}
	client, err := live.NewStatusClient(config)
	if err != nil {
		return err
	}
	var result error
	cleaned, verb := 0, "cleaned"
	if dryRun {
		verb = "would be cleaned"
	}
	for _, request := range requests {
		if len(request.Status.Stored.Ours()) == 0 {
			continue
		}
		name := text.Clean(request.Namespace + "/" + request.Name)
		if !dryRun {
			if err := removeOurs(s.command.Context(), client, request); err != nil {
				s.tell("error: %s: %v", name, err)
				result = exitFailed
				continue
			}
		}
		cleaned++
		if err := s.print(name + " " + verb + "\n"); err != nil {
			return err
		}
	}
	where := "all namespaces"
	if s.namespace != "" {
		where = "namespace " + s.namespace + "; -A covers all"
	}
	s.tell("%d of %d requests %s in %s", cleaned, len(requests), verb, where)
	return result
}

// listRequests returns those in scope, with no diagnosis.
func (s *session) listRequests(args []string) ([]*odlm.Request, error) {
	if err := s.resolve(s.app, args, false); err != nil {
		return nil, err
	}
	cluster, err := s.connect(nil)
	if err != nil {
		return nil, err
	}
	s.source = cluster.Pass(watchers.Subject{})
	requests, gap := (&view.View{Source: s.source}).Requests(s.namespace)
	return pick(&s.scope, requests, gap)
}

func removeOurs(ctx context.Context, client *live.StatusClient, request *odlm.Request) error {
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		fresh, err := client.Reload(ctx, request)
		if err != nil {
			return err
		}
		return client.Store(ctx, fresh, nil)
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
