package remedy

import (
	"slices"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// reinstall has ODLM create the Subscription again.
// Whichever step it stops at, the state that is left leads to the rest.
func (p *planner) reinstall() []Step {
	sub := p.Subscription
	byODLM := p.Entry != nil && (sub == nil || odlm.Owns(sub))
	var steps, afterwards []Step
	if sub != nil {
		lostLabels := addedLabels(sub)
		state := "Package " + p.Package + " has no Subscription in namespace " + p.Home + "."
		if byODLM && len(lostLabels) > 0 {
			keep := run(label(view.SubscriptionKind, p.futureSubscription(), lostLabels),
				"Give it the labels of the old one: "+keysOf(lostLabels)+".")
			state += " The new one needs the labels " + labels.Set(lostLabels).String() + "."
			afterwards = []Step{keep.onceCreated()}
			lostLabels = nil
		}
		step := deleteSubscription(sub, lostLabels).leaving(state)
		if start := sub.Spec.StartingCSV; start != "" && p.Entry != nil && p.Entry.StartingCSV != start {
			step = step.noting(" The new one will not have its startingCSV, " + start + ".")
		}
		steps = append(steps, step)
	}
	steps = p.replaceCSVs(steps, p.EntryOffer)
	if !byODLM {
		return append(steps, byPerson("Create the Subscription again."))
	}
	return slices.Concat(steps, p.wake(), afterwards)
}

// moves reports whether the operator is wanted in another namespace than its Subscription's.
func (p *planner) moves() bool { return p.Namespace != p.Home }

// replaceCSVs adds the steps that delete every version, and says what OLM installs in their place.
func (p *planner) replaceCSVs(steps []Step, offer view.Known[install.Offer]) []Step {
	moves := len(steps) > 0 && p.moves()
	for _, csv := range p.OwnCSVs() {
		step := deleteCSV(csv).noting(leftUnlessAdopted(csv, offer.SoFar()))
		if moves {
			// No CSV will adopt a Deployment here, and two operators must not run.
			step = run(on(Delete, view.CSVKind, csv),
				"Delete CSV "+csv.Name+" with its Deployment, because the operator moves to namespace "+
					p.Namespace+".").
				noting(" The bundle's other objects, such as ConfigMaps, go with it." + lostWithCSV)
		}
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return nil
	}
	last := &steps[len(steps)-1]
	*last = last.noting(p.versionChange(offer.SoFar()))
	if installed, _ := p.newestInstalled(); installed.name != "" {
		last.Text += lostWithInstall
	}
	return steps
}

// release is a CSV's name and its version, which may be nil.
type release struct {
	name    string
	version *semver.Version
}

func releaseOf(csv *olm.ClusterServiceVersion) release {
	if install.VersionOf(csv) == "" {
		return release{csv.Name, view.VersionInName(csv.Name)}
	}
	return release{csv.Name, &csv.Spec.Version.Version}
}

func (r release) olderThan(other release) bool {
	return r.version != nil && other.version != nil && r.version.LT(*other.version)
}

// newestInstalled is zero if no version is or was installed. One that is gone may have run too.
func (p *planner) newestInstalled() (installed release, mayHaveRun bool) {
	if csvs := p.OwnCSVs(); len(csvs) > 0 {
		i := slices.IndexFunc(csvs, install.CSV.MayHaveRun)
		return releaseOf(csvs[max(i, 0)].ClusterServiceVersion), i >= 0
	}
	if p.Subscription == nil {
		return release{}, false
	}
	name := p.Subscription.Status.InstalledCSV
	return release{name, view.VersionInName(name)}, name != ""
}

// versionChange is needed because a new install ignores the upgrade edges.
func (p *planner) versionChange(offer install.Offer) string {
	installed, _ := p.newestInstalled()
	switch {
	case installed.name == "", offer.First == installed.name:
		return ""
	case offer.First == "":
		return " The version that OLM then installs is unknown, because no PackageManifest shows it. It may not be " +
			installed.name + "."
	case release{offer.First, offer.Version}.olderThan(installed):
		return " OLM then installs " + offer.First + ", which is older than " +
			installed.name + ". That is a downgrade, of the CRDs too."
	default:
		return " OLM then installs " + offer.First +
			" directly. It goes past any version in between, with no check that " +
			installed.name + " may be upgraded to it."
	}
}

// upgradeAfter says what OLM does with a version that it manages again. It is empty if the channel has no newer one.
func upgradeAfter(csv *olm.ClusterServiceVersion, offer install.Offer) string {
	if !releaseOf(csv).olderThan(release{version: offer.Newest}) {
		return ""
	}
	return " OLM then upgrades it as channel " + offer.Channel + " says, up to version " + offer.Newest.String() +
		". An upgrade overwrites edits to the CSV and to the bundle's objects."
}
