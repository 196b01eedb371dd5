package olm

import (
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// These checks judge the channel's newest CSV by its description, before it exists.

// withHead is the install as it is once that CSV has the status.
func (o *outlook) withHead(status olm.ClusterServiceVersionStatus) *subject {
	in := *o.subject
	in.Plan, in.CSVName, in.CSV = nil, o.head.Head, &olm.ClusterServiceVersion{
		ObjectMeta: metav1.ObjectMeta{Namespace: o.Sub.Namespace, Name: o.head.Head},
		Spec:       olm.ClusterServiceVersionSpec{Replaces: o.CSVName, InstallModes: o.head.Description.InstallModes},
		Status:     status,
	}
	return &in
}

// unmet asks the check of requirements, and keeps its reason. The words are the forecast's own, because OLM has not said any yet.
func (o *outlook) unmet(requirement olm.RequirementStatus, message string) *finding.Finding {
	f := requirementsNotMet(o.withHead(olm.ClusterServiceVersionStatus{Reason: olm.CSVReasonRequirementsNotMet, RequirementStatus: []olm.RequirementStatus{requirement}}))
	f.Message = text.Clean("CSV " + o.head.Head + " " + message)
	return f
}

func headUndescribed(o *outlook) *finding.Finding {
	if len(o.head.Description.InstallModes) > 0 {
		return nil
	}
	return unforeseeable(o.SubRef(), "The PackageManifest does not describe what %s needs.", o.head.Head)
}

// upgradeEdgeUnseen can prove an edge, and never its absence, because the PackageManifest does not show replaces or skips.
func upgradeEdgeUnseen(o *outlook) *finding.Finding {
	if o.CSV == nil || slices.Contains(o.head.Entries, view.ChannelEntry{Name: o.CSVName}) {
		return nil
	}
	if skips, err := semver.ParseRange(o.head.Description.Annotations.SkipRange); err == nil && skips(o.CSV.Spec.Version.Version) {
		return nil
	}
	return unforeseeable(o.SubRef(), "Nothing shows an upgrade from %s to %s: channel %s does not list it, and no skipRange covers it. If no version replaces or skips it, the reason will be %s.",
		o.CSVName, o.head.Head, o.head.Name, conditions.ReasonNoUpgradePath)
}

func headNeedsOtherMode(o *outlook) *finding.Finding {
	// OLM fills in a new group's namespaces within seconds.
	if len(o.Groups) != 1 || len(o.Groups[0].Status.Namespaces) == 0 || len(o.head.Description.InstallModes) == 0 {
		return nil
	}
	return installModeUnsupported(o.withHead(olm.ClusterServiceVersionStatus{Reason: olm.CSVReasonUnsupportedOperatorGroup}))
}

func headNeedsNewerKubernetes(o *outlook) *finding.Finding {
	switch needed, err := semver.ParseTolerant(o.head.Description.MinKubeVersion); {
	case err != nil:
		return nil
	case o.Kubernetes == nil:
		return unforeseeable(o.SubRef(), "CSV %s needs Kubernetes %s, and the input does not give the cluster's version.", o.head.Head, needed)
	case needed.GT(*o.Kubernetes):
		return o.unmet(olm.RequirementStatus{Message: minKubeVersion.String()}, fmt.Sprintf("needs Kubernetes %s, and the cluster has %s.", needed, o.Kubernetes))
	default:
		return nil
	}
}

func headNeedsNativeAPI(o *outlook) *finding.Finding {
	for _, api := range view.KindsOf(o.head.Description.NativeAPIs) {
		if o.View.Lacks(api) {
			return o.unmet(olm.RequirementStatus{Status: olm.RequirementStatusReasonNotPresent}, "requires an API that the cluster does not serve: "+finding.DescribeAPI(api)+".")
		} else if !o.View.Has(api) {
			return unforeseeable(o.SubRef(), "CSV %s requires %s, and the input does not list the cluster's APIs.", o.head.Head, finding.DescribeAPI(api))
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
		case gap != nil, o.View.Has(api), slices.ContainsFunc(provided, func(other schema.GroupVersionKind) bool { return other.GroupKind() == api.GroupKind() }):
			return unforeseeable(o.SubRef(), "The %s. No newest version of a channel does, but an older one may.", need)
		default:
			in := *o.subject
			in.resolver = resolverMessage{needs: []string{need}}
			return dependencyNotFound(&in)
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
			provided = append(provided, view.KindsOf(channel.Description.CRDs.Owned, channel.Description.APIServices.Owned)...)
		}
	}
	return provided, gap
}

func operatorWouldHold(o *outlook) *finding.Finding {
	if o.CSV == nil {
		return nil
	}
	var hold string
	if o.View.Optional(func() { hold, _ = install.Hold(o.View, o.CSV) }); hold == "" {
		return nil
	}
	return upgradeHeldByOperator(o.withHead(olm.ClusterServiceVersionStatus{Reason: olm.CSVReasonOperatorConditionNotUpgradeable, Message: hold}))
}
