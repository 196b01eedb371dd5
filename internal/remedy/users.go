package remedy

import (
	"slices"
	"strings"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Users lists the requests, as NAMESPACE/NAME, that use an operator. It has those that can be read, and those that ODLM has noted on the Subscription.
func Users(v *view.View, context *finding.Context) (users []string) {
	if context.Install != nil {
		for key := range context.Install.Subscription.Annotations {
			// Of NAMESPACE.REQUEST.OPERAND, only an operand's name commonly holds a dot.
			if asker, ok := strings.CutSuffix(key, odlm.ChannelAnnotationSuffix); ok && strings.Count(asker, ".") >= 2 {
				users = append(users, strings.Join(strings.SplitN(asker, ".", 3)[:2], "/"))
			}
		}
	}
	if context.Entry == nil {
		return users
	}
	requests, gap := v.Requests("")
	if gap != nil {
		requests, _ = v.Requests(context.Registry.Namespace)
	}
	for _, request := range requests {
		for _, order := range request.Spec.Requests {
			if order.Registry != context.Registry.Name || request.RegistryNamespace(order) != context.Registry.Namespace {
				continue
			}
			if slices.ContainsFunc(order.Operands, func(operand odlm.Operand) bool {
				entry := context.Registry.Entry(operand.Name)
				return entry != nil && entry.PackageName == context.Entry.PackageName
			}) {
				users = append(users, request.Namespace+"/"+request.Name)
			}
		}
	}
	return users
}
