package odlm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Request is an OperandRequest.
type Request struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              RequestSpec   `json:"spec"`
	Status            RequestStatus `json:"status"`
	// Unreadable is not ODLM's field. It holds the error if the spec could not be decoded.
	Unreadable string `json:"unreadable,omitempty"`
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

// RequestStatus is the part of ODLM's status that is used, and our conditions.
type RequestStatus struct {
	Phase   string
	Members []Member
	Stored  conditions.Stored
}

// Member is ODLM's record of one operand of the spec.
type Member struct {
	Name string `json:"name,omitempty"`
	// Created lists the inline operands that ODLM says it has made.
	Created []Resource `json:"operandCRList,omitempty"`
}

// HasMember reports whether ODLM has recorded the operand.
func (s *RequestStatus) HasMember(name string) bool {
	return slices.ContainsFunc(s.Members, func(m Member) bool { return m.Name == name })
}

func (s *RequestStatus) lists(inline Resource) bool {
	return slices.ContainsFunc(s.Members, func(m Member) bool {
		return slices.ContainsFunc(m.Created, func(r Resource) bool { return r.Kind == inline.Kind && r.Name == inline.Name })
	})
}

// UnmarshalJSON scans the status without building ODLM's many conditions.
func (s *RequestStatus) UnmarshalJSON(data []byte) error {
	*s = RequestStatus{Stored: conditions.Read(data)}
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch key.Str {
		case "phase":
			s.Phase = strings.Clone(value.Str)
		case "members":
			for _, member := range value.Array() {
				s.Members = append(s.Members, readMember(member))
			}
		}
	}
	return nil
}

// The strings are cloned so that they do not pin the whole status in memory.
func readMember(value gjson.Result) Member {
	field := func(of gjson.Result, name string) string { return strings.Clone(of.Get(name).Str) }
	member := Member{Name: field(value, "name")}
	for _, created := range value.Get("operandCRList").Array() {
		member.Created = append(member.Created, Resource{APIVersion: field(created, "apiVersion"), Kind: field(created, "kind"), Name: field(created, "name")})
	}
	return member
}

// MarshalJSON writes what UnmarshalJSON keeps.
func (s RequestStatus) MarshalJSON() ([]byte, error) {
	// An earlier release may have stored a password.
	ours := slices.Clone(s.Stored.Ours())
	for i := range ours {
		ours[i].Message = text.Mask(ours[i].Message)
	}
	return json.Marshal(struct {
		Phase      string             `json:"phase,omitempty"`
		Members    []Member           `json:"members,omitempty"`
		Conditions []metav1.Condition `json:"conditions,omitempty"`
	}{s.Phase, s.Members, ours})
}

// Reconciled reports whether ODLM has ever reconciled the request.
func (r *Request) Reconciled() bool {
	return r.Status.Phase != "" || slices.Contains(r.Finalizers, RequestFinalizer)
}

// RegistryNamespace is where the order's registry, and its config, are.
func (r *Request) RegistryNamespace(order Order) string {
	return cmp.Or(order.RegistryNamespace, r.Namespace)
}
