// Package cli is the commands of `kubectl opreq`.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/version"
)

// exitStatus is an outcome that has been printed already.
type exitStatus int

const (
	exitUnavailable exitStatus = 1
	exitFailed      exitStatus = 2
	exitUnknown     exitStatus = 3
)

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

func outcome(reports []*diagnose.Report) error {
	worst := diagnose.Installed
	for _, r := range reports {
		if r.Worst().Rank() < worst.Rank() {
			worst = r.Worst()
		}
	}
	switch {
	case worst == diagnose.Unknown:
		return exitUnknown
	case !worst.Available():
		return exitUnavailable
	default:
		return nil
	}
}

// app is what every command shares.
type app struct {
	genericiooptions.IOStreams
	// frameRows is how many rows of the terminal the next output must erase.
	frameRows  int
	kubeconfig *genericclioptions.ConfigFlags
}

// Run runs the plugin and returns its exit status.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	a := &app{IOStreams: streams, kubeconfig: genericclioptions.NewConfigFlags(true)}
	root := &cobra.Command{
		Use:           "kubectl-opreq",
		Short:         "Find the root cause of a stuck OperandRequest, on a cluster or in a dump",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl opreq"},
		SilenceErrors: true, SilenceUsage: true,
	}
	a.kubeconfig.AddFlags(root.PersistentFlags())
	root.AddCommand(a.statusCommand(), a.getCommand(), a.treeCommand(), a.checkCommand(), a.fixCommand(),
		a.waitCommand(), a.timelineCommand(), a.explainCommand(), a.dumpCommand(), a.cleanupCommand(), &cobra.Command{
			Use: "version", Short: "Print the build", Args: cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error { return a.print("kubectl-opreq " + version.String() + "\n") },
		})
	root.SetArgs(args)
	root.SetOut(a.Out)
	root.SetErr(a.ErrOut)
	err := a.completeKubeconfigFlags(root)
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	if status, printed := errors.AsType[exitStatus](err); printed || err == nil {
		return int(status)
	}
	a.tell("error: %v", err)
	return int(exitFailed)
}

func (a *app) print(output string) error {
	_, err := io.WriteString(a.Out, a.eraseFrame()+output)
	return err
}

// tell writes one line to standard error. The line may hold text from a cluster or a file.
func (a *app) tell(format string, args ...any) {
	const longest = 2000
	_ = a.print("") // A line between two frames would be erased in place of the first.
	_, _ = fmt.Fprintln(a.ErrOut, text.Cut(text.Clean(text.Mask(fmt.Sprintf(format, args...))), longest))
}

func (a *app) style() report.Style {
	var style report.Style
	style.Width, style.Height = a.terminalSize()
	style.Color = printers.AllowsColorOutput(a.Out)
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && style.Width == 0 {
		style.Width = columns
	}
	return style
}
