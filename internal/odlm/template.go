package odlm

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// TemplateKey begins a value that ODLM reads from another object.
const TemplateKey = "templatingValueFrom"

// Template replaces a spec or a resource's data. It keeps only the names of the objects
// that ODLM must read before it can create the operand, and never a value.
type Template struct {
	Needs []Resource
	// Nested is set if the settings are those of another OperandRequest.
	Nested *RequestSpec
}

// UnmarshalJSON finds the references that are marked as required.
func (t *Template) UnmarshalJSON(data []byte) error {
	const maxDepth = 50
	*t = Template{Nested: nestedRequest(data)}
	if bytes.Contains(data, []byte(TemplateKey)) {
		t.scan(gjson.ParseBytes(data), false, maxDepth)
	}
	return nil
}

func nestedRequest(data []byte) *RequestSpec {
	for _, path := range []string{"requests", "spec.requests"} {
		var spec RequestSpec
		orders := gjson.GetBytes(data, path)
		// Other kinds have a field of that name too, but no registry in it.
		isOrders := orders.Raw == "[]" || orders.Get("0.registry").Exists()
		if isOrders && json.Unmarshal([]byte(orders.Raw), &spec.Requests) == nil {
			return &spec
		}
	}
	return nil
}

func (t *Template) scan(value gjson.Result, inTemplate bool, depth int) {
	if value.Type != gjson.JSON || depth == 0 {
		return
	}
	if inTemplate && value.Get("required").Bool() && value.Get("default.defaultValue").Str == "" {
		t.add("v1", "ConfigMap", value.Get("configMapKeyRef"))
		t.add("v1", "Secret", value.Get("secretKeyRef"))
		object := value.Get("objectRef")
		t.add(object.Get("apiVersion").Str, object.Get("kind").Str, object)
	}
	for key, inner := range value.ForEach {
		t.scan(inner, inTemplate || key.Str == TemplateKey, depth-1)
	}
}

func (t *Template) add(apiVersion, kind string, ref gjson.Result) {
	need := Resource{
		strings.Clone(apiVersion),
		strings.Clone(kind),
		strings.Clone(ref.Get("namespace").Str),
		strings.Clone(ref.Get("name").Str),
	}
	if need.Name != "" && !slices.Contains(t.Needs, need) {
		t.Needs = append(t.Needs, need)
	}
}

// MarshalJSON writes the references in ODLM's own syntax, so that UnmarshalJSON reads them back.
func (t Template) MarshalJSON() ([]byte, error) {
	type reference struct {
		Required bool     `json:"required"`
		Object   Resource `json:"objectRef"`
	}
	var template struct {
		References []reference  `json:"templatingValueFrom,omitempty"`
		Spec       *RequestSpec `json:"spec,omitempty"`
	}
	template.Spec = t.Nested
	for _, need := range t.Needs {
		template.References = append(template.References, reference{true, need})
	}
	return json.Marshal(template)
}
