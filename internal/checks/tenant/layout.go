package tenant

import (
	"cmp"
	"slices"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Home is a namespace in which a tenant's operators run.
type Home struct {
	Namespace string
	// Certain is false if only some entries of a registry name it. It then need not exist.
	Certain bool
}

// Layout says where a tenant is, as seen from one of its namespaces.
type Layout struct {
	Homes []Home
	// Namespaces hold the resources that the namespace depends on. From a home, that is the whole tenant.
	Namespaces []string
}

// LayoutOf reads the objects that tie a namespace to others. With no namespace, it covers all tenants.
// It says nothing about whose text may be shown, because anyone can write those ties.
func LayoutOf(v *view.View, namespace string) *Layout {
	l := &Layout{}
	l.AddHome(namespace, true)
	v.Optional(func() {
		l.addScopes(v, namespace)
		l.AddCommonServices(v, namespace)
		l.addRegistries(v, namespace)
	})
	return l
}

func (l *Layout) addScopes(v *view.View, namespace string) {
	own, _ := v.Scopes(namespace)
	for _, scope := range own {
		l.AddHome(scope.Namespace, true)
		l.Add(scope.Status.Validated...)
	}
	for _, scope := range view.Everywhere[*odlm.Scope](v, view.ScopeKind) {
		if scope.Lists(namespace) {
			l.AddHome(scope.Namespace, true)
		}
	}
}

// AddCommonServices follows those of one namespace. IBM's operator copies its own to each one that it watches.
func (l *Layout) AddCommonServices(v *view.View, namespace string) {
	services, _ := v.Operands(view.CommonServiceKind, namespace)
	for _, service := range services {
		l.AddHome(cmp.Or(service.Spec.OperatorNamespace, service.Namespace), true)
		l.Add(service.Namespace, service.Spec.ServicesNamespace)
	}
}

func (l *Layout) addRegistries(v *view.View, namespace string) {
	registries, _ := v.Registries(namespace)
	requests, _ := v.Requests(namespace)
	for _, request := range requests {
		l.Add(request.Namespace)
		for _, key := range request.Registries() {
			if registry, _ := v.Registry(key.Namespace, key.Name); registry != nil &&
				!slices.Contains(registries, registry) {
				registries = append(registries, registry)
			}
		}
	}
	for _, registry := range registries {
		l.Add(registry.Namespace)
		l.AddHome(registry.ODLMNamespace(), true)
		for _, named := range registry.Namespaces() {
			l.AddHome(named, false)
		}
	}
}

// AddHome ignores an empty name.
func (l *Layout) AddHome(namespace string, certain bool) {
	if i := slices.IndexFunc(l.Homes, func(home Home) bool { return home.Namespace == namespace }); i >= 0 {
		l.Homes[i].Certain = l.Homes[i].Certain || certain
	} else if namespace != "" {
		l.Homes = append(l.Homes, Home{namespace, certain})
	}
	if certain {
		l.Add(namespace)
	}
}

// Add keeps the namespaces sorted, and ignores an empty name.
func (l *Layout) Add(namespaces ...string) {
	for _, namespace := range namespaces {
		if i, has := slices.BinarySearch(l.Namespaces, namespace); !has && namespace != "" {
			l.Namespaces = slices.Insert(l.Namespaces, i, namespace)
		}
	}
}
