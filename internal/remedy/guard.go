package remedy

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// guarded hands the steps to a person if they delete a CSV that OLM might not replace at once.
func (s *state) guarded(csvs []*olm.ClusterServiceVersion, steps []Step) []Step {
	risk := s.riskOfDeleting(csvs)
	if risk == "" {
		return steps
	}
	return append([]Step{byPerson("Decide whether the next steps are safe now. They are left to you, because " + risk + ".")}, handedOver(steps)...)
}

// riskOfDeleting says why the operator could be left without its permissions or webhooks, or returns nothing.
func (s *state) riskOfDeleting(csvs []*olm.ClusterServiceVersion) (risk string) {
	for _, csv := range csvs {
		if slices.ContainsFunc(csv.Spec.WebhookDefinitions, func(w olm.WebhookDescription) bool { return w.Type == olm.ConversionWebhook }) {
			return "OLM turns off a CRD's conversion webhook when it deletes CSV " + csv.Name
		}
	}
	if !slices.ContainsFunc(csvs, s.serves) {
		return ""
	}
	s.view.Speculating(func() { risk = cmp.Or(s.approvalRisk(), s.catalogRisk(), s.controllerRisk()) })
	return risk
}

func (s *state) approvalRisk() string {
	namespace, _, _ := s.home()
	subs, _ := s.view.Subscriptions(namespace)
	if (s.Entry != nil && s.Entry.Approval == string(olm.ApprovalManual)) ||
		slices.ContainsFunc(subs, func(sub *olm.Subscription) bool { return sub.Spec.InstallPlanApproval == olm.ApprovalManual }) {
		return "a new InstallPlan would wait for approval"
	}
	return ""
}

// catalogRisk looks at every catalog that the namespace can use, because one that is down blocks them all.
func (s *state) catalogRisk() string {
	namespace, _, _ := s.home()
	var own []types.NamespacedName
	for _, manifest := range s.offers() {
		own = append(own, manifest.Catalog())
	}
	if s.Install != nil {
		own = append(own, view.CatalogOf(s.Install.Subscription))
	} else if catalog, named := s.Entry.Catalog(); named {
		own = append(own, catalog)
	}
	ready := false
	for _, namespace := range append([]string{namespace}, view.GlobalCatalogNamespaces...) {
		catalogs, _ := s.view.Catalogs(namespace)
		for _, catalog := range catalogs {
			if state := view.ConnectionState(catalog); state != "READY" && state != "IDLE" {
				return "CatalogSource " + catalog.Name + " is not READY"
			}
			ready = ready || slices.Contains(own, types.NamespacedName{Namespace: catalog.Namespace, Name: catalog.Name})
		}
	}
	if !ready {
		return "the operator's catalog is not known to be READY"
	}
	return ""
}

func (s *state) controllerRisk() string {
	if name := install.ControllerDown(s.view, s.Registry); name != "" {
		return name + " does not run"
	}
	// ODLM creates no Subscription while this read fails.
	namespace, pkg, _ := s.home()
	if _, gap := s.view.Packages(namespace, pkg); gap.IsOutage() {
		return "OLM's package server does not answer"
	}
	return ""
}
