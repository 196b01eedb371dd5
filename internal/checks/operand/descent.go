package operand

import (
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Descent remembers what was found below one request, so that a cycle ends and nothing is diagnosed twice.
type Descent struct {
	View *view.View
	seen map[odlm.Resource]*visit
}

// NewDescent starts at an object, which gives no cause if the way down leads back to it.
func NewDescent(v *view.View, top odlm.Resource) *Descent {
	return &Descent{View: v, seen: map[odlm.Resource]*visit{top: {}}}
}

type visit struct {
	finding *finding.Finding
	outage  *view.Gap
}

// Once runs explain at the first visit of an object. While that runs, a second visit gets inCycle.
func (d *Descent) Once(object odlm.Resource, explain func() *finding.Finding, inCycle *finding.Finding) *finding.Finding {
	visited := d.seen[object]
	if visited == nil {
		visited = &visit{finding: inCycle}
		d.seen[object] = visited
		visited.outage = d.View.Outage(func() { visited.finding = explain() })
	}
	d.View.Recall(visited.outage)
	return visited.finding
}
