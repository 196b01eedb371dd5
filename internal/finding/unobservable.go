package finding

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// DuringOutage returns the finding that says that a result cannot be trusted.
// Its culprit is the subject, because no other object is known to be at fault.
func DuringOutage(result Result, kind schema.GroupVersionKind, subject metav1.Object) *Finding {
	f := New(conditions.ReasonNotObservable, RefOf(kind, subject),
		"The current state is not known, because %s.", result.Outage)
	f.Stage = hiddenStage(result)
	return f.withAdviceOn(result.Outage)
}

// withAdviceOn replaces the advice about permissions, flags and files where none of those would help.
func (f *Finding) withAdviceOn(gap *view.Gap) *Finding {
	switch gap.Obstacle {
	case view.Unavailable:
		return f.In(reasons.APIError)
	case view.NotCollected:
		return f.In(reasons.NotCollected)
	case view.NotServed:
		return f.In(reasons.APINotServed)
	case view.OtherTenant:
		return f.In(reasons.OtherTenant)
	case view.OverLimit:
		return f.In(reasons.OverLimit)
	case view.Forbidden:
		if !view.HasOwnType(gap.Kind) {
			return f.In(reasons.OperandForbidden)
		}
		return f
	case view.Unreadable:
		return f.In(reasons.InvalidObject)
	default:
		return f
	}
}

func hiddenStage(result Result) reasons.Stage {
	kind := result.Outage.Kind
	switch {
	case result.Details.OperandOf != "", kind == view.ConfigKind.GroupKind():
		return reasons.Operand
	case kind == view.CSVKind.GroupKind(), kind == view.DeploymentKind.GroupKind(), kind == view.PodKind.GroupKind():
		return reasons.CSV
	case kind == view.InstallPlanKind.GroupKind():
		return reasons.Plan
	default:
		return reasons.Subscription
	}
}

// AffectedBy marks the results as depending on objects that could not be read.
func AffectedBy(unseen view.Unseen, results []Result) []Result {
	for i := range results {
		results[i].Unseen = results[i].And(unseen)
	}
	return results
}

// Unobservable says what is known, and that the rest cannot be seen.
// Evidence, if any, is a sentence about what the visible objects suggest.
func Unobservable(known *Finding, gap *view.Gap, evidence string) *Finding {
	f := New(conditions.ReasonNotObservable, known.Culprit,
		"%s More is not known, because %s. %s", known.Message, gap, evidence)
	f.Stage = known.Stage
	f.Since = known.Since
	f.NotBefore = known.NotBefore
	f.Unread = gap
	return f.withAdviceOn(gap)
}

// installKinds are all that explain an install in its own namespace, so that one more file is enough.
var installKinds = []schema.GroupVersionKind{
	view.SubscriptionKind, view.InstallPlanKind, view.CSVKind, view.OperatorGroupKind,
	view.CatalogKind, view.DeploymentKind, view.PodKind, view.EventKind,
}

// ToCollect returns the resources, as kubectl takes them, that would close a gap of the input.
func ToCollect(gap *view.Gap) string {
	var resources []string
	for _, kind := range installKinds {
		resources = append(resources, view.Resource(kind.GroupKind()))
	}
	if missing := view.Resource(gap.Kind); !slices.Contains(resources, missing) {
		return missing
	}
	return strings.Join(resources, ",")
}
