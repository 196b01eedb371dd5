package cli

import (
	"errors"
	"strings"

	"github.com/opreqstatus/opreq-status/internal/diagnose"

	"github.com/spf13/cobra"

	"github.com/opreqstatus/opreq-status/internal/tree"
	"github.com/opreqstatus/opreq-status/internal/view"
)

func (a *app) treeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tree [NAME | KIND/NAME]",
		Short: "Show the objects behind the requests, and mark the culprit",
		Long: "Show each request with its Subscriptions, plans, CSVs, Deployments, operands, their\n" +
			"parts and nested requests. Healthy branches are folded.",
		Example: "  kubectl opreq tree services\n  kubectl opreq tree --all -f must-gather.tar.gz",
	}
	s := a.newSession(command)
	s.bindFiles()
	s.bindLogs()
	s.acceptObjects()
	all := command.Flags().Bool("all", false, "Unfold the healthy branches too")
	command.RunE = func(_ *cobra.Command, args []string) error {
		reports, gaps, err := s.lookOnce(args)
		if err != nil {
			return err
		}
		if s.subscriptions {
			return errors.New(
				"a Subscription has no tree of its own; start from its request, or use `kubectl opreq status`")
		}
		defer s.tellGaps(gaps)
		var drawings []string
		for _, root := range s.trees(reports) {
			if !*all {
				root.Fold()
			}
			drawings = append(drawings, s.style().Tree(root))
		}
		return s.print(strings.Join(drawings, "\n") + s.style().Causes(reports))
	}
	return command
}

func (s *session) trees(reports []*diagnose.Report) (roots []*tree.Node) {
	v := &view.View{Source: s.source, Now: s.now}
	if s.kinds == nil {
		return tree.Of(v, s.diagnoser, reports, s.now)
	}
	// The look before has found these.
	objects, _ := s.objects(v)
	for _, object := range objects {
		roots = append(roots, tree.OfObject(v, s.diagnoser, object.Resource, object.Operand, s.now))
	}
	return roots
}
