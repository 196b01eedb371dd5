package dump

import (
	"bytes"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/view"
)

// A folder that was made by hand can look like a must-gather, and hold other objects than its paths say.
// These checks find that out without a parser. A false alarm only costs the time to parse the file.

// fields calls found with the value of each line that has the key,
// and is indented no deeper than an item of a List has it.
// The depth is that of the key in such an item, where 1 is its top.
func fields(text []byte, key string, depth int, found func(value string)) {
	for at := 0; ; {
		i := bytes.Index(text[at:], []byte(key))
		if i < 0 {
			return
		}
		start := at + i
		at = start + len(key)
		// kubectl indents JSON by four, inside a List's array.
		deepest := 2 * depth
		colon := ":"
		if start > 0 && text[start-1] == '"' {
			deepest = 8 + 4*depth + 1
			colon = `":`
		}
		line := text[max(start-deepest-1, 0):start]
		newline := bytes.LastIndexByte(line, '\n')
		if (newline < 0 && start > deepest) || len(bytes.Trim(line[newline+1:], ` -"`)) > 0 ||
			!bytes.HasPrefix(text[at:], []byte(colon)) {
			continue
		}
		const longestValue = 300
		value, _, _ := bytes.Cut(text[at+len(colon):min(len(text), at+longestValue)], []byte("\n"))
		found(string(bytes.Trim(value, " \"',\r")))
	}
}

// filing compares a file's text with the shelf that its path names.
type filing struct {
	shelf
	hasKind, hasNamespace, misfiled bool
}

func (f *filing) scan(text []byte) {
	fields(text, "kind", 1, func(kind string) {
		f.hasKind = true
		f.misfiled = f.misfiled || (kind != "List" && strings.TrimSuffix(kind, "List") != f.kind.Kind)
	})
	fields(text, "namespace", 2, func(namespace string) {
		f.hasNamespace = true
		f.misfiled = f.misfiled || namespace != f.namespace
	})
}

func (f *filing) fits() bool { return f.hasKind && f.hasNamespace && !f.misfiled }

// hasKindThatIsRead looks at the start of a file whose path names a kind that diagnosis never reads.
// In a ConfigMap the kind comes after the data, so a start with no kind at all is taken to fit its path.
func hasKindThatIsRead(start []byte) (has bool) {
	fields(start, "apiVersion", 1, func(version string) {
		has = has || view.IsOperandKind(schema.FromAPIVersionAndKind(version, "").GroupKind())
	})
	fields(start, "kind", 1, func(kind string) {
		for known := range view.KnownKinds() {
			has = has || known.Kind == kind
		}
	})
	return has
}
