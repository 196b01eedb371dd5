package watchers

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// api lists and watches as streams of raw objects. The stock clients build a
// whole list before any of it can be slimmed, and that would set our peak memory.
type api struct {
	client *rest.RESTClient
	// watching is false if each query is listed only once.
	watching bool
}

func newAPI(config *rest.Config, watching bool) (*api, error) {
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.AcceptContentTypes = runtime.ContentTypeJSON
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	if watching {
		// A limit on each call would cut every watch short.
		config.Timeout = 0
		// This is outside the caller's own wrappers, which must not take a repeated answer for a new one.
		config.Wrap(honourRetryAfter)
	}
	client, err := rest.UnversionedRESTClientFor(config)
	return &api{client: client, watching: watching}, err
}

func groupVersionPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return path.Join("/api", version.Version)
	}
	return path.Join("/apis", version.Group, version.Version)
}

func (a *api) get(path string) *rest.Request {
	request := a.client.Get().AbsPath(path)
	if a.watching {
		// The client's own retries would hide a failure from the informer, which retries too.
		request.MaxRetries(0)
	}
	return request
}

// open starts a list or a watch.
func (a *api) open(
	ctx context.Context,
	key informerKey,
	resource metav1.APIResource,
	options metav1.ListOptions,
) (io.ReadCloser, error) {
	options.LabelSelector = key.labels
	options.FieldSelector = key.fields
	body, err := a.get(groupVersionPath(key.kind.GroupVersion())).
		NamespaceIfScoped(key.namespace, resource.Namespaced && key.namespace != "").Resource(resource.Name).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Stream(ctx)
	if apierrors.IsNotFound(err) {
		return nil, ErrNotServed
	}
	return body, err
}

func readList(decoder *json.Decoder, list *metainternal.List, decode func([]byte) *entry) error {
	if _, err := decoder.Token(); err != nil {
		return err
	}
	hasItems := false
	for decoder.More() {
		field, err := decoder.Token()
		switch {
		case err != nil:
		case field == "metadata":
			err = decoder.Decode(&list.ListMeta)
		case field == "items":
			hasItems = true
			err = readItems(decoder, list, decode)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := decoder.Token(); err != nil || hasItems {
		return err
	}
	// Taken for an empty list, a proxy's own answer would delete every object.
	return errors.New("the answer has no items")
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
		if item := decode(raw); item.object != nil {
			list.Items = append(list.Items, item)
		}
	}
	_, err := decoder.Token()
	return err
}
