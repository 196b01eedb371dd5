package view

import "cmp"

// Unseen is what some look-ups could not see. A look-up counts even if its caller drops the gap.
// To count for less, it must be marked OnlyForDetail, or run in Optional, OnlyForUpgrade or Excusing.
type Unseen struct {
	// Outage is that of the watch that has failed for longest.
	Outage *Gap
	// HealthGap may hide a fault, so nothing that depends on it is known to be healthy.
	HealthGap *Gap
	// UpgradeGap may hide only that a running operator is not upgraded.
	UpgradeGap *Gap
}

// And returns what either could not see.
func (u Unseen) And(other Unseen) Unseen {
	return Unseen{
		Outage:     OlderOutage(u.Outage, other.Outage),
		HealthGap:  worseGap(u.HealthGap, other.HealthGap),
		UpgradeGap: worseGap(u.UpgradeGap, other.UpgradeGap),
	}
}

// worseGap keeps the first, unless that is only a lack of the input, which a caller may excuse.
func worseGap(first, second *Gap) *Gap {
	if first == nil || (first.IsNotCollected() && second != nil && !second.IsNotCollected()) {
		return second
	}
	return first
}

// Track runs read, and returns what its look-ups could not see. That also counts for the caller's own Track.
func (v *View) Track(read func()) Unseen {
	inner := v.apart(read)
	v.Recall(inner)
	return inner
}

func (v *View) apart(read func()) Unseen {
	outer := v.unseen
	v.unseen = Unseen{}
	read()
	inner := v.unseen
	v.unseen = outer
	return inner
}

// Recall counts what an earlier look-up could not see, because its result is used again.
func (v *View) Recall(unseen Unseen) { v.unseen = v.unseen.And(unseen) }

// OnlyForUpgrade runs read, whose look-ups cannot show that a running operator is down.
func (v *View) OnlyForUpgrade(read func()) {
	inner := v.apart(read)
	v.Recall(Unseen{Outage: inner.Outage, UpgradeGap: worseGap(inner.HealthGap, inner.UpgradeGap)})
}

// Excusing runs read, and does not count a gap that excuses accepts. An outage still counts.
func (v *View) Excusing(excuses func(*Gap) bool, read func()) {
	inner := v.apart(read)
	if excuses(inner.HealthGap) {
		inner.HealthGap = nil
	}
	if excuses(inner.UpgradeGap) {
		inner.UpgradeGap = nil
	}
	v.Recall(inner)
}

// AnyGap is for Excusing, around look-ups that can only explain a fault that is known already.
func AnyGap(*Gap) bool { return true }

// Require runs read, whose look-ups usually add only detail, where they can decide a verdict.
func (v *View) Require(read func()) {
	if gap := v.Hidden(read); !gap.IsNotCollected() {
		v.Recall(Unseen{HealthGap: gap})
	}
}

// Optional runs read, which looks for objects that most clusters do not have.
// So it is no gap, and not worth a note, if the input, --namespaces or the fence leaves them out.
func (v *View) Optional(read func()) {
	outer := v.optional
	v.optional = true
	read()
	v.optional = outer
}

// Hidden runs read, and returns the first thing that its look-ups could not see, or nil.
// It is stricter than Track: every look-up counts, however it is marked.
func (v *View) Hidden(read func()) *Gap {
	outer := v.hidden
	v.hidden = nil
	read()
	inner := v.hidden
	v.hidden = cmp.Or(outer, inner)
	return inner
}

// RecallHidden counts a gap that an earlier look-up met, because its result is used again.
func (v *View) RecallHidden(gap *Gap) { v.hidden = cmp.Or(v.hidden, gap) }

func (v *View) noteHidden(query Query, gap *Gap) {
	if gap != nil && v.hidden == nil && !v.expired(query) && (v.Tolerates == nil || !v.Tolerates(query, gap)) {
		v.hidden = gap
	}
}

func (v *View) expired(query Query) bool { return !query.Until.IsZero() && query.Until.Before(v.Now) }
