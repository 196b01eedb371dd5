package checks

import (
	"cmp"
	"fmt"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/workload"
)

// Node is one object behind a request, or the heading of one of its services.
type Node struct {
	// Object is zero for a heading.
	Object finding.Ref
	// Service names the row whose status is the node's state. Other nodes have a State of their own.
	Service string
	State   string
	Healthy bool
	// Request is set on a nested request, which the caller outlines in turn.
	Request  *odlm.Request
	Children []*Node
	// Parts is set on an operand. The caller reads them only once, because many requests may share the operand.
	Parts func() []*Node
}

// Outline returns a heading for each service of a request, with the objects that can be seen below it.
func (c *Checker) Outline(v *view.View, request *odlm.Request) (headings []*Node) {
	for _, s := range c.newRequestCheck(v, request, nil).services {
		headings = append(headings, &Node{
			Service:  s.Operand.Name,
			Children: slices.Concat(s.operatorNodes(), s.operandNodes()),
		})
	}
	return headings
}

func node(kind schema.GroupVersionKind, object metav1.Object, state string, healthy bool, children ...*Node) *Node {
	return &Node{
		Object:   finding.RefOf(kind, object),
		State:    text.Clean(cmp.Or(state, "no status")),
		Healthy:  healthy,
		Children: children,
	}
}

func (s *service) operatorNodes() (nodes []*Node) {
	object := s.operator.Site.Deployment
	if s.operator.Details.Helm {
		if d, _ := s.view.Deployment(object.Namespace, object.Name, true); d != nil {
			return []*Node{deploymentNode(s.view, d)}
		}
	}
	for _, sub := range s.Subscriptions.SoFar() {
		nodes = append(nodes, installNode(install.Gather(s.view, sub)))
	}
	return nodes
}

func installNode(in *install.Install) *Node {
	subscription := node(view.SubscriptionKind, in.Sub, string(in.Sub.Status.State), in.Steady())
	allCSVs, _ := in.View.CSVs(in.Sub.Namespace)
	versions := []string{in.CSVName}
	isVersion := func(name string) bool {
		return slices.Contains(versions, name) || view.MayBeOfPackage(in.Sub.Spec.Package, name, "")
	}
	csvs := slices.DeleteFunc(allCSVs, func(csv *olm.ClusterServiceVersion) bool {
		return csv != in.Previous && !isVersion(csv.Name)
	})
	if in.CSV != nil && !slices.Contains(csvs, in.CSV) {
		csvs = append(csvs, in.CSV)
	}
	versions = append(versions, view.Names(csvs)...)
	for _, plan := range slices.SortedFunc(slices.Values(in.Plans), view.ByCreation[*olm.InstallPlan]) {
		if plan.Name == in.PlanName() || slices.ContainsFunc(plan.Spec.ClusterServiceVersionNames, isVersion) {
			subscription.Children = append(subscription.Children,
				node(view.InstallPlanKind, plan, string(plan.Status.Phase),
					plan.Status.Phase == olm.InstallPlanPhaseComplete))
		}
	}
	// Two versions share one Deployment, which is shown under the newer one that OLM has begun to install.
	var shown []*appsv1.Deployment
	var nodes []*Node
	for _, csv := range slices.Backward(slices.SortedFunc(slices.Values(csvs),
		view.ByCreation[*olm.ClusterServiceVersion])) {
		n := node(view.CSVKind, csv, string(csv.Status.Phase), csv.Status.Phase == olm.CSVPhaseSucceeded)
		for _, d := range install.WorkloadOf(in.View, csv).Items {
			waits := csv.Status.Phase == olm.CSVPhasePending && csv == in.CSV && in.Previous != nil
			if !waits && !slices.Contains(shown, d) {
				shown = append(shown, d)
				n.Children = append(n.Children, deploymentNode(in.View, d))
			}
		}
		nodes = append(nodes, n)
	}
	slices.Reverse(nodes)
	subscription.Children = append(subscription.Children, nodes...)
	return subscription
}

func deploymentNode(v *view.View, d *appsv1.Deployment) *Node {
	n := node(view.DeploymentKind, d, fmt.Sprintf("%d/%d ready", d.Status.AvailableReplicas, workload.Wanted(d)),
		!workload.IsTroubled(d) && workload.Wanted(d) > 0)
	if workload.IsTroubled(d) {
		if d.Status.AvailableReplicas >= workload.Wanted(d) {
			n.State += ", rolling out"
		}
		pods, _ := (&workload.Deployments{View: v}).Pods(d)
		n.Children = podNodes(pods)
	}
	return n
}

// podNodes leaves out healthy pods, because saved files do not keep them.
func podNodes(pods []*corev1.Pod) (nodes []*Node) {
	for _, pod := range pods {
		if view.PodReady(pod) || pod.Status.Phase == corev1.PodSucceeded {
			continue
		}
		state := cmp.Or(pod.Status.Reason, string(pod.Status.Phase))
		if pod.Status.Phase == corev1.PodRunning {
			state = "NotReady"
		}
		for _, status := range slices.Backward(workload.ContainerStatuses(pod)) {
			if status.State.Waiting != nil && status.State.Waiting.Reason != "" {
				state = status.State.Waiting.Reason
			}
		}
		nodes = append(nodes, node(view.PodKind, pod, state, false))
	}
	return nodes
}

func (s *service) operandNodes() (nodes []*Node) {
	if s.Entry == nil {
		return nil
	}
	set := s.operandSet()
	var listed []*Node
	for _, e := range set.Expected {
		if e.GroupVersionKind().GroupKind() == view.RequestKind.GroupKind() {
			if request, _ := s.view.Request(e.Namespace, e.Name); request != nil {
				listed = append(listed, &Node{Object: finding.RefOf(view.RequestKind, request), Request: request})
				continue
			}
		}
		n := &Node{Object: finding.RefToResource(e.Resource), Service: operandResult(s, e.Resource, nil).Service}
		if operand.IsRead(e.Resource) {
			if object, _ := s.view.Operand(e.Resource); object != nil {
				n.State = "exists"
				n.Parts = func() []*Node {
					return s.partNodes(set.examiner(operand.NewDescent(s.view)).Examine(e, object))
				}
			}
		}
		nodes = append(nodes, n)
	}
	return append(nodes, listed...)
}

func (c *requestCheck) partNodes(o *operand.Object) (nodes []*Node) {
	if job, isJob := o.Object.BuiltIn.(*batchv1.Job); isJob {
		return podNodes(workload.PodsOfJob(o.View, job))
	}
	p := o.Parts()
	for _, claim := range p.Claims {
		nodes = append(nodes,
			node(view.ClaimKind, claim, string(claim.Status.Phase), claim.Status.Phase == corev1.ClaimBound))
	}
	for _, d := range p.Workload.Items {
		nodes = append(nodes, deploymentNode(p.View, d))
	}
	for _, set := range p.StatefulSets {
		ready := set.Status.ReadyReplicas
		wanted := ptr.Deref(set.Spec.Replicas, 1)
		nodes = append(nodes,
			node(view.StatefulSetKind, set, fmt.Sprintf("%d/%d ready", ready, wanted),
				ready >= wanted, podNodes(p.PodsOfSet(set))...))
	}
	for _, job := range p.Jobs {
		state := "Running"
		for _, end := range []batchv1.JobConditionType{batchv1.JobSuspended, batchv1.JobFailed, batchv1.JobComplete} {
			if workload.JobCondition(job, end) != nil {
				state = string(end)
			}
		}
		n := node(view.JobKind, job, state, state == string(batchv1.JobComplete))
		nodes = append(nodes, n)
		if !n.Healthy {
			n.Children = podNodes(workload.PodsOfJob(p.View, job))
		}
	}
	nodes = append(nodes, podNodes(p.Pods)...)
	for _, part := range p.Custom {
		f, _ := part.Result()
		nodes = append(nodes, &Node{
			Object:  finding.RefToResource(part.Resource),
			State:   f.Reason.Name,
			Healthy: f.Reason.Status.Settled(),
			Parts:   func() []*Node { return c.partNodes(part) },
		})
	}
	for _, ref := range p.Requests {
		if request, _ := c.view.Request(ref.Namespace, ref.Name); request != nil {
			nodes = append(nodes, &Node{Object: ref, Request: request})
		}
	}
	return nodes
}
