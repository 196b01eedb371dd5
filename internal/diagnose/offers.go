package diagnose

import (
	"cmp"
	"slices"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/view"
)

// offeredBy keeps the manifests of one catalog. An empty name or namespace matches any.
func offeredBy(manifests []*view.Package, catalog types.NamespacedName) []*view.Package {
	return slices.DeleteFunc(slices.Clone(manifests), func(m *view.Package) bool {
		return (catalog.Name != "" && m.Status.Catalog != catalog.Name) ||
			(catalog.Namespace != "" && m.Status.CatalogNamespace != catalog.Namespace)
	})
}

func channelsOf(manifests []*view.Package) []string {
	var channels []string
	for _, manifest := range manifests {
		for _, channel := range manifest.Status.Channels {
			channels = append(channels, channel.Name)
		}
	}
	slices.Sort(channels)
	return slices.Compact(channels)
}

// packageOffers names the other catalogs that have the package, or else the packages of a like name.
func packageOffers(v *view.View, namespace, pkg string) string {
	manifests, gap := v.PackageHints(namespace, pkg)
	var catalogs []string
	for _, manifest := range manifests {
		catalogs = append(catalogs, manifest.Status.CatalogNamespace+"/"+manifest.Status.Catalog)
	}
	if slices.Sort(catalogs); len(catalogs) > 0 {
		return "It is on offer in " + names(catalogs) + "."
	}
	if gap != nil {
		return ""
	}
	all, _ := v.PackageHints(namespace, "")
	return onOffer("Nearest packages", nearest(pkg, namesOf(all)))
}

// nearest returns the few candidates that are spelled most like name.
func nearest(name string, candidates []string) []string {
	const shown, longestCompared = 3, 100
	name = name[:min(len(name), longestCompared)]
	distance := map[string]int{}
	for _, candidate := range candidates {
		distance[candidate] = levenshtein.ComputeDistance(name, candidate[:min(len(candidate), longestCompared)])
	}
	slices.SortFunc(candidates, func(a, b string) int { return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b)) })
	candidates = slices.Compact(candidates)
	return candidates[:min(len(candidates), shown)]
}
