package install

import (
	"cmp"
	"slices"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Offer is what OLM installs for a Subscription that has nothing installed.
type Offer struct {
	Catalog types.NamespacedName
	Channel string
	// Refusal says why nothing would be installed.
	Refusal string
	// First names the CSV that is installed first, and is empty if there is no PackageManifest.
	// Version is nil if it is not known.
	First   string
	Version *semver.Version
	// Newest is the version of the channel's head, or nil.
	Newest *semver.Version
}

func (o Offer) from(head *view.Channel, startingCSV string) Offer {
	if head != nil {
		o.First = head.Head
		o.Version = head.Version()
		o.Newest = head.Version()
	}
	if startingCSV != "" {
		o.First = startingCSV
		o.Version = view.VersionInName(startingCSV)
	}
	if head != nil && startingCSV != "" && head.Lacks(startingCSV) {
		o.Refusal = "channel " + head.Name + " does not have the starting CSV " + startingCSV
	}
	return o
}

func (g gatherer) unoffered(channel string) string {
	return "no catalog offers channel " + cmp.Or(channel, "default") + " of package " + g.Package
}

func (g gatherer) subscriptionOffer() (Offer, *view.Gap) {
	spec := g.Subscription.Spec
	offer := Offer{Catalog: view.CatalogOf(g.Subscription), Channel: spec.Channel}
	manifests, gap := g.view.PackageAt(g.Home, g.Package, view.Revision{})
	manifests = OfferedBy(manifests, offer.Catalog)
	if len(manifests) == 0 {
		return offer.from(nil, spec.StartingCSV), gap
	}
	if !manifests[0].Offers(spec.Channel) {
		offer.Refusal = g.unoffered(spec.Channel)
	}
	return offer.from(manifests[0].Head(spec.Channel), spec.StartingCSV), gap
}

func (g gatherer) entryOffer() (Offer, *view.Gap) {
	entry := g.Entry
	manifests, gap := g.view.PackageAt(g.Registry.NamespaceOf(entry), entry.PackageName, view.Revision{})
	choice := demand.Choose(g.Registry, entry, manifests)
	var offers []Offer
	for _, manifest := range choice.Manifests {
		offer := Offer{Catalog: manifest.Catalog(), Channel: choice.Channel}
		offers = append(offers, offer.from(manifest.Head(choice.Channel), entry.StartingCSV))
	}
	// ODLM's pick depends on what it may read, so the oldest version counts.
	if len(offers) > 0 {
		return slices.MinFunc(offers, func(a, b Offer) int {
			return ptr.Deref(a.Version, semver.Version{}).Compare(ptr.Deref(b.Version, semver.Version{}))
		}), gap
	}
	catalog, _ := entry.Catalog()
	offer := Offer{Catalog: catalog, Channel: entry.Channel}.from(nil, entry.StartingCSV)
	if !choice.Found {
		offer.Refusal = g.unoffered(entry.Channel)
	}
	return offer, gap
}
