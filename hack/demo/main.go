//go:build unix

// Demo replays recorded installs on a real API server, and shows what the real manager makes of them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func main() {
	keep := flag.Bool("keep", false, "leave the cluster up")
	hold := flag.Bool("hold", false, "be the process that keeps the cluster up")
	stop := flag.Bool("stop", false, "stop the cluster that was left up")
	flag.Parse()
	// With SIGPIPE among these, `make demo | head` cleans up too.
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt,
		syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	var err error
	switch {
	case *stop:
		err = stopHolder(ctx)
	case *keep:
		err = startHolder(ctx)
	default:
		err = run(ctx, *hold)
	}
	if ctx.Err() != nil && err != nil {
		err = errors.New("interrupted; everything is cleaned up")
	}
	cancel()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, hold bool) (err error) {
	fmt.Print(introduction)
	cluster, err := testbed.StartComplete(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	if err := prepare(ctx, cluster); err != nil {
		return err
	}
	config, err := cluster.AsManager(ctx)
	if err != nil {
		return err
	}
	manager, err := cluster.RunManager(fixture.Path("bin", "manager"), config, managerFlags...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, manager.Stop()) }()
	if err := (&show{cluster: cluster, manager: manager}).play(ctx); err != nil {
		return err
	}
	if hold {
		return holdOpen(ctx, cluster)
	}
	fmt.Println("\nCleaning up. `make demo KEEP=1` leaves the cluster up for you to explore.")
	return nil
}
