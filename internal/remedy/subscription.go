package remedy

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// applyStartingCSV exists because ODLM sets startingCSV only when it creates a Subscription.
func (p *planner) applyStartingCSV() []Step {
	switch sub := p.Subscription; {
	case !odlm.Owns(sub):
		return []Step{p.general}
	case p.Entry != nil && p.Entry.StartingCSV != sub.Spec.StartingCSV:
		return p.firstSafe(p.reinstall())
	default:
		return []Step{p.general, byPerson("ODLM sets startingCSV only on a new Subscription, so after a change of the registry, run `kubectl opreq fix` again.")}
	}
}

// moveOrWiden leaves the group to a person, because that gives the operator every namespace.
func (p *planner) moveOrWiden(cause finding.InstallModeMismatch) []Step {
	if p.moves() {
		return p.firstSafe(p.reinstall())
	}
	if neighbours, seen := p.Subscriptions.Get(); !seen || len(neighbours) != 1 || cause.Group.Name == "" || !cause.SupportsAllNamespaces {
		return []Step{p.general}
	}
	widen := Action{Verb: Patch, Kind: view.OperatorGroupKind, Namespace: cause.Group.Namespace, Name: cause.Group.Name, Patch: `{"spec":{"targetNamespaces":null,"selector":null}}`}
	return []Step{byPerson("If the operator may watch all namespaces, remove the group's target namespaces. No other operator uses this group.").withCommand(widen.Command())}
}

// replaceOrAdopt prefers a new install, because that needs only documented calls.
func (p *planner) replaceOrAdopt(cause finding.Orphan) []Step {
	orphan, exists := p.CSV(cause.CSV)
	own := p.OwnCSVs()
	if !exists {
		return []Step{p.general}
	}
	if !slices.Contains(view.Names(own), orphan.Name) {
		return []Step{byPerson("Decide which of the two operators stays, because CSV " + orphan.Name + " is not of package " + p.Package +
			". Either remove this operator from the request, or uninstall the other one with its vendor's steps.")}
	}
	adopt := append([]Step{pointAt(p.Subscription, orphan.ClusterServiceVersion)}, p.wake()...)
	// A Subscription that names a CSV does not install again, even when that CSV is gone.
	switch namesAnother := p.Subscription.Status.InstalledCSV != ""; {
	case namesAnother && len(own) == 1:
		return p.firstSafe(adopt)
	case namesAnother:
		return p.firstSafe([]Step{deleteCSV(orphan)})
	case p.canAdopt():
		return p.firstSafe(p.replaceCSVs(nil, p.Offer), adopt)
	default:
		return p.firstSafe(p.replaceCSVs(nil, p.Offer))
	}
}

func (p *planner) canAdopt() bool {
	own := p.OwnCSVs()
	return len(own) == 1 && own[0].Status.Phase == olm.CSVPhaseSucceeded
}

// recreateSubscription removes the CSVs first, because a new Subscription would make orphans of them.
func (p *planner) recreateSubscription() []Step {
	if why := p.CSVs.Unseen(); why != "" {
		return leftToPerson(why, append([]Step{p.general}, p.wake()...))
	}
	if !p.canAdopt() {
		return p.firstSafe(p.reinstall())
	}
	csv, wakeThenAdopt := p.OwnCSVs()[0], p.wake()
	future := &olm.Subscription{}
	future.Namespace, future.Name = p.Home, p.Package
	wakeThenAdopt[0].Text += text.Clean(" The new Subscription must then adopt CSV " + csv.Name + ", which `kubectl opreq fix` does next.")
	wakeThenAdopt[0] = wakeThenAdopt[0].leaving("CSV " + csv.Name + " is an orphan, which blocks every install and upgrade in namespace " + p.Home + ".")
	wakeThenAdopt[0].Next = pointAt(future, csv.ClusterServiceVersion).Action
	return p.firstSafe(p.reinstall(), wakeThenAdopt)
}

// deleteDuplicate keeps the extra Subscription if no other has its CSV or its pin.
func (p *planner) deleteDuplicate(cause finding.Duplicate) []Step {
	extra := cause.Extra
	if csv := cmp.Or(extra.Status.InstalledCSV, extra.Status.CurrentCSV); csv != "" && !slices.ContainsFunc(cause.Others, func(other *olm.Subscription) bool {
		return other.Namespace == extra.Namespace && cmp.Or(other.Status.InstalledCSV, other.Status.CurrentCSV) == csv
	}) {
		return []Step{byPerson("Delete all but one of the Subscriptions. Keep " + extra.Name + ", because CSV " + csv + " would become an orphan without it.")}
	}
	p.remaining = cause.Others
	return p.firstSafe(append([]Step{deleteSubscription(extra)}, p.wake()...))
}
