package controller

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/opreqstatus/opreq-status/internal/announce"
	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/metrics"
	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/wake"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/writer"
	"github.com/opreqstatus/opreq-status/pkg/events"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// Name is the source of our Events, and the name of our lease.
const Name = "opreq-status"

// These limit the memory that one request can cost.
const mostOperands, mostWatches = 500, 300

// Options are the controller's flags.
type Options struct {
	Diagnosis          diagnose.Options
	Namespaces         []string
	WriteConditions    bool
	SubscriptionEvents bool
	Logs               bool
	MaxHold            time.Duration
	ReportInterval     time.Duration
	RepeatWarnings     time.Duration
}

// Setup adds the controller to a manager. The watches start at once, so that a
// standby is warm. All that writes waits for the lease.
func Setup(ctx context.Context, mgr manager.Manager, options Options, log *report.Log) error {
	queue := priorityqueue.New[watchers.Subject](Name)
	// A change that touches a thousand requests must not hold up one that touches one.
	enqueue := func(subjects []watchers.Subject) {
		queue.AddWithOpts(priorityqueue.AddOpts{Priority: new(-len(subjects))}, subjects...)
	}
	required := options.requiredKinds()
	cluster, err := live.New(ctx, mgr.GetConfig(), live.Options{
		Namespaces: options.Namespaces, ClusterWide: len(options.Namespaces) == 0, Required: required, Wake: enqueue,
		MostWatches: mostWatches,
	})
	if err != nil {
		return err
	}
	r, err := newReconciler(mgr, cluster, options, log)
	if err != nil {
		return err
	}
	r.tidySoon = func() { queue.AddAfter(tidying, 2*time.Second) }
	options.follow(cluster, enqueue)
	readiness := &readiness{
		cluster:     cluster,
		kinds:       required,
		optional:    options.optionalKinds(),
		namespaces:  options.scopes(),
		subjectKind: options.subjectKind(),
	}
	go readiness.logUntilReady(ctx)
	go logOutages(ctx, cluster)

	_, err = controller.NewTyped(Name, mgr, controller.TypedOptions[watchers.Subject]{
		Reconciler: r,
		NewQueue: func(
			string,
			workqueue.TypedRateLimiter[watchers.Subject],
		) workqueue.TypedRateLimitingInterface[watchers.Subject] {
			return queue
		},
	})
	return errors.Join(err,
		ctrlmetrics.Registry.Register(r.metrics),
		mgr.AddReadyzCheck("watches", readiness.check),
		mgr.Add(manager.RunnableFunc(func(leading context.Context) error {
			// Only the leader has our metrics, so that no series is doubled.
			if err := ctrlmetrics.Registry.Register(metrics.Self{
				Watches:       cluster.Health,
				DroppedEvents: r.sender.Dropped,
				WarmedUp:      options.warmUp(readiness),
			}); err != nil {
				return err
			}
			r.runOutlets(logr.NewContext(leading, mgr.GetLogger()), options.ReportInterval)
			return nil
		})),
	)
}

func newReconciler(mgr manager.Manager, cluster *live.Cluster, options Options, log *report.Log) (*reconciler, error) {
	eventClient, err := typedcorev1.NewForConfig(mgr.GetConfig())
	if err != nil {
		return nil, err
	}
	options.Diagnosis.Watching = true
	options.Diagnosis.BriefFacts = true
	options.Diagnosis.MostOperands = mostOperands
	options.Diagnosis.Tenants = tenant.Apart
	if len(options.Namespaces) > 0 {
		options.Diagnosis.Tenants = tenant.ApartWhereSeen
	}
	r := &reconciler{
		cluster: cluster, log: log,
		announce: announce.Options{
			Repeat: options.RepeatWarnings,
			Brief:  options.Diagnosis.Grace / 2,
		},
		started:  time.Now(),
		sender:   events.NewSender(eventClient, Name),
		subjects: map[watchers.Subject]*subjectState{},
	}
	r.sender.Now = cluster.Clock.Now
	r.metrics = metrics.NewCollector(r.requestReports)
	if options.Logs {
		source, err := live.Logs(mgr.GetConfig())
		if err != nil {
			return nil, err
		}
		r.quoter = newQuoter(source, r.sender)
		options.Diagnosis.LogRepeats = r.quoter.repeats
	}
	r.diagnoser = diagnose.New(options.Diagnosis)
	if options.WriteConditions {
		statusClient, err := live.NewStatusClient(mgr.GetConfig())
		if err != nil {
			return nil, err
		}
		waker, err := wake.New(mgr.GetConfig(), lookOnce(cluster), options.Namespaces)
		if err != nil {
			return nil, err
		}
		r.writer = writer.New(statusClient.Store, waker, options.MaxHold)
	}
	return r, nil
}

// lookOnce reads the caches for a caller that no change should wake.
func lookOnce(cluster *live.Cluster) wake.Look {
	var mutex sync.Mutex
	return func(read func(*view.View)) {
		mutex.Lock()
		defer mutex.Unlock()
		self := watchers.Subject{Kind: "wake"}
		pass := cluster.Pass(self)
		read(&view.View{Source: pass})
		pass.Done()
		cluster.Pass(self).Done()
	}
}

func (r *reconciler) runOutlets(ctx context.Context, reportInterval time.Duration) {
	var running sync.WaitGroup
	defer running.Wait()
	// The sender stops after the quoter, which hands it the last Warnings.
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	running.Go(func() { r.sender.Run(sending) })
	running.Go(func() {
		defer stopSending()
		if r.quoter != nil {
			r.quoter.run(ctx)
		}
		<-ctx.Done()
	})
	if r.writer != nil {
		running.Go(func() { r.writer.Run(ctx) })
	}
	// With an interval of zero there is no tick.
	for ticks := time.Tick(reportInterval); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-ticks:
			r.log.Unfinished(r.requestReports(), r.cluster.Clock.At(now))
		}
	}
}

// warmUp begins when the manager leads.
// It ends once a fault that was there before has had the time to be reported again, even with no stored conditions.
func (o Options) warmUp(readiness *readiness) (over func() bool) {
	leading := time.Now()
	return func() bool {
		ready := readiness.firstReady()
		return !ready.IsZero() && time.Since(when.Latest(leading, ready)) > o.Diagnosis.Grace+o.Diagnosis.ErrorAfter
	}
}

// scopes are the namespaces to watch, where "" is all.
func (o Options) scopes() []string {
	if len(o.Namespaces) == 0 {
		return []string{""}
	}
	return o.Namespaces
}

func (o Options) requiredKinds() []schema.GroupVersionKind {
	switch {
	case o.SubscriptionEvents:
		return live.OLMKinds
	case o.Diagnosis.Installer == demand.OLM:
		return slices.Concat(live.ODLMKinds, live.OLMKinds)
	default:
		return live.ODLMKinds
	}
}

// optionalKinds must be loaded too, if the cluster serves them.
func (o Options) optionalKinds() []schema.GroupVersionKind {
	if o.Diagnosis.Installer == demand.Detect && !o.SubscriptionEvents {
		return slices.Clone(live.OLMKinds)
	}
	return nil
}

// subjectKind is the kind without which the manager has nothing to do.
func (o Options) subjectKind() schema.GroupVersionKind {
	if o.SubscriptionEvents {
		return view.SubscriptionKind
	}
	return view.RequestKind
}

func (o Options) follow(cluster *live.Cluster, enqueue func([]watchers.Subject)) {
	kinds := slices.Concat(live.ODLMKinds, live.OLMKinds, []schema.GroupVersionKind{view.DeploymentKind})
	if o.Diagnosis.Installer == demand.Helm {
		kinds = live.ODLMKinds
	}
	for _, kind := range kinds {
		var changed func(namespace, name string)
		if kind == view.RequestKind || kind == o.subjectKind() {
			changed = func(namespace, name string) {
				enqueue([]watchers.Subject{{Kind: kind.Kind, Namespace: namespace, Name: name}})
			}
		}
		for _, namespace := range o.scopes() {
			cluster.Follow(kind, namespace, changed)
		}
	}
}
