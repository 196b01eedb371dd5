package olm

import (
	"time"

	"github.com/blang/semver/v4"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// addStuckVersion gives a fault of an unfinished plan or CSV its cause.
// If that version is no longer wanted, its fault does not matter.
func (in *subject) addStuckVersion(f *finding.Finding) {
	stage := f.Reason.Stage
	attempt := in.Attempt()
	if in.Steady() || in.HeldByPrevious() || (stage != reasons.Plan && stage != reasons.CSV) ||
		(in.Plan == nil && in.CSV == nil) {
		return
	}
	unapprovedUpgrade := attempt.Old != nil && in.PlanUnfinished() && !in.Plan.Spec.Approved
	// A version that has run is down, and not stuck.
	// To replace it helps only if it is at fault, and if OLM has planned no successor.
	ranBefore := attempt.Old == nil && in.CSV != nil && install.CSV{ClusterServiceVersion: in.CSV}.MayHaveRun()
	if unapprovedUpgrade || (ranBefore && !f.VersionIsAtFault) ||
		(attempt.Old == nil && in.Sub.Status.CurrentCSV != in.CSVName) {
		return
	}
	left, sure := in.channelLeft()
	switch {
	case left && sure:
		f.Cause = finding.VersionLeft{Attempt: attempt}
	case f.Cause == nil && stage == reasons.CSV:
		f.Cause = finding.StuckVersion{Attempt: attempt, MaybeLeft: left}
	}
}

// channelLeft reports whether the Subscription has moved to a channel that does not want the CSV.
// A channel's number alone is no proof, because channel v3 may hold version 5.0.1.
func (in *subject) channelLeft() (left, sure bool) {
	stuck := in.stuckVersion()
	channel := in.Sub.Spec.Channel
	changed := view.SpecChanged(in.Sub)
	if in.Sub.Generation == 1 || (!changed.IsZero() && changed.Before(in.attemptBegan())) || stuck == nil {
		return false, false
	}
	head, seen := in.ChannelHead(channel).Get()
	excluded := view.ChannelExcludes(channel, *stuck)
	numberFitsOld := in.Previous != nil && view.ChannelFits(channel, in.Previous.Spec.Version.Version)
	switch {
	case head == nil || head.Version() == nil:
		return excluded, seen && numberFitsOld
	case head.Head == in.CSVName:
		return false, false
	default:
		// A newer head may only be the step after this one.
		return head.Version().LT(*stuck) || head.Lacks(in.CSVName) ||
			(excluded && view.ChannelFits(channel, *head.Version())), seen
	}
}

func (in *subject) attemptBegan() time.Time {
	if in.Plan != nil {
		return in.Plan.CreationTimestamp.Time
	}
	return in.CSV.CreationTimestamp.Time
}

func (in *subject) stuckVersion() *semver.Version {
	if in.CSV != nil && install.VersionOf(in.CSV) != "" {
		return &in.CSV.Spec.Version.Version
	}
	return view.VersionInName(in.CSVName)
}
