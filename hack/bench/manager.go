package main

import (
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

type manager struct {
	*testbed.Process
	metrics string
	startup time.Duration
}

func (b *bench) startManager(flags ...string) manager {
	return b.startManagerAs(must(b.cluster.AsManager(b.ctx)), flags...)
}

// startManagerAs returns once the metrics show a verdict on every request.
func (b *bench) startManagerAs(config *rest.Config, flags ...string) manager {
	m := manager{metrics: must(testbed.FreeAddress())}
	started := time.Now()
	flags = slices.Concat(flags,
		[]string{"--max-hold=0", "--metrics-secure=false", "--metrics-bind-address=" + m.metrics},
		strings.Fields(os.Getenv("MANAGER_FLAGS")))
	m.Process = must(b.cluster.RunManager(fixture.Path("bin", "manager"), config, flags...))
	b.managers = append(b.managers, m.Process)
	b.until("the manager to be ready", 10*time.Millisecond, func() bool {
		return strings.Contains(m.Output(), "msg=Ready")
	})
	b.until("a verdict on every request", 50*time.Millisecond, func() bool {
		return strings.Count(m.scrape(), `type="Available"`) >= b.requests+b.loneRequests
	})
	m.startup = time.Since(started)
	return m
}

func (m manager) scrape() string { return fetch(m.metrics, "/metrics") }

// fetch returns nothing while nobody listens.
func fetch(address, path string) string {
	response, err := http.Get("http://" + address + path)
	if err != nil {
		return ""
	}
	body := must(io.ReadAll(response.Body))
	check(response.Body.Close())
	return string(body)
}

func (m manager) memory(field string) float64 { return must(memoryOf(m.Process, field)) }

// memoryOf returns a figure of /proc/PID/status, in KiB. It fails once the process has ended.
func memoryOf(process *testbed.Process, field string) (float64, error) {
	status, err := os.ReadFile("/proc/" + strconv.Itoa(process.PID()) + "/status")
	figure := regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)
	if figure == nil {
		return 0, errors.Join(errors.New("the process has no "+field), err)
	}
	return strconv.ParseFloat(string(figure[1]), 64)
}

type restFigures struct {
	startup     time.Duration
	residentKiB float64
}

func (b *bench) atRest() restFigures {
	log.Print("Measuring start-up and memory")
	var startups []time.Duration
	var resident []float64
	for range 5 {
		m := b.startManager()
		time.Sleep(time.Second)
		startups = append(startups, m.startup)
		resident = append(resident, m.memory("VmRSS"))
		check(m.Stop())
	}
	return restFigures{percentile(startups, 50), percentile(resident, 50)}
}

func (b *bench) idle() (restartWrites, calls int) {
	log.Print("Counting calls for two minutes")
	proxy := must(testbed.NewProxy(must(b.cluster.AsManager(b.ctx))))
	defer proxy.Close()
	m := b.startManagerAs(proxy.Config)
	time.Sleep(time.Second)
	before := len(proxy.Calls())
	for end := time.Now().Add(2 * time.Minute); time.Now().Before(end); time.Sleep(time.Second) {
		b.apply(fixture.Namespace(operatorNamespace).Only("CatalogSource"))
	}
	check(m.Stop())
	for _, call := range proxy.Calls()[before:] {
		log.Print("  ", call)
	}
	return len(proxy.Writes()), len(proxy.Calls()) - before
}
