package remedy

import (
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// These conditions say whether the administrator, or anyone else, loses something by the steps.

func (c change) lostPin() string {
	if !c.dropsSubscription || !isManual(c.Subscription) {
		return ""
	}
	if slices.ContainsFunc(c.remaining, isManual) ||
		(c.needsODLM() && c.Entry != nil && c.Entry.Approval == string(olm.ApprovalManual)) {
		return ""
	}
	return "Subscription " + c.Subscription.Name + " has Manual approval, and the one that takes its place does not"
}

func (c change) unwantedVersion() string {
	offer := c.offer().SoFar()
	switch {
	case c.adopts:
		if adopted := releaseOf(c.kept[0].ClusterServiceVersion); (release{version: offer.Newest}).olderThan(adopted) {
			return "channel " + offer.Channel + " ends at a version that is older than " + adopted.name
		}
		return c.offer().Unseen()
	case c.installsAfresh():
		next := release{offer.First, offer.Version}
		if installed, mayHaveRun := c.newestInstalled(); mayHaveRun && next.olderThan(installed) {
			return "they downgrade the operator from " + installed.name + " to the older " + next.name
		}
		return c.heldUpgrade(next)
	case c.removes():
		next := releaseOf(c.kept[0].ClusterServiceVersion)
		for _, csv := range c.deleted {
			if csv.Status.Phase == olm.CSVPhaseSucceeded && next.olderThan(releaseOf(csv.ClusterServiceVersion)) {
				return "they downgrade the operator from " + csv.Name + " to the older " + next.name
			}
		}
		return c.heldUpgrade(next)
	default:
		return ""
	}
}

func (c change) lastWorkingCSV() string {
	works := func(csv install.CSV) bool {
		return csv.Status.Phase == olm.CSVPhaseSucceeded && csv.DeletionTimestamp == nil
	}
	if i := slices.IndexFunc(c.deleted, works); i >= 0 && !slices.ContainsFunc(c.kept, works) {
		return "they delete CSV " + c.deleted[i].Name + ", which works"
	}
	return ""
}

// heldUpgrade exists because an operator's Upgradeable=False goes with its CSV.
func (c change) heldUpgrade(next release) string {
	for _, csv := range c.deleted {
		if csv.Name == next.name || next.olderThan(releaseOf(csv.ClusterServiceVersion)) {
			continue
		}
		hold, seen := csv.Hold.Get()
		switch {
		case !seen:
			return csv.Hold.Unseen()
		case hold != "":
			return csv.Name + " reports Upgradeable=False (" + text.Cut(hold, 200) + ")"
		}
	}
	return ""
}

func (c change) lostHolder() string {
	if !c.dropsSubscription && !c.movesChannel && !c.needsODLM() {
		return ""
	}
	if why := c.Holders.Unseen(); why != "" {
		return "other requests may share the operator, and " + why
	}
	for _, holder := range c.Holders.SoFar() {
		if holder.Request == nil {
			continue
		}
		who := finding.RefOf(view.RequestKind, holder.Request).String() + " uses the operator too"
		switch {
		case demand.Refusal(holder.Request, holder.Registry, holder.Entry) != "":
			return who + ", and ODLM would not record it again"
		case len(c.remaining) == 0 && !holder.Entry.Accepts(c.EntryOffer.SoFar().Channel):
			return who + ", and asks for channel " + holder.Entry.Channel
		}
	}
	return ""
}

// neededPlan exists because OLM makes no new plan for the other operators of a shared one.
func (c change) neededPlan() string {
	if c.deletedPlan == "" {
		return ""
	}
	for _, sub := range c.Subscriptions.SoFar() {
		csv, exists := c.CSV(sub.Status.CurrentCSV)
		namesIt := sub.Status.InstallPlanRef != nil && sub.Status.InstallPlanRef.Name == c.deletedPlan
		if sub.Spec.Package != c.Package && namesIt && (!exists || csv.Status.Phase != olm.CSVPhaseSucceeded) {
			return "Subscription " + sub.Name + " still needs InstallPlan " + c.deletedPlan
		}
	}
	return ""
}

func (c change) lostConversion() string {
	for _, csv := range c.deleted {
		if slices.ContainsFunc(csv.Spec.WebhookDefinitions,
			func(w olm.WebhookDescription) bool { return w.Type == olm.ConversionWebhook }) {
			return "OLM turns off a CRD's conversion webhook when it deletes CSV " + csv.Name
		}
	}
	return ""
}

// dependent exists because OLM replaces a missing dependency at once,
// with a Subscription of its own on the default channel.
func (c change) dependent() string {
	if !c.installsAfresh() {
		return ""
	}
	var crds []olm.CRDDescription
	for _, csv := range c.deleted {
		crds = append(crds, csv.Spec.CustomResourceDefinitions.Owned...)
	}
	for _, csv := range c.CSVs.SoFar() {
		if csv.Package != c.Package && view.Requires(csv.ClusterServiceVersion, c.Package, crds) {
			return "CSV " + csv.Name + " depends on this operator, so OLM may install it again from another channel"
		}
	}
	return ""
}
