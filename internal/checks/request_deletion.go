package checks

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func (c *requestCheck) deletionResults(services []*service) (results []finding.Result) {
	for _, s := range services {
		expected, _, _ := s.expectedOperands()
		for _, e := range expected {
			if !operand.IsRead(e.Resource) {
				continue
			}
			object, _ := c.readOperand(e.Resource)
			if object == nil || object.DeletionTimestamp == nil || len(object.Finalizers) == 0 {
				continue
			}
			deleting := finding.New(conditions.ReasonDeleting, finding.RefToResource(e.Resource), "%s %s is being deleted.", e.Kind, e.Name).WithSince(object.DeletionTimestamp.Time)
			results = append(results, operandResult(s, e.Resource, operand.DeletionBlocked(e.Resource, object).WithFallback(deleting)))
		}
	}
	deleting := finding.New(conditions.ReasonDeleting, c.requestCulprit(), "The request is being deleted, and waits for the finalizer %s.", finding.Names(c.request.Finalizers)).
		WithSince(c.request.DeletionTimestamp.Time)
	if len(results) > 0 {
		// The operand is the cause, so the request's own row never becomes a second error.
		deleting.In(reasons.BehindOperand).InheritedIf(true)
	} else if slices.Contains(c.request.Finalizers, odlm.RequestFinalizer) {
		if f := finding.First(deletion{c, services}, deletionChecks()); f != nil {
			deleting = f.WithSince(deleting.Since).WithFallback(deleting)
		}
	}
	for _, s := range services {
		results = append(results, finding.Result{Finding: deleting, Service: s.operand.Name, Details: s.operator.Details, Site: s.operator.Site, Outage: s.operator.Outage})
	}
	for i := range results {
		results[i].Deleting = true
	}
	return results
}

// deletion is a request from which ODLM has not removed its finalizer.
type deletion struct {
	*requestCheck
	services []*service
}

func finalizerKept(object finding.Ref, situation reasons.Situation, why string) *finding.Finding {
	return finding.New(conditions.ReasonDeletionBlocked, object, "ODLM keeps the finalizer %s, because %s.", odlm.RequestFinalizer, why).In(situation)
}

func cleanUpLacksRegistry(d deletion) *finding.Finding {
	for _, s := range d.services {
		if f := s.registryFault; f.Is(conditions.ReasonNotObservable) {
			return f.Inherited()
		} else if f != nil && f.Culprit.Kind == view.RegistryKind.Kind {
			return finalizerKept(f.Culprit, reasons.RegistryGone, "its clean-up needs "+f.Culprit.String()+", which does not exist")
		}
	}
	return nil
}

// terminating returns the namespace if it is being deleted.
func (c *requestCheck) terminating(name string) *corev1.Namespace {
	if namespace, _ := c.view.Namespace(name); namespace != nil && namespace.DeletionTimestamp != nil {
		return namespace
	}
	return nil
}

// namespaceTerminating comes first, because nothing that ODLM misses can be created there again.
func namespaceTerminating(d deletion) *finding.Finding {
	name := d.request.Namespace
	if f := cleanUpLacksRegistry(d); f.Is(conditions.ReasonDeletionBlocked) {
		name = f.Culprit.Namespace
	}
	namespace := d.terminating(name)
	if namespace == nil {
		return nil
	}
	f := finalizerKept(d.requestCulprit(), reasons.NamespaceTerminating, "namespace "+name+" is being deleted, and with it what ODLM needs there")
	for _, c := range namespace.Status.Conditions {
		if c.Type == corev1.NamespaceFinalizersRemaining && c.Status == corev1.ConditionTrue && d.outside(name) == nil {
			f = f.WithNote(finding.Quote("The namespace", c.Message))
		}
	}
	return f
}

// cleanUpBehindFailedPlan is for older ODLM, which does not uninstall such an operator.
func cleanUpBehindFailedPlan(d deletion) *finding.Finding {
	for _, s := range d.services {
		if in := s.operator.Install; in != nil && in.PlanHasFailed() {
			return finalizerKept(in.PlanRef(), reasons.BehindFailedPlan, "InstallPlan "+in.Plan.Name+" has failed, and older ODLM does not uninstall an operator then")
		}
	}
	return nil
}
