package finding

import (
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Site says which operator a finding is about, and who asks for it. Its objects are shared: never change them.
type Site struct {
	// Request, Registry and Entry are nil for a plain Subscription. The last two are also nil if they are not found.
	Request  *odlm.Request
	Registry *odlm.Registry
	Entry    *odlm.Entry
	// BehindError is set if ODLM's reconcile of the request ends before it comes to the entry.
	BehindError bool

	// Namespace is where the operator is wanted. Subscription is nil unless it has exactly one, which may be elsewhere.
	Namespace    string
	Subscription *olm.Subscription
	// Deployment is the operator's first, and is zero if that is not known.
	Deployment Ref

	// ODLM is the Deployment that serves the request, or nil if none is found.
	ODLM *appsv1.Deployment
	// GlobalNamespace is that of OLM's global catalogs, if the Subscription shows it.
	GlobalNamespace, ClusterOperatorNamespace string
}

// ODLMNamespace is where ODLM runs, or else where it most likely does. It is empty if nothing shows that.
func (s *Site) ODLMNamespace() string {
	switch {
	case s.ODLM != nil:
		return s.ODLM.Namespace
	case s.Registry != nil:
		return s.Registry.ODLMNamespace()
	default:
		return ""
	}
}

// WaitingForODLM is the step of a request on which ODLM has not acted yet.
func WaitingForODLM(request *odlm.Request) *Finding {
	return New(conditions.ReasonWaitingForODLM, RefOf(view.RequestKind, request),
		"ODLM has not acted on the request yet.")
}
