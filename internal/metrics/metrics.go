// Package metrics exposes the latest reports to Prometheus. No label is called
// namespace or service, because OpenShift's monitoring overwrites those.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/lru"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
)

var (
	conditionDesc = prometheus.NewDesc("opreq_condition",
		"1 for the present status of each condition of an OperandRequest.",
		[]string{"request_namespace", "request", "type", "status"}, nil)
	statusDesc = prometheus.NewDesc("opreq_service_status",
		"1 for each service that is neither Installed nor Skipped.",
		[]string{"request_namespace", "request", "operand", "operator_namespace", "status", "reason"}, nil)
	odlmDesc = prometheus.NewDesc("opreq_odlm_up",
		"0 if the ODLM that serves a request has no available pod or keeps crashing, and otherwise 1.",
		[]string{"odlm_namespace"}, nil)
	sinceDesc = prometheus.NewDesc("opreq_service_status_since_timestamp_seconds",
		"When the cause of a service's status began.",
		[]string{"request_namespace", "request", "operand"}, nil)
)

// Collector reads the reports at each scrape, so a series goes when its state or its request does.
type Collector struct {
	reports   func() []*diagnose.Report
	durations *prometheus.HistogramVec
	// counted holds the UIDs of the CSVs that are in the histogram, because many requests share each.
	counted *lru.Cache
}

// NewCollector returns a Collector of the reports of requests.
func NewCollector(reports func() []*diagnose.Report) *Collector {
	const rememberedCSVs = 4096
	return &Collector{
		reports: reports,
		counted: lru.New(rememberedCSVs),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "opreq_operator_install_duration_seconds",
			Help:    "Time from the Subscription, or an upgrade's InstallPlan, to the CSV's first success.",
			Buckets: []float64{15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200},
		}, []string{"operand"}),
	}
}

// Observe counts each CSV that was on its way in the previous report, and has succeeded in this one.
func (c *Collector) Observe(previous, report *diagnose.Report) {
	for _, row := range report.Rows {
		before := previous.Row(row.Service)
		times := row.Times
		if row.OperandOf != "" || times == nil || times.Finished.IsZero() ||
			before == nil || before.Status == diagnose.Unknown {
			continue
		}
		wasOnItsWay := !before.Status.Settled() && (before.Times == nil || before.Times.Open)
		if _, counted := c.counted.Get(times.UID); wasOnItsWay && !counted && !times.Finished.Before(report.Created) {
			c.counted.Add(times.UID, nil)
			c.durations.WithLabelValues(row.Service).Observe(max(times.Finished.Sub(times.Started()).Seconds(), 0))
		}
	}
}

// Describe implements prometheus.Collector.
func (c *Collector) Describe(out chan<- *prometheus.Desc) {
	out <- conditionDesc
	out <- statusDesc
	out <- sinceDesc
	out <- odlmDesc
	c.durations.Describe(out)
}

// Collect implements prometheus.Collector.
func (c *Collector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	odlmDown := map[string]bool{}
	for _, r := range c.reports() {
		for _, machine := range r.Controllers {
			if machine.Name == odlm.Operator {
				odlmDown[machine.Namespace] = odlmDown[machine.Namespace] || machine.Down != nil
			}
		}
		for _, condition := range r.Conditions {
			gauge(conditionDesc, 1, r.Namespace, r.Name, condition.Type, string(condition.Status))
		}
		for _, row := range r.Rows {
			if !row.Status.Settled() {
				gauge(statusDesc, 1, r.Namespace, r.Name, row.Service,
					row.OperatorNamespace, string(row.Status), row.Reason)
				gauge(sinceDesc, float64(row.Since.Unix()), r.Namespace, r.Name, row.Service)
			}
		}
	}
	for namespace, down := range odlmDown {
		gauge(odlmDesc, oneIf(!down), namespace)
	}
	c.durations.Collect(out)
}
