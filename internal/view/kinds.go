package view

import (
	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	olmv2 "github.com/operator-framework/api/pkg/operators/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

// The kinds that diagnosis knows. Any other is an operand.
var (
	RequestKind           = odlm.GroupVersion.WithKind("OperandRequest")
	RegistryKind          = odlm.GroupVersion.WithKind("OperandRegistry")
	ConfigKind            = odlm.GroupVersion.WithKind("OperandConfig")
	SubscriptionKind      = olm.SchemeGroupVersion.WithKind("Subscription")
	InstallPlanKind       = olm.SchemeGroupVersion.WithKind("InstallPlan")
	CSVKind               = olm.SchemeGroupVersion.WithKind("ClusterServiceVersion")
	CatalogKind           = olm.SchemeGroupVersion.WithKind("CatalogSource")
	OperatorGroupKind     = olmv1.SchemeGroupVersion.WithKind("OperatorGroup")
	OperatorConditionKind = olmv2.SchemeGroupVersion.WithKind("OperatorCondition")
	PackageKind           = schema.GroupVersionKind{
		Group:   "packages.operators.coreos.com",
		Version: "v1",
		Kind:    "PackageManifest",
	}
	DeploymentKind  = appsv1.SchemeGroupVersion.WithKind("Deployment")
	PodKind         = corev1.SchemeGroupVersion.WithKind("Pod")
	EventKind       = corev1.SchemeGroupVersion.WithKind("Event")
	StatefulSetKind = appsv1.SchemeGroupVersion.WithKind("StatefulSet")
	ClaimKind       = corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim")
	NamespaceKind   = corev1.SchemeGroupVersion.WithKind("Namespace")
	NodeKind        = corev1.SchemeGroupVersion.WithKind("Node")
	BindInfoKind    = odlm.GroupVersion.WithKind("OperandBindInfo")
	ScopeKind       = schema.GroupVersionKind{
		Group:   odlm.GroupVersion.Group,
		Version: "v1",
		Kind:    "NamespaceScope",
	}
	JobKind = schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "Job"}
)

// These kinds are read as operands, and diagnosis also looks for them by itself.
var (
	CommonServiceKind = schema.GroupVersionKind{Group: odlm.GroupVersion.Group, Version: "v3", Kind: "CommonService"}
	// CertificateKinds are cert-manager's, and that of IBM's older copy of it.
	CertificateKinds = []schema.GroupVersionKind{
		{Group: "cert-manager.io", Version: "v1", Kind: "Certificate"},
		{Group: "certmanager.k8s.io", Version: "v1alpha1", Kind: "Certificate"},
	}
)

// JobLabel names a pod's Job.
const JobLabel = "job-name"

// IsCustom reports whether objects of the kind are decoded as an Operand.
func IsCustom(kind schema.GroupKind) bool { return !HasOwnType(kind) && IsOperandKind(kind) }

// IsOperandKind reports whether objects of the kind are read as operands.
// Built-in kinds other than Job are not, which keeps Secrets unread.
func IsOperandKind(kind schema.GroupKind) bool {
	builtIn := scheme.Scheme.IsGroupRegistered(kind.Group) ||
		kind.Group == "apiextensions.k8s.io" || kind.Group == "apiregistration.k8s.io"
	return kind == JobKind.GroupKind() || (!builtIn && kind != RequestKind.GroupKind())
}

// Identity tells an object from the others of its kind and namespace. That is
// its name, except that each catalog has its own PackageManifest of a package.
func Identity(object metav1.Object) string {
	if manifest, ok := object.(*Package); ok {
		return manifest.Name + " " + manifest.Status.CatalogNamespace + "/" + manifest.Status.Catalog
	}
	return object.GetName()
}

// IsClusterScoped is for the kinds that have a type of their own.
func IsClusterScoped(kind schema.GroupKind) bool {
	return kind == NamespaceKind.GroupKind() || kind == NodeKind.GroupKind()
}
