package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// resolutionFailed reads whose fault it is, for OLM sets the condition on every
// Subscription of the namespace, and whether the objects still bear it out.
func resolutionFailed(in *install) *finding {
	if in.condition(olm.SubscriptionResolutionFailed) == nil {
		return nil
	}
	words := in.resolver
	switch {
	case len(words.catalogs) > 0:
		if f := in.blamedCatalog(words.catalogs, words.sorted); f != nil || in.steady() {
			return f
		}
		return in.unresolved(words)
	case words.missing != nothingMissing:
		return in.missingFromCatalog(words)
	case slices.ContainsFunc(words.subscriptions, in.neighbourIsGone):
		return nil
	case len(words.orphans) > 0 && len(words.needs) == 0:
		return in.blockedByUnreferencedCSV(words)
	}

	mine := slices.Contains(words.subscriptions, in.sub.Name)
	other := in.likeliestOther(words.subscriptions)
	switch {
	case len(words.needs) > 0 && (mine || other == ""):
		return found(conditions.ReasonDependencyNotFound, in.subCulprit(),
			"No catalog that namespace %s sees offers a dependency: %s.", in.sub.Namespace, strings.Join(words.needs, "; "))
	case other != "" && words.rivalAPI != "" && mine:
		return in.blockedBy(other, fmt.Sprintf("Its operator provides %s too, and OLM allows one provider.", words.rivalAPI))
	case other != "" && !mine:
		return in.blockedBy(other, says("OLM", words.sorted))
	default:
		return in.unresolved(words)
	}
}

func (in *install) unresolved(words resolverWords) *finding {
	return found(conditions.ReasonResolutionFailed, in.subCulprit(), "OLM cannot resolve Subscription %s. %s", in.sub.Name, says("OLM", words.sorted))
}

func (in *install) blockedBy(other, why string) *finding {
	f := found(conditions.ReasonBlockedByOtherSubscription, culprit(view.SubscriptionKind, in.sub.Namespace, other),
		"Subscription %s blocks resolution in namespace %s. %s", other, in.sub.Namespace, why).asBystander(true)
	if sub := in.neighbour(other); sub != nil {
		f.notBefore = sub.CreationTimestamp.Time
	}
	return f
}

func (in *install) neighbourIsGone(name string) bool {
	return in.neighboursGap == nil && in.neighbour(name) == nil
}

// likeliestOther picks, of the Subscriptions in a conflict, the newcomer over those that are installed.
func (in *install) likeliestOther(involved []string) string {
	others := slices.DeleteFunc(slices.Clone(involved), func(name string) bool { return name == in.sub.Name })
	if len(others) == 0 {
		return ""
	}
	installed := func(name string) int {
		sub := in.neighbour(name)
		return rank(sub != nil && sub.Status.InstalledCSV != "")
	}
	return slices.MinFunc(others, func(a, b string) int { return cmp.Compare(installed(a), installed(b)) })
}

func (in *install) missingFromCatalog(words resolverWords) *finding {
	sub := in.neighbour(words.missingFor)
	if in.neighbourIsGone(words.missingFor) || (sub != nil && words.missingName != askedFor(sub, words.missing)) {
		return nil
	}
	if words.missing == missingCatalog && sub != nil {
		// Older OLM says this of a catalog that it cannot reach, and keeps saying it.
		ref := catalogOf(sub)
		if catalog, _ := in.view.Catalog(ref.Namespace, ref.Name); catalog != nil && !in.hiddenFrom(ref.Namespace) {
			if in.isDown(catalog) {
				return in.unreachable(ref, catalog, "")
			}
			if in.steady() {
				return nil
			}
		}
	}
	if words.missingFor != in.sub.Name {
		return in.blockedBy(words.missingFor, says("OLM", words.sorted))
	}
	spec, catalog := in.sub.Spec, catalogOf(in.sub)
	switch words.missing {
	case missingPackage:
		return found(conditions.ReasonPackageNotFound, in.subCulprit(),
			"CatalogSource %s has no package %s. %s", catalog, spec.Package, packageOffers(in.view, in.sub.Namespace, spec.Package))
	case missingChannel:
		manifests, _ := in.view.PackageHints(in.sub.Namespace, spec.Package)
		return found(conditions.ReasonChannelNotFound, in.subCulprit(),
			"Package %s has no channel %s in CatalogSource %s. %s", spec.Package, spec.Channel, catalog, onOffer("Channels", channelsOf(offeredBy(manifests, catalog))))
	case missingStartingCSV:
		return found(conditions.ReasonStartingCSVNotFound, in.subCulprit(),
			"Channel %s of package %s does not hold the starting CSV %s.", spec.Channel, spec.Package, spec.StartingCSV)
	default:
		return in.unresolved(words)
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
