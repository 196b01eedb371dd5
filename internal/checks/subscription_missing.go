package checks

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func (s *service) waitingForSubscription() *Finding {
	return found(conditions.ReasonWaitingForSubscription, culprit(view.SubscriptionKind, s.namespace, s.entry.PackageName),
		"ODLM has not created Subscription %s/%s yet.", s.namespace, s.entry.PackageName)
}

func severalSubscriptions(s *service) *Finding { return duplicates(s.subscriptions) }

func subscriptionsNotObservable(s *service) *Finding {
	if s.gap == nil {
		return nil
	}
	likeliest := "the install is stuck in that namespace"
	switch {
	case s.entry.UserManaged:
		likeliest = "none, because the operator is user-managed"
	case s.registry.Hides(s.entry, s.request):
		likeliest = "the registry's entry is private, so ODLM created no Subscription"
	case s.request.Status.Phase == odlm.Failed:
		likeliest = "the catalog lacks the package or the channel, or the InstallPlan failed"
	}
	known := found(conditions.ReasonWaitingForSubscription, s.waitingForSubscription().Culprit, "The operator needs a Subscription in namespace %s.", s.namespace)
	return unobservable(known, s.gap, likeliest)
}

func operandPrivate(s *service) *Finding {
	if !s.registry.Hides(s.entry, s.request) {
		return nil
	}
	return found(conditions.ReasonOperandPrivate, s.registryCulprit(),
		"Operator %s is private to namespace %s, and the request is in %s.", s.entry.Name, s.registry.Namespace, s.request.Namespace).
		withFallback(s.waitingForSubscription())
}

func behindMissingRegistry(s *service) *Finding {
	if s.missingRegistry == nil {
		return nil
	}
	return behind(s.missingRegistry)
}

func entryNamesNoPackage(s *service) *Finding {
	if s.entry.PackageName != "" {
		return nil
	}
	return found(conditions.ReasonPackageNotFound, s.registryCulprit(), "The registry's entry %s names no package.", s.entry.Name).
		withFallback(s.waitingForSubscription())
}

// namedCatalog returns what the entry says of its catalog. ODLM chooses the catalog unless both parts are given.
func (s *service) namedCatalog() (catalog types.NamespacedName, complete bool) {
	catalog = types.NamespacedName{Namespace: s.entry.SourceNamespace, Name: s.entry.SourceName}
	return catalog, catalog.Name != "" && catalog.Namespace != ""
}

func (s *service) allowedOffers() []*view.Package {
	manifests, _ := s.view.Packages(s.namespace, s.entry.PackageName)
	catalog, _ := s.namedCatalog()
	return offeredBy(manifests, catalog)
}

// odlmFindsNoChannel reports whether ODLM creates no Subscription at all, which it says only in its log.
// For an unknown package in a named catalog it does create one, and OLM reports the fault.
func odlmFindsNoChannel(s *service) bool {
	manifests, gap := s.view.Packages(s.namespace, s.entry.PackageName)
	if _, named := s.namedCatalog(); len(manifests) == 0 && (gap != nil || named) {
		return false
	}
	return !slices.ContainsFunc(channelsOf(s.allowedOffers()), s.entry.Accepts)
}

func channelNotOffered(s *service) *Finding {
	offers := s.allowedOffers()
	if len(offers) == 0 {
		return nil
	}
	return found(conditions.ReasonChannelNotFound, s.registryCulprit(), "Package %s has no channel %s, so ODLM creates no Subscription. %s",
		s.entry.PackageName, strings.Join(append([]string{s.entry.Channel}, s.entry.FallbackChannels...), " or "), onOffer("Available channels", channelsOf(offers))).
		withFallback(s.waitingForSubscription())
}

func namedCatalogNotFound(s *service) *Finding {
	ref, named := s.namedCatalog()
	if !named {
		return nil
	}
	if catalog, gap := s.view.Catalog(ref.Namespace, ref.Name); catalog != nil || gap != nil {
		return nil
	}
	return found(conditions.ReasonCatalogSourceNotFound, catalogCulprit(ref), "The registry names CatalogSource %s for package %s, and it does not exist. %s",
		ref, s.entry.PackageName, packageOffers(s.view, s.namespace, s.entry.PackageName)).withFallback(s.waitingForSubscription())
}

func packageNotOffered(s *service) *Finding {
	return found(conditions.ReasonPackageNotFound, s.registryCulprit(), "No catalog that the registry allows has package %s, so ODLM creates no Subscription. %s",
		s.entry.PackageName, packageOffers(s.view, s.namespace, s.entry.PackageName)).withFallback(s.waitingForSubscription())
}

func subscriptionNotFound(s *service) *Finding {
	waiting := s.waitingForSubscription()
	return found(conditions.ReasonSubscriptionNotFound, waiting.Culprit,
		"ODLM has created no Subscription for package %s in namespace %s.", s.entry.PackageName, s.namespace).withFallback(waiting)
}
