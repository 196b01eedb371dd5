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

func (c *requestCheck) deletionResults() (results []finding.Result) {
	for _, s := range c.services {
		for _, e := range s.wantedOperands().SoFar().Expected {
			if !operand.IsRead(e.Resource) {
				continue
			}
			object, _ := s.readOperand(e.Resource)
			if object == nil || object.DeletionTimestamp == nil || len(object.Finalizers) == 0 {
				continue
			}
			deleting := finding.New(conditions.ReasonDeleting, finding.RefToResource(e.Resource),
				"%s %s is being deleted.", e.Kind, e.Name).WithSince(object.DeletionTimestamp.Time)
			results = append(results,
				operandResult(s, e.Resource, operand.DeletionBlocked(e.Resource, object).WithFallback(deleting)))
		}
	}
	deleting := finding.New(conditions.ReasonDeleting, c.requestCulprit(),
		"The request is being deleted, and waits for the finalizer %s.", finding.Names(c.request.Finalizers)).
		WithSince(c.request.DeletionTimestamp.Time)
	if len(results) > 0 {
		// The operand is the cause, so the request's own row never becomes a second error.
		deleting.In(reasons.BehindOperand).InheritedIf(true)
	} else if slices.Contains(c.request.Finalizers, odlm.RequestFinalizer) {
		if f := finding.First(c, deletionChecks()); f != nil {
			deleting = f.WithSince(deleting.Since).WithFallback(deleting)
		}
	}
	for _, s := range c.services {
		results = append(results, finding.Result{
			Finding: deleting,
			Service: s.Operand.Name,
			Details: s.operator.Details,
			Site:    s.operator.Site,
			Unseen:  s.operator.Unseen,
		})
	}
	for i := range results {
		results[i].Deleting = true
	}
	return results
}

func finalizerKept(object finding.Ref, situation reasons.Situation, why string) *finding.Finding {
	return finding.New(conditions.ReasonDeletionBlocked, object,
		"ODLM keeps the finalizer %s, because %s.", odlm.RequestFinalizer, why).In(situation)
}

func cleanUpLacksRegistry(c *requestCheck) *finding.Finding {
	for _, s := range c.services {
		if f := s.registryFault; f.Is(conditions.ReasonNotObservable) {
			return f.Inherited()
		} else if f != nil && f.Culprit.Kind == view.RegistryKind.Kind {
			return finalizerKept(f.Culprit, reasons.RegistryGone,
				"its clean-up needs "+f.Culprit.String()+", which does not exist")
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
func namespaceTerminating(c *requestCheck) *finding.Finding {
	name := c.request.Namespace
	if f := cleanUpLacksRegistry(c); f.Is(conditions.ReasonDeletionBlocked) {
		name = f.Culprit.Namespace
	}
	namespace := c.terminating(name)
	if namespace == nil {
		return nil
	}
	f := finalizerKept(c.requestCulprit(), reasons.NamespaceTerminating,
		"namespace "+name+" is being deleted, and with it what ODLM needs there")
	if c.view.InTenant(name) {
		f.Quoting("The namespace", view.FinalizersLeft(namespace))
	}
	return f
}

// cleanUpBehindFailedPlan is for older ODLM, which does not uninstall such an operator.
func cleanUpBehindFailedPlan(c *requestCheck) *finding.Finding {
	for _, s := range c.services {
		if in := s.operator.Install; in != nil && in.PlanHasFailed() && !s.operator.OfOtherTenant {
			return finalizerKept(in.PlanRef(), reasons.BehindFailedPlan,
				"InstallPlan "+in.Plan.Name+" has failed, and older ODLM does not uninstall an operator then")
		}
	}
	return nil
}
