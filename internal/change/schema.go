package change

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

// These types only list the fields of ODLM's CRDs. The API server drops any other field, and ODLM then ignores it in silence.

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

func checkFields[Spec any](raw []byte) error {
	unknown, err := strictjson.UnmarshalStrict(raw, &document[Spec]{})
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("field %q cannot be a %s", wrongType.Field, wrongType.Value)
	}
	return errors.Join(append(unknown, err)...)
}

func checkRequest(request *odlm.Request) error {
	for _, order := range request.Spec.Requests {
		if order.Registry == "" || slices.ContainsFunc(order.Operands, func(operand odlm.Operand) bool { return operand.Name == "" }) {
			return errors.New("each item of spec.requests needs a registry, and each operand a name")
		}
	}
	return nil
}

func checkRegistry(registry *odlm.Registry) (err error) {
	for _, entry := range registry.Spec.Operators {
		oneOf := func(field, value string, allowed ...string) {
			if value != "" && !slices.Contains(allowed, value) {
				err = errors.Join(err, fmt.Errorf("%s of operator %q must be one of %s, not %q", field, entry.Name, strings.Join(allowed, ", "), value))
			}
		}
		oneOf("scope", entry.Scope, "public", "private")
		oneOf("installMode", entry.InstallMode, "namespace", "cluster", "no-op")
		oneOf("installPlanApproval", entry.Approval, string(olm.ApprovalAutomatic), string(olm.ApprovalManual))
		if entry.Name == "" {
			err = errors.Join(err, errors.New("an item of spec.operators has no name"))
		}
	}
	return err
}
