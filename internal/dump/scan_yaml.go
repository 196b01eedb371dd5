package dump

import (
	"bytes"
	"cmp"
	"regexp"

	"github.com/tidwall/gjson"
)

// yamlDocument gathers the lines of one document. It passes on a long list's
// items in batches, because the YAML library can only parse a document whole.
type yamlDocument struct {
	out       *collector
	text      []byte
	firstLine int
	lines     int
	// values counts those in text.
	values        int
	indent        int
	hasAPIVersion bool

	// itemsAt is where in text the items begin, or -1 outside them.
	itemsAt    int
	itemIndent int
	// headLines come before the items, and flushedLines of those are no longer in text.
	headLines, flushedLines int
	// itemLines holds the first line of each item that is in text.
	itemLines []int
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
		if len(d.text)-d.itemsAt > batchBytes || d.values > maxValues/4 {
			if err := d.flushItems(); err != nil {
				return err
			}
		}
		d.itemLines = append(d.itemLines, d.firstLine+d.lines)
	case indent <= d.indent:
		d.itemsAt = -1
		d.hasAPIVersion = d.hasAPIVersion || d.isAPIVersion(line)
		if itemsKey.Match(line) {
			d.itemsAt = len(d.text) + len(line)
			d.headLines = d.lines + 1
		}
	}
	d.text = append(d.text, line...)
	d.lines++
	if len(d.text) > maxObjectBytes+batchBytes {
		return tooLarge(d.firstLine + d.lines - 1)
	}
	d.values += valuesIn(line)
	if d.values > maxValues+maxValues/4 {
		return tooManyValues(d.firstLine + d.lines - 1)
	}
	return nil
}

func (d *yamlDocument) flushItems() error {
	offset := d.firstLine - 1 + d.headLines + d.flushedLines
	items, err := yamlToJSON(d.text[d.itemsAt:], func(line int) int { return offset + line })
	if err != nil {
		return err
	}
	d.text = d.text[:d.itemsAt]
	d.flushedLines = d.lines - d.headLines
	d.values = valuesIn(d.text[:d.itemsAt])
	return d.emitItems(gjson.ParseBytes(items))
}

func (d *yamlDocument) emitItems(items gjson.Result) error {
	lines := d.itemLines
	d.itemLines = nil
	for i, item := range items.Array() {
		line := d.firstLine
		if i < len(lines) {
			line = lines[i]
		}
		if err := d.out.item([]byte(item.Raw), line); err != nil {
			return err
		}
	}
	return nil
}

func (d *yamlDocument) finish() error {
	raw, err := yamlToJSON(d.text, func(line int) int {
		if line > d.headLines {
			line += d.flushedLines
		}
		return d.firstLine - 1 + line
	})
	if err != nil {
		return err
	}
	root := gjson.ParseBytes(raw)
	if root.IsArray() {
		return cmp.Or(d.emitItems(root), d.out.endBareList())
	}
	// A list that is cut off is refused as that, before its last item is refused as something else.
	if err := checkListIsWhole(raw, d.firstLine+d.lines-1); err != nil {
		return err
	}
	if items := root.Get("items"); items.IsArray() {
		if err := d.emitItems(items); err != nil {
			return err
		}
	}
	return d.out.document(raw, d.firstLine)
}
