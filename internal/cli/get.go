package cli

import "github.com/spf13/cobra"

func (a *app) getCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "get [NAME]",
		Short: "List the requests, one line each, worst first",
		Long: "List the requests, worst first: our verdict, ODLM's own phase, how many operators\n" +
			"and operands are ready, and the worst reason.",
		Example: "  kubectl opreq get -A",
	}
	c := &statusCommand{session: a.newSession(command), overview: true}
	c.bindFiles()
	bindOutput(command, &c.output, "json", "yaml")
	c.bindRun()
	return command
}
