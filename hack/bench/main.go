// Bench measures the built manager and plugin on a real API server, beside a
// bare client that makes the same calls. docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/opreqstatus/opreq-status/internal/testbed"
)

func main() {
	log.SetFlags(log.Ltime)
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	cancel()
	if err != nil {
		log.Fatal(err)
	}
}

// failure ends a measurement that cannot go on. Only run recovers it.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type bench struct {
	// The whole program is one run, and ends with this context.
	ctx                    context.Context
	cluster                *testbed.Cluster
	observer               *observer
	requests, loneRequests int
	managers               []*testbed.Process
}

func run(ctx context.Context) (err error) {
	if runtime.GOOS != "linux" {
		return errors.New("the benchmark reads memory from /proc, and so needs Linux")
	}
	started := time.Now()
	cluster, err := testbed.StartComplete(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	b := &bench{ctx: ctx, cluster: cluster}
	defer func() {
		cancel()
		err = errors.Join(err, b.stop())
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = errors.Join(cause.error, err)
		default:
			panic(cause)
		}
	}()
	results := b.measure()
	fmt.Printf("\n%d cores, %s, %s\n\n", runtime.NumCPU(), runtime.Version(), time.Since(started).Round(time.Second))
	return results.print(os.Stdout)
}

func (b *bench) stop() (err error) {
	for _, manager := range b.managers {
		err = errors.Join(err, manager.Stop())
	}
	return errors.Join(err, b.cluster.Stop())
}

func (b *bench) measure() (r results) {
	r.growth = b.growth()
	r.roundTrips = b.roundTrips()
	b.createOperators()
	b.observer = b.observe()

	b.growTo(small)
	r.bare = b.atRest()
	b.createNoise()
	r.small = b.atRest()
	r.smallCalls = b.pluginCalls()
	r.smallStorm = b.storms(b.startManager(noStepEvents))
	b.repair()

	b.growTo(large)
	r.large = b.atRest()
	r.restartWrites, r.idleCalls = b.idle()
	r.largeCalls = b.pluginCalls()
	r.plugin, r.listing = b.pluginTime()

	manager := b.startManager(noStepEvents)
	r.latency = b.latencies()
	r.largeStorm = b.storms(manager)
	r.floorLatency, r.floorStorm = b.floor()
	r.smallDump, r.largeDump = b.dumpTimes()
	r.smallCheck, r.largeCheck = b.checkTimes()
	r.gather = b.mustGather()
	return r
}
