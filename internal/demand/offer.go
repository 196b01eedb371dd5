package demand

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Choice is the channel that ODLM picks for an entry, and the catalogs that may supply it.
type Choice struct {
	// Found is false if ODLM finds no channel. It then neither creates nor moves a Subscription.
	Found   bool
	Channel string
	// Manifests is empty if the package has none at all. ODLM then takes the entry's catalog on trust.
	Manifests []*view.Package
}

// Allows reports whether ODLM would take the entry's package from the catalog.
func Allows(registry *odlm.Registry, entry *odlm.Entry, catalog types.NamespacedName) bool {
	if named, isNamed := entry.Catalog(); isNamed {
		return catalog == named
	}
	return !registry.Excludes(catalog.Name)
}

// Allowed keeps the manifests of the catalogs that ODLM may use for the entry.
func Allowed(registry *odlm.Registry, entry *odlm.Entry, manifests []*view.Package) []*view.Package {
	return slices.DeleteFunc(slices.Clone(manifests), func(m *view.Package) bool {
		return !Allows(registry, entry, m.Catalog())
	})
}

// Choose picks the entry's channel from all the manifests of its package.
func Choose(registry *odlm.Registry, entry *odlm.Entry, manifests []*view.Package) Choice {
	if len(manifests) == 0 {
		_, named := entry.Catalog()
		return Choice{Found: named, Channel: entry.Channel}
	}
	for _, attempt := range attempts(entry) {
		// To ODLM, an empty channel is not the default one.
		lacksChannel := func(m *view.Package) bool { return attempt.lookedFor == "" || !m.Offers(attempt.lookedFor) }
		if offers := slices.DeleteFunc(Allowed(registry, entry, manifests), lacksChannel); len(offers) > 0 {
			return Choice{Found: true, Channel: attempt.subscribed, Manifests: offers}
		}
	}
	return Choice{}
}

// Manifests lists all that ODLM sees of the service's package.
// It looks in the entry's namespace, even if the operator goes to the cluster's.
func (s *Service) Manifests(v *view.View) view.Known[[]*view.Package] {
	return view.Know(v.Packages(s.Registry.NamespaceOf(s.Entry), s.Entry.PackageName))
}

// Choice is Choose for the service. If no manifest can be seen, it assumes that the entry's channel is there.
func (s *Service) Choice(v *view.View) view.Known[Choice] {
	manifests := s.Manifests(v)
	choice := Choose(s.Registry, s.Entry, manifests.SoFar())
	if len(manifests.SoFar()) == 0 && manifests.Gap() != nil {
		choice.Found = true
	}
	return view.Know(choice, manifests.Gap())
}

// Catalog picks one of a choice's catalogs as ODLM does: the one in the entry's own namespace,
// the higher priority, ODLM's own catalog, and then by name.
func (s *Service) Catalog(v *view.View, choice Choice) types.NamespacedName {
	if len(choice.Manifests) == 0 {
		named, _ := s.Entry.Catalog()
		return named
	}
	isLocal := func(m *view.Package) bool { return m.Status.CatalogNamespace == s.Registry.NamespaceOf(s.Entry) }
	priority := func(m *view.Package) int {
		catalog := view.Know(v.Catalog(m.Status.CatalogNamespace, m.Status.Catalog)).SoFar()
		return ptr.Deref(catalog, olm.CatalogSource{}).Spec.Priority
	}
	isODLMs := func(m *view.Package) bool {
		subs := view.Know(v.Subscriptions(s.Registry.ODLMNamespace())).SoFar()
		return slices.ContainsFunc(subs, func(sub *olm.Subscription) bool {
			return sub.Spec.Package == odlm.Package && view.CatalogOf(sub) == m.Catalog()
		})
	}
	return slices.MinFunc(choice.Manifests, func(a, b *view.Package) int {
		return cmp.Or(
			trueFirst(isLocal(a), isLocal(b)),
			cmp.Compare(priority(b), priority(a)),
			trueFirst(isODLMs(a), isODLMs(b)),
			cmp.Compare(a.Status.CatalogNamespace, b.Status.CatalogNamespace),
			cmp.Compare(a.Status.Catalog, b.Status.Catalog),
		)
	}).Catalog()
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
