package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/tree"
)

const culpritMark = "<- culprit"

type treeLine struct{ name, state, note string }

func treeLines(n *tree.Node, branch, indent string) []treeLine {
	lines := []treeLine{{branch + n.Label, n.State, ""}}
	if n.Culprit {
		lines[0].note = culpritMark
	} else if n.Note != "" {
		lines[0].note = "(" + n.Note + ")"
	}
	for i, child := range n.Children {
		if i < len(n.Children)-1 {
			lines = append(lines, treeLines(child, indent+"├─", indent+"│ ")...)
		} else {
			lines = append(lines, treeLines(child, indent+"└─", indent+"  ")...)
		}
	}
	return lines
}

// Tree draws a request and the objects behind it.
// A name that is too long pushes its state to the right, so that the branches stay whole.
func (s Style) Tree(root *tree.Node) string {
	const narrowest = 30
	lines := append([]treeLine{{name: "NAME", state: "STATE"}}, treeLines(root, "", "")...)
	var names, states int
	for _, line := range lines {
		names = max(names, utf8.RuneCountInString(line.name))
		states = max(states, utf8.RuneCountInString(line.state+" "+line.note))
	}
	if s.Width > 0 {
		names = min(names, max(s.Width-gutter-states, narrowest))
	}
	var out strings.Builder
	for _, line := range lines {
		if line.note == culpritMark {
			line.note = s.paint(bold, s.paint(red, culpritMark))
		}
		fmt.Fprintf(&out, "%-*s  %s\n", names, line.name,
			strings.TrimSpace(s.paint(colorOf(diagnose.Status(line.state)), line.state)+" "+line.note))
	}
	return trailingSpace.ReplaceAllString(out.String(), "\n")
}
