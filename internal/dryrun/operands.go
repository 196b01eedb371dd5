package dryrun

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/forecast"
	"github.com/opreqstatus/opreq-status/internal/odlm"
)

// WriteOperands sends each operand as ODLM would, and gives the forecast a row for each that is refused.
func (c *Client) WriteOperands(ctx context.Context, writes []forecast.Write) {
	sources := c.readSources(ctx, writes)
	refusals := forEach(writes, func(w forecast.Write) error { return c.write(ctx, w, sources) })
	for i, refusal := range refusals {
		if refusal != nil {
			writes[i].Refuse(refusal.Error())
		}
	}
}

// sources holds the whole requests, configs and operators that the operands come from. The view has only parts of them.
type sources map[finding.Ref]*gjson.Result

func sourceOf(w forecast.Write) finding.Ref {
	kind, key := w.Source()
	return finding.RefTo(kind, key.Namespace, key.Name)
}

func (c *Client) readSources(ctx context.Context, writes []forecast.Write) sources {
	all := sources{}
	for _, w := range writes {
		all[sourceOf(w)] = &gjson.Result{}
		if w.FromExample {
			all[w.Operator] = &gjson.Result{}
		}
	}
	// One that cannot be read stays empty, and its operands are then noted as not checked.
	forEach(slices.Collect(maps.Keys(all)), func(ref finding.Ref) error {
		raw, err := c.read(ctx, ref)
		*all[ref] = gjson.ParseBytes(raw)
		return err
	})
	return all
}

func (c *Client) read(ctx context.Context, ref finding.Ref) ([]byte, error) {
	if object := c.files.Find(ref); object != nil && object.Stored != nil {
		return object.Stored, nil
	} else if object != nil {
		return object.Written, nil
	}
	t, err := c.target(schema.GroupVersionKind{Group: ref.Group, Kind: ref.Kind}, ref.Namespace, ref.Name)
	if err != nil {
		return nil, err
	}
	return c.get(ctx, t)
}

func find(list gjson.Result, matches func(gjson.Result) bool) gjson.Result {
	items := list.Array()
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return gjson.Result{}
}

func named(name string) func(gjson.Result) bool {
	return func(item gjson.Result) bool { return item.Get("name").Str == name }
}

// content returns the fields that ODLM would give the operand. It is nil if they are not known.
func (s sources) content(w forecast.Write) []byte {
	source := s[sourceOf(w)]
	entry := w.Service.Entry
	if w.Service.Operand.Kind != "" {
		return withSpec(inlineOperand(*source, w).Get("spec"))
	}
	service := find(source.Get("spec.services"), named(entry.ConfigName))
	if !service.Exists() {
		service = find(source.Get("spec.services"), named(entry.Name))
	}
	if !w.FromExample {
		item := find(service.Get("resources"), func(item gjson.Result) bool {
			return named(w.Name)(item) && item.Get("kind").Str == w.Kind
		})
		// ODLM removes optional fields by rules that depend on other objects.
		if !item.Exists() || item.Get("optionalFields").Exists() {
			return nil
		}
		return []byte(cmp.Or(item.Get("data").Raw, "{}"))
	}
	var settings []byte
	for kind, spec := range service.Get("spec").ForEach {
		if strings.EqualFold(kind.Str, w.Kind) {
			settings = withSpec(spec)
		}
	}
	if w.Exists {
		return settings
	}
	examples := gjson.Parse(s[w.Operator].Get("metadata.annotations." + odlm.ExamplesAnnotation).Str)
	example := find(examples, func(e gjson.Result) bool {
		return e.Get("kind").Str == w.Kind && e.Get("metadata.name").Str == w.Name
	})
	merged, err := jsonpatch.MergePatch([]byte(example.Raw), settings)
	if err != nil {
		return nil
	}
	return merged
}

func inlineOperand(request gjson.Result, w forecast.Write) gjson.Result {
	for _, order := range request.Get("spec.requests").Array() {
		operand := order.Get("operands." + strconv.Itoa(w.Service.Index))
		if operand.Get("kind").Str == w.Kind && operand.Get("instanceName").Str == w.Service.Operand.InstanceName {
			return operand
		}
	}
	return gjson.Result{}
}

func withSpec(spec gjson.Result) []byte {
	if !spec.Exists() {
		return nil
	}
	return []byte(`{"spec":` + spec.Raw + `}`)
}

// write returns the API server's refusal, or nil.
func (c *Client) write(ctx context.Context, w forecast.Write, from sources) error {
	object := finding.RefToResource(w.Resource)
	content := from.content(w)
	written := &unstructured.Unstructured{}
	t, err := c.target(w.GroupVersionKind(), w.Namespace, w.Name)
	switch {
	case bytes.Contains(content, []byte(odlm.TemplateKey)):
		c.skip(object, "ODLM fills in their templates")
		return nil
	case err != nil, utiljson.Unmarshal(content, &written.Object) != nil, written.Object == nil:
		c.skip(object, "their API or their settings are not known")
		return nil
	}
	if w.Exists {
		resource := c.metadata.Resource(t.resource).Namespace(t.namespace)
		_, err = resource.Patch(ctx, w.Name, types.MergePatchType, content, metav1.PatchOptions{DryRun: dryRun})
		if !apierrors.IsNotFound(err) {
			return c.refusal(ctx, t, "patch", err)
		}
		return nil
	}
	written.SetGroupVersionKind(w.GroupVersionKind())
	written.SetName(w.Name)
	_, err = c.create(ctx, t, written)
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return c.refusal(ctx, t, "create", err)
}
