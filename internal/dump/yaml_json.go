package dump

import (
	"bytes"
	"fmt"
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
		return nil, errorAt(fileLine(1), "%v", errAliases)
	}
	raw, err := yaml.YAMLToJSONStrict(text)
	if err != nil && bytes.Contains(text, []byte("<<")) {
		raw, err = withMergeKeys(text)
	}
	if err == nil {
		return raw, nil
	}
	m := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(m[1]) // The library gives no line for an error on the first.
	line = fileLine(max(line, 1))
	cause := m[2]
	switch {
	case strings.Contains(cause, "exceeded max depth"):
		return nil, tooDeep(line)
	case !bytes.HasSuffix(text, []byte("\n")), strings.Contains(cause, "end of stream"):
		cause += "; the file may be cut off"
	}
	return nil, errorAt(line, "not valid YAML: %s", cause)
}

// withMergeKeys exists because the strict parser takes a key that overrides a merged one for a duplicate.
func withMergeKeys(text []byte) ([]byte, error) {
	if err := yamlv3.Unmarshal(text, new(any)); err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON(text)
}

var errAliases = fmt.Errorf("aliases expand past the limit of %d MiB", maxObjectBytes>>20)

var yamlAnchor = regexp.MustCompile(`&[\w-]`)

// aliasesExpandTooFar exists because the library limits how many values aliases add, but not how many bytes.
func aliasesExpandTooFar(text []byte) bool {
	if !yamlAnchor.Match(text) {
		return false
	}
	room := maxObjectBytes + 2*len(text)
	for decoder := yamlv3.NewDecoder(bytes.NewReader(text)); room >= 0; {
		var document yamlv3.Node
		if decoder.Decode(&document) != nil {
			return false
		}
		for pending := []*yamlv3.Node{&document}; len(pending) > 0 && room >= 0; {
			node := pending[len(pending)-1]
			pending = append(pending[:len(pending)-1], node.Content...)
			if node.Alias != nil {
				pending = append(pending, node.Alias)
			}
			room -= 1 + len(node.Value) + len(node.Content)
		}
	}
	return true
}
