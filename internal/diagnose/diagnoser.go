package diagnose

import (
	"slices"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// Options are the settings of a Diagnoser.
type Options struct {
	Grace, ErrorAfter, StallAfter time.Duration
	ClusterOperatorNamespace      string
	DocsBaseURL                   string
	WithoutOLM                    bool
	// Watching dates an undated cause from its first sight. A single look dates it from its objects' creation.
	Watching bool
	// GuessedNow names every cause at once, because now may be far too early. Statuses keep their patience.
	GuessedNow bool
}

// DefaultOptions are those of the flags.
func DefaultOptions() Options {
	return Options{
		Grace: 30 * time.Second, ErrorAfter: 5 * time.Minute, StallAfter: 30 * time.Minute,
		ClusterOperatorNamespace: "openshift-operators",
	}
}

// Diagnoser makes reports. It is not safe for concurrent use.
type Diagnoser struct {
	options Options
	shared  map[types.NamespacedName]sharedOperator
}

// sharedOperator lets a thousand requests use one diagnosis of their Subscription.
type sharedOperator struct {
	operator
	receipt view.Receipt
}

// The Subscriptions that have come and gone are forgotten when there are this many.
const maxShared = 10000

// New returns a Diagnoser. All the views that it is given must be of one cluster or dump.
func New(options Options) *Diagnoser {
	return &Diagnoser{options: options, shared: map[types.NamespacedName]sharedOperator{}}
}

// Request reports on a request. The previous report may be nil. While
// something that it needs is loading, it returns nil: the previous one stands.
func (d *Diagnoser) Request(v *view.View, request *odlm.Request, previous *Report, now time.Time) *Report {
	verdicts, debts := (&requestCheck{Diagnoser: d, view: v, request: request}).run()
	if v.Loading() {
		return nil
	}
	if previous != nil && previous.UID != request.UID {
		previous = nil
	}
	stored := request.Status.Stored.Ours()
	report := d.report(view.RequestKind, request, withHiddenOperands(verdicts, previous), previous, stored, now)
	report.Debts = debts
	report.Conditions = fold(report, d.options.WithoutOLM)
	d.stamp(report, previous, stored, now)
	return report
}

// Subscription is like Request for a plain Subscription. The report has one row and no conditions.
func (d *Diagnoser) Subscription(v *view.View, sub *olm.Subscription, previous *Report, now time.Time) *Report {
	only := d.operator(v, sub).verdict
	if v.Loading() {
		return nil
	}
	if previous != nil && previous.UID != sub.UID {
		previous = nil
	}
	only.service = sub.Name
	report := d.report(view.SubscriptionKind, sub, []verdict{only}, previous, nil, now)
	report.Rows[0].Namespace = report.Namespace
	return report
}

func (d *Diagnoser) report(kind schema.GroupVersionKind, subject metav1.Object, verdicts []verdict, previous *Report, stored []metav1.Condition, now time.Time) *Report {
	report := &Report{
		Namespace: text.Clean(subject.GetNamespace()), Name: text.Clean(subject.GetName()),
		UID: subject.GetUID(), ResourceVersion: subject.GetResourceVersion(),
		Generation: subject.GetGeneration(), Created: subject.GetCreationTimestamp().Time,
		Rows: make([]*Row, 0, len(verdicts)),
	}
	if previous != nil {
		stored = nil
	}
	const longestService = 400
	for _, verdict := range verdicts {
		verdict.service = text.Cut(text.Clean(verdict.service), longestService)
		clock := rowClock{Options: &d.options, now: now, previous: previous.Row(verdict.service), stored: stored, created: report.Created}
		var row *Row
		if verdict.outage == nil {
			row = clock.settle(verdict)
		} else {
			row = clock.duringOutage(verdict, culpritOf(kind, subject))
		}
		report.Recheck = when.Earliest(report.Recheck, clock.recheck)
		// A request may name a service twice, even of two registries. The worse row stands.
		if i := slices.IndexFunc(report.Rows, func(r *Row) bool { return r.Service == row.Service }); i < 0 {
			report.Rows = append(report.Rows, row)
		} else if Compare(row, report.Rows[i]) < 0 {
			report.Rows[i] = row
		}
	}
	slices.SortFunc(report.Rows, Compare)
	if previous != nil && report.Provisional() {
		report.Generation = previous.Generation
	}
	return report
}

func (d *Diagnoser) operator(v *view.View, sub *olm.Subscription) operator {
	key := types.NamespacedName{Namespace: sub.Namespace, Name: sub.Name}
	if shared, ok := d.shared[key]; ok && v.Source.Reuse(shared.receipt) {
		return shared.operator
	}
	var shared sharedOperator
	shared.receipt = v.Source.Record(func() {
		outage := v.Outage(func() { shared.operator = gather(v, sub).diagnose() })
		shared.outage = outage
	})
	if len(d.shared) >= maxShared {
		clear(d.shared)
	}
	if !v.Loading() {
		d.shared[key] = shared
	}
	return shared.operator
}
