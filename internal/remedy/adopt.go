package remedy

import (
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// adoptOrReplace gives an orphaned CSV to the Subscription that it blocks.
func (p *planner) adoptOrReplace(cause finding.Orphan) []Step {
	orphan, exists := p.CSV(cause.CSV)
	own := p.OwnCSVs()
	// A Subscription that names a CSV does not install again, even when that CSV is gone.
	namesAnother := p.Subscription.Status.InstalledCSV != ""
	installed, installedExists := p.CSV(p.Subscription.Status.InstalledCSV)
	switch {
	case !exists:
		return []Step{p.general}
	case !slices.Contains(view.Names(own), orphan.Name):
		return []Step{
			byPerson("Decide which of the two operators stays, because CSV " +
				orphan.Name + " is not of package " + p.Package +
				". Either remove this operator from the request, or uninstall the other one with its vendor's steps."),
		}
	case installedExists:
		idle, serving := p.removeLeftDeployments(orphan.Name, installed.ClusterServiceVersion)
		return p.firstSafe(slices.Concat([]Step{deleteCSV(orphan)}, idle, serving))
	case namesAnother, p.canAdopt():
		return p.firstSafe(slices.Concat(p.labelForODLM(), []Step{p.adopt(p.Subscription, p.Offer)}, p.wake()))
	default:
		return p.firstSafe(p.replaceCSVs(nil, p.Offer))
	}
}

// recreateSubscription deals with the CSVs too, because a new Subscription makes orphans of them.
func (p *planner) recreateSubscription() []Step {
	if why := p.CSVs.Unseen(); why != "" {
		return leftToPerson(why, append([]Step{p.general}, p.wake()...))
	}
	if !p.canAdopt() {
		return p.firstSafe(p.reinstall())
	}
	wake := p.wake()
	wake[0] = wake[0].leaving("CSV " + p.OwnCSVs()[0].Name +
		" is an orphan, which blocks every install and upgrade in namespace " + p.Home + ".")
	return p.firstSafe(slices.Concat(p.labelForODLM(), wake,
		[]Step{p.adopt(p.futureSubscription(), p.EntryOffer).onceCreated()}))
}

// canAdopt is true for an operator that works, also in the middle of an upgrade.
// A pod that is down for now is no reason to delete the CSV.
// A missing requirement is one, because only a new plan creates it.
func (p *planner) canAdopt() bool {
	own := p.OwnCSVs()
	isUpgrade := len(own) == 2 && own[0].Spec.Replaces == own[1].Name
	if len(own) != 1 && !isUpgrade {
		return false
	}
	oldest := own[len(own)-1]
	return oldest.MayHaveRun() && oldest.Status.Reason != olm.CSVReasonRequirementsNotMet &&
		own[0].DeletionTimestamp == nil
}

// adopt makes the newest CSV the Subscription's own.
func (p *planner) adopt(sub *olm.Subscription, offer view.Known[install.Offer]) Step {
	csv := p.OwnCSVs()[0].ClusterServiceVersion
	return pointAt(sub, csv).noting(upgradeAfter(csv, offer.SoFar()))
}

// labelForODLM exists because ODLM deletes a Subscription's CSV, in the registry's namespace,
// that OLM has not labelled yet.
func (p *planner) labelForODLM() []Step {
	csv := p.OwnCSVs()[0]
	name := p.Package + "." + p.Home
	key := view.OperatorLabelPrefix + name[:min(len(name), validation.LabelValueMaxLength)]
	_, labelled := csv.Labels[key]
	if labelled || p.Registry == nil || p.Registry.Namespace != p.Home || len(validation.IsQualifiedName(key)) > 0 {
		return nil
	}
	return []Step{
		run(label(view.CSVKind, csv, map[string]string{key: ""}),
			"Label CSV "+csv.Name+" as OLM does, because ODLM deletes a CSV that lacks this label."),
	}
}
