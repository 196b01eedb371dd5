package remedy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// firstSafe is the one guard of every action. It returns the first of the proposals that meets all the conditions.
// If none does, it hands the first to a person, and says what stands in the way.
func (p *planner) firstSafe(proposals ...[]Step) []Step {
	for _, steps := range proposals {
		if len(p.changeOf(steps).obstacles()) == 0 {
			return steps
		}
	}
	return leftToPerson(strings.Join(p.changeOf(proposals[0]).obstacles(), ", and because "), proposals[0])
}

func leftToPerson(obstacle string, steps []Step) []Step {
	first := slices.IndexFunc(steps, func(step Step) bool { return !step.Manual })
	decide := byPerson("Decide whether the next steps are safe. They are left to you, because " + obstacle + ".")
	return slices.Insert(handedOver(steps), max(first, 0), decide)
}

// change is what a list of steps does to the operator.
// It is read from their actions, so that no remedy can forget a condition.
type change struct {
	*planner
	// deleted lists the CSVs that go, and kept those of the package that stay.
	deleted, kept []install.CSV
	// unread names a CSV that goes, and is not among the facts.
	unread string
	// deletedPlan is the name of a plan that goes.
	deletedPlan string
	// tracked is the obstacle if a GitOps tool manages one of the objects.
	tracked string

	dropsSubscription, movesChannel, retriesPlan, retriesUnpack bool
	// adopts is set if a Subscription is told of a CSV that it did not install.
	adopts bool
}

func (p *planner) changeOf(steps []Step) change {
	c := change{planner: p}
	var pointsAtCSV bool
	for _, action := range Actions(steps) {
		// Such a tool leaves alone an annotation that is not in Git.
		if action.TrackedBy != "" && action.Verb != Annotate {
			c.tracked = action.TrackedBy + " tracks " + action.Kind.Kind + " " + action.Name +
				", so make the change in Git, or suspend " + action.TrackedBy + "'s sync first"
		}
		kind := action.Kind
		verb := action.Verb
		switch {
		case kind == view.CSVKind && action.Deletes():
			if csv, exists := p.CSV(action.Name); exists && action.Namespace == p.Home {
				c.deleted = append(c.deleted, csv)
			} else {
				c.unread = action.Name
			}
		case kind == view.InstallPlanKind && verb == Delete:
			c.deletedPlan = action.Name
		case kind == view.InstallPlanKind:
			c.retriesPlan = true
		case kind == view.JobKind:
			c.retriesUnpack = true
		case kind == view.SubscriptionKind:
			c.dropsSubscription = c.dropsSubscription || verb == Delete
			c.movesChannel = c.movesChannel || verb == Patch
			pointsAtCSV = pointsAtCSV || verb == PatchStatus
		}
	}
	c.kept = slices.DeleteFunc(p.OwnCSVs(), func(csv install.CSV) bool {
		return slices.Contains(view.Names(c.deleted), csv.Name)
	})
	c.adopts = pointsAtCSV && len(c.deleted) == 0 && len(c.kept) > 0
	return c
}

// removes reports whether the operator loses something that OLM or ODLM must then replace.
func (c change) removes() bool {
	return len(c.deleted) > 0 || (c.dropsSubscription && len(c.remaining) == 0)
}

// installsAfresh reports whether OLM must install the operator with no version to start from.
func (c change) installsAfresh() bool { return c.removes() && len(c.kept) == 0 }

// needsODLM reports whether ODLM must create a Subscription.
func (c change) needsODLM() bool {
	return (c.removes() && c.dropsSubscription) || (c.Subscription == nil && (c.removes() || c.adopts))
}

func (c change) interrupts() bool { return slices.ContainsFunc(c.deleted, install.CSV.MayServe) }

func (c change) offer() view.Known[install.Offer] {
	if c.needsODLM() {
		return c.EntryOffer
	}
	return c.Offer
}

// obstacles lists what completes "because ...". The conditions are those of docs/repair.md.
// The first, that the steps treat the cause, is up to the checks.
func (c change) obstacles() (all []string) {
	if why := cmp.Or(c.tracked, c.unseenObjects()); why != "" {
		return []string{why}
	}
	for _, why := range []string{
		// The object is ours.
		c.foreignCSV(),
		// The administrator asked for the result.
		c.lostPin(), c.unwantedVersion(), c.lastWorkingCSV(),
		// The end is in reach.
		c.noNewSubscription(), c.noNewInstall(), c.stoppedPod(),
		// Nobody else loses.
		c.lostHolder(), c.neededPlan(), c.lostConversion(), c.dependent(),
	} {
		if why != "" && !slices.Contains(all, why) {
			all = append(all, why)
		}
	}
	return all
}

func (c change) unseenObjects() string {
	if c.removes() || c.adopts || c.retriesPlan || c.deletedPlan != "" || c.unread != "" {
		why := cmp.Or(c.Subscriptions.Unseen(), c.CSVs.Unseen(), c.Plans.Unseen(), c.Groups.Unseen())
		// A Deployment that is not seen could be left with no owner, and with no word.
		if len(c.deleted) > 0 && len(c.kept) > 0 {
			return cmp.Or(why, c.Deployments.Unseen())
		}
		return why
	}
	if c.retriesUnpack {
		return cmp.Or(c.Catalogs.Unseen(), c.Groups.Unseen())
	}
	return ""
}

func (c change) foreignCSV() string {
	if c.unread != "" {
		return "CSV " + c.unread + " is installed in another namespace"
	}
	touched := c.deleted
	if c.adopts {
		touched = c.kept
	}
	for _, csv := range touched {
		if csv.Package != c.Package {
			return "nothing shows that CSV " + csv.Name + " is of package " + c.Package
		}
	}
	return ""
}
