// Package change reads the objects that someone is about to apply, and says how they would be stored.
package change

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// maxBytes limits all the objects of a change together, as JSON and with their aliases filled in.
const maxBytes = 64 << 20

var errTooLarge = fmt.Errorf("the change is larger than the limit of %d MiB", maxBytes>>20)

var (
	odlmKinds = []schema.GroupVersionKind{view.RequestKind, view.RegistryKind, view.ConfigKind}
	// surroundingKinds decide whether ODLM and OLM can act on the others.
	surroundingKinds = []schema.GroupVersionKind{
		view.NamespaceKind,
		view.OperatorGroupKind,
		view.CatalogKind,
		view.ScopeKind,
	}
)

// Object is one object of the input.
type Object struct {
	Kind schema.GroupVersionKind
	types.NamespacedName
	File string
	// Written is the object's JSON, with its namespace, and without the fields that the API server sets.
	Written []byte
	// Stored is the answer to a dry run, or nil.
	Stored []byte
}

// Ref names the object.
func (o *Object) Ref() finding.Ref { return finding.RefTo(o.Kind, o.Namespace, o.Name) }

// Files is all that a set of files holds.
type Files struct {
	// Objects are in the order of the input.
	Objects []*Object
	// PassedOver counts the objects of other kinds.
	PassedOver int

	// namespace is for the objects that name none.
	namespace string
	byRef     map[finding.Ref]*Object
	bytes     int
}

// Find returns an object of the input, or nil.
func (f *Files) Find(ref finding.Ref) *Object { return f.byRef[ref] }

// Read takes files and folders. The path "-" is stdin.
func Read(paths []string, stdin io.Reader, namespace string) (*Files, error) {
	f := &Files{namespace: namespace, byRef: map[finding.Ref]*Object{}}
	for _, path := range paths {
		var err error
		if path == "-" {
			err = f.readText("standard input", stdin)
		} else {
			err = f.readPath(path)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(paths) > 0 &&
		!slices.ContainsFunc(f.Objects, func(o *Object) bool { return slices.Contains(odlmKinds, o.Kind) }) {
		return nil, fmt.Errorf("%s: found no OperandRequest, OperandRegistry or OperandConfig, and %d other object(s)",
			strings.Join(paths, ", "), f.PassedOver+len(f.Objects))
	}
	return f, nil
}

func (f *Files) readPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case isKustomization(filepath.Base(path)) && !info.IsDir():
		return f.readKustomization(filepath.Dir(path))
	case !info.IsDir():
		return f.readFile(path)
	}
	return fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		name = filepath.Join(path, name)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case entry.IsDir() && hasKustomization(name):
			return cmp.Or(f.readKustomization(name), fs.SkipDir)
		case entry.IsDir(), !dump.IsManifest(name):
			return nil
		default:
			return f.readFile(name)
		}
	})
}

func (f *Files) readFile(name string) error {
	file, err := os.Open(filepath.Clean(name))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return f.readText(name, file)
}

func (f *Files) readText(name string, r io.Reader) error {
	return dump.EachObject(name, r, func(kind schema.GroupVersionKind, raw []byte) error {
		f.bytes += len(raw)
		if f.bytes > maxBytes {
			return errTooLarge
		}
		return f.readObject(name, kind, raw)
	})
}

// meantKind takes a near miss for one of ours, because it must not be passed over as some other kind.
func meantKind(written schema.GroupVersionKind) (schema.GroupVersionKind, bool) {
	const typos = 2
	for _, kind := range odlmKinds {
		if levenshtein.ComputeDistance(strings.ToLower(written.Kind), strings.ToLower(kind.Kind)) <= typos {
			return kind, true
		}
	}
	return written, false
}

func (f *Files) readObject(file string, written schema.GroupVersionKind, raw []byte) error {
	kind, isODLMs := meantKind(written)
	switch {
	case kind != written:
		return fmt.Errorf("there is no kind %s in %q: write kind %s and apiVersion %s",
			written.Kind, written.GroupVersion(), kind.Kind, kind.GroupVersion())
	case !isODLMs && !slices.Contains(surroundingKinds, kind):
		f.PassedOver++
		return nil
	}
	object, err := f.parse(kind, raw)
	if err != nil {
		return fmt.Errorf("%s %s: %w", kind.Kind, gjson.GetBytes(raw, "metadata.name").Str, err)
	}
	if earlier := f.byRef[object.Ref()]; earlier != nil {
		return fmt.Errorf("%s is in %s too", object.Ref(), earlier.File)
	}
	object.File = file
	f.byRef[object.Ref()] = object
	f.Objects = append(f.Objects, object)
	return nil
}

func (f *Files) parse(kind schema.GroupVersionKind, raw []byte) (*Object, error) {
	if err := validate(kind, raw); err != nil {
		return nil, err
	}
	content := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(raw, &content.Object); err != nil {
		return nil, err
	}
	// The items of a typed list may leave out their kind.
	content.SetGroupVersionKind(kind)
	namespace := cmp.Or(content.GetNamespace(), f.namespace)
	if len(validation.IsDNS1123Subdomain(content.GetName())) > 0 || len(validation.IsDNS1123Label(namespace)) > 0 {
		return nil, fmt.Errorf("it needs a valid metadata.name and namespace, and has %q in %q",
			content.GetName(), namespace)
	}
	if view.IsClusterScoped(kind.GroupKind()) {
		namespace = ""
	}
	content.SetNamespace(namespace)
	delete(content.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(content.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(content.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	written, err := content.MarshalJSON()
	return &Object{Kind: kind, NamespacedName: view.KeyOf(content), Written: written}, err
}
