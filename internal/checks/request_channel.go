package checks

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// subscribedOperator adds to a Subscription's shared result what this request asks of it.
func (s *service) subscribedOperator(site *finding.Site) olmchecks.Verdict {
	sub := s.subscription()
	s.operator = s.sharedOperator(s.view, sub)
	result := s.operator
	site.Subscription, site.Deployment, site.GlobalNamespace = result.Site.Subscription, result.Site.Deployment, result.Site.GlobalNamespace
	result.Site = site
	f := finding.First(s, channelChecks())
	switch {
	case f == nil && result.Upgrading && result.Install.Steady() && sub.Generation > 1 && view.SpecChanged(sub).IsZero():
		// Only ODLM's newest condition dates a change of channel.
		result.Finding = result.Each(func(f *finding.Finding) { f.NotBefore = when.Latest(f.NotBefore, s.request.Status.LastCondition) })
		return result
	case f == nil:
		return result
	case f.Is(conditions.ReasonRequestNotReconciled):
		result.Upgrading = result.Upgrading || (result.Running && !s.runsHeadOfNewChannel())
	case !f.Is(conditions.ReasonChannelConflict):
		// ODLM skips the operands of an entry for which it finds no channel.
		result.Running, result.OperandBlocker = result.Running && s.wasServed(), f
	}
	result.Finding = f
	return result
}

func (s *service) subscription() *olm.Subscription { return s.subscriptions[0] }

// recordedChannel is what ODLM last noted on the Subscription for this request. It is empty if ODLM found no channel.
func (s *service) recordedChannel() (channel string, recorded bool) {
	channel, recorded = s.subscription().Annotations[s.request.ChannelAnnotation(s.operand.Name)]
	return channel, recorded
}

// wasServed reports whether the version that runs is one that this request has asked for, now or earlier.
func (s *service) wasServed() bool {
	_, recorded := s.recordedChannel()
	return recorded || channelAccepted(s) || s.request.ServedByFirstVersion(s.subscription())
}

// meanwhile is what a row shows until a fault of its channel or catalog is reported.
func (s *service) untilReported() *finding.Finding {
	switch {
	case len(s.subscriptions) != 1:
		return s.waitingForSubscription()
	case s.wasServed():
		return s.operator.Finding
	default:
		return s.waitingForODLM()
	}
}

// odlmAcceptsAnyChannel is for ODLM 1.x and a Subscription that it may not move. ODLM 4 records the request there, or fails the member.
func odlmAcceptsAnyChannel(s *service) bool {
	_, recorded := s.recordedChannel()
	return !recorded && !odlm.Owns(s.subscription()) && s.request.Status.Member(s.operand.Name).Phase == odlm.MemberPhase{Operator: odlm.Running, Operand: odlm.Running}
}

func isUserManaged(s *service) bool { return s.entry.UserManaged }

// channelAccepted compares the channels itself, because ODLM's NoConflict condition has other causes too.
func channelAccepted(s *service) bool { return s.entry.Accepts(s.subscription().Spec.Channel) }

// odlmCannotUpdate reports whether ODLM has stopped at the entry for lack of a channel, and no fault of the operator matters more.
func odlmCannotUpdate(s *service) bool {
	if fault := s.operator.Reason.IsFault(); channelAccepted(s) {
		if fault || !s.request.Status.MayHaveFailed(s.operand.Name) || !packageKnown(s) {
			return false
		}
	} else if fault && !s.operator.Running {
		return false
	}
	return odlmFindsNoChannel(s)
}

func packageKnown(s *service) bool {
	manifests, _ := s.view.Packages(s.namespace, s.entry.PackageName)
	return len(manifests) > 0
}

func (s *service) channelConflict(object finding.Ref, who string) *finding.Finding {
	sub := s.subscription()
	return finding.New(conditions.ReasonChannelConflict, object, "The request needs channel %s, but Subscription %s/%s is on %s: %s.",
		s.entry.Channel, sub.Namespace, sub.Name, cmp.Or(sub.Spec.Channel, "the default channel"), who).WithNotBefore(s.lastChange())
}

func channelHeldByRequest(s *service) *finding.Finding {
	holder := s.channelHolder()
	if holder == nil {
		return nil
	}
	object := finding.RefOf(view.RequestKind, holder)
	return s.channelConflict(object, object.String()+" keeps it on that channel").WithFallback(s.waitingForODLM())
}

func channelHeldByPerson(s *service) *finding.Finding {
	if odlm.Owns(s.subscription()) {
		return nil
	}
	return s.channelConflict(finding.RefOf(view.SubscriptionKind, s.subscription()), "ODLM did not create it, and will not change it").WithFallback(s.waitingForODLM())
}

// catalogAtFault is true when ODLM cannot see the new channel because the operator's own catalog is down or gone.
func catalogAtFault(s *service) bool {
	return s.operator.Culprit.Kind == view.CatalogKind.Kind && s.wasServed()
}

// odlmRecordedNoChannel needs no PackageManifest.
func odlmRecordedNoChannel(s *service) *finding.Finding {
	if channel, recorded := s.recordedChannel(); !recorded || channel != "" || len(s.allowedOffers()) > 0 {
		return nil
	}
	return s.channelMissing("")
}

func channelChangeNotActedOn(s *service) *finding.Finding {
	channel, recorded := s.recordedChannel()
	if recorded && s.entry.Accepts(channel) {
		return nil
	}
	what := fmt.Sprintf("ODLM has not moved Subscription %s from channel %s to %s", s.subscription().Name, s.subscription().Spec.Channel, s.entry.Channel)
	waiting := finding.New(conditions.ReasonWaitingForODLM, s.requestCulprit(), "%s yet.", what).WithNotBefore(s.lastChange())
	f := finding.New(conditions.ReasonRequestNotReconciled, s.requestCulprit(), "%s. It has not acted on the change: it is down, or busy.", what).WithNotBefore(s.lastChange())
	if recorded {
		waiting.In(reasons.OldVersionServes).Stage = reasons.Subscription
		f.In(reasons.OldVersionServes)
	}
	if recorded && (s.operator.Reason.IsFault() || s.runsHeadOfNewChannel()) {
		waiting = s.operator.Finding
	}
	return f.WithFallback(waiting)
}

// runsHeadOfNewChannel reports whether moving the Subscription will change nothing.
func (s *service) runsHeadOfNewChannel() bool {
	// The shared install holds the view of the request that gathered it.
	in := *s.operator.Install
	in.View = s.view
	head := in.ChannelHead(s.entry.Channel).SoFar()
	return in.Steady() && head != nil && head.Head == in.CSVName
}

// channelNotMoved is what is left: ODLM never moves a Subscription between channels that have no number.
func channelNotMoved(s *service) *finding.Finding {
	sub := s.subscription()
	f := s.channelConflict(finding.RefOf(view.SubscriptionKind, sub), "ODLM has not moved it").WithFallback(s.operator.Finding)
	if !strings.ContainsFunc(sub.Spec.Channel, unicode.IsDigit) || !strings.ContainsFunc(s.entry.Channel, unicode.IsDigit) {
		f.Cause = finding.ChannelNotMoved{}
	}
	return f
}

// channelHolder finds a request that left the present channel in an annotation, and still asks for it.
func (s *service) channelHolder() *odlm.Request {
	present := s.subscription().Spec.Channel
	holders, _ := install.HoldersOf(s.view, s.subscription(), func(channel string) bool { return channel == present })
	for _, holder := range holders {
		if holder.RegistryGap != nil || (holder.Entry != nil && holder.Entry.Accepts(present)) {
			return holder.Request
		}
	}
	return nil
}
