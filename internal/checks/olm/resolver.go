package olm

import (
	"fmt"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// OLM sets ResolutionFailed on every Subscription of the namespace, and often leaves it after its cause
// is gone. So these checks read whose fault it is, and whether the objects still agree with the message.
func resolutionFailed(in *subject) *finding.Finding {
	if in.Condition(olm.SubscriptionResolutionFailed) == nil {
		return nil
	}
	return finding.First(in, resolverChecks())
}

func resolverNamesCatalog(in *subject) bool { return len(in.resolver.catalogs) > 0 }

func resolverMissesSomething(in *subject) bool { return in.resolver.missing != nothingMissing }

func resolverNamesDeletedSubscription(in *subject) bool {
	return slices.ContainsFunc(in.resolver.subscriptions, in.neighbourIsGone)
}

func resolverNamesUnreferencedCSV(in *subject) bool {
	return len(in.resolver.orphans) > 0 && len(in.resolver.needs) == 0
}

func (in *subject) resolverNamesThis() bool {
	return slices.Contains(in.resolver.subscriptions, in.Sub.Name)
}

// unpackingBegan reports whether OLM has resolved since it set ResolutionFailed.
// It clears that only after a successful unpack.
func unpackingBegan(in *subject) bool {
	return in.Condition(olm.SubscriptionBundleUnpacking) != nil ||
		in.Condition(olm.SubscriptionBundleUnpackFailed) != nil
}

// missingIsOfferedNow reports whether the catalog has gained the package or the channel,
// and OLM has gone on to unpack it.
func missingIsOfferedNow(in *subject) bool {
	sub := in.Neighbour(in.resolver.missingFor)
	if sub == nil || !unpackingBegan(in) || in.resolver.missing == missingStartingCSV {
		return false
	}
	manifests, _ := in.View.PackageHints(sub.Namespace, sub.Spec.Package)
	return in.catalogCalledMissing() != nil ||
		slices.Contains(install.ChannelsOf(install.OfferedBy(manifests, view.CatalogOf(sub))), sub.Spec.Channel)
}

func channelGraphBroken(in *subject) *finding.Finding {
	m := brokenChannel.FindStringSubmatch(in.resolver.sorted)
	if m == nil {
		return nil
	}
	// The message names a package, which may be a neighbour's or a dependency.
	owner := in.Sub
	for _, sub := range in.Neighbours {
		if sub.Spec.Package == m[1] {
			owner = sub
		}
	}
	return finding.New(conditions.ReasonCatalogInvalid, CatalogRef(view.CatalogOf(owner)),
		"A channel of package %s has a broken upgrade graph, which blocks every Subscription in namespace %s. %s",
		m[1], in.Sub.Namespace, finding.Quote("OLM", in.resolver.sorted)).InheritedIf(owner.Name != in.Sub.Name)
}

func csvUnreadable(in *subject) *finding.Finding {
	m := unreadableCSV.FindStringSubmatch(in.resolver.sorted)
	if m == nil {
		return nil
	}
	return finding.New(conditions.ReasonResolutionFailed, finding.RefTo(view.CSVKind, in.Sub.Namespace, m[1]),
		"OLM cannot read CSV %s, which blocks every Subscription in namespace %s. %s",
		m[1], in.Sub.Namespace, finding.Quote("OLM", in.resolver.sorted))
}

func dependencyNotFound(in *subject) *finding.Finding {
	if len(in.resolver.needs) == 0 || (!in.resolverNamesThis() && in.likeliestOther(in.resolver.subscriptions) != "") {
		return nil
	}
	return in.dependenciesMissing(in.resolver.needs...)
}

func (in *subject) dependenciesMissing(needs ...string) *finding.Finding {
	return finding.New(conditions.ReasonDependencyNotFound, in.SubRef(),
		"No catalog that namespace %s can use has a dependency: %s.", in.Sub.Namespace, strings.Join(needs, "; "))
}

func blockedByNeighbour(in *subject) *finding.Finding {
	other := in.likeliestOther(in.resolver.subscriptions)
	switch {
	case other == "":
		return nil
	case !in.resolverNamesThis():
		return in.blockedBy(other, finding.Quote("OLM", in.resolver.sorted))
	case in.resolver.rivalAPI != "":
		return in.blockedBy(other,
			fmt.Sprintf("Its operator provides %s too, and OLM allows one provider.", in.resolver.rivalAPI))
	default:
		return nil
	}
}

func unresolved(in *subject) *finding.Finding {
	return finding.New(conditions.ReasonResolutionFailed, in.SubRef(),
		"OLM cannot resolve Subscription %s. %s", in.Sub.Name, finding.Quote("OLM", in.resolver.sorted))
}

func (in *subject) blockedBy(other, why string) *finding.Finding {
	f := finding.New(conditions.ReasonBlockedByOtherSubscription,
		finding.RefTo(view.SubscriptionKind, in.Sub.Namespace, other),
		"Subscription %s blocks resolution in namespace %s. %s", other, in.Sub.Namespace, why).InheritedIf(true)
	if sub := in.Neighbour(other); sub != nil {
		f.NotBefore = sub.CreationTimestamp.Time
	}
	return f
}

func (in *subject) neighbourIsGone(name string) bool {
	return in.NeighboursGap == nil && in.Neighbour(name) == nil
}

// likeliestOther picks, of the Subscriptions in a conflict, the newcomer over those that are installed.
func (in *subject) likeliestOther(involved []string) string {
	others := slices.DeleteFunc(slices.Clone(involved), func(name string) bool { return name == in.Sub.Name })
	if len(others) == 0 {
		return ""
	}
	installed := func(name string) bool {
		sub := in.Neighbour(name)
		return sub != nil && sub.Status.InstalledCSV != ""
	}
	return slices.MinFunc(others, func(a, b string) int { return finding.FalseFirst(installed(a), installed(b)) })
}

func noLongerAskedFor(in *subject) bool {
	parsed := in.resolver
	sub := in.Neighbour(parsed.missingFor)
	return in.neighbourIsGone(parsed.missingFor) || (sub != nil && parsed.missingName != askedFor(sub, parsed.missing))
}

// catalogCalledMissing returns the catalog if it exists and is visible after all.
// Older OLM calls a catalog missing when it cannot reach it, and does not clear that message.
func (in *subject) catalogCalledMissing() *olm.CatalogSource {
	sub := in.Neighbour(in.resolver.missingFor)
	if in.resolver.missing != missingCatalog || sub == nil {
		return nil
	}
	ref := view.CatalogOf(sub)
	catalog, _ := in.View.Catalog(ref.Namespace, ref.Name)
	if !in.HiddenFrom(ref.Namespace) {
		return catalog
	}
	return nil
}

func missingCatalogIsDown(in *subject) *finding.Finding {
	if catalog := in.catalogCalledMissing(); catalog != nil && in.isDown(catalog) {
		return in.unreachable(types.NamespacedName{Namespace: catalog.Namespace, Name: catalog.Name}, catalog, "")
	}
	return nil
}

func missingCatalogIsBack(in *subject) bool {
	return in.catalogCalledMissing() != nil && in.Steady()
}

func missingForNeighbour(in *subject) *finding.Finding {
	if in.resolver.missingFor == in.Sub.Name {
		return nil
	}
	return in.blockedBy(in.resolver.missingFor, finding.Quote("OLM", in.resolver.sorted))
}

func missingFromCatalog(in *subject) *finding.Finding { return in.catalogLacks(in.resolver.missing) }

func (in *subject) catalogLacks(what missing) *finding.Finding {
	spec := in.Sub.Spec
	catalog := view.CatalogOf(in.Sub)
	switch what {
	case missingPackage:
		return finding.New(conditions.ReasonPackageNotFound, in.SubRef(),
			"CatalogSource %s has no package %s. %s", catalog, spec.Package,
			PackageOffers(in.View, in.Sub.Namespace, spec.Package))
	case missingChannel:
		manifests, _ := in.View.PackageHints(in.Sub.Namespace, spec.Package)
		return finding.New(conditions.ReasonChannelNotFound, in.SubRef(),
			"Package %s has no channel %s in CatalogSource %s. %s", spec.Package, spec.Channel, catalog,
			finding.OnOffer("Available channels", install.ChannelsOf(install.OfferedBy(manifests, catalog))))
	case missingStartingCSV:
		return finding.New(conditions.ReasonStartingCSVNotFound, in.SubRef(),
			"Channel %s of package %s does not contain the starting CSV %s.", spec.Channel,
			spec.Package, spec.StartingCSV).Because(finding.StartingCSVMissing{})
	default:
		return nil
	}
}

// askedFor is what the Subscription asks for now. If the message names something else, it is stale.
func askedFor(sub *olm.Subscription, what missing) string {
	switch what {
	case missingCatalog:
		return sub.Spec.CatalogSource
	case missingPackage:
		return sub.Spec.Package
	case missingChannel:
		return sub.Spec.Channel
	default:
		return sub.Spec.StartingCSV
	}
}
