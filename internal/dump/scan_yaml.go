package dump

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlDocument gathers the lines of one document. It hands on a long list's
// items in batches, because the YAML library can only parse a document whole.
type yamlDocument struct {
	out           *collector
	text          []byte
	firstLine     int
	lines         int
	indent        int
	hasAPIVersion bool

	// itemsAt is where in text the items begin, or -1 outside them.
	itemsAt    int
	itemIndent int
	// headLines come before the items, and flushedLines of those are no longer in text.
	headLines, flushedLines int
}

func newYAMLDocument(out *collector, firstLine int, line []byte) *yamlDocument {
	d := &yamlDocument{out: out, firstLine: firstLine, indent: indentOf(line), itemsAt: -1, itemIndent: -1}
	if startsItem(line) {
		d.itemsAt = 0
	}
	return d
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

func isBlank(line []byte) bool {
	content := bytes.TrimSpace(line)
	return len(content) == 0 || content[0] == '#'
}

func startsItem(line []byte) bool {
	content := bytes.TrimSpace(line)
	return bytes.HasPrefix(content, []byte("- ")) || string(content) == "-"
}

// continuesWith reports whether the line can only be a part of the document.
func (d *yamlDocument) continuesWith(line []byte) bool {
	return indentOf(line) > d.indent || isBlank(line) || startsItem(line)
}

func (d *yamlDocument) isAPIVersion(line []byte) bool {
	return indentOf(line) == d.indent && bytes.HasPrefix(line[d.indent:], []byte("apiVersion:"))
}

// restartsAt finds the seam between two outputs that were joined with no separator.
func (d *yamlDocument) restartsAt(line []byte) bool { return d.hasAPIVersion && d.isAPIVersion(line) }

var itemsKey = regexp.MustCompile(`^ *items: *(#.*)?\r?\n`)

func (d *yamlDocument) add(line []byte) error {
	indent := indentOf(line)
	switch {
	case isBlank(line):
	case d.itemsAt >= 0 && (d.itemIndent < 0 || indent == d.itemIndent) && startsItem(line):
		d.itemIndent = indent
		if len(d.text)-d.itemsAt > batchBytes {
			if err := d.flushItems(); err != nil {
				return err
			}
		}
	case indent <= d.indent:
		d.itemsAt, d.hasAPIVersion = -1, d.hasAPIVersion || d.isAPIVersion(line)
		if itemsKey.Match(line) {
			d.itemsAt, d.headLines = len(d.text)+len(line), d.lines+1
		}
	}
	d.text = append(d.text, line...)
	if d.lines++; len(d.text) > maxObjectBytes+batchBytes {
		return tooLarge(d.firstLine + d.lines - 1)
	}
	return nil
}

func (d *yamlDocument) flushItems() error {
	offset := d.firstLine - 1 + d.headLines + d.flushedLines
	parser := yamlParser{fileLine: func(line int) int { return offset + line }}
	items, err := parser.parse(d.text[d.itemsAt:])
	if err != nil {
		return err
	}
	d.text, d.flushedLines = d.text[:d.itemsAt], d.lines-d.headLines
	return d.emitItems(&parser, items)
}

func (d *yamlDocument) emitItems(parser *yamlParser, items *yaml.Node) error {
	for _, item := range items.Content {
		raw, err := parser.toJSON(item)
		if err != nil {
			return err
		}
		if err := d.out.item(raw, parser.fileLine(item.Line)); err != nil {
			return err
		}
	}
	return nil
}

func (d *yamlDocument) finish() error {
	parser := yamlParser{fileLine: func(line int) int {
		if line > d.headLines {
			line += d.flushedLines
		}
		return d.firstLine - 1 + line
	}}
	lastLine := d.firstLine + d.lines - 1
	root, err := parser.parse(d.text)
	if err != nil {
		return err
	}
	if root.Kind == yaml.SequenceNode {
		if err := d.emitItems(&parser, root); err != nil {
			return err
		}
		return d.out.endBareList()
	}
	var items *yaml.Node
	for i := 0; i+1 < len(root.Content); i += 2 {
		if root.Content[i].Value == "items" {
			items, root.Content[i+1] = root.Content[i+1], &yaml.Node{Kind: yaml.SequenceNode}
		}
	}
	rest, err := parser.toJSON(root)
	if err != nil {
		return err
	}
	// A list that is cut off is refused as that, before its last item is refused as something else.
	if err := checkListIsWhole(rest, lastLine); err != nil {
		return err
	}
	if items != nil && items.Kind == yaml.SequenceNode {
		if err := d.emitItems(&parser, items); err != nil {
			return err
		}
	}
	return d.out.document(rest, d.firstLine)
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func (p *yamlParser) parse(text []byte) (*yaml.Node, error) {
	var document yaml.Node
	err := yaml.Unmarshal(text, &document)
	if err == nil && len(document.Content) > 0 {
		p.budget = maxObjectBytes + 2*len(text)
		return document.Content[0], nil
	}
	line, cause := 1, "an empty document"
	if err != nil {
		cause = err.Error()
	}
	if m := yamlError.FindStringSubmatch(cause); m != nil {
		cause = m[2]
		if given, err := strconv.Atoi(m[1]); err == nil {
			line = given
		}
	}
	switch {
	case strings.Contains(cause, "exceeded max depth"):
		return nil, tooDeep(p.fileLine(line))
	case !bytes.HasSuffix(text, []byte("\n")), strings.Contains(cause, "end of stream"):
		cause += "; the file may be cut off"
	}
	return nil, errorAt(p.fileLine(line), "not valid YAML: %s", cause)
}
