package forecast

import (
	"cmp"
	"maps"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// model does to an overlay what ODLM would do to the cluster, for one order of a change's objects.
type model struct {
	*run
	// usual is set for the order in which ODLM meets the whole change at once.
	usual   bool
	overlay *view.Overlay
	now     *view.View

	// edited holds the model's own copies of Subscriptions, and created the keys of the new ones.
	edited  map[types.NamespacedName]*olm.Subscription
	created sets.Set[types.NamespacedName]
	// moved holds the Subscriptions whose holders ODLM has yet to reconcile.
	moved  map[types.NamespacedName]*olm.Subscription
	memory map[types.NamespacedName]memory
	// deleted holds the nested requests that the change deletes.
	deleted sets.Set[types.NamespacedName]

	// woken lists every request that ODLM would reconcile, and queue those that are next.
	woken, queue     []types.NamespacedName
	wasWoken, queued sets.Set[types.NamespacedName]
}

func (r *run) newModel(usual bool) *model {
	m := &model{
		run:      r,
		usual:    usual,
		overlay:  view.NewOverlay(r.before.Source),
		edited:   map[types.NamespacedName]*olm.Subscription{},
		created:  sets.New[types.NamespacedName](),
		moved:    map[types.NamespacedName]*olm.Subscription{},
		memory:   map[types.NamespacedName]memory{},
		deleted:  sets.New[types.NamespacedName](),
		wasWoken: sets.New[types.NamespacedName](),
		queued:   sets.New[types.NamespacedName](),
	}
	m.now = &view.View{Source: m.overlay, Now: r.before.Now, Tolerates: r.before.Tolerates}
	// ODLM deletes nothing for the lack of these, so their order does not matter.
	for _, object := range r.change.ofKind(view.NamespaceKind,
		view.OperatorGroupKind, view.CatalogKind, view.ScopeKind) {
		m.overlay.Put(object.Kind, object.Object)
	}
	for _, object := range r.change.ofKind(view.NamespaceKind) {
		if old, gap := r.before.Namespace(object.GetName()); old == nil && gap == nil {
			m.overlay.MarkNew(object.GetName())
		}
	}
	return m
}

// apply lets ODLM come to rest after one step of the change.
func (m *model) apply(step Change) {
	for _, object := range step {
		m.overlay.Put(object.Kind, object.Object)
	}
	for _, object := range step.ofKind(view.RequestKind) {
		m.wake(view.KeyOf(object))
	}
	for _, object := range step.ofKind(view.RegistryKind, view.ConfigKind) {
		for _, user := range m.usersOf(view.KeyOf(object)).SoFar() {
			m.wake(user)
		}
	}
	m.settle()
	for _, object := range m.change.ofKind(view.RegistryKind, view.ConfigKind) {
		m.pruneResources(view.KeyOf(object))
	}
	m.settle()
}

func (m *model) request(key types.NamespacedName) *odlm.Request {
	request, _ := m.now.Request(key.Namespace, key.Name)
	return request
}

func (m *model) wake(key types.NamespacedName) {
	if m.queued.Has(key) || m.request(key) == nil {
		return
	}
	m.queued.Insert(key)
	m.queue = append(m.queue, key)
	if !m.wasWoken.Has(key) {
		m.wasWoken.Insert(key)
		m.woken = append(m.woken, key)
	}
}

// settle reconciles until nothing moves.
func (m *model) settle() {
	// Two registries that name different catalogs take turns for ever, as they do in the cluster.
	const mostRounds = 10
	for round := 0; round < mostRounds && len(m.queue) > 0; round++ {
		var leavers, others []types.NamespacedName
		for _, key := range m.queue {
			// ODLM is quicker with a request that it knows than with a new one.
			if len(m.memoryOf(key).droppedBy(m.request(key))) > 0 {
				leavers = append(leavers, key)
			} else {
				others = append(others, key)
			}
		}
		m.queue = nil
		clear(m.queued)
		for _, key := range append(leavers, others...) {
			m.reconcile(m.request(key))
		}
		m.wakeHolders()
	}
}

func (m *model) wakeHolders() {
	for _, key := range slices.SortedFunc(maps.Keys(m.moved), compareKeys) {
		holders := demand.AllHolders(m.now, m.moved[key])
		for _, holder := range holders.SoFar() {
			if holder.Request.DeletionTimestamp == nil {
				m.wake(view.KeyOf(holder.Request))
			}
		}
		m.hiddenHolders[key] = cmp.Or(m.hiddenHolders[key], holders.Gap())
	}
	clear(m.moved)
}

func compareKeys(a, b types.NamespacedName) int { return cmp.Compare(a.String(), b.String()) }

// reconcile takes ODLM's steps in ODLM's order.
// After an error ODLM puts its clean-up off.
// Here it does not, because the deletion comes as soon as the error is fixed.
func (m *model) reconcile(request *odlm.Request) {
	var services []demand.Service
	if request.DeletionTimestamp == nil {
		services = m.subscribeAll(request)
	}
	if len(m.change) == 0 {
		return
	}
	key := view.KeyOf(request)
	remembered := m.memoryOf(key)
	m.memory[key] = memoryOfSpec(request)
	for _, name := range remembered.droppedBy(request) {
		m.drop(request, name, remembered[name])
	}
	m.dropInlineOperands(request, remembered)
	for i := range services {
		m.noting(&services[i], func() { m.writeOperands(&services[i]) })
	}
}

// noting runs a step for one service, and notes what it could not read.
func (m *model) noting(s *demand.Service, step func()) {
	m.noteHidden(keyOf(s), cmp.Or(s.Hidden, m.now.Hidden(step)))
}

func keyOf(s *demand.Service) serviceKey { return serviceKey{view.KeyOf(s.Request), s.Operand.Name} }

// resolve is like demand.Resolve, and also finds the operator of a no-op entry. The gap is that of the registry.
func (m *model) resolve(request *odlm.Request, order odlm.Order) ([]demand.Service, *view.Gap) {
	key := request.RegistryOf(order)
	registry, gap := m.now.Registry(key.Namespace, key.Name)
	services := demand.Resolve(m.now, request, order, registry, m.options.Options.Options)
	for i, s := range services {
		if s.Entry != nil && s.Entry.NoOp() {
			services[i] = m.refresh(s)
		}
	}
	return services, gap
}

// refresh finds the service's Subscriptions again, because the model may have changed them.
func (m *model) refresh(s demand.Service) demand.Service {
	return s.WithOperator(m.now, m.options.Options.Options)
}
