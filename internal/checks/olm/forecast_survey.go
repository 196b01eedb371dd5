package olm

import (
	"cmp"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// BeforeUpgrade adds to an operator's finding what its catalog offers, what would hold an upgrade,
// and what is deprecated.
func BeforeUpgrade(v *view.View, verdict Verdict) *finding.Finding {
	f := verdict.Finding
	in := verdict.Install
	if in.CSV == nil || !f.Reason.Status.Settled() {
		return f.WithNote(deprecations(in))
	}
	manifests, _ := v.Packages(in.Sub.Namespace, in.Sub.Spec.Package)
	var newer []string
	for _, manifest := range install.OfferedBy(manifests, view.CatalogOf(in.Sub)) {
		for _, channel := range manifest.Status.Channels {
			if channel.NewerThan(in.CSV.Spec.Version.Version) {
				newer = append(newer, channel.Version().String()+" in channel "+channel.Name)
			}
		}
	}
	if len(manifests) > 0 {
		f = f.WithNote(cmp.Or(finding.OnOffer("Its catalog offers", newer), "Its catalog offers nothing newer."))
	}
	return f.WithNote(describeHold(v, in.CSV)).WithNote(deprecations(in))
}

// describeHold reads through a view of its own, because a hold decides no outcome until there is an upgrade.
func describeHold(v *view.View, csv *olm.ClusterServiceVersion) string {
	hold, gap := install.Hold(&view.View{Source: v.Source}, csv)
	switch {
	case hold != "":
		return "It has Upgradeable=False, so OLM would hold an upgrade. " + finding.Quote("It", hold)
	case gap != nil:
		return "Whether it would hold an upgrade is not known, because " + view.Know(hold, gap).Unseen() + "."
	default:
		return ""
	}
}

// deprecations repeats what OLM has copied from the catalog to the Subscription.
func deprecations(in *install.Install) string {
	var sentences []string
	add := func(what string, conditionType olm.SubscriptionConditionType) {
		if c := in.Condition(conditionType); c != nil {
			sentences = append(sentences, describeDeprecation(what, c.Message))
		}
	}
	add("package", olm.SubscriptionPackageDeprecated)
	add("channel", olm.SubscriptionChannelDeprecated)
	add("version", olm.SubscriptionBundleDeprecated)
	return strings.Join(sentences, " ")
}

// deprecationOf is for a channel that has no Subscription yet.
func deprecationOf(offer *view.Package, channel *view.Channel) string {
	switch {
	case offer.Status.Deprecation.Message != "":
		return describeDeprecation("package", offer.Status.Deprecation.Message)
	case channel.Deprecation.Message != "":
		return describeDeprecation("channel", channel.Deprecation.Message)
	default:
		return ""
	}
}

func describeDeprecation(what, message string) string {
	return strings.TrimSpace("Its " + what + " is deprecated. " + finding.Quote("The catalog", message))
}
