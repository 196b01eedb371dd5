package install

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Choose follows ODLM to the catalog and the channel of an entry. It is false if ODLM finds none.
// If the PackageManifests cannot be seen, it gives what the entry names.
func Choose(v *view.View, site *finding.Site) (catalog types.NamespacedName, channel string, found bool) {
	entry := site.Entry
	manifests, gap := v.Packages(site.Namespace, entry.PackageName)
	catalog, named := entry.Catalog()
	if len(manifests) == 0 {
		return catalog, entry.Channel, named || gap != nil
	}
	for _, channel := range entry.Channels() {
		offers := slices.DeleteFunc(slices.Clone(manifests), func(m *view.Package) bool { return !site.Registry.Allows(entry, m.Catalog()) || !m.Offers(channel) })
		if len(offers) > 0 {
			return slices.MinFunc(offers, preference(v, site)).Catalog(), channel, true
		}
	}
	return catalog, "", false
}

// preference orders catalogs as ODLM does: the operator's own namespace, the higher priority, ODLM's own catalog, and then by name.
func preference(v *view.View, site *finding.Site) func(a, b *view.Package) int {
	priority := func(m *view.Package) int {
		return ptr.Deref(known(v.Catalog(m.Status.CatalogNamespace, m.Status.Catalog)).SoFar(), olm.CatalogSource{}).Spec.Priority
	}
	notODLMs := func(m *view.Package) bool {
		return !slices.ContainsFunc(known(v.Subscriptions(site.ODLMNamespace())).SoFar(), func(sub *olm.Subscription) bool {
			return sub.Spec.Package == odlm.Package && view.CatalogOf(sub) == m.Catalog()
		})
	}
	return func(a, b *view.Package) int {
		return cmp.Or(
			finding.FalseFirst(a.Status.CatalogNamespace != site.Namespace, b.Status.CatalogNamespace != site.Namespace),
			cmp.Compare(priority(b), priority(a)), finding.FalseFirst(notODLMs(a), notODLMs(b)),
			cmp.Compare(a.Status.CatalogNamespace, b.Status.CatalogNamespace), cmp.Compare(a.Status.Catalog, b.Status.Catalog),
		)
	}
}

// CatalogsFor lists the catalogs that OLM would show to a new Subscription in the namespace.
func CatalogsFor(v *view.View, namespace string) (health []olm.SubscriptionCatalogHealth) {
	for _, neighbour := range known(v.Subscriptions(namespace)).SoFar() {
		if len(neighbour.Status.CatalogHealth) > 0 {
			return neighbour.Status.CatalogHealth
		}
	}
	v.Optional(func() {
		for _, home := range append([]string{namespace}, view.GlobalCatalogNamespaces...) {
			catalogs := known(v.Catalogs(home)).SoFar()
			for _, catalog := range catalogs {
				health = append(health, olm.SubscriptionCatalogHealth{CatalogSourceRef: &corev1.ObjectReference{Namespace: home, Name: catalog.Name}})
			}
			// A cluster has one global namespace.
			if home != namespace && len(catalogs) > 0 {
				return
			}
		}
	})
	return health
}
