package dump

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Recorder is a Source that keeps what is read through it. Diagnosing through
// one collects just the objects that diagnosis needs.
type Recorder struct {
	view.Source
	// WithoutLogs leaves out the log text that a pod's status may hold.
	WithoutLogs bool

	objects     map[objectKey]metav1.Object
	collections map[objectKey]Collection
}

// NewRecorder wraps a Source.
func NewRecorder(source view.Source) *Recorder {
	return &Recorder{Source: source, objects: map[objectKey]metav1.Object{}, collections: map[objectKey]Collection{}}
}

// Read implements view.Source.
func (r *Recorder) Read(query view.Query) ([]metav1.Object, *view.Gap) {
	objects, gap := r.Source.Read(query)
	kind := query.Kind.GroupKind()
	for _, object := range objects {
		if pod, isPod := object.(*corev1.Pod); isPod && (query.Coverage().Picked || query.Only != "") {
			r.passOver(pod)
		} else {
			r.objects[objectKey{kind, object.GetNamespace(), view.Identity(object)}] = object
		}
	}
	collection := Collection{Group: kind.Group, Kind: kind.Kind, Namespace: query.Namespace, Coverage: query.Coverage()}
	if gap != nil {
		collection.Namespace = gap.Namespace
		collection.Failed = gap.Obstacle
		collection.Detail = gap.Detail
	}
	r.collections[objectKey{kind, query.Namespace, fmt.Sprint(collection.Coverage)}] = collection
	return objects, gap
}

// Objects returns all that has been read so far, in a fixed order.
func (r *Recorder) Objects() []metav1.Object { return sortedValues(r.objects) }

func sortedValues[V any](byKey map[objectKey]V) (values []V) {
	for _, key := range slices.SortedFunc(maps.Keys(byKey), func(a, b objectKey) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.kind.String(), b.kind.String()),
			cmp.Compare(a.identity, b.identity))
	}) {
		values = append(values, byKey[key])
	}
	return values
}

// Write writes the header and the objects as one List, whose kind comes last and so shows that the file is whole.
func (r *Recorder) Write(w io.Writer, header Header) error {
	header.SetGroupVersionKind(headerKind)
	header.Collected = sortedValues(r.collections)
	items := []any{header}
	for _, object := range r.Objects() {
		if pod, isPod := object.(*corev1.Pod); isPod && r.WithoutLogs {
			object = withoutLogText(pod)
		}
		item, err := withoutEmptyFields(object)
		if err != nil {
			return err
		}
		items = append(items, item)
	}
	text, err := yaml.Marshal(struct {
		metav1.TypeMeta `json:",inline"`
		Items           []any `json:"items"`
	}{metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, items})
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}

func withoutEmptyFields(object metav1.Object) (any, error) {
	// In a config, an empty value under a kind's name is what asks for the operand.
	if _, isConfig := object.(*odlm.Config); isConfig {
		return object, nil
	}
	raw, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	if err := json.Unmarshal(raw, &fields); err != nil {
		return nil, err
	}
	prune(fields)
	return fields, nil
}

var countsIfEmpty = []string{
	"labels", "matchLabels", "annotations", "running", "waiting", "livenessProbe", "startupProbe",
}

func prune(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			prune(item)
		}
	case map[string]any:
		for key, field := range value {
			if slices.Contains(countsIfEmpty, key) {
				continue
			}
			prune(field)
			if nested, isMap := field.(map[string]any); field == nil || field == "" || (isMap && len(nested) == 0) {
				delete(value, key)
			}
		}
	}
}
