package forecast

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/odlm"
)

// memory is what ODLM has noted in a request's status: each member's name, and its inline operands.
type memory map[string][]odlm.Resource

func memoryOfSpec(request *odlm.Request) memory {
	members := memory{}
	if request.DeletionTimestamp != nil {
		return members
	}
	for _, order := range request.Spec.Requests {
		for index, operand := range order.Operands {
			inline := members[operand.Name]
			if operand.Kind != "" {
				inline = append(inline, request.InlineOperand(operand, index).Resource)
			}
			members[operand.Name] = inline
		}
	}
	return members
}

// memoryBefore counts the old spec too, because ODLM may note all of that before it meets the change.
func (r *run) memoryBefore(key types.NamespacedName) memory {
	request, gap := r.before.Request(key.Namespace, key.Name)
	r.noteHidden(serviceKey{request: key}, gap)
	if request == nil {
		return nil
	}
	members := memoryOfSpec(request)
	for _, member := range request.Status.Members {
		inline := members[member.Name]
		for _, created := range member.Created {
			created.Namespace = request.Namespace
			if !slices.Contains(inline, created) {
				inline = append(inline, created)
			}
		}
		members[member.Name] = inline
	}
	return members
}

func (m *model) memoryOf(key types.NamespacedName) memory {
	if _, known := m.memory[key]; !known {
		m.memory[key] = m.memoryBefore(key)
	}
	return m.memory[key]
}

// droppedBy lists the members that the request no longer asks for.
func (members memory) droppedBy(request *odlm.Request) []string {
	return sets.List(sets.KeySet(members).Difference(sets.KeySet(memoryOfSpec(request))))
}
