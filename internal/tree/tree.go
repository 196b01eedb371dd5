// Package tree joins the objects behind a request with its rows. Package report draws the result.
package tree

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/checks/operand"

	"github.com/opreqstatus/opreq-status/internal/checks"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Node is one line of a tree.
type Node struct {
	Label, State, Note string
	// Culprit marks an object that a row says must be fixed.
	Culprit  bool
	Children []*Node

	object  finding.Ref
	healthy bool
}

type builder struct {
	view      *view.View
	diagnoser *diagnose.Diagnoser
	now       time.Time
	// reports holds one for each request that has been diagnosed.
	reports map[finding.Ref]*diagnose.Report

	// shown holds the requests and operands of the present tree, so that a cycle ends.
	shown map[finding.Ref]bool
	// crowded holds the operands of earlier trees that have too many parts to show for each request again.
	crowded map[finding.Ref]bool
	// level counts the requests above, and cut is set once the present tree has left something out.
	level int
	cut   bool
}

func refTo(namespace, name string) finding.Ref {
	return finding.RefTo(view.RequestKind, namespace, name)
}

// Of returns a tree for each request, except those that are nested in another's.
// Of two that hold each other, the first is kept.
func Of(v *view.View, diagnoser *diagnose.Diagnoser, reports []*diagnose.Report, now time.Time) (roots []*Node) {
	b := &builder{
		view:      v,
		diagnoser: diagnoser,
		now:       now,
		reports:   map[finding.Ref]*diagnose.Report{},
		crowded:   map[finding.Ref]bool{},
	}
	for _, report := range reports {
		b.reports[refTo(report.Namespace, report.Name)] = report
	}
	drawn := map[finding.Ref]bool{}
	replaced := map[finding.Ref]bool{}
	for _, report := range reports {
		request, _ := v.Request(report.Namespace, report.Name)
		if request == nil || drawn[refTo(report.Namespace, report.Name)] {
			continue
		}
		b.shown = map[finding.Ref]bool{}
		b.cut = false
		root := b.request(request, "")
		for object := range b.shown {
			// A tree that is cut may lack a part of an earlier one.
			drawn[object] = true
			replaced[object] = replaced[object] || (object != root.object && !b.cut)
		}
		roots = append(roots, root)
	}
	return slices.DeleteFunc(roots, func(root *Node) bool { return replaced[root.object] })
}

// OfObject returns the tree below any object.
func OfObject(
	v *view.View,
	diagnoser *diagnose.Diagnoser,
	resource odlm.Resource,
	object *view.Operand,
	now time.Time,
) *Node {
	b := &builder{
		view:      v,
		diagnoser: diagnoser,
		now:       now,
		reports:   map[finding.Ref]*diagnose.Report{},
		crowded:   map[finding.Ref]bool{},
		shown:     map[finding.Ref]bool{},
	}
	report := diagnoser.Object(v, resource, object, nil, now)
	ref := finding.RefToResource(resource)
	n := &Node{Label: label(ref, ""), State: string(report.Worst()), object: ref, healthy: report.Worst().Settled()}
	b.fill(n, diagnoser.ObjectOutline(v, resource, object), report)
	return n
}

var shortKinds = map[string]string{view.CSVKind.Kind: "CSV", view.ClaimKind.Kind: "PVC"}

// label gives the namespace only where it changes.
func label(object finding.Ref, parentNamespace string) string {
	object.Kind = cmp.Or(shortKinds[object.Kind], object.Kind)
	if object.Namespace == parentNamespace {
		object.Namespace = ""
	}
	return object.String()
}

func (b *builder) request(request *odlm.Request, parentNamespace string) *Node {
	object := refTo(request.Namespace, request.Name)
	if b.reports[object] == nil {
		b.reports[object] = b.diagnoser.Request(b.view, request, nil, b.now)
	}
	report := b.reports[object]
	n := &Node{
		Label:   label(object, parentNamespace),
		State:   string(report.Worst()),
		object:  object,
		healthy: report.Worst().Settled(),
	}
	if b.shown[object] {
		n.Note = "shown above"
		return n
	}
	if b.level > operand.MaxLevels {
		n.Note = "too deep to show here"
		b.cut = true
		return n
	}
	b.level++
	defer func() { b.level-- }()
	b.shown[object] = true
	if report.Phase != "" {
		n.Note = "ODLM: " + report.Phase
	}
	b.fill(n, b.diagnoser.Outline(b.view, request), report)
	return n
}

func (b *builder) fill(n *Node, outline []*checks.Node, report *diagnose.Report) {
	owners := map[*diagnose.Row]*Node{}
	n.Children = b.nodes(outline, report, report.Namespace, owners)
	// A culprit that is no part of the install, such as a catalog, goes below the row that names it.
	for _, row := range report.Select((*diagnose.Row).IsProblem) {
		if row.Status != diagnose.Unknown && !n.mark(row.Culprit) {
			owner := cmp.Or(owners[row], n)
			owner.Children = append(owner.Children, &Node{
				Label:   label(row.Culprit, ""),
				Culprit: true,
				object:  row.Culprit,
			})
		}
	}
}

func (b *builder) nodes(
	outline []*checks.Node,
	report *diagnose.Report,
	namespace string,
	owners map[*diagnose.Row]*Node,
) (nodes []*Node) {
	for _, item := range outline {
		if item.Request != nil {
			nodes = append(nodes, b.request(item.Request, namespace))
			continue
		}
		n := &Node{Label: label(item.Object, namespace), State: item.State, object: item.Object, healthy: item.Healthy}
		if item.Object.Kind == "" {
			n.Label = text.Clean(item.Service)
		}
		if row := report.Row(text.Clean(item.Service)); row != nil {
			n.State = string(row.Status)
			n.healthy = row.Status.Settled()
			owners[row] = n
			if !n.healthy && row.Reason != n.State {
				n.Note = row.Reason
			}
		} else if item.Service != "" && item.State == "" {
			continue // It does not exist, or is never read.
		} else if item.Service != "" {
			n.healthy = true
		}
		children := item.Children
		if item.Parts != nil && !b.shown[item.Object] {
			children = b.parts(item, n)
		}
		n.Children = b.nodes(children, report, cmp.Or(item.Object.Namespace, namespace), owners)
		nodes = append(nodes, n)
	}
	return nodes
}

func (b *builder) parts(item *checks.Node, n *Node) []*checks.Node {
	const manyParts = 50
	b.shown[item.Object] = true
	if b.crowded[item.Object] {
		n.Note = cmp.Or(n.Note, "shown above")
		b.cut = true
		return nil
	}
	parts := item.Parts()
	b.crowded[item.Object] = len(parts) > manyParts
	return parts
}

// mark reports whether the object is in the tree.
func (n *Node) mark(object finding.Ref) bool {
	found := n.object == object
	n.Culprit = n.Culprit || found
	for _, child := range n.Children {
		found = child.mark(object) || found
	}
	return found
}

func (n *Node) allWell() bool {
	return n.healthy && !n.Culprit && !slices.ContainsFunc(n.Children, func(child *Node) bool {
		return !child.allWell()
	})
}

func (n *Node) size() (size int) {
	for _, child := range n.Children {
		size += 1 + child.size()
	}
	return size
}

// Fold hides what is below each healthy branch of the node, and makes one line of many healthy operands or parts.
func (n *Node) Fold() {
	const manyHealthy = 3
	var kept, alike []*Node
	for _, child := range n.Children {
		if !child.allWell() {
			child.Fold()
		} else if hidden := child.size(); hidden > 0 {
			child.Children = nil
			child.Note = fmt.Sprintf("%d folded", hidden)
		}
		// OLM's objects stay, because a second plan or CSV is news even when it is healthy.
		if child.allWell() && child.object.Kind != "" && child.object.Group != view.CSVKind.Group {
			alike = append(alike, child)
		} else {
			kept = append(kept, child)
		}
	}
	if len(alike) >= manyHealthy {
		kept = append(kept, &Node{Label: fmt.Sprintf("%d healthy objects", len(alike)), healthy: true})
		n.Children = kept
	}
}
