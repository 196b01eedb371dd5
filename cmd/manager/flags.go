package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/opreqstatus/opreq-status/internal/controller"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/flags"
)

type settings struct {
	kubeconfig      string
	metricsAddress  string
	metricsSecure   bool
	metricsCertPath string
	probeAddress    string
	pprofAddress    string
	lease           lease
	logFormat       string
	version         bool
	controller      controller.Options
}

func parseFlags(args []string) (settings, error) {
	var s settings
	var diagnosis flags.Diagnosis
	c := &s.controller
	set := pflag.NewFlagSet("manager", pflag.ExitOnError)
	diagnosis.Bind(set)
	set.StringVar(&s.kubeconfig, "kubeconfig", "",
		"The kubeconfig `file`; by default $KUBECONFIG, ~/.kube/config, or the pod's ServiceAccount")
	set.StringVar(&s.metricsAddress, "metrics-bind-address", "0",
		"The `address` of the metrics endpoint, such as :8443; 0 turns it off")
	set.BoolVar(&s.metricsSecure, "metrics-secure", true, "Serve metrics over HTTPS, to authorized clients only")
	set.StringVar(&s.metricsCertPath, "metrics-cert-path", "",
		"A `folder` with tls.crt and tls.key for the metrics; by default a self-signed pair")
	set.StringVar(&s.probeAddress, "health-probe-bind-address", ":8081",
		"The `address` of /healthz and /readyz; 0 turns them off")
	set.StringVar(&s.pprofAddress, "pprof-bind-address", "0",
		"The `address` of Go's profiler, which has no authentication; 0 turns it off")
	s.lease.bind(set)
	set.StringVar(&s.logFormat, "log-format", "text",
		"The log's `format`: text, with tables, or json, with a record for each row")
	set.BoolVar(&s.version, "version", false, "Print the build and exit")
	set.StringSliceVar(&c.Namespaces, "namespaces", nil,
		"Watch only these `namespaces`, separated by commas; by default all")
	set.BoolVar(&c.WriteConditions, "write-conditions", true,
		"If false, no conditions are written. Events, logs and metrics continue")
	set.BoolVar(&c.SubscriptionEvents, "subscription-events", false,
		"Also send the Events to every Subscription, with or without ODLM")
	set.BoolVar(&c.Logs, "logs", false,
		"Quote the deciding line of a log in each Warning; needs permission to get pods/log")
	set.DurationVar(&c.MaxHold, "max-hold", 2*time.Minute,
		"The longest that a write of conditions waits for a moment when ODLM is idle. "+
			"It does not limit the wait for an update that ODLM could lose for good; 0 never waits")
	set.DurationVar(&c.ReportInterval, "report-interval", time.Minute,
		"How often to log the table of all unfinished requests; 0 turns it off")
	set.DurationVar(&c.RepeatWarnings, "repeat-warnings", 30*time.Minute,
		"About how often a Warning whose cause remains is sent again; keep it below the API server's --event-ttl")
	err := set.Parse(args)
	if err != nil {
		return s, err
	}
	if set.NArg() > 0 {
		return s, fmt.Errorf("unexpected argument %q: write a flag's value as --flag=value", set.Arg(0))
	}
	c.Diagnosis, err = diagnosis.Options()
	if err != nil {
		return s, err
	}
	slices.Sort(c.Namespaces)
	c.Namespaces = slices.Compact(c.Namespaces)
	return s, s.check()
}

func (s settings) check() error {
	c := s.controller
	for _, namespace := range c.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("--namespaces: %q is not the name of a namespace", namespace)
		}
	}
	switch {
	case s.logFormat != "text" && s.logFormat != "json":
		return fmt.Errorf("--log-format must be text or json, not %q", s.logFormat)
	case c.MaxHold < 0 || c.ReportInterval < 0:
		return errors.New("--max-hold and --report-interval cannot be negative")
	case c.RepeatWarnings < time.Second:
		return errors.New("--repeat-warnings must be at least 1s")
	case c.SubscriptionEvents && c.Diagnosis.Installer == demand.Helm:
		return errors.New("--subscription-events needs OLM, and --olm is false")
	default:
		return s.lease.check()
	}
}
