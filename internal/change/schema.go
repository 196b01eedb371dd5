package change

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// These types only list the fields of ODLM's CRDs.
// The API server drops any other field, and ODLM then ignores it in silence.

type anything = json.RawMessage

type document[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            Spec              `json:"spec"`
	Status          anything          `json:"status"`
}

type requestSpec struct {
	Requests []struct {
		odlm.Order  `json:",inline"`
		Description string `json:"description"`
		Operands    []struct {
			odlm.Operand `json:",inline"`
			Spec         anything `json:"spec"`
			Bindings     map[string]struct {
				Secret    string   `json:"secret"`
				ConfigMap string   `json:"configmap"`
				Route     anything `json:"route"`
				Service   anything `json:"service"`
			} `json:"bindings"`
		} `json:"operands"`
	} `json:"requests"`
}

type registrySpec struct {
	Operators []struct {
		odlm.Entry         `json:",inline"`
		Description        string                  `json:"description"`
		OperatorConfig     string                  `json:"operatorConfig"`
		SubscriptionConfig *olm.SubscriptionConfig `json:"subscriptionConfig"`
	} `json:"operators"`
}

type configSpec struct {
	Services []struct {
		Name      string              `json:"name"`
		State     string              `json:"state"`
		Spec      map[string]anything `json:"spec"`
		Resources []struct {
			odlm.Resource   `json:",inline"`
			Labels          map[string]string `json:"labels"`
			Annotations     map[string]string `json:"annotations"`
			Force           bool              `json:"force"`
			Data            anything          `json:"data"`
			OwnerReferences anything          `json:"ownerReferences"`
			OptionalFields  anything          `json:"optionalFields"`
		} `json:"resources"`
	} `json:"services"`
}

// requiredFields are those of ODLM's CRDs, by the list that must have them in each item.
var requiredFields = map[schema.GroupVersionKind][]struct {
	list   string
	fields []string
}{
	view.RequestKind: {
		{"spec", []string{"requests"}},
		{"spec.requests", []string{"registry", "operands"}},
		{"spec.requests.#.operands", []string{"name"}},
	},
	view.RegistryKind: {{"spec.operators", []string{"name", "packageName", "channel"}}},
	view.ConfigKind: {
		{"spec.services", []string{"name"}},
		{"spec.services.#.resources", []string{"apiVersion", "kind", "name"}},
	},
}

// validate refuses what the API server would refuse or drop.
func validate(kind schema.GroupVersionKind, raw []byte) (err error) {
	switch kind {
	case view.RequestKind:
		err = checkFields[requestSpec](raw)
	case view.RegistryKind:
		err = checkFields[registrySpec](raw)
	case view.ConfigKind:
		err = checkFields[configSpec](raw)
	}
	err = cmp.Or(err, checkRequired(kind, raw))
	if err != nil {
		return err
	}
	object, err := view.Decode(kind, raw)
	if registry, isRegistry := object.(*odlm.Registry); isRegistry {
		return checkRegistry(registry)
	}
	return err
}

func checkRequired(kind schema.GroupVersionKind, raw []byte) error {
	for _, required := range requiredFields[kind] {
		for _, item := range gjson.GetBytes(raw, required.list+"|@flatten").Array() {
			for _, field := range required.fields {
				if item.Get(field).Type == gjson.Null {
					where := strings.TrimSpace(strings.ReplaceAll(required.list, ".#", "[]") +
						" " + item.Get("name").Str)
					return fmt.Errorf("%s lacks the required field %s", where, field)
				}
			}
		}
	}
	return nil
}

func checkFields[Spec any](raw []byte) error {
	unknown, err := strictjson.UnmarshalStrict(raw, &document[Spec]{})
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("field %q cannot be a %s", wrongType.Field, wrongType.Value)
	}
	return errors.Join(append(unknown, err)...)
}

func checkRegistry(registry *odlm.Registry) (err error) {
	for _, entry := range registry.Spec.Operators {
		oneOf := func(field, value string, allowed ...string) {
			if value != "" && !slices.Contains(allowed, value) {
				err = errors.Join(err,
					fmt.Errorf("%s of operator %q must be one of %s, not %q", field,
						entry.Name, strings.Join(allowed, ", "), value))
			}
		}
		oneOf("scope", entry.Scope, "public", "private")
		oneOf("installMode", entry.InstallMode, "namespace", "cluster", "no-op")
		oneOf("installPlanApproval", entry.Approval, string(olm.ApprovalAutomatic), string(olm.ApprovalManual))
	}
	return err
}
