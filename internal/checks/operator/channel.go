package operator

import (
	"cmp"
	"fmt"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// subscribedOperator adds to a Subscription's shared result what this request asks of it.
func (s *Subject) subscribedOperator(site *finding.Site) olmchecks.Verdict {
	sub := s.Subscription()
	result := s.shared
	site.Subscription = result.Site.Subscription
	site.Deployment = result.Site.Deployment
	site.GlobalNamespace = result.Site.GlobalNamespace
	result.Site = site
	var f *finding.Finding
	s.View.OnlyForUpgrade(func() { f = finding.First(s, channelChecks()) })
	switch {
	case f == nil && result.Upgrading && result.Install.Steady() &&
		sub.Generation > 1 && view.SpecChanged(sub).IsZero():
		// Only ODLM's newest condition dates a change of channel.
		result.Finding = result.Each(func(f *finding.Finding) {
			f.NotBefore = when.Latest(f.NotBefore, s.Request.Status.LastCondition)
		})
		return result
	case f == nil:
		return result
	case f.Is(conditions.ReasonRequestNotReconciled):
		result.Upgrading = result.Upgrading || (result.Running() && !s.runsHeadOfNewChannel())
	case !f.Is(conditions.ReasonChannelConflict):
		// ODLM skips the operands of an entry for which it finds no channel.
		if !s.wasServed() {
			result.Runs = finding.Proof{}
		}
		result.OperandBlocker = f
	}
	result.Finding = f
	result.UpToDate = false
	return result
}

// wasServed reports whether the version that runs is one that this request has asked for, now or earlier.
func (s *Subject) wasServed() bool {
	return channelAccepted(s) || demand.IsRecorded(s.Subscription(), s.Request, s.Operand.Name)
}

// untilReported is what a row shows until a fault of its channel or catalog is reported.
func (s *Subject) untilReported() *finding.Finding {
	switch {
	case s.Subscription() == nil:
		return s.waitingForSubscription()
	case s.wasServed():
		return s.shared.Finding
	default:
		return finding.WaitingForODLM(s.Request)
	}
}

// odlmAcceptsAnyChannel is for ODLM 1.x and a Subscription that it may not move.
// ODLM 4 records the request there, or fails the member.
func odlmAcceptsAnyChannel(s *Subject) bool {
	_, recorded := s.Record()
	return !recorded && !odlm.Owns(s.Subscription()) &&
		s.Request.Status.Member(s.Operand.Name).Phase == odlm.MemberPhase{Operator: odlm.Running, Operand: odlm.Running}
}

func isUserManaged(s *Subject) bool { return s.Entry.UserManaged }

// channelAccepted compares the channels itself, because ODLM's NoConflict condition has other causes too.
func channelAccepted(s *Subject) bool { return s.Entry.Accepts(s.Subscription().Spec.Channel) }

// odlmCannotUpdate reports whether ODLM has stopped at the entry for lack of a channel,
// and no fault of the operator matters more.
func odlmCannotUpdate(s *Subject) bool {
	fault := s.shared.Reason.IsFault()
	if channelAccepted(s) {
		if fault || !s.MayHaveFailed || !packageKnown(s) {
			return false
		}
	} else if fault && !s.shared.Running() {
		return false
	}
	return odlmFindsNoChannel(s)
}

func packageKnown(s *Subject) bool {
	return len(s.Manifests(s.View).SoFar()) > 0
}

func (s *Subject) channelConflict(object finding.Ref, who string) *finding.Finding {
	sub := s.Subscription()
	return finding.New(conditions.ReasonChannelConflict, object,
		"The request needs channel %s, but Subscription %s/%s is on %s: %s.",
		s.Entry.Channel, sub.Namespace, sub.Name, cmp.Or(sub.Spec.Channel, "the default channel"), who).
		WithNotBefore(s.LastChange())
}

// privateEntryNotMoved exists because ODLM edits no Subscription for a request that may not use the entry.
func privateEntryNotMoved(s *Subject) *finding.Finding {
	if s.Mode != demand.Private || !odlm.Owns(s.Subscription()) {
		return nil
	}
	f := operandPrivate(s).WithNotBefore(s.LastChange()).WithFallback(s.untilReported())
	f.Append("So ODLM does not move the Subscription from channel " +
		s.Subscription().Spec.Channel + " to " + s.Entry.Channel + ".")
	return f
}

func channelHeldByRequest(s *Subject) *finding.Finding {
	var holder *odlm.Request
	s.View.Unfenced(func() { holder = s.channelHolder() })
	if holder == nil {
		return nil
	}
	object := finding.RefOf(view.RequestKind, holder)
	who := object.String()
	// Its name is also text of the Subscription.
	if !s.View.InTenant(holder.Namespace) && !s.View.InTenant(s.Subscription().Namespace) {
		object = finding.RefOf(view.SubscriptionKind, s.Subscription())
		who = "a request of another tenant"
	}
	return s.channelConflict(object, who+" keeps it on that channel").WithFallback(finding.WaitingForODLM(s.Request))
}

func channelHeldByPerson(s *Subject) *finding.Finding {
	if odlm.Owns(s.Subscription()) {
		return nil
	}
	return s.channelConflict(finding.RefOf(view.SubscriptionKind, s.Subscription()),
		"ODLM did not create it, and will not change it").WithFallback(finding.WaitingForODLM(s.Request))
}

// catalogAtFault is true when ODLM cannot see the new channel because the operator's own catalog is down or gone.
func catalogAtFault(s *Subject) bool {
	return s.shared.Culprit.Kind == view.CatalogKind.Kind && s.wasServed()
}

// odlmRecordedNoChannel needs no PackageManifest.
func odlmRecordedNoChannel(s *Subject) *finding.Finding {
	if record, recorded := s.Record(); !recorded || record.Channel != "" || len(s.allowedOffers()) > 0 {
		return nil
	}
	return s.channelMissing("")
}

func channelChangeNotActedOn(s *Subject) *finding.Finding {
	record, recorded := s.Record()
	if recorded && s.Entry.Accepts(record.Channel) {
		return nil
	}
	what := fmt.Sprintf("ODLM has not moved Subscription %s from channel %s to %s",
		s.Subscription().Name, s.Subscription().Spec.Channel, s.Entry.Channel)
	waiting := finding.New(conditions.ReasonWaitingForODLM, s.requestCulprit(), "%s yet.", what).
		WithNotBefore(s.LastChange())
	f := finding.New(conditions.ReasonRequestNotReconciled, s.requestCulprit(),
		"%s. It has not acted on the change: it is down, or busy.", what).WithNotBefore(s.LastChange())
	if recorded {
		waiting.In(reasons.OldVersionServes).Stage = reasons.Subscription
		f.In(reasons.OldVersionServes)
	}
	if recorded && (s.shared.Reason.IsFault() || s.runsHeadOfNewChannel()) {
		waiting = s.shared.Finding
	}
	return f.WithFallback(waiting)
}

// runsHeadOfNewChannel reports whether moving the Subscription will change nothing.
func (s *Subject) runsHeadOfNewChannel() bool {
	// The shared install holds the view of the request that gathered it.
	in := *s.shared.Install
	in.View = s.View
	head := in.ChannelHead(s.Entry.Channel).SoFar()
	return in.Steady() && head != nil && head.Head == in.CSVName
}

// channelNotMoved is what is left if ODLM has recorded the channel, and nobody holds the old one.
func channelNotMoved(s *Subject) *finding.Finding {
	sub := s.Subscription()
	f := s.channelConflict(finding.RefOf(view.SubscriptionKind, sub), "ODLM has not moved it").
		WithFallback(s.shared.Finding)
	if !demand.CanMove(sub.Spec.Channel, s.Entry.Channel) {
		f.Append("ODLM moves it only to a channel with another number, and ignores a number that has no v before it.")
		f.Cause = finding.ChannelNotMoved{}
	}
	return f
}

// channelHolder finds a request that left the present channel in an annotation, and still asks for it.
func (s *Subject) channelHolder() *odlm.Request {
	present := s.Subscription().Spec.Channel
	for holder := range demand.Holders(s.View, s.Subscription(),
		func(channel string) bool { return channel == present }) {
		if holder.RegistryGap != nil || (holder.Entry != nil && holder.Entry.Accepts(present)) {
			return holder.Request
		}
	}
	return nil
}
