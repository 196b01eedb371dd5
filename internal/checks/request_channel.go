package checks

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// channelConflict compares the channels itself, because ODLM's NoConflict condition has other causes too.
func (s *service) channelConflict(sub *olm.Subscription, operatorFinding *Finding) *Finding {
	channel := sub.Spec.Channel
	if s.entry.UserManaged || s.entry.Accepts(channel) {
		return nil
	}
	object, meanwhile := culpritOf(view.SubscriptionKind, sub), s.waitingForODLM()
	who := "ODLM did not create it, and will not change it"
	if holder := s.channelHolder(sub); holder != nil {
		object = culpritOf(view.RequestKind, holder)
		who = object.String() + " keeps it on that channel"
	} else if odlm.Owns(sub) {
		// An edit of the registry looks like this until ODLM moves the Subscription, and the operator still runs.
		who, meanwhile = "ODLM has not moved it", operatorFinding
	}
	return found(conditions.ReasonChannelConflict, object, "The request needs channel %s, but Subscription %s/%s is on %s: %s.",
		s.entry.Channel, sub.Namespace, sub.Name, cmp.Or(channel, "the default channel"), who).withFallback(meanwhile)
}

// channelHolder finds a request that left the present channel in an annotation, and still asks for it.
func (c *requestCheck) channelHolder(sub *olm.Subscription) *odlm.Request {
	for _, key := range slices.Sorted(maps.Keys(sub.Annotations)) {
		asker, isChannel := strings.CutSuffix(key, odlm.ChannelAnnotationSuffix)
		// Of NAMESPACE.REQUEST.OPERAND only the namespace cannot hold a dot.
		namespace, rest, _ := strings.Cut(asker, ".")
		if !isChannel || sub.Annotations[key] != sub.Spec.Channel {
			continue
		}
		for i, r := range rest {
			if r != '.' {
				continue
			}
			if request, _ := c.view.Request(namespace, rest[:i]); request != nil && c.stillAsks(request, rest[i+1:], sub.Spec.Channel) {
				return request
			}
		}
	}
	return nil
}

func (c *requestCheck) stillAsks(request *odlm.Request, operandName, channel string) bool {
	for _, order := range request.Spec.Requests {
		if !slices.ContainsFunc(order.Operands, func(operand odlm.Operand) bool { return operand.Name == operandName }) {
			continue
		}
		registry, gap := c.view.Registry(request.RegistryNamespace(order), order.Registry)
		if gap != nil || (registry != nil && registry.Entry(operandName) != nil && registry.Entry(operandName).Accepts(channel)) {
			return true
		}
	}
	return false
}
