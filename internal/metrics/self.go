package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

var (
	watchDesc = prometheus.NewDesc("opreq_watch_up",
		"0 if a watch of the resource has failed for 30 seconds, and otherwise 1.",
		[]string{"resource"}, nil)
	droppedDesc = prometheus.NewDesc("opreq_events_dropped_total",
		"Events that were given up and never reached the API server.",
		[]string{"type"}, nil)
	warmDesc = prometheus.NewDesc("opreq_warmed_up",
		"0 after a start, until a fault that was there before has had the time to be reported again, and then 1.",
		nil, nil)
)

// Self is a prometheus.Collector of the manager's own health.
type Self struct {
	Watches       func() map[schema.GroupKind]error
	DroppedEvents func() (warnings, normal int)
	WarmedUp      func() bool
}

// Describe implements prometheus.Collector.
func (Self) Describe(out chan<- *prometheus.Desc) {
	out <- watchDesc
	out <- droppedDesc
	out <- warmDesc
}

// Collect implements prometheus.Collector.
func (s Self) Collect(out chan<- prometheus.Metric) {
	// Users write the kinds, so two of them can differ only in case and share a label.
	down := map[string]bool{}
	for kind, err := range s.Watches() {
		resource := text.Clean(view.Resource(kind))
		down[resource] = down[resource] || err != nil
	}
	for resource, isDown := range down {
		out <- prometheus.MustNewConstMetric(watchDesc, prometheus.GaugeValue, oneIf(!isDown), resource)
	}
	out <- prometheus.MustNewConstMetric(warmDesc, prometheus.GaugeValue, oneIf(s.WarmedUp()))
	warnings, normal := s.DroppedEvents()
	out <- prometheus.MustNewConstMetric(droppedDesc, prometheus.CounterValue,
		float64(warnings), corev1.EventTypeWarning)
	out <- prometheus.MustNewConstMetric(droppedDesc, prometheus.CounterValue, float64(normal), corev1.EventTypeNormal)
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
