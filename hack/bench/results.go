package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

type results struct {
	// bare is small before the copies and the unrelated objects are there.
	bare, small, large                 restFigures
	smallStorm, largeStorm, floorStorm stormFigures
	latency, floorLatency              []time.Duration
	restartWrites, idleCalls           int
	roundTrips                         int
	smallCalls, largeCalls             int
	plugin, listing                    time.Duration
	smallDump, largeDump               time.Duration
	smallCheck, largeCheck             time.Duration
	gather                             gatherFigures
	growth                             growthFigures
}

// percentile is by nearest rank.
func percentile[T cmp.Ordered](samples []T, percent int) T {
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1]
}

type figure struct {
	name, measured, target string
	met                    bool
}

func short(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func ratio(name string, measured time.Duration, of string, base time.Duration, limit float64) figure {
	times := float64(measured) / float64(base)
	return figure{
		name,
		fmt.Sprintf("%s, %.2fx %s (%s)", short(measured), times, of, short(base)),
		fmt.Sprintf("%gx", limit),
		times <= limit,
	}
}

func atMost(name, format string, measured, limit float64) figure {
	return figure{name, fmt.Sprintf(format, measured), fmt.Sprintf(format, limit), measured <= limit}
}

func (r results) figures() []figure {
	p50 := percentile(r.latency, 50)
	p99 := percentile(r.latency, 99)
	floorP99 := percentile(r.floorLatency, 99)
	g := r.growth
	return []figure{
		ratio("Plan fails to Warning, p50", p50, "the floor", percentile(r.floorLatency, 50), 2),
		{
			"Plan fails to Warning, p99",
			fmt.Sprintf("%s, floor %s", short(p99), short(floorP99)),
			"2x + 25 ms",
			p99 <= 2*floorP99+25*time.Millisecond,
		},
		ratio("Storm of 1,000, none lost", r.largeStorm.took, "the floor", r.floorStorm.took, 1.5),
		ratio("Another Warning in the storm", percentile(r.largeStorm.probes, 50), "its quiet time", p50, 10),
		atMost("Calls in two idle minutes", "%.0f", float64(r.idleCalls), 0),
		atMost("Writes after a restart", "%.0f", float64(r.restartWrites), 0),
		atMost("Memory at 1,000, at rest", "%.0f MiB", r.large.residentKiB/1024, 100),
		atMost("Memory at 1,000, peak in storms", "%.0f MiB", r.largeStorm.peakKiB/1024, 100),
		atMost("Memory for an added request", "%.0f KiB", (r.large.residentKiB-r.small.residentKiB)/(large-small), 50),
		atMost("Memory for copies and others", "%+.1f%%", 100*(r.small.residentKiB/r.bare.residentKiB-1), 10),
		atMost("Memory at 1,000 namespaces", "%.0f MiB", g.manyNamespaces.peakKiB/1024, 100),
		{
			"Watches at 1,000 namespaces",
			fmt.Sprintf("%d, and %d at 100", g.manyNamespaces.watches, g.fewNamespaces.watches),
			"no more",
			g.manyNamespaces.watches <= g.fewNamespaces.watches,
		},
		atMost("Memory for 5,000 missing operands", "%.0f MiB", g.missingOperands.peakKiB/1024, 100),
		atMost("Memory for 20,000 finished Jobs", "%.0f MiB", g.finishedJobs.peakKiB/1024, 120),
		atMost("Heap left by a deleted operand", "%.0f KiB", g.leakKiB, 100),
		ratio("Start-up at 1,000", r.large.startup, "that at 100", r.small.startup, 12),
		ratio("Storm at 1,000", r.largeStorm.took, "that at 100", r.smallStorm.took, 12),
		{
			"Calls of status -A",
			fmt.Sprintf("%d at 1,000, %d at 100", r.largeCalls, r.smallCalls),
			"no more",
			r.largeCalls <= r.smallCalls,
		},
		atMost("Round trips of status -A", "%.0f", float64(r.roundTrips), 12),
		ratio("Time of status -A", r.plugin, "listing", r.listing, 2),
		ratio("status -f, ten times the dump", r.largeDump, "the small one", r.smallDump, 12),
		ratio("check, ten times the requests", r.largeCheck, "the small one", r.smallCheck, 12),
		ratio("status -f, a must-gather", r.gather.reading, "gzip -dc", r.gather.unpacking, 5),
		atMost("Memory for a must-gather", "%.0f MiB", r.gather.peakKiB/1024, 300),
	}
}

func (r results) print(out io.Writer) error {
	lines := []string{"FIGURE\tMEASURED\tTARGET\t"}
	missed := 0
	for _, f := range r.figures() {
		verdict := "met"
		if !f.met {
			verdict = "MISSED"
			missed++
		}
		lines = append(lines, strings.Join([]string{f.name, f.measured, f.target, verdict}, "\t"))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(lines, "\n")); err != nil {
		return err
	}
	if err := table.Flush(); err != nil || missed == 0 {
		return err
	}
	return fmt.Errorf("%d targets were missed", missed)
}
