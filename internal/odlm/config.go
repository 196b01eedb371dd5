package odlm

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Config is an OperandConfig.
type Config struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Services []Service `json:"services"`
	} `json:"spec"`
	Status struct {
		Services map[string]ServiceStatus `json:"serviceStatus,omitempty"`
	} `json:"status"`
}

// Service lists the operands of one operator.
type Service struct {
	Name      string             `json:"name"`
	Spec      map[string]dropped `json:"spec,omitempty"`
	Resources []Resource         `json:"resources,omitempty"`
}

// ServiceStatus says Running of an operand that exists, and Creating of one that does not.
type ServiceStatus struct {
	States map[string]string `json:"customResourceStatus,omitempty"`
}

// dropped replaces a value of which only the presence matters.
type dropped struct{}

func (*dropped) UnmarshalJSON([]byte) error { return nil }

// Resource names an object that ODLM creates.
type Resource struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// GroupVersionKind parses the resource's type.
func (r Resource) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// Expected is an operand that ODLM should create, with what ODLM reports about it.
type Expected struct {
	Resource
	// State is Running, Creating, or empty if ODLM does not say.
	State string
	// Unlisted marks one of a config's resources that the config's status does not list.
	Unlisted bool
	// Recreated marks an inline operand that ODLM deletes and makes again on each reconcile.
	Recreated bool
}

// Example is one of an operator's alm-examples.
type Example struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec *dropped `json:"spec,omitempty"`
}

// Examples reads the alm-examples annotation. One that ODLM could not read either gives none.
func Examples(annotations map[string]string) []Example {
	var examples []Example
	if json.Unmarshal([]byte(annotations[ExamplesAnnotation]), &examples) != nil {
		return nil
	}
	return examples
}

// Operands lists what ODLM creates from the config for an entry.
func (c *Config) Operands(entry *Entry, examples []Example) []Expected {
	name := cmp.Or(entry.ConfigName, entry.Name)
	states := c.Status.Services[entry.Name].States
	if len(states) == 0 {
		states = c.Status.Services[name].States
	}
	for _, service := range c.Spec.Services {
		if service.Name == name {
			return service.operands(c.Namespace, examples, states)
		}
	}
	return nil
}

func (s Service) operands(namespace string, examples []Example, states map[string]string) []Expected {
	var operands []Expected
	for _, resource := range s.Resources {
		resource.Namespace = cmp.Or(resource.Namespace, namespace)
		state := states[strings.Join([]string{resource.APIVersion, resource.Kind, resource.Namespace, resource.Name}, "@")]
		operands = append(operands, Expected{Resource: resource, State: state, Unlisted: state == "" && len(states) > 0})
	}
	for _, example := range examples {
		if example.Spec != nil && s.configures(example.Kind) {
			resource := Resource{example.APIVersion, example.Kind, namespace, example.Metadata.Name}
			operands = append(operands, Expected{Resource: resource, State: states[example.Kind]})
		}
	}
	return operands
}

func (s Service) configures(kind string) bool {
	for key := range s.Spec {
		if strings.EqualFold(key, kind) {
			return true
		}
	}
	return false
}

// InlineOperand names the object that ODLM makes for the operand at index of its order.
func (r *Request) InlineOperand(operand Operand, index int) Expected {
	expected := Expected{Resource: Resource{operand.APIVersion, operand.Kind, r.Namespace, operand.InstanceName}}
	if expected.Name == "" {
		hash := sha256.Sum256([]byte(operand.APIVersion + operand.Kind + strconv.Itoa(index)))
		expected.Name, expected.Recreated = fmt.Sprintf("%s-%x", r.Name, hash[:7]), true
	}
	if r.Status.lists(expected.Resource) {
		expected.State = Running
	}
	return expected
}
