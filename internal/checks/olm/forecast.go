package olm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Foresight is what a forecast knows beyond the objects.
type Foresight struct {
	// Changed reports whether the change makes or edits the Subscription. Its status is then about the past.
	Changed func(*olm.Subscription) bool
	// UnreadCatalogs are new, or get new content. No PackageManifest shows what they will hold.
	UnreadCatalogs []types.NamespacedName
	// Kubernetes is the cluster's version, or nil.
	Kubernetes *semver.Version
}

// outlook is an install before OLM has acted on it. Its checks go by the PackageManifest.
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
		o.offer = offers[0]
		o.head = offers[0].Head(sub.Spec.Channel)
	} else {
		o.gap = gap
	}
	return o
}

// Foresee is like Judge, for what OLM would do next.
func Foresee(v *view.View, sub *olm.Subscription, sight Foresight) Verdict {
	verdict := Judge(v, sub)
	changed := sight.Changed(sub)
	in := verdict.Install
	switch {
	// OLM ignores a change of the Subscription until the present CSV has succeeded.
	case in.IsResolved():
		verdict.Details.Outcome = finding.Install
		if verdict.Running() {
			verdict.Details.Outcome = finding.Upgrade
		}
		if changed && verdict.OutcomeOr(finding.Unchanged) == finding.Unchanged {
			verdict.Finding = unforeseeable(in.SubRef(),
				"OLM finishes the install of %s before it acts on the change.", in.CSVName)
		}
		return verdict
	case !changed &&
		(verdict.OutcomeOr(finding.Unchanged) != finding.Unchanged || (verdict.Running() && !verdict.Upgrading)),
		verdict.Running() && verdict.StopsService:
		verdict.Details.Outcome = finding.Unchanged
		return verdict
	}
	o := newOutlook(v, sub, sight)
	verdict.Finding, verdict.Details.Outcome = o.success()
	verdict.Upgrading = verdict.Details.Outcome == finding.Upgrade
	if o.movesToHead() {
		described := o.head.Description
		verdict.Examples = odlm.ParseExamples(described.Annotations.Examples)
		verdict.Owned = view.KindsOf(described.CRDs.Owned, described.APIServices.Owned)
		version := o.head.Version()
		if o.staysPinned() {
			version = view.VersionInName(sub.Spec.StartingCSV)
		}
		if version != nil {
			verdict.Details.WantedVersion = version.String()
		}
	}
	if f := cmp.Or(finding.Deepest(o, forecastChecks()), finding.By(planWouldAwaitApproval, o)); f != nil {
		verdict.Finding = f
	}
	if o.movesToHead() && verdict.OutcomeOr(finding.Unchanged).Passes() {
		verdict.Finding = verdict.WithNote(deprecationOf(o.offer, o.head))
	}
	return verdict
}

func (o *outlook) movesToHead() bool {
	return o.head != nil &&
		(o.CSV == nil ||
			(o.head.Head != o.CSVName && (o.head.Version() == nil || o.head.NewerThan(o.CSV.Spec.Version.Version))))
}

// startsBeforeHead reports whether a first install begins with an older version.
func (o *outlook) startsBeforeHead() bool {
	return o.CSV == nil && o.Sub.Spec.StartingCSV != "" && o.Sub.Spec.StartingCSV != o.head.Head
}

// isManual is true for all the Subscriptions of a namespace if it is for one.
func (o *outlook) isManual() bool {
	return slices.ContainsFunc(o.Neighbours, func(sub *olm.Subscription) bool {
		return sub.Spec.InstallPlanApproval == olm.ApprovalManual
	})
}

// staysPinned reports whether the install ends at its starting CSV, until a person approves the next version.
func (o *outlook) staysPinned() bool { return o.movesToHead() && o.startsBeforeHead() && o.isManual() }

func (o *outlook) reachesHead() bool { return o.movesToHead() && !o.staysPinned() }

func (o *outlook) success() (*finding.Finding, finding.Outcome) {
	from := fmt.Sprintf("channel %s of CatalogSource %s", cmp.Or(o.Sub.Spec.Channel, "default"), view.CatalogOf(o.Sub))
	says := func(format string, args ...any) *finding.Finding {
		return finding.New(conditions.ReasonSucceeded, o.SubRef(), format, args...)
	}
	switch {
	case !o.movesToHead():
		return says("CSV %s would stay, because %s has nothing newer.", o.CSVName, from), finding.Unchanged
	case o.startsBeforeHead():
		return says("OLM would install %s in namespace %s, from %s, and then upgrade it to %s.",
			o.Sub.Spec.StartingCSV, o.Sub.Namespace, from, o.head.Head), finding.Install
	case o.CSV == nil:
		return says("OLM would install %s in namespace %s, from %s.",
			o.head.Head, o.Sub.Namespace, from), finding.Install
	default:
		return says("OLM would upgrade %s to %s, from %s.", o.CSVName, o.head.Head, from), finding.Upgrade
	}
}

// CatalogNotRead is the finding for a package that may come from one of the UnreadCatalogs.
func CatalogNotRead(catalog types.NamespacedName, pkg string) *finding.Finding {
	return finding.New(conditions.ReasonNotObservable, CatalogRef(catalog),
		"Package %s may come from CatalogSource %s. What that holds is not known until OLM has read it.", pkg, catalog).
		In(reasons.CatalogNotRead)
}

// asToday runs checks whose answer needs no act of OLM.
func asToday(checks ...finding.Check[*subject]) finding.Check[*outlook] {
	return func(o *outlook) *finding.Finding { return finding.First(o.subject, checks) }
}

func planWouldAwaitApproval(o *outlook) *finding.Finding {
	if !o.movesToHead() || !o.isManual() {
		return nil
	}
	first := o.head.Head
	if o.startsBeforeHead() {
		first = o.Sub.Spec.StartingCSV
	}
	return finding.New(conditions.ReasonApprovalRequired, finding.Ref{},
		"A new InstallPlan would wait for approval to install %s%s.", first, o.forcedBy())
}

func ownCatalogUnusable(o *outlook) *finding.Finding {
	if o.Sub.Spec.CatalogSource == "" {
		return nil
	}
	if catalog, gap := o.OwnCatalog(); catalog == nil && gap == nil {
		return o.ownCatalogMissing()
	}
	return cmp.Or(catalogNotVisible(o.subject), o.catalogDown(view.CatalogOf(o.Sub)))
}

func notOffered(o *outlook) *finding.Finding {
	spec := o.Sub.Spec
	if slices.Contains(o.UnreadCatalogs, view.CatalogOf(o.Sub)) {
		return CatalogNotRead(view.CatalogOf(o.Sub), spec.Package)
	}
	if f := ownCatalogUnusable(o); f != nil {
		return f
	}
	switch {
	case o.gap != nil:
		known := finding.New(conditions.ReasonResolving, o.SubRef(),
			"The operator needs channel %s of package %s.", cmp.Or(spec.Channel, "default"), spec.Package)
		return finding.Unobservable(known, o.gap, "")
	case o.offer == nil:
		return o.catalogLacks(missingPackage)
	case !o.offer.Offers(spec.Channel):
		return o.catalogLacks(missingChannel)
	case o.head == nil:
		return unforeseeable(o.SubRef(),
			"The PackageManifest of %s does not name the channel's newest version.", spec.Package)
	case o.startsBeforeHead() && o.head.Lacks(spec.StartingCSV):
		return o.catalogLacks(missingStartingCSV)
	case o.startsBeforeHead() && len(o.head.Entries) == 0:
		return unforeseeable(o.SubRef(),
			"The install would start at %s, and the PackageManifest lists only %s.", spec.StartingCSV, o.head.Head)
	default:
		return nil
	}
}

func unforeseeable(object finding.Ref, format string, args ...any) *finding.Finding {
	return finding.New(conditions.ReasonNotObservable, object, format, args...).In(reasons.Unforeseeable)
}

func (o *outlook) catalogDown(refs ...types.NamespacedName) *finding.Finding {
	for _, ref := range refs {
		catalog, _ := o.View.Catalog(ref.Namespace, ref.Name)
		if catalog != nil && CatalogIsDown(o.View, catalog, true) {
			return o.unreachable(ref, catalog, "")
		}
	}
	return nil
}

func otherCatalogDown(o *outlook) *finding.Finding { return o.catalogDown(o.VisibleCatalogs()...) }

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
