package olm

import (
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// addUpgrade makes the result of a running operator show an upgrade that OLM has not begun yet.
func (in *subject) addUpgrade(result *finding.Result) {
	head := in.ChannelHead(in.Sub.Spec.Channel).SoFar()
	if due := in.upgradeDue(head); due != nil {
		result.Finding = due
		result.Upgrading = true
		result.Details.WantedVersion = head.Version().String()
	}
	result.UpToDate = head != nil && !result.Upgrading && !in.Workload.RollingOut()
	// Without the head, only the channel's number tells that another version is wanted.
	result.HeadUnknown = head == nil
	if head != nil || in.Sub.Generation == 1 || install.VersionOf(in.CSV) == "" ||
		!view.ChannelExcludes(in.Sub.Spec.Channel, in.CSV.Spec.Version.Version) {
		return
	}
	if changed := view.SpecChanged(in.Sub); changed.After(when.Of(in.CSV.Status.LastTransitionTime)) {
		result.ChannelChanged = changed
	} else if in.Sub.Generation > 1 && in.Condition(olm.SubscriptionBundleUnpacking) != nil {
		result.Finding = in.unpacking().WithNotBefore(in.LastChange())
		result.Upgrading = true
	}
}

func (in *subject) unpacking() *finding.Finding {
	return finding.New(conditions.ReasonBundleUnpacking, in.SubRef(),
		"OLM is unpacking bundles for namespace %s.", in.Sub.Namespace)
}

// upgradeDue returns the step of an upgrade that OLM has not begun yet, or nil.
func (in *subject) upgradeDue(head *view.Channel) *finding.Finding {
	if head == nil || head.Head == in.CSVName || install.VersionOf(in.CSV) == "" ||
		!head.NewerThan(in.CSV.Spec.Version.Version) {
		return nil
	}
	catalog := in.QuietOwnCatalog().SoFar()
	changed := when.Latest(in.LastChange(), install.CatalogStarted(catalog))
	if in.Condition(olm.SubscriptionBundleUnpacking) != nil {
		return in.unpacking().WithNotBefore(changed)
	}
	waiting := finding.New(conditions.ReasonResolving, in.SubRef(),
		"Subscription %s waits for OLM to plan the upgrade to %s.", in.Sub.Name, head.Head).WithNotBefore(changed)
	if in.Sub.Status.State != olm.SubscriptionStateAtLatest || in.Condition(olm.SubscriptionResolutionFailed) != nil {
		return waiting
	}
	return finding.New(conditions.ReasonNoUpgradePath, in.SubRef(),
		"The newest version in channel %s is %s, but OLM finds no upgrade to it from %s.",
		head.Name, head.Head, in.CSVName).
		WithNotBefore(changed).WithFallback(waiting)
}

// AwaitingOLM is the step of an operator whose Subscription was seen to change its channel,
// while the channel's head is not known.
func AwaitingOLM(result finding.Result) *finding.Finding {
	sub := result.Site.Subscription
	return finding.New(conditions.ReasonResolving, finding.RefOf(view.SubscriptionKind, sub),
		"Subscription %s has moved to channel %s, and waits for OLM.", sub.Name, sub.Spec.Channel)
}
