package checks

import (
	"cmp"
	"fmt"
	"math"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// Anyone who may create a request chooses how many operands it has, and each costs the manager a row.

func (c *requestCheck) mostOperands() int { return cmp.Or(c.options.MostOperands, math.MaxInt) }

func (c *requestCheck) overLimit() *view.Gap {
	return &view.Gap{
		Obstacle: view.OverLimit,
		Detail:   fmt.Sprintf("the manager reads at most %d operands of one request", c.options.MostOperands),
	}
}

// withinLimit cuts an order short, and notes what it leaves out.
func (c *requestCheck) withinLimit(order odlm.Order) odlm.Order {
	room := c.mostOperands() - len(c.services)
	for i := room; i < len(order.Operands); i++ {
		c.leftOut++
		// No write is safe while ODLM has yet to record one of these.
		operand := order.Operands[i]
		if inline := c.request.InlineOperand(operand, i); operand.Kind != "" && inline.State != odlm.Running {
			c.leftOutUpdates = append(c.leftOutUpdates,
				odlm.PendingUpdate{Inline: inline.Resource, Members: []string{operand.Name}})
		}
	}
	order.Operands = order.Operands[:min(room, len(order.Operands))]
	return order
}

// leftOutResults has one row for all that is past the limit, so that the request is never called available.
func (c *requestCheck) leftOutResults() []finding.Result {
	if c.leftOut == 0 {
		return nil
	}
	known := finding.New(conditions.ReasonWaitingForOperand, c.requestCulprit(),
		"The request has %d more operands.", c.leftOut)
	return []finding.Result{{
		Finding: finding.Unobservable(known, c.overLimit(), ""),
		Service: view.RequestKind.Kind + "/" + c.request.Name,
		Site:    &finding.Site{Request: c.request},
	}}
}
