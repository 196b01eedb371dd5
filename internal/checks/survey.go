package checks

import (
	"cmp"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/checks/controllers"
	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Subject is an object of a tenant that gets a report of its own, beside the requests.
type Subject struct {
	Kind   schema.GroupVersionKind
	Object metav1.Object
	Check  func() finding.Result
	// Secondary is set if it is worth showing only if no other row has its culprit.
	Secondary bool
}

// survey finds the subjects of one look.
type survey struct {
	*Checker
	view *view.View
	// asked is the user's namespace, or empty for all.
	asked  string
	layout *tenant.Layout

	kinds    []schema.GroupVersionKind
	hasHelm  bool
	subjects []Subject
	// hidden holds the namespaces that have a subject for what could not be read.
	hidden map[string]bool
}

// Survey lists the machinery of a namespace's tenant, and the top-level resources of that tenant's operators.
// It also lists the operators that run in the namespace itself. With no namespace, it covers all tenants.
func (c *Checker) Survey(v *view.View, namespace string) []Subject {
	s := &survey{Checker: c, view: v, asked: namespace, hidden: map[string]bool{}}
	s.addKinds(view.CommonServiceKind)
	s.addHidden(namespace, v.Track(func() { s.layout = tenant.LayoutOf(v, namespace) }))
	v.Optional(func() {
		for _, home := range slices.Clone(s.layout.Homes) {
			s.addHome(home)
		}
		if s.hasHelm {
			s.addOwnersOfWorkloads()
		}
		s.addAllResources()
	})
	return s.subjects
}

// addAllResources also lists the kinds that it finds on the way.
func (s *survey) addAllResources() {
	listed := map[schema.GroupKind]bool{}
	for next := 0; next < len(s.kinds); next++ {
		// A CSV also lists versions that are no longer served.
		if kind := s.kinds[next]; !listed[kind.GroupKind()] && !s.view.Lacks(kind) {
			listed[kind.GroupKind()] = true
			s.addResources(kind)
		}
	}
}

func (s *survey) addHome(home tenant.Home) {
	var operators []controllers.Operator
	var scopes []*odlm.Scope
	unseen := s.view.Track(func() {
		if s.options.Installer != demand.Helm {
			operators = controllers.FromOLM(s.view, home.Namespace)
		}
		if s.options.Installer != demand.OLM {
			operators = append(operators, controllers.FromHelm(s.view, home.Namespace)...)
		}
		if home.Certain {
			scopes, _ = s.view.Scopes(home.Namespace)
		}
	})
	for _, operator := range slices.DeleteFunc(operators, s.isOfOthers) {
		s.layout.Add(home.Namespace)
		s.addKinds(operator.Owned...)
		s.hasHelm = s.hasHelm || operator.Kind == view.DeploymentKind
		if operator.IsMachinery() || s.asked == "" || s.asked == home.Namespace {
			s.add(operator.Kind, operator.Object, unseen, func() finding.Result {
				return s.operatorResult(s.view, operator)
			})
		}
	}
	for _, scope := range scopes {
		s.add(view.ScopeKind, scope, unseen, func() finding.Result { return scopeResult(s.view, scope) })
	}
	if home.Certain {
		s.addHidden(home.Namespace, unseen)
		s.layout.AddCommonServices(s.view, home.Namespace)
		s.addMissingODLM(home.Namespace)
	}
}

// isOfOthers leaves out most operators of the namespace that the whole cluster shares.
func (s *survey) isOfOthers(operator controllers.Operator) bool {
	namespace := operator.Object.GetNamespace()
	sub, isSub := operator.Object.(*olm.Subscription)
	return namespace == s.options.ClusterOperatorNamespace && namespace != s.asked &&
		!operator.IsMachinery() && (!isSub || !odlm.Owns(sub))
}

func (s *survey) addMissingODLM(namespace string) {
	service := controllers.CommonServiceIn(s.view, namespace)
	if service == nil {
		return
	}
	why := service.WhyNoODLM(s.judgeIn(s.view))
	if why == nil {
		return
	}
	resource := odlm.ResourceOf(view.DeploymentKind, namespace, odlm.Operator)
	s.addAbsent(resource, why.WithFallback(finding.New(conditions.ReasonWaitingForDeployment,
		finding.RefToResource(resource), "ODLM is not installed yet.").WithNotBefore(why.NotBefore)))
	s.subjects[len(s.subjects)-1].Secondary = true
}

// addHidden gives a namespace one row for all that could not be listed in it.
func (s *survey) addHidden(namespace string, unseen view.Unseen) {
	gap := cmp.Or(unseen.Outage, unseen.HealthGap)
	if gap == nil || s.hidden[namespace] {
		return
	}
	s.hidden[namespace] = true
	resource := odlm.ResourceOf(gap.Kind.WithVersion(""), namespace, view.Any)
	s.addAbsent(resource, finding.Unobservable(finding.New(conditions.ReasonWaitingForOperand,
		finding.RefToResource(resource), "The tenant may have more objects."), gap, ""))
}

func (s *survey) addAbsent(resource odlm.Resource, f *finding.Finding) {
	s.add(resource.GroupVersionKind(), &metav1.ObjectMeta{Namespace: resource.Namespace, Name: resource.Name},
		view.Unseen{}, func() finding.Result { return tracked(s.view, resource, func() *finding.Finding { return f }) })
}

// add takes what the list of the object could not see, because its row is out of date during an outage of that.
func (s *survey) add(
	kind schema.GroupVersionKind,
	object metav1.Object,
	unseen view.Unseen,
	check func() finding.Result,
) {
	s.subjects = append(s.subjects, Subject{Kind: kind, Object: object, Check: func() finding.Result {
		result := check()
		result.Outage = view.OlderOutage(result.Outage, unseen.Outage)
		return result
	}})
}

func (s *survey) addKinds(kinds ...schema.GroupVersionKind) {
	for _, kind := range kinds {
		if view.IsCustom(kind.GroupKind()) && !health.DialectOf(kind).OnlyRecord && !slices.Contains(s.kinds, kind) {
			s.kinds = append(s.kinds, kind)
		}
	}
}

func (s *survey) hasKind(kind schema.GroupKind) bool {
	return slices.ContainsFunc(s.kinds, func(known schema.GroupVersionKind) bool { return known.GroupKind() == kind })
}

// addOwnersOfWorkloads is for Helm, which keeps no list of an operator's kinds.
func (s *survey) addOwnersOfWorkloads() {
	for _, namespace := range s.layout.Namespaces {
		for _, kind := range []schema.GroupVersionKind{
			view.DeploymentKind,
			view.StatefulSetKind,
			view.JobKind,
			view.ClaimKind,
		} {
			s.addHidden(namespace, s.view.Track(func() {
				for object := range view.Each[metav1.Object](s.view, view.AllOf(kind, namespace)) {
					s.addOwnersOf(object)
				}
			}))
		}
	}
}

func (s *survey) addOwnersOf(object metav1.Object) {
	for _, ref := range object.GetOwnerReferences() {
		s.addKinds(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	}
}

// addResources makes one call for all tenants, so that the calls do not grow with their namespaces.
func (s *survey) addResources(kind schema.GroupVersionKind) {
	namespaces := s.layout.Namespaces
	if s.asked == "" && len(namespaces) > 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	for _, namespace := range namespaces {
		var objects []*view.Operand
		var gap *view.Gap
		unseen := s.view.Track(func() { objects, gap = s.view.Operands(kind, namespace) })
		// A kind with no namespaces belongs to no tenant.
		if s.asked == "" || !gap.IsOfCluster() {
			s.addHidden(namespace, unseen)
		}
		for _, object := range objects {
			s.addResource(kind, object, unseen)
		}
	}
}

func (s *survey) addResource(kind schema.GroupVersionKind, object *view.Operand, unseen view.Unseen) {
	if _, ofTenant := slices.BinarySearch(s.layout.Namespaces, object.Namespace); !ofTenant {
		return
	}
	if s.hasHelm {
		s.addOwnersOf(object)
	}
	isPart := slices.ContainsFunc(object.OwnerReferences, func(ref metav1.OwnerReference) bool {
		return s.hasKind(view.OwnerOf(ref).Kind)
	})
	if isPart && object.Health.State != health.Failed {
		return
	}
	resource := odlm.ResourceOf(kind, object.Namespace, object.Name)
	s.add(kind, object, unseen, func() finding.Result { return s.resourceResult(s.view, resource, object) })
	s.subjects[len(s.subjects)-1].Secondary = isPart
}
