package odlm

import (
	"cmp"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Registry is an OperandRegistry.
type Registry struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              RegistrySpec   `json:"spec"`
	Status            RegistryStatus `json:"status,omitzero"`
}

// RegistryStatus keeps only the namespaces of the requests that ODLM lists, so that one more request seldom changes it.
type RegistryStatus struct {
	// RequestNamespaces is not ODLM's field.
	RequestNamespaces []string `json:"requestNamespaces,omitempty"`
}

// UnmarshalJSON reads ODLM's list of requests, or the namespaces that a dump has saved.
func (s *RegistryStatus) UnmarshalJSON(data []byte) error {
	var namespaces []string
	for _, path := range []string{
		"requestNamespaces",
		"operatorsStatus.@values.#.reconcileRequests.#.namespace|@flatten",
	} {
		for _, namespace := range gjson.GetBytes(data, path).Array() {
			namespaces = append(namespaces, strings.Clone(namespace.Str))
		}
	}
	slices.Sort(namespaces)
	s.RequestNamespaces = slices.Clone(slices.Compact(namespaces))
	return nil
}

// Key is the registry's namespace and name.
func (r *Registry) Key() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name}
}

// RegistrySpec lists the operators that can be requested.
type RegistrySpec struct {
	Operators []Entry `json:"operators"`
}

// Entry says how one operator is installed.
type Entry struct {
	Name             string   `json:"name"`
	PackageName      string   `json:"packageName,omitempty"`
	Channel          string   `json:"channel,omitempty"`
	FallbackChannels []string `json:"fallbackChannels,omitempty"`
	SourceName       string   `json:"sourceName,omitempty"`
	SourceNamespace  string   `json:"sourceNamespace,omitempty"`
	Namespace        string   `json:"namespace,omitempty"`
	TargetNamespaces []string `json:"targetNamespaces,omitzero"`
	Scope            string   `json:"scope,omitempty"`
	InstallMode      string   `json:"installMode,omitempty"`
	ConfigName       string   `json:"configName,omitempty"`
	StartingCSV      string   `json:"startingCSV,omitempty"`
	Approval         string   `json:"installPlanApproval,omitempty"`
	UserManaged      bool     `json:"userManaged,omitempty"`
}

// Entry returns the operator of that name, or nil.
func (r *Registry) Entry(name string) *Entry {
	for i := range r.Spec.Operators {
		if r.Spec.Operators[i].Name == name {
			return &r.Spec.Operators[i]
		}
	}
	return nil
}

// NamespaceOf is the entry's namespace, or else the registry's.
func (r *Registry) NamespaceOf(entry *Entry) string { return cmp.Or(entry.Namespace, r.Namespace) }

// ODLMNamespace is where ODLM most likely runs: beside most of the operators.
func (r *Registry) ODLMNamespace() string {
	likeliest := r.Namespace
	entries := map[string]int{}
	for _, entry := range r.Spec.Operators {
		entries[entry.Namespace]++
		if entry.Namespace != "" && entries[entry.Namespace] > entries[likeliest] {
			likeliest = entry.Namespace
		}
	}
	return likeliest
}

// Namespaces lists the registry's own, and those that its entries name.
func (r *Registry) Namespaces() []string {
	namespaces := []string{r.Namespace}
	for _, entry := range r.Spec.Operators {
		if entry.Namespace != "" && !slices.Contains(namespaces, entry.Namespace) {
			namespaces = append(namespaces, entry.Namespace)
		}
	}
	return namespaces
}

// ManagedByIBM reports whether IBM's common-service operator owns the registry and its config.
// It undoes every edit to them.
func (r *Registry) ManagedByIBM() bool {
	_, managed := r.Labels["operator.ibm.com/managedByCsOperator"]
	return managed
}

func (r *Registry) lists(annotation, name string) bool {
	return slices.Contains(strings.Split(r.Annotations[annotation], ","), name)
}

// Excludes reports whether ODLM passes over the catalogs of that name, when it picks one itself.
func (r *Registry) Excludes(catalog string) bool { return r.lists(ExcludedCatalogsAnnotation, catalog) }

// Monitors reports whether one of the entry's operands must report a status.
func (r *Registry) Monitors(entry *Entry) bool { return r.lists(MonitoredAnnotation, entry.Name) }

// Catalog returns the entry's catalog. ODLM chooses one itself unless both parts are given.
func (e *Entry) Catalog() (catalog types.NamespacedName, named bool) {
	return types.NamespacedName{Namespace: e.SourceNamespace, Name: e.SourceName}, e.SourceName != "" &&
		e.SourceNamespace != ""
}

// InstallsForCluster reports whether the operator goes to the namespace of the cluster's operators.
func (e *Entry) InstallsForCluster() bool { return e.InstallMode == "cluster" }

// NoOp reports whether ODLM creates nothing for the entry.
func (e *Entry) NoOp() bool { return e.InstallMode == "no-op" }

// Accepts reports whether channel is the entry's own or one of its fallbacks.
// An entry with no channel has no conflict with any. Its fault is that ODLM finds no channel.
func (e *Entry) Accepts(channel string) bool {
	return e.Channel == "" || channel == e.Channel || slices.Contains(e.FallbackChannels, channel)
}

// Owns reports whether ODLM made the Subscription, and so undoes edits to it.
func Owns(sub *olm.Subscription) bool {
	_, labelled := sub.Labels[ControlLabel]
	return labelled
}
