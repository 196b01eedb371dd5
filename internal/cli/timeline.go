package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/opreqstatus/opreq-status/internal/timeline"
)

func (a *app) timelineCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "timeline [NAME]",
		Short:   "Draw where the time of an install went, from the objects' own timestamps",
		Example: "  kubectl opreq timeline services\n  kubectl opreq timeline -f opreq-dump.yaml -o json",
	}
	s := a.newSession(command)
	s.bindFiles()
	var output string
	bindOutput(command, &output, "json", "yaml")
	command.RunE = func(_ *cobra.Command, args []string) error { return s.timeline(args, output) }
	return command
}

func (s *session) timeline(args []string, output string) error {
	if err := s.open(args); err != nil {
		return err
	}
	reports, gaps, err := s.look()
	if err != nil {
		return err
	}
	if len(reports) == 0 {
		return s.foundNothing()
	}
	defer s.tellGaps(gaps)
	var data struct {
		Requests []timeline.Request `json:"requests"`
	}
	var drawings []string
	for _, r := range reports {
		request := timeline.Of(r, s.now)
		data.Requests = append(data.Requests, request)
		drawings = append(drawings, request.Draw(s.style().Width))
	}
	if output != "" {
		return s.printData(output, data)
	}
	return s.print(strings.Join(drawings, "\n"))
}
