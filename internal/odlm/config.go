package odlm

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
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
	Name      string              `json:"name"`
	Spec      map[string]Template `json:"spec,omitempty"`
	Resources []Item              `json:"resources,omitempty"`
}

// Item is one of a service's resources.
type Item struct {
	Resource `json:",inline"`
	Data     Template `json:"data,omitzero"`
	Labels   Labels   `json:"labels,omitzero"`
	// Force makes ODLM update an object that exists. It is true unless it is given.
	Force *bool `json:"force,omitempty"`
}

// Labels are those of a resource that decide whether ODLM deletes it.
type Labels struct {
	Control string `json:"operator.ibm.com/opreq-control,omitempty"`
	Keep    string `json:"operator.ibm.com/opreq-do-not-uninstall,omitempty"`
}

// Updated reports whether ODLM changes the object if it exists already.
func (i *Item) Updated() bool { return ptr.Deref(i.Force, true) }

// ServiceStatus says Running of an operand that exists, Creating of one that does not,
// and Failed of one that ODLM cannot read.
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

// ResourceOf names an object of the kind.
func ResourceOf(kind schema.GroupVersionKind, namespace, name string) Resource {
	return Resource{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: namespace, Name: name}
}

// key is the resource's name in a config's status.
func (r Resource) key() string { return r.APIVersion + "@" + r.Kind + "@" + r.Namespace + "@" + r.Name }

// GroupVersionKind parses the resource's type.
func (r Resource) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// Expected is an operand that ODLM should create, with what ODLM reports about it.
type Expected struct {
	Resource
	// State is Running, Creating, Failed, or empty if ODLM does not say.
	State string
	// Needs lists the objects that its templates require, and that may be missing.
	Needs []Resource
	// Item is set for one of a config's resources.
	Item *Item
	// FromExample marks an operand that is made from one of the operator's alm-examples.
	FromExample bool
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
	return ParseExamples(annotations[ExamplesAnnotation])
}

// ParseExamples is like Examples, for the annotation's value.
func ParseExamples(annotation string) []Example {
	var examples []Example
	if json.Unmarshal([]byte(annotation), &examples) != nil {
		return nil
	}
	return examples
}

// Service returns the entry's service, or nil. ODLM falls back to the entry's name if no service has its configName.
func (c *Config) Service(entry *Entry) *Service {
	for _, name := range []string{entry.ConfigName, entry.Name} {
		for i := range c.Spec.Services {
			if name != "" && c.Spec.Services[i].Name == name {
				return &c.Spec.Services[i]
			}
		}
	}
	return nil
}

// Operands lists what ODLM creates from the config for an entry.
// The namespace is the config's own, except with ODLM 1.x.
func (c *Config) Operands(entry *Entry, examples []Example, namespace string) []Expected {
	placed := *c
	placed.Namespace = namespace
	c = &placed
	service := c.Service(entry)
	if service == nil {
		return nil
	}
	states := c.Status.Services[entry.Name].States
	if len(states) == 0 {
		states = c.Status.Services[service.Name].States
	}
	operands := make([]Expected, 0, len(service.Resources)+len(examples))
	for i := range service.Resources {
		item := &service.Resources[i]
		resource := c.place(item.Resource)
		state := states[resource.key()]
		operands = append(operands, Expected{
			Resource: resource,
			Item:     item,
			State:    state,
			Needs:    c.needs(states, item.Data),
			Unlisted: state == "" && len(states) > 0,
		})
	}
	for _, example := range examples {
		if example.Spec != nil && service.configures(example.Kind) {
			resource := Resource{example.APIVersion, example.Kind, c.Namespace, example.Metadata.Name}
			// ODLM fills the templates of the whole spec before it creates any of these.
			operands = append(operands, Expected{
				Resource:    resource,
				State:       states[example.Kind],
				Needs:       c.needs(states, slices.Collect(maps.Values(service.Spec))...),
				FromExample: true,
			})
		}
	}
	return operands
}

// place fills in the default namespace.
func (c *Config) place(resource Resource) Resource {
	resource.Namespace = cmp.Or(resource.Namespace, c.Namespace)
	return resource
}

// needs leaves out the resources that ODLM says exist.
func (c *Config) needs(states map[string]string, templates ...Template) (needs []Resource) {
	for _, template := range templates {
		for _, need := range template.Needs {
			need = c.place(need)
			if states[need.key()] != Running {
				needs = append(needs, need)
			}
		}
	}
	slices.SortFunc(needs, func(a, b Resource) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	return slices.Compact(needs)
}

func (s *Service) configures(kind string) bool {
	_, found := s.SpecOf(kind)
	return found
}

// SpecOf finds the settings for a kind, in any case of letters.
func (s *Service) SpecOf(kind string) (spec Template, found bool) {
	for key, spec := range s.Spec {
		if strings.EqualFold(key, kind) {
			return spec, true
		}
	}
	return spec, false
}

// ListedResources returns the resources that the config's status lists for an entry.
func (c *Config) ListedResources(entry string) (listed []Expected) {
	states := c.Status.Services[entry].States
	for _, key := range slices.Sorted(maps.Keys(states)) {
		if parts := strings.Split(key, "@"); len(parts) == 4 {
			listed = append(listed, Expected{
				Resource: Resource{parts[0], parts[1], parts[2], parts[3]},
				State:    states[key],
			})
		}
	}
	return listed
}

// InlineOperand names the object that ODLM makes for the operand at index of its order.
func (r *Request) InlineOperand(operand Operand, index int) Expected {
	expected := Expected{Resource: Resource{operand.APIVersion, operand.Kind, r.Namespace, operand.InstanceName}}
	if expected.Name == "" {
		hash := sha256.Sum256([]byte(operand.APIVersion + operand.Kind + strconv.Itoa(index)))
		expected.Name = fmt.Sprintf("%s-%x", r.Name, hash[:7])
		expected.Recreated = true
	}
	if r.Status.lists(expected.Resource) {
		expected.State = Running
	}
	return expected
}
