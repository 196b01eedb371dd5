package view

import (
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
)

type typedObject interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

type decoder func(kind schema.GroupVersionKind, raw []byte) (typedObject, error)

var decoders = map[schema.GroupKind]decoder{
	RequestKind.GroupKind():           decodeAs(slimRequest),
	RegistryKind.GroupKind():          decodeAs(func(*odlm.Registry) {}),
	ConfigKind.GroupKind():            decodeAs(func(*odlm.Config) {}),
	PackageKind.GroupKind():           decodeAs(slimPackage),
	SubscriptionKind.GroupKind():      decodeAs(slimSubscription),
	InstallPlanKind.GroupKind():       decodeAs(slimPlan),
	CSVKind.GroupKind():               decodeAs(slimCSV),
	CatalogKind.GroupKind():           decodeAs(slimCatalog),
	OperatorGroupKind.GroupKind():     decodeAs(slimOperatorGroup),
	OperatorConditionKind.GroupKind(): decodeAs(slimOperatorCondition),
	DeploymentKind.GroupKind():        decodeAs(slimDeployment),
	PodKind.GroupKind():               decodeAs(slimPod),
	StatefulSetKind.GroupKind():       decodeAs(slimStatefulSet),
	JobKind.GroupKind():               decodeAs(slimJob),
	ClaimKind.GroupKind():             decodeAs(slimClaim),
	BindInfoKind.GroupKind():          decodeAs(func(info *BindInfo) { slimOperand(&info.Operand) }),
	NamespaceKind.GroupKind():         decodeAs(slimNamespace),
	NodeKind.GroupKind():              decodeAs(slimNode),
	ScopeKind.GroupKind():             decodeAs(func(*odlm.Scope) {}),
	EventKind.GroupKind():             decodeAs(slimEvent),
}

func decodeAs[T any, P interface {
	*T
	typedObject
}](slim func(P)) decoder {
	return func(kind schema.GroupVersionKind, raw []byte) (typedObject, error) {
		object := P(new(T))
		if err := json.Unmarshal(raw, object); err != nil {
			return nil, err
		}
		object.GetObjectKind().SetGroupVersionKind(kind)
		slim(object)
		return object, nil
	}
}

// slimRequest drops the unused end of each list, because the manager holds thousands of those.
func slimRequest(request *odlm.Request) {
	for i, order := range request.Spec.Requests {
		request.Spec.Requests[i].Operands = slices.Clone(order.Operands)
	}
	request.Status.Members = slices.Clone(request.Status.Members)
}

// KnownKinds lists those that have a type of their own.
func KnownKinds() iter.Seq[schema.GroupKind] { return maps.Keys(decoders) }

// HasOwnType is false for a kind that is decoded as an Operand.
func HasOwnType(kind schema.GroupKind) bool { return decoders[kind] != nil }

// Reads reports whether diagnosis could ever look at an object of the kind.
func Reads(kind schema.GroupKind) bool { return HasOwnType(kind) || IsOperandKind(kind) }

// Decode turns an object's JSON into its type, less all that diagnosis does not
// read. So caches stay small, changes to the rest wake nobody, and a dump holds
// no environment values. Passwords in the remaining text are masked.
func Decode(kind schema.GroupVersionKind, raw []byte) (metav1.Object, error) {
	decode := decoders[kind.GroupKind()]
	if decode == nil {
		decode = decodeAs(slimOperand)
	}
	object, err := decode(kind, raw)
	if err != nil {
		return nil, err
	}
	object.SetAnnotations(usedAnnotations(object.GetAnnotations()))
	slimMetadata(kind.GroupKind(), object)
	maskSecrets(reflect.ValueOf(object))
	return object, nil
}

// ExcludeGlobalCatalogsAnnotation on an OperatorGroup hides the global catalogs from its namespace.
const ExcludeGlobalCatalogsAnnotation = "olm.operatorframework.io/exclude-global-namespace-resolution"

// WakeAnnotation is counted up by `kubectl opreq fix`, so that ODLM or OLM looks at an object again.
const WakeAnnotation = "opreq-status/wake"

// slimExamples keeps the names, and drops the settings.
func slimExamples(annotation string) string {
	if annotation == "" {
		return ""
	}
	slim, _ := json.Marshal(odlm.ParseExamples(annotation)) // This type always encodes.
	return string(slim)
}

func usedAnnotations(all map[string]string) map[string]string {
	var used map[string]string
	for key, value := range all {
		switch key {
		case odlm.ExamplesAnnotation:
			value = slimExamples(value)
		case propertiesAnnotation:
			value = slimProperties(value)
		case corev1.LastAppliedConfigAnnotation:
			value = slimLastApplied(value)
			if value == "" {
				continue
			}
		case WakeAnnotation, configAnnotation, addedAnnotation, argoAnnotation,
			generatedByAnnotation, watchesAnnotation, managerAnnotation,
			odlm.PackageAnnotation, odlm.ExcludedCatalogsAnnotation, odlm.MonitoredAnnotation,
			ExcludeGlobalCatalogsAnnotation, olmv1.OperatorGroupNamespaceAnnotationKey:
		default:
			if !isRecordOfODLM(key) && !health.IsFence(key) {
				continue
			}
		}
		if used == nil {
			used = map[string]string{}
		}
		used[key] = value
	}
	return used
}

// isRecordOfODLM leaves out the mark NAMESPACE.REGISTRY/config, which names no request.
func isRecordOfODLM(key string) bool {
	isDetail := strings.HasSuffix(key, odlm.NamespaceAnnotationSuffix) ||
		strings.HasSuffix(key, odlm.ConfigAnnotationSuffix)
	return strings.HasSuffix(key, odlm.ChannelAnnotationSuffix) || (isDetail && strings.Count(key, ".") > 1)
}

// slimLastApplied keeps only what a forecast needs to know that the next `kubectl apply` can remove.
// Of most objects that is nothing.
func slimLastApplied(annotation string) string {
	removable := []string{odlm.ExcludedCatalogsAnnotation, ExcludeGlobalCatalogsAnnotation}
	var applied struct {
		Metadata struct {
			Annotations map[string]string `json:"annotations"`
		} `json:"metadata"`
	}
	mentioned := slices.ContainsFunc(removable, func(key string) bool { return strings.Contains(annotation, key) })
	if !mentioned || json.Unmarshal([]byte(annotation), &applied) != nil {
		return ""
	}
	maps.DeleteFunc(applied.Metadata.Annotations, func(key, _ string) bool { return !slices.Contains(removable, key) })
	slim, _ := json.Marshal(applied) // This type always encodes.
	return string(slim)
}
