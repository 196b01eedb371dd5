// Package odlm holds slim types for ODLM's kinds. They leave out every field that diagnosis does not read,
// and so any secret in a spec. Package demand has ODLM's rules.
package odlm

import (
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is ODLM's API.
var GroupVersion = schema.GroupVersion{Group: "operator.ibm.com", Version: "v1alpha1"}

// Marks that ODLM leaves on objects.
const (
	RequestFinalizer = "finalizer.request.ibm.com"
	// ControlLabel marks an object that ODLM made, and may edit or delete.
	ControlLabel = "operator.ibm.com/opreq-control"
	// KeepLabel marks a Subscription or an operand that stays when its request leaves.
	KeepLabel = "operator.ibm.com/opreq-do-not-uninstall"
	// ChannelAnnotationSuffix ends NAMESPACE.REQUEST.OPERAND, whose value is the channel asked for.
	ChannelAnnotationSuffix = "/request"
	// NamespaceAnnotationSuffix and ConfigAnnotationSuffix end the two annotations that go with it.
	NamespaceAnnotationSuffix = "/operatorNamespace"
	ConfigAnnotationSuffix    = "/config"
	// PackageAnnotation finds an operator's Deployment where there is no OLM.
	PackageAnnotation  = "packageName"
	ExamplesAnnotation = "alm-examples"
)

// WritesAnnotation reports whether ODLM itself sets that annotation on a Subscription.
func WritesAnnotation(key string) bool {
	prefix, name := path.Split(key)
	return prefix != "" && slices.Contains([]string{"request", "registry", "config", "operatorNamespace"}, name)
}

// Annotations of a registry. Each is a list with commas.
const (
	ExcludedCatalogsAnnotation = "excluded-catalogsource"
	// MonitoredAnnotation lists the services of which ODLM expects a status.
	MonitoredAnnotation = "status-monitored-services"
)

// Phases of a request, and states of an operand in a config's status.
const (
	Pending  = "Pending"
	Running  = "Running"
	Creating = "Creating"
	Failed   = "Failed"
)

// The names of the Deployments that serve a tenant's requests.
const (
	Operator              = "operand-deployment-lifecycle-manager"
	CommonServiceOperator = "ibm-common-service-operator"
	ScopeOperator         = "ibm-namespace-scope-operator"
)

// CommonService is the name of the one that configures a tenant, and of the registry that its operator makes.
const CommonService = "common-service"

// Package is ODLM's own.
const Package = "ibm-odlm"

// Controllers lists them all.
var Controllers = []string{Operator, CommonServiceOperator, ScopeOperator}
