package diagnose

import (
	"slices"
	"time"
	"unique"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/checks"
	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/logs"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// Options are the settings of a Diagnoser.
type Options struct {
	checks.Options
	Grace, ErrorAfter, StallAfter time.Duration
	DocsBaseURL                   string
	// Watching dates an undated cause from its first sight. A single look dates it from its objects' creation.
	Watching bool
	// BriefFacts is for the manager, which only tells whether there is a repair. See install.FactsFor.
	BriefFacts bool
	// GuessedNow names every cause at once, because now may be far too early. Statuses keep their patience.
	GuessedNow bool
	// ForSurvey has each report list the objects that its rows are about.
	ForSurvey bool
	// LogRepeats, if set, tells whether a log ends with one error again and again. It need not know at once.
	LogRepeats func(logs.Query) (repeats, known bool)
}

// DefaultOptions are those of the flags.
func DefaultOptions() Options {
	return Options{
		Grace: 30 * time.Second, ErrorAfter: 5 * time.Minute, StallAfter: 30 * time.Minute,
		Options: checks.Options{Options: demand.Options{ClusterOperatorNamespace: "openshift-operators"}},
	}
}

// Diagnoser makes reports. It is not safe for concurrent use.
type Diagnoser struct {
	options Options
	checker *checks.Checker
	settled settledRows
}

// New returns a Diagnoser. All the views that it is given must be of one cluster or dump.
func New(options Options) *Diagnoser {
	return &Diagnoser{options: options, checker: checks.New(options.Options), settled: settledRows{}}
}

// DropStale frees what is kept for objects that have changed or gone. A caller that lives long must call it.
func (d *Diagnoser) DropStale() {
	d.checker.DropStale()
	d.settled.dropUnused()
}

// Request reports on a request. The previous report may be nil. While
// something that it needs is loading, it returns nil: the previous one remains valid.
func (d *Diagnoser) Request(v *view.View, request *odlm.Request, previous *Report, now time.Time) *Report {
	var answer checks.Answer
	v.Now = now
	recheck := d.look(v, request, func() { answer = d.checker.Request(v, request) })
	if v.Loading() {
		return nil
	}
	if previous != nil && previous.UID != request.UID {
		previous = nil
	}
	stored := request.Status.Stored.Ours()
	report := d.report(v, view.RequestKind, request, answer.Results, previous, stored, now)
	if v.Loading() {
		return nil
	}
	report.PendingUpdates = answer.PendingUpdates
	report.ODLMHasNoPod = answer.ODLMHasNoPod
	report.Phase = text.Clean(request.Status.Phase)
	report.Deleting = request.DeletionTimestamp != nil
	report.Controllers = answer.Controllers
	report.Recheck = when.Earliest(report.Recheck, recheck)
	report.Conditions = fold(report)
	// Requests that share a fault then share its long messages too.
	for i := range report.Conditions {
		report.Conditions[i].Message = unique.Make(report.Conditions[i].Message).Value()
	}
	d.stamp(report, previous, stored, now)
	return report
}

// look keeps the checks to the subject's tenant. It returns when time alone would change their answer.
func (d *Diagnoser) look(v *view.View, subject metav1.Object, check func()) (recheck time.Time) {
	if d.options.Tenants == tenant.Together {
		return v.Until(check)
	}
	v.Fenced(d.options.Tenants.Of(v, subject.GetNamespace()), func() { recheck = v.Until(check) })
	return recheck
}

// Outline returns the objects behind a request.
func (d *Diagnoser) Outline(v *view.View, request *odlm.Request) []*checks.Node {
	return d.checker.Outline(v, request)
}

// Operators returns the Deployments of a request's operators.
func (d *Diagnoser) Operators(v *view.View, request *odlm.Request) *workload.Deployments {
	return d.checker.Operators(v, request)
}

// ObjectOutline returns the objects below any object.
func (d *Diagnoser) ObjectOutline(v *view.View, resource odlm.Resource, object *view.Operand) []*checks.Node {
	return d.checker.ObjectOutline(v, resource, object)
}

// Subscription is like Request for a plain Subscription. The report has one row and no conditions.
func (d *Diagnoser) Subscription(v *view.View, sub *olm.Subscription, previous *Report, now time.Time) *Report {
	report := d.single(v, view.SubscriptionKind, sub,
		func() []finding.Result { return []finding.Result{d.checker.Subscription(v, sub)} }, previous, now)
	if report != nil {
		report.Rows[0].Namespace = report.Namespace
	}
	return report
}

// Object is like Subscription, for an object of any other kind.
func (d *Diagnoser) Object(
	v *view.View,
	resource odlm.Resource,
	object *view.Operand,
	previous *Report,
	now time.Time,
) *Report {
	subject := object.ObjectMeta
	subject.Namespace = resource.Namespace
	subject.Name = resource.Name
	return d.single(v, resource.GroupVersionKind(), &subject,
		func() []finding.Result { return d.checker.Object(v, resource, object) }, previous, now)
}

func (d *Diagnoser) single(
	v *view.View,
	kind schema.GroupVersionKind,
	subject metav1.Object,
	check func() []finding.Result,
	previous *Report,
	now time.Time,
) *Report {
	var results []finding.Result
	v.Now = now
	recheck := d.look(v, subject, func() { results = check() })
	if v.Loading() {
		return nil
	}
	if previous != nil && previous.UID != subject.GetUID() {
		previous = nil
	}
	report := d.report(v, kind, subject, results, previous, nil, now)
	if v.Loading() {
		return nil
	}
	report.Recheck = when.Earliest(report.Recheck, recheck)
	return report
}

func (d *Diagnoser) report(
	v *view.View,
	kind schema.GroupVersionKind,
	subject metav1.Object,
	checked []finding.Result,
	previous *Report,
	stored []metav1.Condition,
	now time.Time,
) *Report {
	results := withHiddenOperands(checked, previous)
	report := &Report{
		Group: kind.Group, Kind: text.Clean(kind.Kind),
		Namespace: text.Clean(subject.GetNamespace()), Name: text.Clean(subject.GetName()),
		UID: subject.GetUID(), ResourceVersion: subject.GetResourceVersion(),
		Generation: subject.GetGeneration(), Created: subject.GetCreationTimestamp().Time,
		Rows: make([]*Row, 0, len(results)),
	}
	if previous != nil {
		stored = nil
	}
	const longestService = 400
	inTenant := d.options.Tenants.Of(v, subject.GetNamespace())
	var spare *Row
	for _, result := range results {
		result.Service = text.Cut(text.Clean(result.Service), longestService)
		clock := rowClock{
			Options:  &d.options,
			now:      now,
			service:  result.Service,
			previous: previous.Row(result.Service),
			stored:   stored,
			created:  report.Created,
			view:     v,
			inTenant: inTenant,
			spare:    spare,
		}
		spare = nil
		var row *Row
		if result.Outage == nil {
			built := clock.buildRow(result.Proven())
			row = d.settled.share(kind, built)
			if row != built {
				spare = built
			}
		} else {
			row = clock.duringOutage(result, finding.DuringOutage(result, kind, subject))
		}
		report.Recheck = when.Earliest(report.Recheck, clock.recheck)
		// A request may name a service twice, even of two registries. The worse row is kept.
		if i := slices.IndexFunc(report.Rows, func(r *Row) bool { return r.Service == row.Service }); i < 0 {
			report.Rows = append(report.Rows, row)
		} else if Compare(row, report.Rows[i]) < 0 {
			report.Rows[i] = row
		}
	}
	slices.SortFunc(report.Rows, Compare)
	if d.options.ForSurvey {
		report.covers = covered(checked)
	}
	if previous != nil && report.Provisional() {
		report.Generation = previous.Generation
	}
	return report
}
