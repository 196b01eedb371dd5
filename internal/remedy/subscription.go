package remedy

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// applyStartingCSV exists because ODLM sets startingCSV only when it creates a Subscription.
func (p *planner) applyStartingCSV() []Step {
	sub := p.Subscription
	switch {
	case !odlm.Owns(sub):
		return []Step{p.general}
	case p.Entry != nil && p.Entry.StartingCSV != sub.Spec.StartingCSV:
		return p.firstSafe(p.reinstall())
	default:
		return []Step{
			p.general,
			byPerson("ODLM sets startingCSV only on a new Subscription, so after a change of the registry, " +
				"run `kubectl opreq fix` again."),
		}
	}
}

// moveOrWiden leaves the group to a person, because that gives the operator every namespace.
func (p *planner) moveOrWiden(cause finding.InstallModeMismatch) []Step {
	if p.moves() {
		return p.firstSafe(p.reinstall())
	}
	neighbours, seen := p.Subscriptions.Get()
	if !seen || len(neighbours) != 1 || cause.Group.Name == "" || !cause.SupportsAllNamespaces {
		return []Step{p.general}
	}
	widen := Action{
		Verb:      Patch,
		Kind:      view.OperatorGroupKind,
		Namespace: cause.Group.Namespace,
		Name:      cause.Group.Name,
		Patch:     `{"spec":{"targetNamespaces":null,"selector":null}}`,
	}
	return []Step{byPerson("If the operator may watch all namespaces, remove the group's target namespaces. " +
		"No other operator uses this group.").withCommand(widen.Command())}
}

// deleteDuplicate keeps the extra Subscription if no other has its CSV or its pin.
func (p *planner) deleteDuplicate(cause finding.Duplicate) []Step {
	extra := cause.Extra
	csv := cmp.Or(extra.Status.InstalledCSV, extra.Status.CurrentCSV)
	if csv != "" && !slices.ContainsFunc(cause.Others, func(other *olm.Subscription) bool {
		return other.Namespace == extra.Namespace && cmp.Or(other.Status.InstalledCSV, other.Status.CurrentCSV) == csv
	}) {
		return []Step{
			byPerson("Delete all but one of the Subscriptions. Keep " + extra.Name +
				", because CSV " + csv + " would become an orphan without it."),
		}
	}
	p.remaining = cause.Others
	return p.firstSafe(append([]Step{deleteSubscription(extra, addedLabels(extra))}, p.wake()...))
}
