package forecast

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// usersOf lists the requests that use a registry, before or after the change.
func (r *run) usersOf(key types.NamespacedName) view.Known[[]types.NamespacedName] {
	if users, known := r.users[key]; known {
		return users
	}
	requests, gap := r.requestsOf(key)
	for _, object := range r.change.ofKind(view.RequestKind) {
		if request := object.Object.(*odlm.Request); slices.Contains(request.Registries(), key) {
			requests = append(requests, request)
		}
	}
	var users []types.NamespacedName
	listed := sets.New[types.NamespacedName]()
	for _, request := range requests {
		if user := view.KeyOf(request); !listed.Has(user) && request.DeletionTimestamp == nil {
			listed.Insert(user)
			users = append(users, user)
		}
	}
	r.users[key] = view.Know(users, gap)
	return r.users[key]
}

func (r *run) requestsOf(key types.NamespacedName) ([]*odlm.Request, *view.Gap) {
	registry, gap := r.before.Registry(key.Namespace, key.Name)
	isNew := registry == nil
	if isNew {
		registry = &odlm.Registry{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	}
	requests, hidden := r.before.RequestsOf(registry)
	gap = cmp.Or(gap, hidden)
	// A saved file lists what it has, so only the registry's status shows that a namespace is left out.
	unseen := sets.New(registry.Status.RequestNamespaces...)
	if len(requests) == 0 {
		unseen.Insert(key.Namespace)
	}
	// Only a list of all namespaces proves that nobody uses a registry.
	_, hidden = r.before.Source.Read(view.Query{Kind: view.RequestKind})
	if len(requests) == 0 && !isNew {
		gap = cmp.Or(gap, hidden)
	}
	for _, request := range requests {
		unseen.Delete(request.Namespace)
	}
	for _, namespace := range sets.List(unseen) {
		_, hidden := r.before.Requests(namespace)
		gap = cmp.Or(gap, hidden)
	}
	return requests, gap
}

// unknownEffects has a forecast for each registry or config of which it is not known what it replaces, or who uses it.
func (r *run) unknownEffects() (forecasts []*Forecast) {
	for _, object := range r.change.ofKind(view.RegistryKind, view.ConfigKind) {
		users := r.usersOf(view.KeyOf(object))
		gap := users.Gap()
		if len(users.SoFar()) > 0 {
			_, hidden := r.before.Config(object.GetNamespace(), object.GetName())
			gap = cmp.Or(gap, hidden)
		}
		if gap == nil {
			continue
		}
		subject := finding.RefOf(object.Kind, object)
		result := plainResult(object.GetName(), subject, finding.Unchanged,
			"The change of "+subject.String()+" may move or delete what a request uses.")
		result.UnknownIf(gap)
		forecasts = append(forecasts, &Forecast{subject, []finding.Result{result}})
	}
	return forecasts
}

// currentUsers lists the requests that use a registry at this step of the change.
func (m *model) currentUsers(registry types.NamespacedName) (requests []*odlm.Request) {
	for _, key := range m.usersOf(registry).SoFar() {
		if request := m.request(key); request != nil && request.DeletionTimestamp == nil {
			requests = append(requests, request)
		}
	}
	return requests
}
