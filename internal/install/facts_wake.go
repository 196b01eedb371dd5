package install

import (
	"slices"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Wake is a registry for which ODLM may have to be woken.
type Wake struct {
	Registry *odlm.Registry
	// Recreated lists the operands that ODLM then deletes and creates again.
	Recreated view.Known[[]odlm.Resource]
}

func (g gatherer) wakes() (wakes []Wake) {
	if g.Registry == nil {
		return nil
	}
	registries := []*odlm.Registry{g.Registry}
	for _, holder := range g.Holders.SoFar() {
		registries = append(registries, holder.Registry)
	}
	for _, registry := range registries {
		if registry == nil ||
			slices.ContainsFunc(wakes, func(w Wake) bool { return w.Registry.Key() == registry.Key() }) {
			continue
		}
		wake := Wake{Registry: registry, Recreated: view.Know[[]odlm.Resource](nil, nil)}
		if !g.brief {
			wake.Recreated = view.Know(g.view.RecreatedByWake(registry, g.Request.Namespace))
		}
		wakes = append(wakes, wake)
	}
	return wakes
}
