package operator

import (
	"cmp"
	"fmt"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	olmchecks "github.com/opreqstatus/opreq-status/internal/checks/olm"
	"github.com/opreqstatus/opreq-status/internal/demand"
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

func (s *Subject) allowedOffers() []*view.Package {
	return demand.Allowed(s.Registry, s.Entry, s.Manifests(s.View).SoFar())
}

// odlmFindsNoChannel is false for an unknown package in a named catalog.
// ODLM then creates the Subscription, and OLM reports the fault.
func odlmFindsNoChannel(s *Subject) bool { return !s.Choice(s.View).SoFar().Found }

func (s *Subject) notOffered(reason string, object finding.Ref, what, detail string) *finding.Finding {
	effect := "creates no Subscription"
	if s.Subscription() != nil {
		effect = "leaves the Subscription on channel " + s.Subscription().Spec.Channel
	}
	return finding.New(reason, object, "%s, so ODLM %s. %s", what, effect, detail).
		WithNotBefore(s.LastChange()).WithFallback(s.untilReported())
}

// allowedCatalogs lists those from which ODLM may take the package.
func (s *Subject) allowedCatalogs() (catalogs []*olm.CatalogSource) {
	s.View.Optional(func() {
		for _, namespace := range append([]string{s.Registry.NamespaceOf(s.Entry)}, view.GlobalCatalogNamespaces...) {
			more, _ := s.View.Catalogs(namespace)
			catalogs = append(catalogs, more...)
		}
	})
	return slices.DeleteFunc(catalogs, func(catalog *olm.CatalogSource) bool {
		return !demand.Allows(s.Registry, s.Entry, view.KeyOf(catalog))
	})
}

// unlessLoading gives more patience while the package server may not have caught up with a new or updated catalog.
func (s *Subject) unlessLoading(f *finding.Finding) *finding.Finding {
	for _, catalog := range s.allowedCatalogs() {
		started := catalog.CreationTimestamp.Time
		if service := catalog.Status.RegistryServiceStatus; service != nil {
			started = when.Latest(started, service.CreatedAt.Time)
		}
		loaded := catalog.Generation <= 1 && len(install.OfferedBy(s.allowedOffers(), view.KeyOf(catalog))) > 0
		if !loaded && !s.View.Passed(started.Add(durations.PackageServerLag)) {
			if len(s.Subscriptions.SoFar()) == 0 {
				f.Fallback.NotBefore = started
			}
			return f.In(reasons.CatalogLoading).WithNotBefore(when.Latest(f.NotBefore, started))
		}
	}
	return f
}

// catalogHidesPackage exists because the package server drops the packages of a catalog that is down.
func catalogHidesPackage(s *Subject) *finding.Finding {
	for _, catalog := range s.allowedCatalogs() {
		ref := view.KeyOf(catalog)
		// One whose packages are listed hides nothing.
		if len(install.OfferedBy(s.allowedOffers(), ref)) > 0 || !olmchecks.CatalogIsDown(s.View, catalog, true) {
			continue
		}
		detail, evidence := olmchecks.WhyUnreachable(s.View, catalog, "")
		f := s.notOffered(conditions.ReasonCatalogSourceUnreachable, olmchecks.CatalogRef(ref),
			fmt.Sprintf("CatalogSource %s is down, and no other has channel %s of package %s", ref,
				cmp.Or(s.Entry.Channel, "default"), s.Entry.PackageName), detail)
		f.Evidence = evidence
		if view.IsDefaultCatalog(catalog) {
			f.In(reasons.DefaultCatalog)
		}
		return f.WithNotBefore(when.Latest(f.NotBefore, olmchecks.CatalogDownSince(s.View, catalog)))
	}
	return nil
}

func (s *Subject) channelMissing(detail string) *finding.Finding {
	what := "Package " + s.Entry.PackageName + " has no channel " + cmp.Or(s.Entry.Channel, `""`)
	var skipped []string
	offered := install.ChannelsOf(s.allowedOffers())
	for _, fallback := range s.Entry.FallbackChannels {
		if slices.Contains(offered, fallback) {
			skipped = append(skipped, fallback)
		} else {
			what += " or " + fallback
		}
	}
	f := s.notOffered(conditions.ReasonChannelNotFound, s.registryCulprit(), what, detail)
	_, namesCatalog := s.Entry.Catalog()
	switch {
	case s.Entry.Channel == "":
		f.Append("ODLM never uses the default channel.")
	case len(skipped) > 0 && namesCatalog:
		f.Append("ODLM does not try the fallback " + finding.Names(skipped) +
			". If an entry names its catalog, ODLM finds only a fallback whose whole name is a number.")
	case len(skipped) > 0:
		f.Append("ODLM does not try the fallback " + finding.Names(skipped) +
			". Of fallbacks with the same number, or with none, it tries only the last.")
	}
	return s.unlessLoading(f)
}

func channelNotOffered(s *Subject) *finding.Finding {
	offers := s.allowedOffers()
	if len(offers) == 0 {
		return nil
	}
	return s.channelMissing(finding.OnOffer("Available channels", install.ChannelsOf(offers)) +
		" " + s.excludedOffers())
}

// excludedOffers names the catalogs that have the channel, and that the registry's annotation rules out.
func (s *Subject) excludedOffers() string {
	var catalogs []string
	for _, m := range s.Manifests(s.View).SoFar() {
		if !demand.Allows(s.Registry, s.Entry, m.Catalog()) &&
			slices.ContainsFunc(install.ChannelsOf([]*view.Package{m}), s.Entry.Accepts) {
			catalogs = append(catalogs, m.Catalog().String())
		}
	}
	if _, named := s.Entry.Catalog(); named || len(catalogs) == 0 {
		return ""
	}
	return "It is available in " + finding.Names(catalogs) + ", which the registry excludes with its annotation " +
		odlm.ExcludedCatalogsAnnotation + "."
}

func namedCatalogNotFound(s *Subject) *finding.Finding {
	ref, named := s.Entry.Catalog()
	if !named {
		return nil
	}
	if catalog, gap := s.View.Catalog(ref.Namespace, ref.Name); catalog != nil || gap != nil {
		return nil
	}
	return finding.New(conditions.ReasonCatalogSourceNotFound, olmchecks.CatalogRef(ref),
		"The registry names CatalogSource %s for package %s, and it does not exist. %s",
		ref, s.Entry.PackageName, olmchecks.PackageOffers(s.View, s.Namespace, s.Entry.PackageName)).
		WithNotBefore(s.LastChange()).WithFallback(s.untilReported())
}

func packageNotOffered(s *Subject) *finding.Finding {
	return s.unlessLoading(s.notOffered(conditions.ReasonPackageNotFound, s.registryCulprit(),
		"No catalog that the registry allows has package "+s.Entry.PackageName,
		cmp.Or(s.excludedOffers(), olmchecks.PackageOffers(s.View, s.Namespace, s.Entry.PackageName))))
}
