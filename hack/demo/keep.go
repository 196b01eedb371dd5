//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// With KEEP=1 the demo runs in a detached copy of this program, the holder,
// which cleans up when its socket is called. A file of its id could go stale.
const (
	holderSocket = "bin/demo.sock"
	keptLine     = "The cluster is still up. Stop it with `make demo-stop`."
)

func startHolder(ctx context.Context) error {
	if running, err := net.Dial("unix", holderSocket); err == nil {
		return errors.Join(errors.New("a demo cluster is up already: run `make demo-stop` first"), running.Close())
	}
	holder := exec.Command(os.Args[0], "-hold")
	holder.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	output, err := holder.StdoutPipe()
	if err != nil {
		return err
	}
	holder.Stderr = holder.Stdout
	if err := holder.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = holder.Process.Signal(syscall.SIGTERM) })()
	var printed strings.Builder
	if _, err := io.Copy(io.MultiWriter(os.Stdout, &printed), output); err != nil ||
		!strings.Contains(printed.String(), keptLine) {
		return errors.Join(err, holder.Wait())
	}
	return nil
}

func holdOpen(ctx context.Context, cluster *testbed.Cluster) error {
	_ = os.Remove(holderSocket) // One that is left over answered no call.
	listener, err := net.Listen("unix", holderSocket)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	fmt.Printf("\n%s\n\n  export KUBECONFIG=%s\n  export PATH=%s:%s:$PATH\n  kubectl opreq status -A\n",
		keptLine, cluster.Kubeconfig, fixture.Path("bin"), os.Getenv("KUBEBUILDER_ASSETS"))
	if err := errors.Join(os.Stdout.Close(), os.Stderr.Close()); err != nil {
		return err
	}
	for {
		// The connection that asks for the stop stays open until this process ends, and so tells the caller.
		caller, err = listener.Accept()
		if err != nil {
			return err
		}
		if n, _ := caller.Read(make([]byte, 1)); n > 0 {
			return listener.Close()
		}
	}
}

// caller is kept from the garbage collector, which would close it.
var caller net.Conn

func stopHolder(ctx context.Context) error {
	holder, err := (&net.Dialer{}).DialContext(ctx, "unix", holderSocket)
	if err != nil {
		return errors.New("no demo cluster is up")
	}
	_, err = holder.Write([]byte("q"))
	if err == nil {
		_, err = io.Copy(io.Discard, holder)
	}
	return errors.Join(err, holder.Close())
}
