// Package change reads the requests, registries and configs that someone is about to apply.
package change

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/checks"
	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

const maxFileBytes = 64 << 20

// Files is all that a set of files holds.
type Files struct {
	checks.Change
	// PassedOver counts the objects of other kinds.
	PassedOver int

	// namespace is for the objects that name none.
	namespace string
	// origins names the file of each object.
	origins map[string]string
}

// Read takes files and folders. The path "-" is stdin.
func Read(paths []string, stdin io.Reader, namespace string) (*Files, error) {
	f := &Files{namespace: namespace, origins: map[string]string{}}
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
	if len(paths) > 0 && len(f.origins) == 0 {
		return nil, fmt.Errorf("%s: found no OperandRequest, OperandRegistry or OperandConfig, and %d other object(s)", strings.Join(paths, ", "), f.PassedOver)
	}
	return f, nil
}

func (f *Files) readPath(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	} else if !info.IsDir() {
		return f.readFile(path)
	}
	return fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) {
			return err
		}
		return f.readFile(filepath.Join(path, name))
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
	text, err := io.ReadAll(io.LimitReader(dump.Text(r), maxFileBytes+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	} else if len(text) > maxFileBytes {
		return fmt.Errorf("%s is larger than the limit of %d MiB", name, maxFileBytes>>20)
	}
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = f.readDocument(name, document)
		}
		if err != nil {
			return fmt.Errorf("%s, document %d: %w", name, number, err)
		}
	}
}

func (f *Files) readDocument(name string, document []byte) error {
	raw, err := yaml.YAMLToJSONStrict(document)
	if err != nil || string(raw) == "null" {
		return err
	}
	items := []gjson.Result{gjson.ParseBytes(raw)}
	if strings.HasSuffix(items[0].Get("kind").Str, "List") {
		items = items[0].Get("items").Array()
	}
	for _, item := range items {
		if err := f.readObject(name, item); err != nil {
			return err
		}
	}
	return nil
}

// meantKind takes a near miss for one of ours, because it must not be passed over as some other kind.
func meantKind(written schema.GroupVersionKind) (schema.GroupVersionKind, bool) {
	const typos = 2
	for _, kind := range []schema.GroupVersionKind{view.RequestKind, view.RegistryKind, view.ConfigKind} {
		if levenshtein.ComputeDistance(strings.ToLower(written.Kind), strings.ToLower(kind.Kind)) <= typos {
			return kind, true
		}
	}
	return written, false
}

func (f *Files) readObject(file string, item gjson.Result) error {
	written := schema.FromAPIVersionAndKind(item.Get("apiVersion").Str, item.Get("kind").Str)
	kind, ours := meantKind(written)
	switch {
	case written.Kind == "":
		return errors.New("this is not a Kubernetes object: it has no kind")
	case !ours:
		f.PassedOver++
		return nil
	case kind != written:
		return fmt.Errorf("there is no kind %s in %q: write kind %s and apiVersion %s", written.Kind, written.GroupVersion(), kind.Kind, kind.GroupVersion())
	}
	name := item.Get("metadata.name").Str
	object, err := f.add(kind, []byte(item.Raw))
	if err != nil {
		return fmt.Errorf("%s %s: %w", kind.Kind, name, err)
	}
	object.SetNamespace(cmp.Or(object.GetNamespace(), f.namespace))
	if len(validation.IsDNS1123Subdomain(name)) > 0 || len(validation.IsDNS1123Label(object.GetNamespace())) > 0 {
		return fmt.Errorf("this %s needs a valid metadata.name and namespace, and has %q in %q", kind.Kind, name, object.GetNamespace())
	}
	identity := finding.RefOf(kind, object).String()
	if earlier := f.origins[identity]; earlier != "" {
		return fmt.Errorf("%s is in %s too", identity, earlier)
	}
	f.origins[identity] = file
	return nil
}

func (f *Files) add(kind schema.GroupVersionKind, raw []byte) (metav1.Object, error) {
	check := map[schema.GroupVersionKind]func([]byte) error{
		view.RequestKind: checkFields[requestSpec], view.RegistryKind: checkFields[registrySpec], view.ConfigKind: checkFields[configSpec],
	}[kind]
	if err := check(raw); err != nil {
		return nil, err
	}
	object, err := view.Decode(kind, raw)
	switch object := object.(type) {
	case *odlm.Request:
		f.Requests, err = append(f.Requests, object), checkRequest(object)
	case *odlm.Registry:
		f.Registries, err = append(f.Registries, object), checkRegistry(object)
	case *odlm.Config:
		f.Configs = append(f.Configs, object)
	}
	return object, err
}
