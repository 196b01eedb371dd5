package diagnose

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func duplicateSubscription(in *install) *finding {
	var rivals []*olm.Subscription
	for _, sub := range in.neighbours {
		if sub.Spec.Package == in.sub.Spec.Package && sub.Spec.Package != "" {
			rivals = append(rivals, sub)
		}
	}
	return duplicates(rivals)
}

// duplicates blames the Subscription that ODLM did not make, or else the newest.
func duplicates(subs []*olm.Subscription) *finding {
	if len(subs) < 2 {
		return nil
	}
	extra := slices.MaxFunc(subs, func(a, b *olm.Subscription) int {
		return cmp.Or(cmp.Compare(rank(!odlm.Owns(a)), rank(!odlm.Owns(b))), byCreation(a, b))
	})
	var all []string
	for _, sub := range subs {
		all = append(all, sub.Namespace+"/"+sub.Name)
	}
	slices.Sort(all)
	return found(conditions.ReasonDuplicateSubscription, culpritOf(view.SubscriptionKind, extra),
		"Package %s has more than one Subscription: %s.", extra.Spec.Package, names(all)).
		dated(slices.MaxFunc(subs, byCreation[*olm.Subscription]).CreationTimestamp.Time)
}

// unreferenced sorts out a CSV that the resolver says no Subscription references. It may
// be gone, or be the old half of an upgrade whose Subscription is returned, or be a true orphan.
func (in *install) unreferenced(csvName string) (upgrading *olm.Subscription, orphan bool) {
	csvs, gap := in.view.CSVs(in.sub.Namespace)
	if gap == nil && named(csvs, csvName) == nil {
		return nil, false
	}
	for _, sub := range in.neighbours {
		if sub.Status.InstalledCSV == csvName {
			return nil, false
		}
		name := cmp.Or(sub.Status.CurrentCSV, sub.Status.InstalledCSV)
		for range len(csvs) + 1 {
			if name == csvName {
				return sub, false
			}
			if csv := named(csvs, name); csv != nil {
				name = csv.Spec.Replaces
			}
		}
	}
	// Without the CSVs, only a Subscription that has installed nothing rules out an upgrade.
	return nil, gap == nil || in.csvName == ""
}

func orphanedCSV(in *install) *finding {
	words := in.resolver
	if !slices.Contains(words.subscriptions, in.sub.Name) || len(words.needs) > 0 {
		return nil
	}
	for _, name := range words.orphans {
		if _, orphan := in.unreferenced(name); orphan {
			return in.orphaned(name)
		}
	}
	return nil
}

func (in *install) orphaned(csvName string) *finding {
	return found(conditions.ReasonOrphanedCSV, culprit(view.CSVKind, in.sub.Namespace, csvName),
		"CSV %s belongs to no Subscription, and OLM will not resolve Subscription %s beside it.", csvName, in.sub.Name)
}

func (in *install) blockedByUnreferencedCSV(words resolverWords) *finding {
	for _, name := range words.orphans {
		upgrading, orphan := in.unreferenced(name)
		other := in.likeliestOther(words.subscriptions)
		switch {
		case upgrading != nil && upgrading.Name != in.sub.Name:
			return in.blockedByUpgrade(upgrading)
		case orphan && other != "":
			return in.blockedBy(other, "It collides with the orphaned CSV "+name+".")
		case orphan:
			return in.unresolved(words)
		}
	}
	return nil
}

// blockedByUpgrade blames a neighbour's upgrade only if that is stuck: healthy ones block resolution for a while too.
func (in *install) blockedByUpgrade(sub *olm.Subscription) *finding {
	other := gather(in.view, sub)
	if other.needsResolver() {
		return nil
	}
	stuck := other.firstFinding()
	if stuck == nil {
		stuck = other.progress()
	}
	if in.steady() && !stuck.isFault() {
		return nil
	}
	f := in.blockedBy(sub.Name, "Its upgrade has not finished: "+stuck.message).after(stuck.since)
	if !stuck.isFault() {
		f.hushed = true
	}
	return f.waits(max(stuck.patience, reasons.Short))
}
