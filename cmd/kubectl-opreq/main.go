// The kubectl plugin that says why an OperandRequest is stuck.
package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"

	"github.com/opreqstatus/opreq-status/internal/cli"
)

func main() {
	klog.SetLogger(logr.Discard())
	args := os.Args[1:]
	// kubectl completes a plugin's arguments through an executable of this name, so a link is enough.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	os.Exit(cli.Run(context.Background(), args, genericiooptions.IOStreams{
		In:     os.Stdin,
		Out:    os.Stdout,
		ErrOut: os.Stderr,
	}))
}
