package main

import (
	"fmt"
	"log"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

const (
	latencySamples = 200
	// A step that lasts half of the grace gets an Event.
	// On a slow machine, a thousand of those would fall into the next storm.
	noStepEvents = "--grace=1h"
)

func planOf(lone bool) *fixture.Object {
	if lone {
		return fixture.Operator(loneNamespace, loneOperator).Only("InstallPlan")[0]
	}
	return fixture.Operator(operatorNamespace, sharedOperator).Only("InstallPlan")[0]
}

// setPlan starts the observer again, and returns the time just before the call. Each failure has its own message.
func (b *bench) setPlan(lone, failed bool) time.Time {
	patch := `{"status":{"phase":"Installing","message":null}}`
	if failed {
		patch = fmt.Sprintf(`{"status":{"phase":"Failed","message":"failure %d"}}`, time.Now().UnixMicro())
	}
	plan := planOf(lone)
	b.observer.reset(lone)
	started := time.Now()
	must(b.cluster.Resource(plan).
		Patch(b.ctx, plan.GetName(), types.MergePatchType, []byte(patch), metav1.PatchOptions{}, "status"))
	return started
}

// beginInstall turns an operator's CSV and plan back to an install that is in progress.
func (b *bench) beginInstall(lone bool, requests int) {
	plan := planOf(lone)
	b.observer.reset(lone)
	b.apply(realOperator(plan.GetNamespace(), plan.GetName()[len("install-"):]).
		Applying().Only("InstallPlan", "ClusterServiceVersion"))
	b.await(sight{lone: lone}, requests)
}

// probe times one Warning of the lone request, and leaves its plan being applied again.
func (b *bench) probe() time.Duration {
	started := b.setPlan(true, true)
	took := b.await(sight{warning: true, lone: true}, 1).Sub(started)
	b.await(sight{lone: true}, 1)
	b.setPlan(true, false)
	b.await(sight{lone: true}, 1)
	return took
}

func (b *bench) probes() (samples []time.Duration) {
	for range latencySamples {
		samples = append(samples, b.probe())
		time.Sleep(10 * time.Millisecond)
	}
	return samples
}

func (b *bench) latencies() []time.Duration {
	log.Print("Timing one request's Warning")
	b.beginInstall(true, 1)
	time.Sleep(time.Second)
	return b.probes()
}

type stormFigures struct {
	took time.Duration
	// probes are the lone request's Warnings, timed while the storm's were being sent.
	probes  []time.Duration
	peakKiB float64
}

// storm fails the shared plan, and waits for every Warning and every write.
func (b *bench) storm(withProbe bool) (took time.Duration, probe []time.Duration) {
	started := b.setPlan(false, true)
	if withProbe {
		// Behind the queue, this one would wait for nine tenths of the Warnings.
		b.await(sight{warning: true}, b.requests/10)
		at := b.setPlan(true, true)
		probe = append(probe, b.await(sight{warning: true, lone: true}, 1).Sub(at))
	}
	ends := []time.Time{b.await(sight{warning: true}, b.requests), b.await(sight{}, b.requests)}
	b.awaitStored(`"False" InstallPlanFailed`)
	return slices.MaxFunc(ends, time.Time.Compare).Sub(started), probe
}

// stormSeries runs storms on whoever answers them now.
func (b *bench) stormSeries() (figures stormFigures) {
	var times []time.Duration
	// A short storm varies more, and costs less to repeat.
	withProbe := b.requests == large
	runs := 9
	if withProbe {
		runs = 3
	}
	for range runs {
		time.Sleep(2 * time.Second)
		took, probe := b.storm(withProbe)
		times = append(times, took)
		figures.probes = append(figures.probes, probe...)
		log.Printf("  %v %v", took.Round(time.Millisecond), probe)
		if withProbe {
			b.setPlan(true, false)
		}
		b.setPlan(false, false)
		b.await(sight{}, b.requests)
	}
	figures.took = percentile(times, 50)
	return figures
}

// storms stops the manager when they are over.
func (b *bench) storms(m manager) stormFigures {
	log.Printf("Failing the operator that %d requests share", b.requests)
	b.beginInstall(false, b.requests)
	b.awaitStored(`"False" ApplyingInstallPlan`)
	figures := b.stormSeries()
	figures.peakKiB = m.memory("VmHWM")
	check(m.Stop())
	return figures
}
