// Package wake has ODLM reconcile the requests of a registry again, with no permission on the registry itself.
// That permission would be the right to install any operator.
// ODLM also watches ConfigMaps that name a registry, and this package keeps one.
package wake

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// ConfigMapName is fixed, so that a role can allow this one ConfigMap and no other.
const ConfigMapName = "opreq-status-wake"

const (
	owner               = "opreq-status"
	watchedLabel        = "operator.ibm.com/watched-by-odlm"
	referenceAnnotation = "operator.ibm.com/referenced-by-odlm-resource"
	// dryRunHoldsFor is how long the answer to a dry run is used again.
	dryRunHoldsFor = time.Minute
)

// ErrLoading means that the answer comes once the requests are loaded.
var ErrLoading = errors.New("the requests are still loading")

// Look calls read with a view of the cluster.
type Look func(read func(*view.View))

// Client is safe for concurrent use if its Look is.
type Client struct {
	configMaps typedcorev1.ConfigMapsGetter
	look       Look
	namespaces []string
	// dryRuns has the error of each namespace, or nil.
	dryRuns *cache.Expiring
}

// New calls no API. The namespaces are where to look for requests if not all can be read.
func New(config *rest.Config, look Look, namespaces []string) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	core, err := typedcorev1.NewForConfig(config)
	return &Client{configMaps: core, look: look, namespaces: namespaces, dryRuns: cache.NewExpiring()}, err
}

// Find returns a registry through which ODLM can be woken for the request with no loss.
// Its error says why there is none.
func (c *Client) Find(ctx context.Context, request *odlm.Request) (types.NamespacedName, error) {
	err := errors.New("the request names no registry")
	for _, registry := range request.Registries() {
		c.look(func(v *view.View) { err = c.obstacle(v, registry, request) })
		if err == nil {
			err = c.dryRun(ctx, registry)
		}
		if err == nil {
			return registry, nil
		}
	}
	return types.NamespacedName{}, err
}

func (c *Client) obstacle(v *view.View, key types.NamespacedName, request *odlm.Request) error {
	registry, gap := v.Registry(key.Namespace, key.Name)
	switch {
	case gap != nil:
		return errors.New(gap.String())
	case registry == nil:
		return fmt.Errorf("OperandRegistry %s does not exist", key)
	case strings.Contains(key.Name, "."):
		return fmt.Errorf("the name of OperandRegistry %s has a dot, which ODLM cannot read from the ConfigMap", key)
	}
	recreated, gap := v.RecreatedByWake(registry, append([]string{request.Namespace}, c.namespaces...)...)
	switch {
	case v.Loading():
		return ErrLoading
	case len(recreated) > 0:
		return fmt.Errorf("ODLM would delete %s and create it again, because it has no instanceName",
			finding.RefToResource(recreated[0]))
	case gap != nil:
		return fmt.Errorf("not every request of OperandRegistry %s can be read: %s", key, gap)
	default:
		return nil
	}
}

// dryRun shows a missing permission, a quota or a policy before a write depends on the wake.
func (c *Client) dryRun(ctx context.Context, registry types.NamespacedName) error {
	if answer, known := c.dryRuns.Get(registry.Namespace); known {
		err, _ := answer.(error)
		return err
	}
	err := c.apply(ctx, registry, metav1.DryRunAll)
	c.dryRuns.Set(registry.Namespace, err, dryRunHoldsFor)
	return err
}

// Wake changes the ConfigMap in the registry's namespace, or creates it.
func (c *Client) Wake(ctx context.Context, registry types.NamespacedName) error {
	if err := c.detach(ctx, registry.Namespace); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return c.apply(ctx, registry)
}

func (c *Client) apply(ctx context.Context, registry types.NamespacedName, dryRun ...string) error {
	configMap := applycorev1.ConfigMap(ConfigMapName, registry.Namespace).
		WithLabels(map[string]string{watchedLabel: "true", "app.kubernetes.io/managed-by": owner}).
		WithAnnotations(map[string]string{
			referenceAnnotation: view.RegistryKind.Kind + "." + registry.Namespace + "." + registry.Name,
		}).
		WithData(map[string]string{"time": time.Now().UTC().Format(time.RFC3339Nano)})
	_, err := c.configMaps.ConfigMaps(registry.Namespace).Apply(ctx, configMap, metav1.ApplyOptions{
		FieldManager: owner,
		Force:        true,
		DryRun:       dryRun,
	})
	return err
}

// detach removes the registry's name, which is a change that ODLM ignores.
// Any other change, and a deletion too, also wakes the registry that was named before.
func (c *Client) detach(ctx context.Context, namespace string) error {
	const patch = `{"metadata":{"annotations":{"` + referenceAnnotation + `":null}}}`
	_, err := c.configMaps.ConfigMaps(namespace).
		Patch(ctx, ConfigMapName, types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: owner})
	return err
}

// Existing returns the namespaces that have the ConfigMap. It looks in one, or in all if that is empty.
func (c *Client) Existing(ctx context.Context, namespace string) (namespaces []string, err error) {
	byName := fields.OneTermEqualSelector("metadata.name", ConfigMapName).String()
	list, err := c.configMaps.ConfigMaps(namespace).List(ctx, metav1.ListOptions{FieldSelector: byName})
	if err != nil {
		return nil, err
	}
	for _, configMap := range list.Items {
		namespaces = append(namespaces, configMap.Namespace)
	}
	return namespaces, nil
}

// Remove deletes the ConfigMap of a namespace, and does not wake ODLM.
func (c *Client) Remove(ctx context.Context, namespace string) error {
	err := c.detach(ctx, namespace)
	if err == nil {
		err = c.configMaps.ConfigMaps(namespace).Delete(ctx, ConfigMapName, metav1.DeleteOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
