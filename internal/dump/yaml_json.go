package dump

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:unmarshal errors:\s*)?(?:line (\d+): )?([^\n]*)`)

// yamlToJSON reads YAML as kubectl does. FileLine maps a line of the text to the line in its file.
func yamlToJSON(text []byte, fileLine func(int) int) ([]byte, error) {
	if aliasesExpandTooFar(text) {
		return nil, errorAt(fileLine(1), "aliases expand past the limit of %d MiB", maxObjectBytes>>20)
	}
	raw, err := yaml.YAMLToJSONStrict(text)
	if err == nil {
		return raw, nil
	}
	m := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(m[1]) // The library gives no line for an error on the first.
	line, cause := fileLine(max(line, 1)), m[2]
	switch {
	case strings.Contains(cause, "exceeded max depth"):
		return nil, tooDeep(line)
	case !bytes.HasSuffix(text, []byte("\n")), strings.Contains(cause, "end of stream"):
		cause += "; the file may be cut off"
	}
	return nil, errorAt(line, "not valid YAML: %s", cause)
}

var yamlAnchor = regexp.MustCompile(`&[\w-]`)

// aliasesExpandTooFar exists because the library limits how many values aliases add, but not how many bytes.
func aliasesExpandTooFar(text []byte) bool {
	var document yamlv3.Node
	if !yamlAnchor.Match(text) || yamlv3.Unmarshal(text, &document) != nil {
		return false
	}
	room := maxObjectBytes + 2*len(text)
	for pending := []*yamlv3.Node{&document}; len(pending) > 0 && room >= 0; {
		node := pending[len(pending)-1]
		if pending = append(pending[:len(pending)-1], node.Content...); node.Alias != nil {
			pending = append(pending, node.Alias)
		}
		room -= 1 + len(node.Value) + len(node.Content)
	}
	return room < 0
}
