package forecast

import (
	"slices"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// ReadForChange reads what a forecast may need for any entry of the registry, so that a dump holds it.
func ReadForChange(v *view.View, registry *odlm.Registry, options demand.Options) {
	namespaces := registry.Namespaces()
	if slices.ContainsFunc(registry.Spec.Operators, func(entry odlm.Entry) bool { return entry.InstallsForCluster() }) {
		namespaces = append(namespaces, options.ClusterOperatorNamespace)
	}
	v.Optional(func() {
		v.Config(registry.Namespace, registry.Name)
		install.OLMFault(v, "olm-operator", "catalog-operator", install.PackageServer)
		for _, namespace := range namespaces {
			v.Namespace(namespace)
			scopes, _ := v.Scopes(namespace)
			for _, scope := range scopes {
				v.Events(view.ScopeKind, scope)
			}
			v.Deployments(namespace)
			if options.Installer == demand.Helm {
				continue
			}
			v.OperatorGroups(namespace)
			v.PackageHints(namespace, "")
			v.Subscriptions(namespace)
			v.CSVsAndCopies(namespace)
			for _, home := range append([]string{namespace}, view.GlobalCatalogNamespaces...) {
				v.Catalogs(home)
			}
			csvs, _ := v.CSVs(namespace)
			for _, csv := range csvs {
				v.OperatorCondition(namespace, csv.Name)
			}
		}
	})
}
