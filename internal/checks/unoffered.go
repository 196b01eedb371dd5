package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/durations"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// ODLM picks the catalog and the channel itself. When it finds none, it says so only in its log.

func (s *service) allowedOffers() []*view.Package {
	manifests, _ := s.view.Packages(s.namespace, s.entry.PackageName)
	return slices.DeleteFunc(manifests, func(m *view.Package) bool { return !s.registry.Allows(s.entry, m.Catalog()) })
}

// odlmFindsNoChannel is false for an unknown package in a named catalog. ODLM then creates the Subscription, and OLM reports the fault.
func odlmFindsNoChannel(s *service) bool {
	manifests, gap := s.view.Packages(s.namespace, s.entry.PackageName)
	if _, named := s.entry.Catalog(); len(manifests) == 0 && (gap != nil || named) {
		return false
	}
	return !slices.ContainsFunc(install.ChannelsOf(s.allowedOffers()), s.entry.Accepts)
}

func (s *service) notOffered(reason string, object finding.Ref, what, detail string) *finding.Finding {
	effect := "creates no Subscription"
	if len(s.subscriptions) == 1 {
		effect = "leaves the Subscription on channel " + s.subscriptions[0].Spec.Channel
	}
	return finding.New(reason, object, "%s, so ODLM %s. %s", what, effect, detail).WithNotBefore(s.lastChange()).WithFallback(s.untilReported())
}

// lastChange is the latest date of the request's creation and of an edit of the registry.
func (s *service) lastChange() time.Time {
	return when.Latest(s.request.CreationTimestamp.Time, view.SpecChanged(s.registry))
}

// allowedCatalogs lists those from which ODLM may take the package.
func (s *service) allowedCatalogs() (catalogs []*olm.CatalogSource) {
	s.view.Optional(func() {
		for _, namespace := range append([]string{s.namespace}, view.GlobalCatalogNamespaces...) {
			more, _ := s.view.Catalogs(namespace)
			catalogs = append(catalogs, more...)
		}
	})
	return slices.DeleteFunc(catalogs, func(catalog *olm.CatalogSource) bool { return !s.registry.Allows(s.entry, keyOf(catalog)) })
}

// unlessLoading gives more patience while the package server may not have caught up with a new or updated catalog.
func (s *service) unlessLoading(f *finding.Finding) *finding.Finding {
	for _, catalog := range s.allowedCatalogs() {
		started := catalog.CreationTimestamp.Time
		if service := catalog.Status.RegistryServiceStatus; service != nil {
			started = when.Latest(started, service.CreatedAt.Time)
		}
		loaded := catalog.Generation <= 1 && len(install.OfferedBy(s.allowedOffers(), keyOf(catalog))) > 0
		if !loaded && !s.view.Passed(started.Add(durations.PackageServerLag)) {
			if len(s.subscriptions) == 0 {
				f.Fallback.NotBefore = started
			}
			return f.In(reasons.CatalogLoading).WithNotBefore(when.Latest(f.NotBefore, started))
		}
	}
	return f
}

// catalogHidesPackage exists because the package server drops the packages of a catalog that is down.
func catalogHidesPackage(s *service) *finding.Finding {
	for _, catalog := range s.allowedCatalogs() {
		ref := keyOf(catalog)
		// One whose packages are listed hides nothing.
		if len(install.OfferedBy(s.allowedOffers(), ref)) > 0 || !olmchecks.CatalogIsDown(s.view, catalog, true) {
			continue
		}
		detail, evidence := olmchecks.WhyUnreachable(s.view, catalog, "")
		f := s.notOffered(conditions.ReasonCatalogSourceUnreachable, olmchecks.CatalogRef(ref),
			fmt.Sprintf("CatalogSource %s is down, and no other has channel %s of package %s", ref, cmp.Or(s.entry.Channel, "default"), s.entry.PackageName), detail)
		if f.Evidence = evidence; view.IsDefaultCatalog(catalog) {
			f.In(reasons.DefaultCatalog)
		}
		return f.WithNotBefore(when.Latest(f.NotBefore, olmchecks.CatalogDownSince(s.view, catalog)))
	}
	return nil
}

func (s *service) channelMissing(detail string) *finding.Finding {
	channels := strings.Join(append([]string{s.entry.Channel}, s.entry.FallbackChannels...), " or ")
	return s.unlessLoading(s.notOffered(conditions.ReasonChannelNotFound, s.registryCulprit(), "Package "+s.entry.PackageName+" has no channel "+channels, detail))
}

func channelNotOffered(s *service) *finding.Finding {
	offers := s.allowedOffers()
	if len(offers) == 0 {
		return nil
	}
	return s.channelMissing(finding.OnOffer("Available channels", install.ChannelsOf(offers)) + " " + s.excludedOffers())
}

// excludedOffers names the catalogs that have the channel, and that the registry's annotation rules out.
func (s *service) excludedOffers() string {
	var catalogs []string
	manifests, _ := s.view.Packages(s.namespace, s.entry.PackageName)
	for _, m := range manifests {
		if !s.registry.Allows(s.entry, m.Catalog()) && slices.ContainsFunc(install.ChannelsOf([]*view.Package{m}), s.entry.Accepts) {
			catalogs = append(catalogs, m.Catalog().String())
		}
	}
	if _, named := s.entry.Catalog(); named || len(catalogs) == 0 {
		return ""
	}
	return "It is available in " + finding.Names(catalogs) + ", which the registry excludes with its annotation " + odlm.ExcludedCatalogsAnnotation + "."
}

func namedCatalogNotFound(s *service) *finding.Finding {
	ref, named := s.entry.Catalog()
	if !named {
		return nil
	}
	if catalog, gap := s.view.Catalog(ref.Namespace, ref.Name); catalog != nil || gap != nil {
		return nil
	}
	return finding.New(conditions.ReasonCatalogSourceNotFound, olmchecks.CatalogRef(ref), "The registry names CatalogSource %s for package %s, and it does not exist. %s",
		ref, s.entry.PackageName, olmchecks.PackageOffers(s.view, s.namespace, s.entry.PackageName)).WithNotBefore(s.lastChange()).WithFallback(s.untilReported())
}

func packageNotOffered(s *service) *finding.Finding {
	return s.unlessLoading(s.notOffered(conditions.ReasonPackageNotFound, s.registryCulprit(), "No catalog that the registry allows has package "+s.entry.PackageName,
		cmp.Or(s.excludedOffers(), olmchecks.PackageOffers(s.view, s.namespace, s.entry.PackageName))))
}
