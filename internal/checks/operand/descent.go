package operand

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Whoever may write a status chooses how much is below it, so the work below one operand has limits.
const (
	// MaxLevels counts nested requests, and parts that are custom resources.
	MaxLevels     = 10
	maxNamespaces = 20
	maxParts      = 500
)

// Descent is the way down from one operand. It ends a cycle, diagnoses nothing twice, and keeps the limits.
type Descent struct {
	View     *view.View
	seen     map[odlm.Resource]*visit
	lineages map[lineageKey]*lineage

	level, parts int
	namespaces   map[string]bool
	// leftOut has a sentence for each sort of thing that was not read.
	leftOut []string
}

// NewDescent begins a descent. The objects above it give no cause if the way down leads back to them.
func NewDescent(v *view.View, above ...odlm.Resource) *Descent {
	d := &Descent{
		View: v, seen: map[odlm.Resource]*visit{}, lineages: map[lineageKey]*lineage{}, namespaces: map[string]bool{},
	}
	for _, object := range above {
		d.seen[object] = &visit{}
	}
	return d
}

type visit struct {
	finding *finding.Finding
	unseen  view.Unseen
}

// Once runs explain at the first visit of an object. While that runs, a second visit gets inCycle.
func (d *Descent) Once(
	object odlm.Resource,
	explain func() *finding.Finding,
	inCycle *finding.Finding,
) *finding.Finding {
	visited := d.seen[object]
	if visited == nil {
		visited = &visit{finding: inCycle}
		d.seen[object] = visited
		visited.unseen = d.View.Track(func() { visited.finding = explain() })
	}
	d.View.Recall(visited.unseen)
	return visited.finding
}

// Deeper runs explain one level further down, or returns nil at the limit.
func (d *Descent) Deeper(explain func() *finding.Finding) *finding.Finding {
	if d.level == MaxLevels {
		d.leaveOut(fmt.Sprintf("What is more than %d levels below the operand was not read.", MaxLevels))
		return nil
	}
	d.level++
	defer func() { d.level-- }()
	return explain()
}

// Enters counts one more namespace whose workloads are read. It returns false at the limit.
func (d *Descent) Enters(namespace string) bool {
	if !d.namespaces[namespace] && len(d.namespaces) == maxNamespaces {
		d.leaveOut(fmt.Sprintf("Its parts and its operator were looked for in only %d namespaces.", maxNamespaces))
		return false
	}
	d.namespaces[namespace] = true
	return true
}

// takesPart counts one more part that is in trouble.
func (d *Descent) takesPart() bool {
	if d.parts == maxParts {
		d.leaveOut(fmt.Sprintf("Only %d of its parts that are in trouble were read.", maxParts))
		return false
	}
	d.parts++
	return true
}

// Withheld notes a part that is outside the tenant. The gap may be nil.
func (d *Descent) Withheld(gap *view.Gap) { d.leaveOutGap("Some of its parts were not read", gap) }

func (d *Descent) leaveOutGap(what string, gap *view.Gap) {
	const gapsNamed = 3
	if gap != nil && len(d.leftOut) < gapsNamed {
		d.leaveOut(what + ", because " + gap.String() + ".")
	}
}

func (d *Descent) leaveOut(sentence string) {
	if !slices.Contains(d.leftOut, sentence) {
		d.leftOut = append(d.leftOut, sentence)
	}
}

// WithLeftOut adds what was not read. An operand that serves has that as a remark too. The finding may be nil.
func (d *Descent) WithLeftOut(f *finding.Finding) *finding.Finding {
	if len(d.leftOut) == 0 {
		return f
	}
	sentences := text.Clean(strings.Join(d.leftOut, " "))
	return f.Each(func(f *finding.Finding) {
		f.Append(sentences)
		if f.Reason.Status.Settled() {
			f.Remark = strings.TrimSpace(f.Remark + " " + sentences)
		}
	})
}
