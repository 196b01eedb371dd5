package olm

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Foresight is what a forecast knows beyond the objects.
type Foresight struct {
	// Changed reports whether the change makes or edits the Subscription. Its status is then about the past.
	Changed func(*olm.Subscription) bool
	// Kubernetes is the cluster's version, or nil.
	Kubernetes *semver.Version
}

// outlook is an install before OLM has acted on it. Its checks put the objects into the state that OLM would, and ask the usual checks.
type outlook struct {
	*subject
	Foresight
	// offer is nil if the catalog lacks the package, or if gap hides it. Head is nil if the channel has none too.
	offer *view.Package
	head  *view.Channel
	gap   *view.Gap
}

func newOutlook(v *view.View, sub *olm.Subscription, sight Foresight) *outlook {
	o := &outlook{subject: newSubject(v, sub), Foresight: sight}
	manifests, gap := v.Packages(sub.Namespace, sub.Spec.Package)
	if offers := install.OfferedBy(manifests, view.CatalogOf(sub)); len(offers) > 0 {
		o.offer, o.head = offers[0], offers[0].Head(sub.Spec.Channel)
	} else {
		o.gap = gap
	}
	return o
}

// Foresee is like Judge, for what OLM would do next.
func Foresee(v *view.View, sub *olm.Subscription, sight Foresight) Verdict {
	verdict, changed := Judge(v, sub), sight.Changed(sub)
	switch in := verdict.Install; {
	// OLM ignores a change of the Subscription until the present CSV has succeeded.
	case in.IsResolved():
		verdict.Details.Outcome = finding.Install
		if verdict.Running {
			verdict.Details.Outcome = finding.Upgrade
		}
		if changed && verdict.OutcomeOr(finding.Unchanged) == finding.Unchanged {
			verdict.Finding = unforeseeable(in.SubRef(), "OLM finishes the install of %s before it acts on the change.", in.CSVName)
		}
		return verdict
	case !changed && (verdict.OutcomeOr(finding.Unchanged) != finding.Unchanged || (verdict.Running && !verdict.Upgrading)), verdict.Running && verdict.StopsService:
		verdict.Details.Outcome = finding.Unchanged
		return verdict
	}
	o := newOutlook(v, sub, sight)
	verdict.Finding, verdict.Details.Outcome = o.success()
	if verdict.Upgrading = verdict.Details.Outcome == finding.Upgrade; o.movesToHead() {
		described := o.head.Description
		verdict.Examples, verdict.Owned = odlm.ParseExamples(described.Annotations.Examples), view.KindsOf(described.CRDs.Owned, described.APIServices.Owned)
		if version := o.head.Version(); version != nil {
			verdict.Details.WantedVersion = version.String()
		}
	}
	if f := cmp.Or(finding.Deepest(o, forecastChecks()), o.approval()); f != nil {
		verdict.Finding = f
	}
	return verdict
}

func (o *outlook) movesToHead() bool {
	return o.head != nil && (o.CSV == nil || (o.head.Head != o.CSVName && (o.head.Version() == nil || o.head.NewerThan(o.CSV.Spec.Version.Version))))
}

func (o *outlook) success() (*finding.Finding, finding.Outcome) {
	from := fmt.Sprintf("channel %s of CatalogSource %s", cmp.Or(o.Sub.Spec.Channel, "default"), view.CatalogOf(o.Sub))
	switch {
	case !o.movesToHead():
		return finding.New(conditions.ReasonSucceeded, o.SubRef(), "CSV %s would stay, because %s has nothing newer.", o.CSVName, from), finding.Unchanged
	case o.CSV == nil:
		return finding.New(conditions.ReasonSucceeded, o.SubRef(), "OLM would install %s in namespace %s, from %s.", o.head.Head, o.Sub.Namespace, from), finding.Install
	default:
		return finding.New(conditions.ReasonSucceeded, o.SubRef(), "OLM would upgrade %s to %s, from %s.", o.CSVName, o.head.Head, from), finding.Upgrade
	}
}

func unforeseeable(object finding.Ref, format string, args ...any) *finding.Finding {
	return finding.New(conditions.ReasonNotObservable, object, format, args...).In(reasons.Unforeseeable)
}

// onTodaysObjects runs a check whose answer the change does not alter.
func onTodaysObjects(check finding.Check[*subject]) finding.Check[*outlook] {
	return func(o *outlook) *finding.Finding { return check(o.subject) }
}

func (o *outlook) approval() *finding.Finding {
	if !o.movesToHead() || !slices.ContainsFunc(o.Neighbours, func(sub *olm.Subscription) bool { return sub.Spec.InstallPlanApproval == olm.ApprovalManual }) {
		return nil
	}
	f := o.withHead(olm.ClusterServiceVersionStatus{}).approvalRequired(time.Time{})
	f.Message, f.Culprit = text.Clean("A new InstallPlan would wait for approval to install "+o.head.Head+o.forcedBy()+"."), finding.Ref{}
	return f
}

// resolverMissing is the install as it is once the resolver has not found something.
func (o *outlook) resolverMissing(what missing) *subject {
	in := *o.subject
	in.resolver = resolverMessage{missing: what, missingFor: o.Sub.Name}
	return &in
}

func notOffered(o *outlook) *finding.Finding {
	spec := o.Sub.Spec
	if spec.CatalogSource != "" {
		if f := cmp.Or(catalogNotFound(o.resolverMissing(missingCatalog)), catalogNotVisible(o.subject), o.catalogDown(view.CatalogOf(o.Sub))); f != nil {
			return f
		}
	}
	switch {
	case o.gap != nil:
		return finding.Unobservable(finding.New(conditions.ReasonResolving, o.SubRef(), "The operator needs channel %s of package %s.", cmp.Or(spec.Channel, "default"), spec.Package), o.gap, "")
	case o.offer == nil:
		return missingFromCatalog(o.resolverMissing(missingPackage))
	case !o.offer.Offers(spec.Channel):
		return missingFromCatalog(o.resolverMissing(missingChannel))
	case o.head == nil:
		return unforeseeable(o.SubRef(), "The PackageManifest of %s does not name the channel's newest version.", spec.Package)
	case o.CSV != nil || spec.StartingCSV == "" || spec.StartingCSV == o.head.Head:
		return nil
	case o.head.Lacks(spec.StartingCSV):
		return missingFromCatalog(o.resolverMissing(missingStartingCSV))
	default:
		return unforeseeable(o.SubRef(), "The install would start at %s, and the PackageManifest describes only %s.", spec.StartingCSV, o.head.Head)
	}
}

func (o *outlook) catalogDown(refs ...types.NamespacedName) *finding.Finding {
	for _, ref := range refs {
		if catalog, _ := o.View.Catalog(ref.Namespace, ref.Name); catalog != nil && CatalogIsDown(o.View, catalog, true) {
			return o.unreachable(ref, catalog, "")
		}
	}
	return nil
}

func otherCatalogDown(o *outlook) *finding.Finding { return o.catalogDown(o.VisibleCatalogs()...) }

func namespaceUnseen(o *outlook) *finding.Finding {
	if gap := cmp.Or(o.GroupsGap, o.NeighboursGap); gap != nil {
		return finding.Unobservable(finding.New(conditions.ReasonResolving, o.SubRef(), "The operator shares namespace %s.", o.Sub.Namespace), gap, "")
	}
	return nil
}

func orphanInTheWay(o *outlook) *finding.Finding {
	csvs, _ := o.View.CSVs(o.Sub.Namespace)
	for _, csv := range csvs {
		if _, orphan := o.unreferenced(csv.Name); o.CSV == nil && orphan && view.PackageOf(csv) == o.Sub.Spec.Package {
			return o.orphaned(csv.Name)
		}
	}
	return nil
}

// neighbourBroken takes OLM's word on the neighbours that stay as they are, and foretells the others.
func neighbourBroken(o *outlook) *finding.Finding {
	for _, sub := range o.Neighbours {
		var f *finding.Finding
		switch {
		case sub.Name == o.Sub.Name:
		case o.Changed(sub):
			f = notOffered(newOutlook(o.View, sub, o.Foresight))
		default:
			other := newSubject(o.View, sub)
			f = cmp.Or(resolutionFailed(other), bundleUnpackFailed(other))
		}
		if f.Is(conditions.ReasonCatalogInvalid) {
			return f
		} else if f.Definite() && f.Depth == finding.Root {
			return o.blockedBy(sub.Name, f.Message)
		}
	}
	return nil
}

func olmWouldNotAct(o *outlook) *finding.Finding {
	return install.OLMFault(o.View, "olm-operator", "catalog-operator")
}
