package forecast

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// pruneResources follows ODLM's controller of configs.
// For each entry that is asked for, it deletes the resources that it has listed, and that the service no longer has.
func (m *model) pruneResources(key types.NamespacedName) {
	registry, _ := m.now.Registry(key.Namespace, key.Name)
	config, _ := m.now.Config(key.Namespace, key.Name)
	if registry == nil || config == nil {
		return
	}
	askers, askedBefore := m.firstAskers(key)
	for i := range registry.Spec.Operators {
		entry := &registry.Spec.Operators[i]
		service := config.Service(entry)
		asker, asked := askers[entry.Name]
		if service == nil || !asked || !askedBefore.Has(entry.Name) {
			continue
		}
		cause := removal{
			service:          serviceKey{asker, entry.Name},
			why:              "service " + service.Name + " of the config does not list it",
			ignoresKeepLabel: true,
		}
		for _, e := range m.resourcesBefore(key, entry.Name) {
			// ODLM compares neither the namespace nor the API's group.
			if !slices.ContainsFunc(service.Resources,
				func(item odlm.Item) bool { return item.Kind == e.Kind && item.Name == e.Name }) {
				m.remove(e, cause)
			}
		}
	}
}

// firstAskers names a request for each entry that is asked for now, and lists the entries that were before the change.
func (m *model) firstAskers(
	registry types.NamespacedName,
) (now map[string]types.NamespacedName, before sets.Set[string]) {
	now = map[string]types.NamespacedName{}
	before = sets.New[string]()
	for _, key := range slices.Backward(m.usersOf(registry).SoFar()) {
		for _, name := range entriesAsked(m.request(key), registry) {
			now[name] = key
		}
		old, _ := m.before.Request(key.Namespace, key.Name)
		before.Insert(entriesAsked(old, registry)...)
	}
	return now, before
}

func entriesAsked(request *odlm.Request, registry types.NamespacedName) (names []string) {
	if request == nil {
		return nil
	}
	for _, order := range request.Spec.Requests {
		for _, operand := range order.Operands {
			if request.RegistryOf(order) == registry {
				names = append(names, operand.Name)
			}
		}
	}
	return names
}

// resourcesBefore counts the old spec too, because ODLM may list all of that before it meets the change.
func (r *run) resourcesBefore(key types.NamespacedName, entryName string) []odlm.Expected {
	registry, _ := r.before.Registry(key.Namespace, key.Name)
	config, _ := r.before.Config(key.Namespace, key.Name)
	if registry == nil || config == nil || registry.Entry(entryName) == nil {
		return nil
	}
	return append(config.Operands(registry.Entry(entryName), nil, config.Namespace),
		config.ListedResources(entryName)...)
}

// writeOperands takes the part of ODLM's work on a service's operands that can delete something.
func (m *model) writeOperands(s *demand.Service) {
	sub := s.Subscription()
	hasOperator := s.WithoutOLM || s.Entry.UserManaged || (sub != nil && s.Entry.Accepts(sub.Spec.Channel))
	if !hasOperator || s.Entry.NoOp() || s.Operand.Kind != "" {
		return
	}
	examples := s.InstalledExamples(m.now)
	wanted := s.ConfiguredOperands(m.now, examples).SoFar()
	for _, e := range wanted.Expected {
		if spec := nestedSpec(s, wanted.Config, e); spec != nil {
			m.writeNestedRequest(e, *spec)
		}
	}
	for _, e := range s.ConfiguredOperands(m.before, examples).SoFar().Expected {
		if !slices.ContainsFunc(wanted.Expected,
			func(other odlm.Expected) bool { return other.Resource == e.Resource }) {
			m.abandon(s, wanted.Config, e)
		}
	}
}

// abandon handles an operand that the config no longer has. Only ODLM 1.x deletes one whose kind has left the spec.
func (m *model) abandon(s *demand.Service, config *odlm.Config, e odlm.Expected) {
	sub := s.Subscription()
	if e.FromExample && config.Service(s.Entry) != nil && sub != nil && demand.ServedByFirstVersion(s.Request, sub) {
		m.remove(e, removal{service: keyOf(s), why: "the config no longer has its kind"})
	} else if _, mayExist := m.lookUp(e); mayExist && m.usual && !slices.Contains(m.abandoned[keyOf(s)], e.Resource) {
		m.abandoned[keyOf(s)] = append(m.abandoned[keyOf(s)], e.Resource)
	}
}

func isRequest(resource odlm.Resource) bool {
	return resource.GroupVersionKind().GroupKind() == view.RequestKind.GroupKind()
}

// nestedSpec is nil unless the operand is a request, and the config says what that asks for.
func nestedSpec(s *demand.Service, config *odlm.Config, e odlm.Expected) *odlm.RequestSpec {
	switch {
	case !isRequest(e.Resource):
		return nil
	case e.Item != nil:
		return e.Item.Data.Nested
	default:
		settings, _ := config.Service(s.Entry).SpecOf(e.Kind)
		return settings.Nested
	}
}

func (m *model) writeNestedRequest(e odlm.Expected, spec odlm.RequestSpec) {
	request := odlm.Request{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name}}
	if old, _ := m.now.Request(e.Namespace, e.Name); old != nil && old.DeletionTimestamp == nil {
		if (e.Item != nil && !e.Item.Updated()) || equality.Semantic.DeepEqual(old.Spec, spec) {
			return
		}
		request = *old
	}
	request.Spec = spec
	m.deleted.Delete(view.KeyOf(&request))
	m.overlay.Put(view.RequestKind, &request)
	m.wake(view.KeyOf(&request))
}
