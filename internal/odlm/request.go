package odlm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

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
	// LastCondition is when ODLM last stamped one of its own conditions.
	LastCondition time.Time
	// WithoutOLM is set if ODLM has written a condition that it writes only with NO_OLM=true.
	WithoutOLM bool
}

// Member is ODLM's record of one operand of the spec.
type Member struct {
	Name  string      `json:"name,omitempty"`
	Phase MemberPhase `json:"phase,omitzero"`
	// Created lists the inline operands that ODLM says it has made.
	Created []Resource `json:"operandCRList,omitempty"`
}

// MemberPhase is what ODLM says of a member's operator and of its operands.
type MemberPhase struct {
	Operator string `json:"operatorPhase,omitempty"`
	Operand  string `json:"operandPhase,omitempty"`
}

// Failed reports whether ODLM has failed on the member.
func (m Member) Failed() bool { return m.Phase.Operator == Failed || m.Phase.Operand == Failed }

// HasMember reports whether ODLM has recorded the operand.
func (s *RequestStatus) HasMember(name string) bool { return s.Member(name).Name != "" }

// Member is zero if ODLM has not recorded the operand.
func (s *RequestStatus) Member(name string) Member {
	for _, member := range s.Members {
		if member.Name == name {
			return member
		}
	}
	return Member{}
}

// BlamesMember reports whether ODLM says which of the request's operands have failed.
func (s *RequestStatus) BlamesMember() bool { return slices.ContainsFunc(s.Members, Member.Failed) }

// StoppedEarly reports whether ODLM's last try has ended before it came to any member.
// ODLM clears their phases at each try, so an early error replaces even Failed with Pending.
func (s *RequestStatus) StoppedEarly() bool {
	hasPhase := func(m Member) bool { return m.Phase != MemberPhase{} }
	return s.Phase == Pending && len(s.Members) > 0 && !slices.ContainsFunc(s.Members, hasPhase)
}

// MayHaveFailed reports whether the request has failed, and ODLM blames this operand or none.
func (s *RequestStatus) MayHaveFailed(name string) bool {
	return s.Phase == Failed &&
		(!s.BlamesMember() || slices.ContainsFunc(s.Members, func(m Member) bool {
			return m.Name == name && m.Failed()
		}))
}

func (s *RequestStatus) lists(inline Resource) bool {
	return slices.ContainsFunc(s.Members, func(m Member) bool {
		return slices.ContainsFunc(m.Created, func(r Resource) bool {
			return r.Kind == inline.Kind && r.Name == inline.Name
		})
	})
}

// UnmarshalJSON scans the status without building ODLM's many conditions.
func (s *RequestStatus) UnmarshalJSON(data []byte) error {
	*s = RequestStatus{Stored: conditions.Read(data)}
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch key.Str {
		case "phase":
			s.Phase = strings.Clone(value.Str)
		case "conditions":
			s.readConditions(value)
		case "lastCondition":
			s.LastCondition = value.Time()
		case "withoutOLM":
			s.WithoutOLM = value.Bool()
		case "members":
			for _, member := range value.Array() {
				s.Members = append(s.Members, readMember(member))
			}
		}
	}
	return nil
}

// Without OLM, ODLM keeps a ConfigMap opreq-PACKAGE in place of a Subscription.
var messagesWithoutOLM = []string{"Creating configmap opreq-", "Updating subscription opreq-", "Not found configmap "}

func (s *RequestStatus) readConditions(all gjson.Result) {
	latest := ""
	for _, condition := range all.ForEach {
		// Only ODLM's conditions have this time.
		if at := condition.Get("lastUpdateTime").Str; at > latest {
			latest = at
		}
	}
	if at, err := time.Parse(time.RFC3339, latest); err == nil {
		s.LastCondition = at
	}
	s.WithoutOLM = s.WithoutOLM || slices.ContainsFunc(messagesWithoutOLM, func(start string) bool {
		return strings.Contains(all.Raw, `"`+start)
	})
}

// The strings are interned, so that they do not pin the whole status in memory, and requests share them.
func readMember(value gjson.Result) Member {
	field := func(of gjson.Result, name string) string { return unique.Make(of.Get(name).Str).Value() }
	member := Member{
		Name:  field(value, "name"),
		Phase: MemberPhase{field(value, "phase.operatorPhase"), field(value, "phase.operandPhase")},
	}
	for _, created := range value.Get("operandCRList").Array() {
		member.Created = append(member.Created, Resource{
			APIVersion: field(created, "apiVersion"),
			Kind:       field(created, "kind"),
			Name:       field(created, "name"),
		})
	}
	return member
}

// MarshalJSON writes what UnmarshalJSON keeps. Two fields of our own stand for ODLM's conditions.
func (s RequestStatus) MarshalJSON() ([]byte, error) {
	// An earlier release may have stored a password.
	ours := slices.Clone(s.Stored.Ours())
	for i := range ours {
		ours[i].Message = text.Mask(ours[i].Message)
	}
	return json.Marshal(struct {
		Phase         string             `json:"phase,omitempty"`
		Members       []Member           `json:"members,omitempty"`
		Conditions    []metav1.Condition `json:"conditions,omitempty"`
		LastCondition time.Time          `json:"lastCondition,omitzero"`
		WithoutOLM    bool               `json:"withoutOLM,omitempty"`
	}{s.Phase, s.Members, ours, s.LastCondition, s.WithoutOLM})
}

// Reconciled reports whether ODLM has ever reconciled the request.
func (r *Request) Reconciled() bool {
	return r.Status.Phase != "" || slices.Contains(r.Finalizers, RequestFinalizer)
}

// RegistryOf names the order's registry, and so its config.
func (r *Request) RegistryOf(order Order) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(order.RegistryNamespace, r.Namespace), Name: order.Registry}
}

// Registries lists those that the request uses, each once.
func (r *Request) Registries() (registries []types.NamespacedName) {
	for _, order := range r.Spec.Requests {
		key := r.RegistryOf(order)
		if !slices.Contains(registries, key) {
			registries = append(registries, key)
		}
	}
	return registries
}

// RecreatedOperands lists the inline operands that have no instanceName.
// ODLM deletes and creates them again on each reconcile.
func (r *Request) RecreatedOperands() (operands []Resource) {
	for _, order := range r.Spec.Requests {
		for index, operand := range order.Operands {
			if operand.Kind != "" && operand.InstanceName == "" {
				operands = append(operands, r.InlineOperand(operand, index).Resource)
			}
		}
	}
	return operands
}
