// Package health reads an operand's status by the conventions that operators
// share. What is particular to one vendor is in vendors.go.
package health

import (
	"encoding/json"
	"slices"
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
	Words                        map[string]string
	Message, Reason, PhaseReason string
	// Counts holds the numbers of wanted and of ready instances, whose names vary too.
	Counts map[string]int64
	// Progress holds the fields that say how far a long operation is, and the other messages.
	Progress map[string]string
	// Primary is the instance of a database that takes writes.
	Primary string
	// NotAfter is a certificate's expiry.
	NotAfter time.Time
	License  *License
	// Ingress holds what each router says of a Route.
	Ingress            []Ingress
	ObservedGeneration int64
	// Present is false if the status has no field at all.
	Present bool
}

// Service is the status.service of IBM's operands, or one of its parts.
type Service struct {
	// APIVersion is Unknown for a part that does not exist.
	APIVersion string    `json:"apiVersion,omitempty"`
	Kind       string    `json:"kind,omitempty"`
	Namespace  string    `json:"namespace,omitempty"`
	Name       string    `json:"objectName,omitempty"`
	Status     string    `json:"status"`
	Managed    []Service `json:"managedResources,omitempty"`
}

// Troubled reports whether the status is other than ready.
func (s Service) Troubled() bool { return classify(s.Status) > Ready }

// License is a database's licence. Its operator stops updating the status at the expiry, so Valid can be stale.
type License struct {
	Valid   bool      `json:"valid"`
	Expires time.Time `json:"licenseExpiration,omitzero"`
	Status  string    `json:"licenseStatus,omitempty"`
}

type count struct{ wanted, ready string }

var counts = []count{{"replicas", "readyReplicas"}, {"instances", "readyInstances"}, {"pods", "readyPods"}}

const progressField = "progress"

// Ingress is one router's answer to a Route.
type Ingress struct {
	Conditions []Condition `json:"conditions"`
}

// Condition is looser than metav1.Condition, as operands are.
type Condition struct {
	Type               string    `json:"type"`
	Status             string    `json:"status"`
	Reason             string    `json:"reason,omitempty"`
	Message            string    `json:"message,omitempty"`
	Since              time.Time `json:"lastTransitionTime,omitzero"`
	ObservedGeneration int64     `json:"observedGeneration,omitempty"`
}

const maxWords = 600

// UnmarshalJSON takes what it recognises and never fails: a status has any shape.
func (s *Status) UnmarshalJSON(data []byte) error {
	*s = Status{}
	for key, value := range gjson.ParseBytes(data).ForEach {
		s.Present = s.Present || (key.Exists() && value.Type != gjson.Null)
		name := key.Str
		switch {
		case name == "service" && value.Get("status").Type == gjson.String:
			s.Service = new(readService(value))
		case name == "conditions" && value.IsArray():
			s.Conditions = readConditions(value)
		case name == "ingress" && value.IsArray():
			for _, conditions := range value.Get("#.conditions").Array() {
				s.Ingress = append(s.Ingress, Ingress{readConditions(conditions)})
			}
		case name == "observedGeneration":
			s.ObservedGeneration = value.Int()
		case name == "reason" && value.Type == gjson.String:
			s.Reason = words(value)
		case name == "phaseReason" && value.Type == gjson.String:
			s.PhaseReason = words(value)
		case name == "message" && value.Type == gjson.String:
			s.Message = words(value)
		case name == "currentPrimary" && value.Type == gjson.String:
			s.Primary = words(value)
		case name == "notAfter":
			s.NotAfter = value.Time().UTC()
		case name == "licenseStatus" && value.Get("valid").IsBool():
			s.License = &License{
				value.Get("valid").Bool(),
				value.Get("licenseExpiration").Time().UTC(),
				words(value.Get("licenseStatus")),
			}
		case slices.ContainsFunc(counts, func(c count) bool { return name == c.wanted || name == c.ready }) &&
			value.Type == gjson.Number:
			s.Counts = with(s.Counts, name, value.Int())
		case (strings.EqualFold(name, progressField) || strings.HasSuffix(name, "Message")) &&
			value.Type != gjson.JSON && value.String() != "":
			s.Progress = with(s.Progress, name, words(value))
		case namesAState(name) && value.Type == gjson.String, name == "ready" && value.IsBool():
			s.Words = with(s.Words, name, words(value))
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
	for name, words := range s.Progress {
		fields[name] = words
	}
	for name, number := range s.Counts {
		fields[name] = number
	}
	keep := func(name string, value any, present bool) {
		if present {
			fields[name] = value
		}
	}
	keep("service", s.Service, s.Service != nil)
	keep("conditions", s.Conditions, s.Conditions != nil)
	keep("message", s.Message, s.Message != "")
	keep("currentPrimary", s.Primary, s.Primary != "")
	keep("notAfter", s.NotAfter, !s.NotAfter.IsZero())
	keep("licenseStatus", s.License, s.License != nil)
	keep("reason", s.Reason, s.Reason != "")
	keep("phaseReason", s.PhaseReason, s.PhaseReason != "")
	keep("ingress", s.Ingress, s.Ingress != nil)
	keep("observedGeneration", s.ObservedGeneration, s.ObservedGeneration != 0)
	keep("hasOtherFields", true, s.Present && len(fields) == 0)
	return json.Marshal(fields)
}

func with[V any](fields map[string]V, name string, value V) map[string]V {
	if fields == nil {
		fields = map[string]V{}
	}
	fields[strings.Clone(name)] = value
	return fields
}

func words(value gjson.Result) string {
	return strings.Clone(text.Cut(text.Mask(value.String()), maxWords))
}

func namesAState(field string) bool {
	return mainField(field) || hasSuffix(field, "Status", "State", "Phase")
}

func readService(value gjson.Result) Service {
	service := Service{
		APIVersion: words(value.Get("apiVersion")),
		Kind:       words(value.Get("kind")),
		Namespace:  words(value.Get("namespace")),
		Name:       words(value.Get("objectName")),
		Status:     words(value.Get("status")),
	}
	for _, managed := range value.Get("managedResources").Array() {
		service.Managed = append(service.Managed, readService(managed))
	}
	return service
}

func readConditions(list gjson.Result) (conditions []Condition) {
	for _, entry := range list.Array() {
		conditions = append(conditions, Condition{
			Type:               words(entry.Get("type")),
			Status:             words(entry.Get("status")),
			Reason:             words(entry.Get("reason")),
			Message:            words(entry.Get("message")),
			Since:              entry.Get("lastTransitionTime").Time().UTC(),
			ObservedGeneration: entry.Get("observedGeneration").Int(),
		})
	}
	return conditions
}
