package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/opreqstatus/opreq-status/internal/controller"
)

// lease is the flags of leader election.
// The leader rides out a minute with no API server, and releases the lease when it is stopped.
type lease struct {
	enabled                        bool
	namespace                      string
	duration, renewDeadline, retry time.Duration
}

func (l *lease) bind(set *pflag.FlagSet) {
	set.BoolVar(&l.enabled, "leader-elect", false, "Act only while holding the lease")
	set.StringVar(&l.namespace, "leader-election-namespace", "",
		"The `namespace` of the lease; by default the pod's, or the kubeconfig's")
	set.DurationVar(&l.duration, "leader-elect-lease-duration", 2*time.Minute,
		"How long another manager waits for a lease that was not released")
	set.DurationVar(&l.renewDeadline, "leader-elect-renew-deadline", 100*time.Second,
		"How long the leader tries to renew the lease before it exits")
	set.DurationVar(&l.retry, "leader-elect-retry-period", 2*time.Second,
		"The wait between two tries to take or renew the lease")
}

func (l lease) check() error {
	if l.retry <= 0 || l.renewDeadline <= time.Duration(leaderelection.JitterFactor*float64(l.retry)) ||
		l.duration <= l.renewDeadline {
		return errors.New("--leader-elect-lease-duration must be longer than --leader-elect-renew-deadline, " +
			"and that more than 1.2 times --leader-elect-retry-period, which must be above 0")
	}
	return nil
}

// lock limits each call by itself.
// By default one call that hangs takes half of the deadline, and could outlast the pod's grace period.
func (l lease) lock(config *rest.Config) (resourcelock.Interface, error) {
	const longestCall = 15 * time.Second
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	identity := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())}
	return resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, l.namespace,
		controller.Name, identity, config, min(l.renewDeadline, 2*longestCall))
}
