package odlm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Request is an OperandRequest.
type Request struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              RequestSpec   `json:"spec"`
	Status            RequestStatus `json:"status"`
}

// RequestSpec lists what is asked of each registry.
type RequestSpec struct {
	Requests []Order `json:"requests"`
}

// Order asks one registry for operands.
type Order struct {
	Registry          string    `json:"registry"`
	RegistryNamespace string    `json:"registryNamespace,omitempty"`
	Operands          []Operand `json:"operands"`
}

// Operand names an entry of the registry. With a Kind it is an inline operand.
type Operand struct {
	Name         string `json:"name"`
	APIVersion   string `json:"apiVersion,omitempty"`
	Kind         string `json:"kind,omitempty"`
	InstanceName string `json:"instanceName,omitempty"`
}

// RequestStatus is the little of ODLM's status that can be trusted, and our conditions.
type RequestStatus struct {
	Phase string
	// Created lists the inline operands that ODLM says it has made.
	Created []Resource
	Stored  conditions.Stored
}

// UnmarshalJSON scans the status without building ODLM's many conditions.
func (s *RequestStatus) UnmarshalJSON(data []byte) error {
	*s = RequestStatus{Stored: conditions.Read(data)}
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch key.Str {
		case "phase":
			s.Phase = strings.Clone(value.Str)
		case "members":
			for _, created := range value.Get("#.operandCRList|@flatten").Array() {
				var resource Resource
				if err := json.Unmarshal([]byte(created.Raw), &resource); err != nil {
					return err
				}
				s.Created = append(s.Created, resource)
			}
		}
	}
	return nil
}

// MarshalJSON writes what UnmarshalJSON keeps.
func (s RequestStatus) MarshalJSON() ([]byte, error) {
	type member struct {
		Created []Resource `json:"operandCRList"`
	}
	out := struct {
		Phase      string             `json:"phase,omitempty"`
		Members    []member           `json:"members,omitempty"`
		Conditions []metav1.Condition `json:"conditions,omitempty"`
	}{Phase: s.Phase, Conditions: s.Stored.Ours()}
	if len(s.Created) > 0 {
		out.Members = []member{{s.Created}}
	}
	return json.Marshal(out)
}

// Reconciled reports whether ODLM has ever touched the request.
func (r *Request) Reconciled() bool {
	return r.Status.Phase != "" || slices.Contains(r.Finalizers, RequestFinalizer)
}

// RegistryNamespace is where the order's registry, and its config, are.
func (r *Request) RegistryNamespace(order Order) string {
	return cmp.Or(order.RegistryNamespace, r.Namespace)
}
