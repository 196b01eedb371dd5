// Package health reads an operand's status by the conventions that operators
// share. It knows no kinds.
package health

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/opreqstatus/opreq-status/internal/text"
)

// Status is the part of any operand's status that shows its health.
type Status struct {
	Service    *Service
	Conditions []Condition
	// Words holds the fields named like a phase or a state, whose names vary.
	Words                   map[string]string
	Message                 string
	Replicas, ReadyReplicas *int64
}

// Service is the status.service of IBM's operands.
type Service struct {
	Kind    string    `json:"kind,omitempty"`
	Name    string    `json:"objectName,omitempty"`
	Status  string    `json:"status"`
	Managed []Service `json:"managedResources,omitempty"`
}

// Condition is looser than metav1.Condition, as operands are.
type Condition struct {
	Type    string    `json:"type"`
	Status  string    `json:"status"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Since   time.Time `json:"lastTransitionTime,omitzero"`
}

const maxWords = 600

// UnmarshalJSON takes what it recognises and never fails: a status has any shape.
func (s *Status) UnmarshalJSON(data []byte) error {
	*s = Status{}
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch name := key.Str; {
		case name == "service" && value.Get("status").Type == gjson.String:
			s.Service = new(readService(value))
		case name == "conditions" && value.IsArray():
			for _, entry := range value.Array() {
				s.Conditions = append(s.Conditions, readCondition(entry))
			}
		case name == "message" && value.Type == gjson.String:
			s.Message = words(value)
		case name == "replicas" && value.Type == gjson.Number:
			s.Replicas = new(value.Int())
		case name == "readyReplicas" && value.Type == gjson.Number:
			s.ReadyReplicas = new(value.Int())
		case namesAState(name) && value.Type == gjson.String, name == "ready" && value.IsBool():
			if s.Words == nil {
				s.Words = map[string]string{}
			}
			s.Words[strings.Clone(name)] = words(value)
		}
	}
	return nil
}

// MarshalJSON writes what UnmarshalJSON keeps, under the operand's own field names.
func (s Status) MarshalJSON() ([]byte, error) {
	fields := map[string]any{}
	for name, word := range s.Words {
		fields[name] = word
	}
	keep := func(name string, value any, present bool) {
		if present {
			fields[name] = value
		}
	}
	keep("service", s.Service, s.Service != nil)
	keep("conditions", s.Conditions, s.Conditions != nil)
	keep("message", s.Message, s.Message != "")
	keep("replicas", s.Replicas, s.Replicas != nil)
	keep("readyReplicas", s.ReadyReplicas, s.ReadyReplicas != nil)
	return json.Marshal(fields)
}

func words(value gjson.Result) string {
	return strings.Clone(text.Cut(text.Mask(value.String()), maxWords))
}

func namesAState(field string) bool {
	return mainField(field) || hasSuffix(field, "Status", "State", "Phase")
}

func readService(value gjson.Result) Service {
	service := Service{Kind: words(value.Get("kind")), Name: words(value.Get("objectName")), Status: words(value.Get("status"))}
	for _, managed := range value.Get("managedResources").Array() {
		service.Managed = append(service.Managed, readService(managed))
	}
	return service
}

func readCondition(entry gjson.Result) Condition {
	return Condition{
		Type:    words(entry.Get("type")),
		Status:  words(entry.Get("status")),
		Reason:  words(entry.Get("reason")),
		Message: words(entry.Get("message")),
		Since:   entry.Get("lastTransitionTime").Time().UTC(),
	}
}
