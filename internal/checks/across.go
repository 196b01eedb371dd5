package checks

import (
	"regexp"
	"slices"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/checks/controllers"
	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/checks/tenant"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// operatorOf leads from an object across to the operator of its kind.
func (c *Checker) operatorOf(e *operand.Examiner, object odlm.Resource) (answer operand.Operator) {
	v := e.View
	v.Excusing(view.AnyGap, func() {
		v.Optional(func() {
			var operator *controllers.Operator
			answer.Unseen = v.Track(func() { operator = c.findOperator(e, object) })
			if operator != nil && e.Enters(operator.Object.GetNamespace()) {
				answer.Unseen = v.Track(func() { answer.Fault = c.whyDown(v, *operator) })
				answer.Controllers = controllersOf(v, *operator, object)
			}
		})
	})
	return answer
}

// findOperator looks only where an operator can watch the object from, because each tenant has its own.
func (c *Checker) findOperator(e *operand.Examiner, object odlm.Resource) *controllers.Operator {
	kind := object.GroupVersionKind().GroupKind()
	var homes []string
	for _, home := range tenant.LayoutOf(e.View, object.Namespace).Homes {
		homes = append(homes, home.Namespace)
	}
	if c.options.Installer != demand.Helm {
		for _, home := range slices.Concat(homes, groupsTargeting(e.View, object.Namespace)) {
			if operator := ownerOf(kind, controllers.FromOLM(e.View, home)); operator != nil {
				return operator
			}
		}
	}
	if c.options.Installer == demand.OLM {
		return nil
	}
	for _, home := range homes {
		// Unlike OLM's objects, these cost a watch for each namespace, and anyone can write a scope that adds one.
		if e.View.Outside(home) != nil || !e.Enters(home) {
			continue
		}
		if operator := ownerOf(kind, controllers.FromHelm(e.View, home)); operator != nil {
			return operator
		}
	}
	return nil
}

// groupsTargeting lists the namespaces whose OperatorGroup targets the given one.
func groupsTargeting(v *view.View, namespace string) (namespaces []string) {
	for _, group := range view.Everywhere[*olmv1.OperatorGroup](v, view.OperatorGroupKind) {
		targets := group.Status.Namespaces
		if slices.Contains(targets, namespace) || slices.Contains(targets, metav1.NamespaceAll) {
			namespaces = append(namespaces, group.Namespace)
		}
	}
	return namespaces
}

func ownerOf(kind schema.GroupKind, operators []controllers.Operator) *controllers.Operator {
	for _, operator := range operators {
		if operator.Owns(kind) {
			return &operator
		}
	}
	return nil
}

// whyDown is nil unless a fault keeps the operator from its work.
func (c *Checker) whyDown(v *view.View, operator controllers.Operator) *finding.Finding {
	result := c.operatorResult(v, operator)
	if result.Restarts != nil && !result.Restarts.Unconfirmed {
		result.Finding = result.Restarts
	} else if result.Serves() || !result.Definite() {
		return nil
	}
	return result.Borrowed()
}

var controllerName = regexp.MustCompile(`operator|controller|manager|mgr`)

// controllersOf begins with the operator's own Deployments.
// Then come those that it has made for any resource of its own or of the object's API group,
// if their names say that they are controllers.
func controllersOf(v *view.View, operator controllers.Operator, object odlm.Resource) (refs []finding.Ref) {
	const mostLogs = 6
	add := func(ref finding.Ref) {
		if len(refs) < mostLogs && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	home := operator.Object.GetNamespace()
	for _, name := range operator.Deployments {
		add(finding.RefTo(view.DeploymentKind, home, name))
	}
	madeByIt := func(ref metav1.OwnerReference) bool {
		return view.OwnerOf(ref).Kind.Group == object.GroupVersionKind().Group ||
			operator.Owns(view.OwnerOf(ref).Kind) ||
			(ref.Kind == view.DeploymentKind.Kind && slices.Contains(operator.Deployments, ref.Name))
	}
	for _, namespace := range slices.Compact([]string{object.Namespace, home}) {
		for d := range view.Each[*appsv1.Deployment](v, view.AllOf(view.DeploymentKind, namespace)) {
			if slices.ContainsFunc(d.OwnerReferences, madeByIt) && controllerName.MatchString(d.Name) {
				add(finding.RefOf(view.DeploymentKind, d))
			}
		}
	}
	return refs
}
