package forecast

import (
	"cmp"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// effects is what the change does in any of its orders. The usual order comes first, and its word stands.
type effects struct {
	removals []removal
	removed  sets.Set[odlm.Resource]
	// uninstalls says why each service's operator goes.
	uninstalls map[serviceKey]string
	drops      map[serviceKey]drop
	// abandoned lists the operands that stay although the config no longer has them.
	abandoned map[serviceKey][]odlm.Resource
	hidden    map[serviceKey]*view.Gap
	// hiddenHolders has the gap in the holders of each Subscription that moves.
	hiddenHolders map[types.NamespacedName]*view.Gap
}

func newEffects() effects {
	return effects{
		removed:       sets.New[odlm.Resource](),
		uninstalls:    map[serviceKey]string{},
		drops:         map[serviceKey]drop{},
		abandoned:     map[serviceKey][]odlm.Resource{},
		hidden:        map[serviceKey]*view.Gap{},
		hiddenHolders: map[types.NamespacedName]*view.Gap{},
	}
}

// removal is an operand that ODLM would delete.
type removal struct {
	service  serviceKey
	resource odlm.Resource
	// why follows the word "because".
	why string
	// byOrder is set if ODLM deletes the operand only if it meets the change's objects in a certain order.
	byOrder bool
	// ignoresKeepLabel is set for a rule of ODLM's that does not look at odlm.KeepLabel.
	ignoresKeepLabel bool
	// labelledByODLM is set if ODLM has given the object that label.
	labelledByODLM bool
	// mayBeKept is set if only the config shows that label, because the object is not read.
	mayBeKept bool
}

// drop is a member that a request no longer asks for.
type drop struct {
	// whyItStays is for the case that the operator is not uninstalled.
	whyItStays string
	// unlisted is set if none of the request's registries has the entry.
	unlisted     bool
	subscription *olm.Subscription
}

const dependsOnOrder = "That depends on the order in which ODLM meets the changes. " +
	"To be sure of the result, apply them one at a time, and first what adds something."

func (e *effects) noteHidden(key serviceKey, gap *view.Gap) {
	if gap != nil && e.hidden[key] == nil {
		e.hidden[key] = gap
	}
}

func (e *effects) noteDrop(key serviceKey, d drop) {
	if _, known := e.drops[key]; !known {
		e.drops[key] = d
	}
}

func (m *model) noteUninstall(s *demand.Service, why string, byOrder bool) {
	if old, _ := m.before.Subscription(s.Subscription().Namespace, s.Subscription().Name); old == nil {
		return
	}
	if byOrder || !m.usual {
		why += " " + dependsOnOrder
	}
	m.uninstalls[keyOf(s)] = cmp.Or(m.uninstalls[keyOf(s)], why)
}

// lookUp finds an operand as it is before the change.
// The object is nil if it cannot be read, or is of a kind that never is.
func (r *run) lookUp(e odlm.Expected) (object metav1.Object, mayExist bool) {
	var gap *view.Gap
	switch {
	case isRequest(e.Resource):
		var request *odlm.Request
		request, gap = r.before.Request(e.Namespace, e.Name)
		if request != nil {
			return request, true
		}
	case operand.IsRead(e.Resource):
		var found *view.Operand
		found, gap = r.before.Operand(e.Resource)
		if found != nil {
			return found, true
		}
	default:
		return nil, e.APIVersion != "" && e.State != odlm.Creating
	}
	return nil, gap != nil
}

// remove deletes an operand, unless it does not exist or its labels keep it.
func (m *model) remove(e odlm.Expected, cause removal) {
	object, mayExist := m.lookUp(e)
	var labels odlm.Labels
	if e.Item != nil && !cause.ignoresKeepLabel {
		labels = e.Item.Labels
	}
	switch {
	case !mayExist:
		return
	case labels.Control == "true":
		// With that label in the config, ODLM looks at none on the object.
	case object == nil && cause.labelledByODLM:
		return
	case object == nil:
		cause.mayBeKept = labels.Keep == "true"
	case view.IsForeign(object), view.IsKept(object) && !cause.ignoresKeepLabel:
		return
	}
	cause.resource = e.Resource
	cause.byOrder = cause.byOrder || !m.usual
	if !m.removed.Has(e.Resource) {
		m.removed.Insert(e.Resource)
		m.removals = append(m.removals, cause)
	}
	m.deleteRequestsBelow(cause)
}

// deleteRequestsBelow follows a deletion to the request that it is,
// or to those that Kubernetes deletes with their owner.
func (m *model) deleteRequestsBelow(cause removal) {
	deleted := cause.resource
	if isRequest(deleted) {
		m.deleteRequest(types.NamespacedName{Namespace: deleted.Namespace, Name: deleted.Name})
	}
	owner := view.Owner{Kind: deleted.GroupVersionKind().GroupKind(), Name: deleted.Name}
	owned, _ := view.Parts[*odlm.Request](m.before, view.AllOf(view.RequestKind, deleted.Namespace), owner, nil)
	for _, request := range owned {
		if key := view.KeyOf(request); m.request(key).DeletionTimestamp == nil {
			resource := odlm.Resource{
				APIVersion: odlm.GroupVersion.String(),
				Kind:       view.RequestKind.Kind,
				Namespace:  key.Namespace,
				Name:       key.Name,
			}
			cause.why = "its owner, " + deleted.Kind + " " + deleted.Name + ", is deleted"
			cause.ignoresKeepLabel = true
			m.remove(odlm.Expected{Resource: resource}, cause)
		}
	}
}

func (m *model) deleteRequest(key types.NamespacedName) {
	if request := m.request(key); request != nil && request.DeletionTimestamp == nil {
		deleted := *request
		deleted.DeletionTimestamp = &metav1.Time{Time: m.now.Now}
		m.overlay.Put(view.RequestKind, &deleted)
		m.deleted.Insert(key)
		m.wake(key)
	}
}
