// Package demand says what ODLM wants, given requests, registries and configs.
// It follows ODLM's source, with its oddities, and makes no findings.
package demand

import (
	"cmp"
	"slices"
	"strings"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// Installer says where operators come from.
type Installer int

// With Detect, each entry of a registry is decided by its own objects.
const (
	Detect Installer = iota
	OLM
	Helm
)

// Options say how ODLM is set up.
type Options struct {
	ClusterOperatorNamespace string
	Installer                Installer
}

// Mode is what ODLM does about a service's operator.
type Mode int

// The modes, in the order in which ODLM tests them.
const (
	// Unlisted has no registry, or no entry in it.
	Unlisted Mode = iota
	// Private is for requests of the registry's namespace only. ODLM neither creates nor edits its Subscription.
	Private
	// UserManaged is installed by a person.
	UserManaged
	// NoOp gets no new Subscription and no operands.
	NoOp
	// Install is the usual mode.
	Install
)

// ModeOf decides the mode. The entry may be nil.
func ModeOf(request *odlm.Request, registry *odlm.Registry, entry *odlm.Entry) Mode {
	switch {
	case entry == nil:
		return Unlisted
	case entry.Scope != "public" && registry.Namespace != request.Namespace:
		return Private
	case entry.UserManaged:
		return UserManaged
	case entry.NoOp():
		return NoOp
	default:
		return Install
	}
}

// Refusal says why ODLM creates no Subscription of the entry for the request, or returns nothing.
func Refusal(request *odlm.Request, registry *odlm.Registry, entry *odlm.Entry) string {
	if request.DeletionTimestamp != nil {
		return "the request is being deleted"
	}
	switch ModeOf(request, registry, entry) {
	case Unlisted:
		return "the registry has no such entry"
	case Private:
		return "the entry is private to namespace " + registry.Namespace
	case UserManaged:
		return "the entry is user-managed"
	case NoOp:
		return "the entry is no-op"
	default:
		return ""
	}
}

// Service is one operand of a request, resolved as far as its registry allows. Nothing changes it afterwards.
type Service struct {
	Request *odlm.Request
	Operand odlm.Operand
	// Index is the operand's place in its own order.
	Index int
	// Registry and Entry are nil if they are not found.
	Registry *odlm.Registry
	Entry    *odlm.Entry
	Mode     Mode
	// Namespace is where the operator is wanted.
	Namespace string
	// Subscriptions are those that ODLM would use. For a no-op entry, only WithOperator reads them.
	Subscriptions view.Known[[]*olm.Subscription]
	// WithoutOLM is set if the operator comes from Helm.
	WithoutOLM bool
	// Unseen is what this rests on, and could not be read.
	Unseen view.Unseen
	// Hidden is the first thing that could not be read.
	Hidden *view.Gap
}

// Resolve lists the services of one of a request's orders. The order's registry may be nil.
func Resolve(
	v *view.View,
	request *odlm.Request,
	order odlm.Order,
	registry *odlm.Registry,
	options Options,
) []Service {
	services := make([]Service, len(order.Operands))
	for index, operand := range order.Operands {
		s := &services[index]
		*s = Service{Request: request, Operand: operand, Index: index, Registry: registry}
		if registry != nil {
			s.Entry = registry.Entry(operand.Name)
		}
		s.Mode = ModeOf(request, registry, s.Entry)
		if s.Entry == nil {
			continue
		}
		s.Namespace = options.OperatorNamespace(registry, s.Entry)
		// Each read costs the manager a watch, and nothing of a no-op entry needs one.
		if !s.Entry.NoOp() {
			*s = s.WithOperator(v, options)
		}
	}
	return services
}

// OperatorNamespace is where ODLM installs an entry's operator.
func (o Options) OperatorNamespace(registry *odlm.Registry, entry *odlm.Entry) string {
	if entry.InstallsForCluster() && o.ClusterOperatorNamespace != "" {
		return o.ClusterOperatorNamespace
	}
	return registry.NamespaceOf(entry)
}

// WithOperator returns the service with its Subscriptions as the view shows them.
func (s Service) WithOperator(v *view.View, options Options) Service {
	find := func() {
		s.Subscriptions = view.Know[[]*olm.Subscription](nil, nil)
		if options.Installer != Helm {
			s.Subscriptions = view.Know(s.findSubscriptions(v))
		}
		s.WithoutOLM = s.comesFromHelm(v, options)
	}
	s.Unseen = v.Track(func() {
		// Many saved files have the Subscriptions of the operators' namespace alone.
		v.Excusing((*view.Gap).IsNotCollected, func() { s.Hidden = v.Hidden(find) })
	})
	if s.WithoutOLM {
		// Without OLM, ODLM ignores installMode.
		s.Namespace = s.Registry.NamespaceOf(s.Entry)
	}
	return s
}

func (s *Service) findSubscriptions(v *view.View) (found []*olm.Subscription, gap *view.Gap) {
	for _, namespace := range slices.Compact([]string{s.Namespace, s.Registry.Namespace}) {
		subs, hidden := v.Subscriptions(namespace)
		gap = cmp.Or(gap, hidden)
		for _, sub := range subs {
			if sub.Name == s.Entry.Name || (s.Entry.PackageName != "" && sub.Spec.Package == s.Entry.PackageName) {
				found = append(found, sub)
			}
		}
	}
	return found, gap
}

// Subscription is nil unless the service has exactly one. To ODLM, two are an error.
func (s *Service) Subscription() *olm.Subscription {
	if subs := s.Subscriptions.SoFar(); len(subs) == 1 {
		return subs[0]
	}
	return nil
}

// comesFromHelm decides for each entry, because OpenShift serves OLM's APIs to Helm tenants too.
func (s *Service) comesFromHelm(v *view.View, options Options) bool {
	if options.Installer != Detect || len(s.Subscriptions.SoFar()) > 0 {
		return options.Installer == Helm
	}
	if s.Request.Status.WithoutOLM || v.Unserved(view.SubscriptionKind, s.Namespace, "") {
		return true
	}
	var deployment *appsv1.Deployment
	v.Optional(func() { deployment = s.HelmDeployment(v).SoFar() })
	return deployment != nil
}

// HelmDeployment finds the operator that Helm has installed. Like ODLM it accepts a part of the package's name,
// but it prefers the whole name.
func (s *Service) HelmDeployment(v *view.View) view.Known[*appsv1.Deployment] {
	deployments, gap := v.HelmDeployments(s.Registry.NamespaceOf(s.Entry))
	for _, matches := range []func(annotation, pkg string) bool{strings.EqualFold, strings.Contains} {
		for _, d := range deployments {
			if s.Entry.PackageName != "" && matches(d.Annotations[odlm.PackageAnnotation], s.Entry.PackageName) {
				return view.Know(d, nil)
			}
		}
	}
	return view.Know[*appsv1.Deployment](nil, gap)
}

// LastChange is the later of the request's creation and an edit of its registry. The service must have a registry.
func (s *Service) LastChange() time.Time {
	return when.Latest(s.Request.CreationTimestamp.Time, view.SpecChanged(s.Registry))
}

// NamespaceIsMissing reports whether the operator's namespace is known not to exist. ODLM never creates it.
func (s *Service) NamespaceIsMissing(v *view.View) bool {
	if s.Namespace == s.Request.Namespace || s.Namespace == s.Registry.Namespace {
		return false
	}
	// A tenant may not read Namespaces, and any object in one proves that it exists.
	if len(view.Know(v.OperatorGroups(s.Namespace)).SoFar()) > 0 {
		return false
	}
	// The request's own namespace shows that the input has Namespaces at all.
	own := view.Know(v.Namespace(s.Request.Namespace)).SoFar()
	namespace, gap := v.Namespace(s.Namespace)
	return own != nil && namespace == nil && gap == nil
}
