package olm

import (
	"cmp"
	"slices"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// These checks judge the channel's newest CSV by its description, before it exists.

func (o *outlook) headRef() finding.Ref {
	return finding.RefTo(view.CSVKind, o.Sub.Namespace, o.head.Head)
}

func headUndescribed(o *outlook) *finding.Finding {
	if len(o.head.Description.InstallModes) > 0 {
		return nil
	}
	return unforeseeable(o.SubRef(), "The PackageManifest does not describe what %s needs.", o.head.Head)
}

// upgradeEdgeUnseen can prove an edge, and never its absence,
// because the PackageManifest does not show replaces or skips.
func upgradeEdgeUnseen(o *outlook) *finding.Finding {
	if o.CSV == nil || slices.Contains(o.head.Entries, view.ChannelEntry{Name: o.CSVName}) {
		return nil
	}
	if skips, err := semver.ParseRange(o.head.Description.Annotations.SkipRange); err == nil &&
		skips(o.CSV.Spec.Version.Version) {
		return nil
	}
	return unforeseeable(o.SubRef(),
		"Nothing shows an upgrade from %s to %s: channel %s does not list it, and no skipRange covers it. "+
			"If no version replaces or skips it, the reason will be %s.",
		o.CSVName, o.head.Head, o.head.Name, conditions.ReasonNoUpgradePath)
}

func headNeedsOtherMode(o *outlook) *finding.Finding {
	// OLM fills in a new group's namespaces within seconds.
	if len(o.Groups) != 1 || len(o.Groups[0].Status.Namespaces) == 0 || len(o.head.Description.InstallModes) == 0 {
		return nil
	}
	modes, err := olm.NewInstallModeSet(o.head.Description.InstallModes)
	if err == nil && modes.Supports(o.Sub.Namespace, o.Groups[0].Status.Namespaces) == nil {
		return nil
	}
	return o.installModeMismatch(o.headRef(), o.head.Description.InstallModes, "")
}

func headNeedsNewerKubernetes(o *outlook) *finding.Finding {
	needed, err := semver.ParseTolerant(o.head.Description.MinKubeVersion)
	switch {
	case err != nil:
		return nil
	case o.Kubernetes == nil:
		return unforeseeable(o.SubRef(),
			"CSV %s needs Kubernetes %s, and the input does not give the cluster's version.", o.head.Head, needed)
	case needed.GT(*o.Kubernetes):
		return finding.New(conditions.ReasonKubernetesVersionUnsupported, o.headRef(),
			"CSV %s needs Kubernetes %s, and the cluster has %s.", o.head.Head, needed, o.Kubernetes)
	default:
		return nil
	}
}

func headNeedsNativeAPI(o *outlook) *finding.Finding {
	for _, api := range view.KindsOf(o.head.Description.NativeAPIs) {
		if o.View.Lacks(api) {
			return finding.New(conditions.ReasonRequiredAPIMissing, o.headRef(),
				"CSV %s requires an API that the cluster does not serve: %s.", o.head.Head, finding.DescribeAPI(api))
		} else if !o.View.Has(api) {
			return unforeseeable(o.SubRef(), "CSV %s requires %s, and the input does not list the cluster's APIs.",
				o.head.Head, finding.DescribeAPI(api))
		}
	}
	return nil
}

// headNeedsDependency looks for an operator, because a CRD alone does not satisfy OLM's resolver.
func headNeedsDependency(o *outlook) *finding.Finding {
	required := view.KindsOf(o.head.Description.CRDs.Required, o.head.Description.APIServices.Required)
	if len(required) == 0 {
		return nil
	}
	provided, gap := o.providedAPIs()
	for _, api := range required {
		need := "bundle " + o.head.Head + " needs an operator that provides " + finding.DescribeAPI(api)
		switch {
		case slices.Contains(provided, api):
		case gap != nil, o.View.Has(api), slices.ContainsFunc(provided, func(other schema.GroupVersionKind) bool {
			return other.GroupKind() == api.GroupKind()
		}):
			return unforeseeable(o.SubRef(), "The %s. No newest version of a channel does, but an older one may.", need)
		default:
			return o.dependenciesMissing(need)
		}
	}
	return nil
}

func (o *outlook) providedAPIs() (provided []schema.GroupVersionKind, gap *view.Gap) {
	csvs, _ := o.View.CSVs(o.Sub.Namespace)
	for _, csv := range csvs {
		provided = append(provided, view.OwnedKinds(csv)...)
	}
	manifests, gap := o.View.Packages(o.Sub.Namespace, "")
	for _, manifest := range manifests {
		for _, channel := range manifest.Status.Channels {
			provided = append(provided,
				view.KindsOf(channel.Description.CRDs.Owned, channel.Description.APIServices.Owned)...)
		}
	}
	return provided, gap
}

func operatorWouldHold(o *outlook) *finding.Finding {
	if o.CSV == nil {
		return nil
	}
	var hold string
	o.View.Optional(func() { hold, _ = install.Hold(o.View, o.CSV) })
	if hold == "" {
		return nil
	}
	return upgradeHeld(o.CSV.Namespace, o.CSVName, o.head.Head, hold)
}

// headAPIHasOtherProvider finds an operator of another namespace that watches one of ours,
// or that is in one that ours watches.
func headAPIHasOtherProvider(o *outlook) *finding.Finding {
	owned := view.KindsOf(o.head.Description.CRDs.Owned, o.head.Description.APIServices.Owned)
	if len(o.Groups) != 1 || len(owned) == 0 {
		return nil
	}
	// An empty name in the group's list stands for all namespaces, as it does in a look-up.
	for _, namespace := range sets.List(sets.New(o.Groups[0].Status.Namespaces...).Insert(o.Sub.Namespace)) {
		var csvs []*olm.ClusterServiceVersion
		o.View.Optional(func() { csvs, _ = o.View.CSVsAndCopies(namespace) })
		for _, csv := range csvs {
			home := cmp.Or(view.CopiedFrom(csv), csv.Namespace)
			if home == o.Sub.Namespace {
				continue
			}
			if api := o.sharedAPI(owned, csv, home); api != "" {
				return finding.New(conditions.ReasonAPIOwnerConflict, o.headRef(),
					"%s in namespace %s already provides %s to namespace %s, so OLM would refuse CSV %s.",
					csv.Name, home, api, csv.Namespace, o.head.Head)
			}
		}
	}
	return nil
}

// sharedAPI names one of the APIs that the CSV provides too. A copy does not list its APIs, so its original is read.
func (o *outlook) sharedAPI(owned []schema.GroupVersionKind, csv *olm.ClusterServiceVersion, home string) string {
	if home != csv.Namespace {
		// Every namespace has copies of operators whose own namespace a tenant may not read.
		// So that gap does not count.
		quiet := &view.View{Source: o.View.Source}
		originals, gap := quiet.CSVs(home)
		original := view.Named(originals, csv.Name)
		switch {
		case original != nil:
			csv = original
		case gap != nil && view.PackageOf(csv) == o.Sub.Spec.Package:
			return "the APIs of the same package"
		case gap != nil && hasExampleOf(csv, owned):
			o.View.RecallHidden(gap)
		}
	}
	for _, kind := range view.OwnedKinds(csv) {
		if slices.Contains(owned, kind) {
			return finding.DescribeAPI(kind)
		}
	}
	return ""
}

func hasExampleOf(csv *olm.ClusterServiceVersion, kinds []schema.GroupVersionKind) bool {
	return slices.ContainsFunc(odlm.Examples(csv.Annotations), func(example odlm.Example) bool {
		return slices.Contains(kinds, schema.FromAPIVersionAndKind(example.APIVersion, example.Kind))
	})
}
