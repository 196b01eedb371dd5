package live

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

const requestResource = "operandrequests"

// StatusClient stores our conditions on a request.
type StatusClient struct{ client *rest.RESTClient }

// NewStatusClient returns a StatusClient.
func NewStatusClient(config *rest.Config) (*StatusClient, error) {
	config = rest.CopyConfig(config)
	config.APIPath = "/apis"
	config.GroupVersion = &odlm.GroupVersion
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.QPS = -1
	client, err := rest.RESTClientFor(config)
	return &StatusClient{client}, err
}

// Store replaces our conditions with want. It fails with a conflict if the request has changed since it was read.
func (c *StatusClient) Store(ctx context.Context, request *odlm.Request, want []metav1.Condition) error {
	patch, err := request.Status.Stored.Patch(request.ResourceVersion, want)
	if err != nil {
		return err
	}
	return c.client.Patch(types.JSONPatchType).
		Namespace(request.Namespace).Resource(requestResource).Name(request.Name).SubResource("status").
		Param("fieldManager", "opreq-status").
		// The answer is not needed, and the metadata is the least that can be asked for.
		SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json").
		Body(patch).Do(ctx).Error()
}
