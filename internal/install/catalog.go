package install

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/view"
)

// OwnCatalog finds the catalog that the Subscription names.
func (in *Install) OwnCatalog() (*olm.CatalogSource, *view.Gap) {
	ref := view.CatalogOf(in.Sub)
	return in.View.Catalog(ref.Namespace, ref.Name)
}

// TargetedMissing is OLM's message about a catalog that it cannot see.
var TargetedMissing = regexp.MustCompile(`targeted catalogsource ([^\s/]*)/(\S+) missing`)

// OLMMissesCatalog reports whether OLM says that it cannot see the catalog that the Subscription names now.
func (in *Install) OLMMissesCatalog() *olm.SubscriptionCondition {
	c := in.Condition(olm.SubscriptionCatalogSourcesUnhealthy)
	if c == nil {
		return nil
	}
	if m := TargetedMissing.FindStringSubmatch(c.Message); m == nil || m[2] != in.Sub.Spec.CatalogSource {
		return nil
	}
	return c
}

// globalNamespace is OLM's, which shows only as the other namespace in catalogHealth.
func globalNamespace(sub *olm.Subscription) string {
	for _, health := range sub.Status.CatalogHealth {
		if namespace := health.CatalogSourceRef.Namespace; namespace != sub.Namespace {
			return namespace
		}
	}
	return ""
}

// ExcludesGlobalCatalogs reports whether the OperatorGroup hides the global catalogs.
func (in *Install) ExcludesGlobalCatalogs() bool { return excludeGlobalCatalogs(in.Groups) }

func excludeGlobalCatalogs(groups []*olmv1.OperatorGroup) bool {
	return len(groups) == 1 && groups[0].Annotations[view.ExcludeGlobalCatalogsAnnotation] == "true"
}

// HiddenFrom reports whether the Subscription's namespace is known not to see the catalogs of another.
func (in *Install) HiddenFrom(namespace string) bool {
	global := globalNamespace(in.Sub)
	switch {
	case namespace == in.Sub.Namespace:
		return false
	case in.ExcludesGlobalCatalogs():
		return true
	case global != "":
		return namespace != global
	default:
		return in.OLMMissesCatalog() != nil && !slices.Contains(view.GlobalCatalogNamespaces, namespace)
	}
}

// VisibleCatalogs lists those that OLM says the Subscription sees.
func (in *Install) VisibleCatalogs() (refs []types.NamespacedName) {
	for _, health := range in.Sub.Status.CatalogHealth {
		if ref := health.CatalogSourceRef; !in.HiddenFrom(ref.Namespace) {
			refs = append(refs, types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
		}
	}
	slices.SortFunc(refs, func(a, b types.NamespacedName) int { return cmp.Compare(a.String(), b.String()) })
	return refs
}

// OfferedBy keeps the manifests of one catalog.
func OfferedBy(manifests []*view.Package, catalog types.NamespacedName) []*view.Package {
	return slices.DeleteFunc(slices.Clone(manifests), func(m *view.Package) bool { return m.Catalog() != catalog })
}

// ChannelsOf lists the channels of the manifests, each once.
func ChannelsOf(manifests []*view.Package) []string {
	var channels []string
	for _, manifest := range manifests {
		for _, channel := range manifest.Status.Channels {
			channels = append(channels, channel.Name)
		}
	}
	slices.Sort(channels)
	return slices.Compact(channels)
}

// ChannelHead returns the newest CSV that the Subscription's catalog has in a channel.
// It is nil if no PackageManifest names one.
func (in *Install) ChannelHead(channel string) view.Known[*view.Channel] {
	catalog := in.QuietOwnCatalog().SoFar()
	revision := view.Revision{Catalog: view.CatalogOf(in.Sub), Channel: in.Sub.Spec.Channel, CSV: in.CSVName}
	if catalog != nil {
		revision.CatalogState = fmt.Sprint(catalog.Spec.Image, CatalogStarted(catalog).Unix(),
			strings.Replace(view.ConnectionState(catalog), "IDLE", "READY", 1))
	}
	manifests, gap := in.View.PackageAt(in.Sub.Namespace, in.Sub.Spec.Package, revision)
	var head *view.Channel
	for _, manifest := range OfferedBy(manifests, view.CatalogOf(in.Sub)) {
		head = cmp.Or(head, manifest.Head(channel))
	}
	return view.Know(head, gap)
}

// QuietOwnCatalog is like OwnCatalog, for a caller that can do without it.
func (in *Install) QuietOwnCatalog() (catalog view.Known[*olm.CatalogSource]) {
	in.View.Optional(func() { catalog = view.Know(in.OwnCatalog()) })
	return catalog
}

// CatalogStarted is when OLM last started the catalog's pod. The catalog may be nil.
func CatalogStarted(catalog *olm.CatalogSource) time.Time {
	if catalog == nil || catalog.Status.RegistryServiceStatus == nil {
		return time.Time{}
	}
	return catalog.Status.RegistryServiceStatus.CreatedAt.Time
}

// CatalogsFor lists the catalogs that OLM would show to a new Subscription in the namespace.
func CatalogsFor(v *view.View, namespace string) (health []olm.SubscriptionCatalogHealth) {
	for _, neighbour := range view.Know(v.Subscriptions(namespace)).SoFar() {
		if len(neighbour.Status.CatalogHealth) > 0 {
			return neighbour.Status.CatalogHealth
		}
	}
	v.Optional(func() {
		for _, home := range append([]string{namespace}, view.GlobalCatalogNamespaces...) {
			catalogs := view.Know(v.Catalogs(home)).SoFar()
			for _, catalog := range catalogs {
				health = append(health,
					olm.SubscriptionCatalogHealth{
						CatalogSourceRef: &corev1.ObjectReference{Namespace: home, Name: catalog.Name},
					})
			}
			// A cluster has one global namespace.
			if home != namespace && len(catalogs) > 0 {
				return
			}
		}
	})
	return health
}
