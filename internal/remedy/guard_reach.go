package remedy

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// These conditions say whether ODLM and OLM will finish what the steps begin.

func (c change) noNewSubscription() string {
	sub := c.Subscription
	switch {
	case !c.needsODLM() && !c.movesChannel:
		return ""
	case sub != nil && !odlm.Owns(sub):
		return "ODLM did not create Subscription " + sub.Name
	case c.Entry == nil:
		return "no request is known for which ODLM would create the Subscription again"
	case c.odlmIgnoresAnnotations():
		return "this version of ODLM is woken only by a restart"
	case c.BehindError:
		return "ODLM stops at an earlier error of the request"
	}
	if why := demand.Refusal(c.Request, c.Registry, c.Entry); why != "" {
		return "ODLM creates no Subscription while " + why
	}
	return cmp.Or(c.EntryOffer.Unseen(), c.EntryOffer.SoFar().Refusal)
}

func (c change) noNewInstall() string {
	if !c.removes() {
		return ""
	}
	if down := c.Down.SoFar(); down != "" {
		return down + " does not run"
	}
	if c.Groups.SoFar() > 1 {
		return "OLM installs nothing in a namespace that has more than one OperatorGroup"
	}
	if why := cmp.Or(c.catalogNotReady(), c.Catalogs.Unseen(), c.Down.Unseen()); why != "" || !c.installsAfresh() {
		return why
	}
	offer := c.offer().SoFar()
	why := cmp.Or(c.offer().Unseen(), offer.Refusal)
	switch {
	case why != "":
		return why
	case !c.usesCatalog(offer.Catalog):
		return "the operator's namespace has no CatalogSource " + offer.Catalog.String() + " to use"
	case c.Groups.SoFar() == 0 && !c.needsODLM():
		return "namespace " + c.Home + " has no OperatorGroup"
	case c.interrupts():
		return c.delayedPlan()
	default:
		return ""
	}
}

// catalogNotReady looks at every catalog, because one that is down blocks them all.
func (c change) catalogNotReady() string {
	for _, catalog := range c.Catalogs.SoFar() {
		if state := view.ConnectionState(catalog); state != "READY" && state != "IDLE" {
			return "CatalogSource " + catalog.Name + " is not READY"
		}
	}
	return ""
}

func (c change) usesCatalog(ref types.NamespacedName) bool {
	return slices.ContainsFunc(c.Catalogs.SoFar(), func(catalog *olm.CatalogSource) bool {
		return catalog.Namespace == ref.Namespace && catalog.Name == ref.Name
	})
}

// delayedPlan matters while a pod runs without its permissions.
// OLM plans for all the Subscriptions of a namespace together.
func (c change) delayedPlan() string {
	const waits = "a new InstallPlan would wait for approval"
	if c.needsODLM() && c.Entry.Approval == string(olm.ApprovalManual) {
		return waits
	}
	for _, sub := range c.Subscriptions.SoFar() {
		csv, exists := c.CSV(sub.Status.CurrentCSV)
		switch {
		case isManual(sub):
			return waits
		case sub.Spec.Package != c.Package &&
			(!exists || csv.Status.Phase != olm.CSVPhaseSucceeded || !c.usesCatalog(view.CatalogOf(sub))):
			return "Subscription " + sub.Name + " is not settled, and could block the new install"
		}
	}
	return ""
}

func isManual(sub *olm.Subscription) bool { return sub.Spec.InstallPlanApproval == olm.ApprovalManual }

func (c change) stoppedPod() string {
	for _, csv := range c.deleted {
		if pods, seen := csv.Pods.Get(); c.dropsSubscription && c.moves() && (!seen || pods != install.NoDeployment) {
			return "the operator's pod in namespace " + c.Home + " must stop for the move"
		}
	}
	return ""
}
