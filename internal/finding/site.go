package finding

import (
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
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

	// GlobalNamespace is that of OLM's global catalogs, if the Subscription shows it.
	GlobalNamespace, ClusterOperatorNamespace string
}
