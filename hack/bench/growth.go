package main

import (
	"errors"
	"fmt"
	"log"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

// These scenes hold what made the manager's memory grow. Each has a cluster of its own.

type growthFigures struct {
	fewNamespaces, manyNamespaces, missingOperands, finishedJobs footprint
	// leakKiB is what the live heap has grown by, for each operand that was made and deleted.
	leakKiB float64
}

type footprint struct {
	peakKiB float64
	watches int
}

func (b *bench) growth() (g growthFigures) {
	b.inOwnCluster(func(b *bench) {
		g.fewNamespaces = b.ownNamespaces(small)
		g.manyNamespaces = b.ownNamespaces(large)
	})
	b.inOwnCluster(func(b *bench) { g.missingOperands = b.missingOperands() })
	b.inOwnCluster(func(b *bench) { g.finishedJobs = b.finishedJobs() })
	b.inOwnCluster(func(b *bench) { g.leakKiB = b.deletedOperands() })
	return g
}

func (b *bench) inOwnCluster(measure func(*bench)) {
	own := &bench{ctx: b.ctx, cluster: must(testbed.StartComplete(b.ctx))}
	defer func() { check(own.stop()) }()
	own.apply(fixture.Installed(operatorNamespace, "db").Without("OperandRequest"))
	measure(own)
}

// footprint starts a manager, and waits until its metrics have the words as often as there are requests.
func (b *bench) footprint(words string) footprint {
	proxy := must(testbed.NewProxy(must(b.cluster.AsManager(b.ctx))))
	defer proxy.Close()
	m := b.startManagerAs(proxy.Config, "--grace=1s", "--error-after=2s")
	defer func() { check(m.Stop()) }()
	b.awaitMetric(m, words, b.requests)
	// The manager sends its Events and writes its conditions meanwhile.
	time.Sleep(15 * time.Second)
	return footprint{m.memory("VmHWM"), len(proxy.Watches())}
}

func (b *bench) awaitMetric(m manager, pattern string, count int) {
	wanted := regexp.MustCompile(`(?m)` + pattern + `.* 1$`)
	b.until(pattern, time.Second, func() bool { return len(wanted.FindAllString(m.scrape(), -1)) >= count })
}

const isAvailable = `status="True",type="Available"`

// ownNamespaces gives each request an operand with three workloads. Every other operand reports no health.
func (b *bench) ownNamespaces(count int) footprint {
	log.Printf("Growing to %d requests, each in its own namespace", count)
	b.applyEach(b.requests, count, func(i int) fixture.Objects {
		namespace := fmt.Sprint("tenant-", i)
		widget := fixture.ReadyWidget(namespace).Only("Widget")
		if i%2 == 1 {
			widget = widget.Patch("Widget", "status: {conditions: null, size: 1}")
		}
		objects := fixture.WidgetRequest(namespace, "services", operatorNamespace, "top").With(widget)
		for _, workload := range workloads("Widget", namespace, "top") {
			objects = objects.With(fixture.Objects{workload}.OwnedBy(widget))
		}
		return objects
	})
	b.requests = count
	return b.footprint(isAvailable)
}

func (b *bench) missingOperands() footprint {
	const count = 5000
	log.Printf("One request for %d operands that do not exist", count)
	operands := make([]string, count)
	for i := range operands {
		operands[i] = fmt.Sprintf("{name: db, apiVersion: widgets.example.com/v1, kind: Widget, instanceName: w%d}", i)
	}
	b.apply(fixture.Widget("other", "any").With(fixture.Request("tenant", "services", operatorNamespace, "db").
		Patch("OperandRequest", "spec: {requests: [{registry: registry, registryNamespace: %s, operands: [%s]}]}",
			operatorNamespace, strings.Join(operands, ", "))))
	b.requests = 1
	return b.footprint(`reason="OperandNotCreated"`)
}

func unreadyOperand(name string) fixture.Objects {
	return fixture.Widget("tenant", name).With(fixture.WidgetRequest("tenant", name, operatorNamespace, name))
}

// finishedJobs gives the operand half of the Jobs. Every tenth has failed.
func (b *bench) finishedJobs() footprint {
	const count = 20000
	log.Printf("%d finished Jobs, each with its pod, beside an unready operand", count)
	b.apply(unreadyOperand("top"))
	b.applyEach(0, count, func(i int) fixture.Objects {
		job := fixture.FinishedJob("tenant", fmt.Sprint("backup-", i), i%10 == 0)
		if i%2 == 0 {
			return job.OwnedByWidget("top")
		}
		return job
	})
	b.requests = 1
	return b.footprint(`reason="JobFailed"`)
}

// deletedOperands waits each time until the watches of the operand's namespace have stopped.
func (b *bench) deletedOperands() float64 {
	const pods, rounds = 1000, 3
	log.Printf("Making and deleting an operand beside %d pods", pods)
	b.applyEach(0, pods, func(i int) fixture.Objects { return fixture.UnreadyPod("tenant", fmt.Sprint("app-", i), 0) })
	b.apply(fixture.Request("tenant", "stays", operatorNamespace, "db").With(fixture.Widget("other", "any")))
	profiler := must(testbed.FreeAddress())
	proxy := must(testbed.NewProxy(must(b.cluster.AsManager(b.ctx))))
	defer proxy.Close()
	m := b.startManagerAs(proxy.Config, "--grace=1s", "--error-after=2s", "--pprof-bind-address="+profiler)
	defer func() { check(m.Stop()) }()
	var heaps []float64
	// The first round also starts what stays.
	for i := range 1 + rounds {
		objects := unreadyOperand(fmt.Sprint("round-", i))
		b.apply(objects)
		b.awaitMetric(m, `reason="OperandNotReady"`, 1)
		check(b.cluster.Delete(b.ctx, objects))
		b.until("the watches to stop", time.Second, func() bool {
			return !strings.Contains(fmt.Sprint(proxy.Watches()), "/namespaces/tenant/")
		})
		heaps = append(heaps, liveHeapKiB(profiler))
	}
	return (heaps[rounds] - heaps[0]) / rounds
}

func liveHeapKiB(profiler string) float64 {
	profile := fetch(profiler, "/debug/pprof/heap?gc=1&debug=1")
	figure := regexp.MustCompile(`HeapAlloc = (\d+)`).FindStringSubmatch(profile)
	if figure == nil {
		check(errors.New("the profiler gave no HeapAlloc"))
	}
	return must(strconv.ParseFloat(figure[1], 64)) / 1024
}
