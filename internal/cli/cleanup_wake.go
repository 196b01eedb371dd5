package cli

import (
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/wake"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/writer"
)

// registryWake is for a registry of which a request may have lost its phase to a write of cleanup.
type registryWake struct {
	needed bool
	last   time.Time
}

// wakeDue does not wait for ODLM's silence as the manager does, because the command ends.
// It reports whether a wake is still to come.
func (c *cleanupCommand) wakeDue() (more bool) {
	for registry, w := range c.wakes {
		if !w.needed {
			continue
		}
		if due := w.last.Add(writer.WakeInterval); due.After(c.now) {
			c.loop.wakeAt = when.Earliest(c.loop.wakeAt, due)
			more = true
			continue
		}
		c.wakes[registry] = registryWake{last: c.now}
		if err := c.call(func(ctx context.Context) error { return c.waker.Wake(ctx, registry) }); err != nil {
			c.failed = true
			c.tell("error: cannot wake ODLM for OperandRegistry %s, so run `kubectl opreq fix` if a request stays "+
				"short of the phase Running: %v", registry, err)
		}
	}
	return more
}

func (c *cleanupCommand) needWake(registry types.NamespacedName) {
	c.wakes[registry] = registryWake{needed: true, last: c.wakes[registry].last}
}

// removeConfigMaps covers the command's namespaces, and those of the requests' registries.
func (c *cleanupCommand) removeConfigMaps(requests []*odlm.Request) {
	scopes := map[string]bool{c.namespace: true}
	for _, request := range requests {
		for _, registry := range request.Registries() {
			if c.namespace != "" && len(validation.IsDNS1123Label(registry.Namespace)) == 0 {
				scopes[registry.Namespace] = true
			}
		}
	}
	for _, scope := range slices.Sorted(maps.Keys(scopes)) {
		err := c.call(func(ctx context.Context) error { return c.removeConfigMapsIn(ctx, scope) })
		if apierrors.IsForbidden(err) {
			c.tell("note: a ConfigMap %s may be left: %v", wake.ConfigMapName, err)
		} else if err != nil {
			c.failed = true
			c.tell("error: cannot remove ConfigMap %s: %v", wake.ConfigMapName, err)
		}
	}
}

func (c *cleanupCommand) removeConfigMapsIn(ctx context.Context, scope string) error {
	namespaces, err := c.waker.Existing(ctx, scope)
	if err != nil {
		return err
	}
	for _, namespace := range namespaces {
		if c.dryRun {
			c.tell("ConfigMap %s/%s would be removed", namespace, wake.ConfigMapName)
			continue
		}
		if err := c.waker.Remove(ctx, namespace); err != nil {
			return err
		}
		c.tell("ConfigMap %s/%s removed", namespace, wake.ConfigMapName)
	}
	return nil
}
