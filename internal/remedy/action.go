package remedy

import (
	"encoding/json"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Verb is what an action does to its object.
type Verb int

// The verbs.
const (
	Delete Verb = iota + 1
	// DeleteAndOrphan keeps what the object owns, such as a CSV's Deployment.
	DeleteAndOrphan
	Patch
	PatchStatus
	Annotate
	// Label is a Patch that only adds labels.
	Label
)

// Action is one change of one object. The printed command and the API call are both made from it.
type Action struct {
	Verb            Verb
	Kind            schema.GroupVersionKind
	Namespace, Name string
	// UID is that of the object that was diagnosed. It is empty for a kind that diagnosis never reads.
	UID types.UID
	// Awaited is set if ODLM creates the object in answer to an earlier step.
	Awaited bool
	// TrackedBy names the GitOps tool that manages the object.
	TrackedBy string
	// Patch is for Patch, PatchStatus and Label. It is a merge patch, unless JSONPatch is set.
	Patch     string
	JSONPatch bool
	// Key and Value are for Annotate.
	Key, Value string
}

func on(verb Verb, kind schema.GroupVersionKind, object metav1.Object) Action {
	return Action{
		Verb:      verb,
		Kind:      kind,
		Namespace: object.GetNamespace(),
		Name:      object.GetName(),
		UID:       object.GetUID(),
		TrackedBy: view.TrackedBy(object),
	}
}

// with takes a struct of this package, which always encodes.
func (a Action) with(patch any) Action {
	encoded, _ := json.Marshal(patch)
	a.Patch = string(encoded)
	return a
}

// operation is one of a JSON patch, which alone can change a single item of a list.
type operation struct {
	Op    string  `json:"op"`
	Path  string  `json:"path"`
	Value *string `json:"value"`
}

func set(path, value string) operation { return operation{"add", path, &value} }

// unset writes null, which the API server drops. Removing a field fails if it is not there.
func unset(path string) operation { return operation{"add", path, nil} }

func (a Action) withOperations(operations []operation) Action {
	a.JSONPatch = true
	return a.with(operations)
}

// PatchAt returns the action's patch, which the API server refuses unless the object has that resourceVersion.
func (a Action) PatchAt(resourceVersion string) (types.PatchType, []byte, error) {
	if a.JSONPatch {
		var operations []operation
		if err := json.Unmarshal([]byte(a.Patch), &operations); err != nil {
			return "", nil, err
		}
		return types.JSONPatchType,
			[]byte(a.with(append(operations, set("/metadata/resourceVersion", resourceVersion))).Patch), nil
	}
	guard := &unstructured.Unstructured{}
	guard.SetResourceVersion(resourceVersion)
	if a.Verb == Annotate {
		guard.SetAnnotations(map[string]string{a.Key: a.Value})
	}
	patch, err := guard.MarshalJSON()
	if err == nil && a.Patch != "" {
		patch, err = jsonpatch.MergeMergePatches([]byte(a.Patch), patch)
	}
	return types.MergePatchType, patch, err
}

// touch counts an annotation up, so that the same state always gives the same command.
func touch(kind schema.GroupVersionKind, object metav1.Object) Action {
	action := on(Annotate, kind, object)
	last, _ := strconv.Atoi(object.GetAnnotations()[view.WakeAnnotation])
	action.Key = view.WakeAnnotation
	action.Value = strconv.Itoa(last + 1)
	return action
}

func label(kind schema.GroupVersionKind, object metav1.Object, labels map[string]string) Action {
	var patch struct {
		Metadata struct {
			Labels map[string]string `json:"labels"`
		} `json:"metadata"`
	}
	patch.Metadata.Labels = labels
	return on(Label, kind, object).with(patch)
}

// Deletes reports whether the object is gone afterwards.
func (a Action) Deletes() bool { return a.Verb == Delete || a.Verb == DeleteAndOrphan }

// Resource is the object's resource.
func (a Action) Resource() schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(a.Kind)
	return resource
}

// Object names the object as kubectl takes it.
func (a Action) Object() string { return a.Resource().GroupResource().String() + "/" + a.Name }

// Command is the action as a kubectl command, quoted for a POSIX shell.
func (a Action) Command() string {
	object := text.ShellWord(a.Object()) + " -n " + text.ShellWord(a.Namespace)
	patch := " --type merge -p " + text.ShellWord(a.Patch)
	if a.JSONPatch {
		patch = " --type json -p " + text.ShellWord(a.Patch)
	}
	switch a.Verb {
	case Delete:
		return "kubectl delete " + object
	case DeleteAndOrphan:
		return "kubectl delete " + object + " --cascade=orphan"
	case Patch, Label:
		return "kubectl patch " + object + patch
	case PatchStatus:
		return "kubectl patch " + object + " --subresource=status" + patch
	default:
		return "kubectl annotate " + object + " --overwrite " + a.Key + "=" + a.Value
	}
}
