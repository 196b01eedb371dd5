// The manager puts the root cause of a stuck install on its OperandRequest.
package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/go-logr/logr"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/opreqstatus/opreq-status/internal/controller"
	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/version"
)

func main() {
	s, err := parseFlags(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
	if s.version {
		fmt.Println(version.String())
		return
	}
	if os.Getenv("GOGC") == "" {
		// The manager is idle nearly always, so it saves memory at the cost of more collections.
		debug.SetGCPercent(30)
	}
	logger, tables := logs(s.logFormat)
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)
	if err := run(s, logger, tables); err != nil {
		logger.Error(err, "Stopping")
		os.Exit(1)
	}
}

func logs(format string) (logr.Logger, *report.Log) {
	options := &slog.HandlerOptions{ReplaceAttr: maskSecrets}
	if format == "json" {
		handler := slog.NewJSONHandler(os.Stderr, options)
		return logr.FromSlogHandler(handler), report.NewLog(os.Stderr, slog.New(handler))
	}
	return logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, options)), report.NewLog(os.Stderr, nil)
}

// maskSecrets covers the errors of the API server and its webhooks, which come from no object.
func maskSecrets(_ []string, attr slog.Attr) slog.Attr {
	if _, isError := attr.Value.Any().(error); isError || attr.Value.Kind() == slog.KindString {
		return slog.String(attr.Key, text.Mask(attr.Value.String()))
	}
	return attr
}

func run(s settings, logger logr.Logger, tables *report.Log) error {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = s.kubeconfig
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil)
	config, err := kubeconfig.ClientConfig()
	if err != nil {
		return fmt.Errorf("cannot load the kubeconfig: %w", err)
	}
	// A few workers bound our load, and the server's priority and fairness does the rest.
	config.QPS = -1
	config.UserAgent = controller.Name + "/" + version.Release()
	if s.lease.namespace == "" {
		s.lease.namespace, _, err = kubeconfig.Namespace()
		if err != nil {
			return err
		}
	}
	lock, err := s.lease.lock(config)
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Metrics:                             metricsOptions(s),
		HealthProbeBindAddress:              s.probeAddress,
		PprofBindAddress:                    s.pprofAddress,
		LeaderElection:                      s.lease.enabled,
		LeaderElectionID:                    controller.Name,
		LeaderElectionResourceLockInterface: lock,
		LeaseDuration:                       &s.lease.duration,
		RenewDeadline:                       &s.lease.renewDeadline,
		RetryPeriod:                         &s.lease.retry,
		LeaderElectionReleaseOnCancel:       true,
	})
	if err != nil {
		return err
	}
	logger.Info("Starting", "version", version.String(), "server", config.Host)
	ctx := logr.NewContext(ctrl.SetupSignalHandler(), logger)
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping),
		controller.Setup(ctx, mgr, s.controller, tables)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func metricsOptions(s settings) metricsserver.Options {
	options := metricsserver.Options{
		BindAddress:   s.metricsAddress,
		SecureServing: s.metricsSecure,
		CertDir:       s.metricsCertPath,
	}
	if s.metricsSecure {
		options.FilterProvider = filters.WithAuthenticationAndAuthorization
		// A scraper does not need HTTP/2, which is open to rapid-reset attacks.
		options.TLSOpts = []func(*tls.Config){func(c *tls.Config) { c.NextProtos = []string{"http/1.1"} }}
	}
	return options
}
