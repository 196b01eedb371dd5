package watchers

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// api lists and watches as streams of raw objects. The stock clients build a
// whole list before any of it can be slimmed, and that would set our peak memory.
type api struct {
	client *rest.RESTClient
	// resources maps a GroupVersionKind to its metav1.APIResource, and discovering a GroupVersion to its mutex.
	resources, discovering sync.Map
}

func newAPI(config *rest.Config) (*api, error) {
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.AcceptContentTypes, config.QPS = runtime.ContentTypeJSON, -1
	config.WarningHandler = rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(config)
	return &api{client: client}, err
}

func groupVersionPath(kind schema.GroupVersionKind) string {
	if kind.Group == "" {
		return path.Join("/api", kind.Version)
	}
	return path.Join("/apis", kind.Group, kind.Version)
}

func (a *api) discover(ctx context.Context, kind schema.GroupVersionKind) (metav1.APIResource, error) {
	known := func() (metav1.APIResource, bool) {
		value, _ := a.resources.Load(kind)
		resource, ok := value.(metav1.APIResource)
		return resource, ok
	}
	if resource, ok := known(); ok {
		return resource, nil
	}
	// A kind comes from a user's config, and must not lead to some other path.
	if len(validation.IsDNS1123Label(kind.Version)) > 0 || (kind.Group != "" && len(validation.IsDNS1123Subdomain(kind.Group)) > 0) {
		return metav1.APIResource{}, ErrNotServed
	}
	// The kinds of a group start together, and the first to ask learns of them all.
	lock, _ := a.discovering.LoadOrStore(kind.GroupVersion(), &sync.Mutex{})
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	if resource, ok := known(); ok {
		return resource, nil
	}
	var list metav1.APIResourceList
	if err := a.client.Get().AbsPath(groupVersionPath(kind)).Do(ctx).Into(&list); err != nil && !apierrors.IsNotFound(err) {
		return metav1.APIResource{}, err
	}
	for _, resource := range list.APIResources {
		if !strings.Contains(resource.Name, "/") {
			a.resources.Store(kind.GroupVersion().WithKind(resource.Kind), resource)
		}
	}
	if resource, ok := known(); ok {
		return resource, nil
	}
	return metav1.APIResource{}, ErrNotServed
}

func (a *api) open(ctx context.Context, key informerKey, resource metav1.APIResource, params map[string]string) (io.ReadCloser, error) {
	request := a.client.Get().AbsPath(groupVersionPath(key.kind)).
		NamespaceIfScoped(key.namespace, resource.Namespaced && key.namespace != "").Resource(resource.Name)
	params["labelSelector"], params["fieldSelector"] = key.labels, key.fields
	for name, value := range params {
		if value != "" {
			request.Param(name, value)
		}
	}
	body, err := request.Stream(ctx)
	if apierrors.IsNotFound(err) {
		a.resources.Delete(key.kind)
		return nil, ErrNotServed
	}
	return body, err
}

func (a *api) list(ctx context.Context, key informerKey, decode func([]byte) *entry) (list *metainternal.List, clusterScoped bool, err error) {
	// An informer that only discovers is new, and wants a new answer.
	if key.discoverOnly {
		a.resources.Delete(key.kind)
	}
	resource, err := a.discover(ctx, key.kind)
	list = &metainternal.List{}
	if err != nil || key.discoverOnly {
		return list, false, err
	}
	body, err := a.open(ctx, key, resource, map[string]string{})
	if err != nil {
		return list, false, err
	}
	defer func() { _ = body.Close() }()
	if err := readList(json.NewDecoder(body), list, decode); err != nil {
		return list, false, fmt.Errorf("reading the list of %s: %w", resource.Name, err)
	}
	return list, !resource.Namespaced, nil
}

func readList(decoder *json.Decoder, list *metainternal.List, decode func([]byte) *entry) error {
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		field, err := decoder.Token()
		switch {
		case err != nil:
		case field == "metadata":
			err = decoder.Decode(&list.ListMeta)
		case field == "items":
			err = readItems(decoder, list, decode)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

func readItems(decoder *json.Decoder, list *metainternal.List, decode func([]byte) *entry) error {
	if opening, err := decoder.Token(); err != nil || opening == nil {
		return err
	}
	var raw json.RawMessage
	for decoder.More() {
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		list.Items = append(list.Items, decode(raw))
	}
	_, err := decoder.Token()
	return err
}

func (a *api) watch(ctx context.Context, key informerKey, options metav1.ListOptions, decode func([]byte) *entry) (watch.Interface, error) {
	resource, err := a.discover(ctx, key.kind)
	if err != nil {
		return nil, err
	}
	params := map[string]string{"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": options.ResourceVersion}
	if options.TimeoutSeconds != nil {
		params["timeoutSeconds"] = strconv.FormatInt(*options.TimeoutSeconds, 10)
	}
	body, err := a.open(ctx, key, resource, params)
	if err != nil {
		return nil, err
	}
	const decodingFailed = 500
	reporter := apierrors.NewClientErrorReporter(decodingFailed, "GET", "ClientWatchDecoding")
	return watch.NewStreamWatcher(&eventDecoder{ctx: ctx, body: body, stream: json.NewDecoder(body), decode: decode}, reporter), nil
}

type eventDecoder struct {
	ctx    context.Context
	body   io.Closer
	stream *json.Decoder
	decode func([]byte) *entry
}

func (d *eventDecoder) Close() { _ = d.body.Close() }

func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object json.RawMessage `json:"object"`
	}
	if err := d.stream.Decode(&event); d.ctx.Err() != nil {
		return "", nil, io.EOF
	} else if err != nil {
		return "", nil, err
	}
	if event.Type == watch.Error {
		status := &metav1.Status{}
		return event.Type, status, json.Unmarshal(event.Object, status)
	}
	return event.Type, d.decode(event.Object), nil
}
