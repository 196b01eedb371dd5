package dump

import (
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

// yamlParser turns YAML into JSON. The library's own conversion counts the
// nodes that aliases add but not their bytes, and loses the lines.
type yamlParser struct {
	fileLine func(int) int
	// budget is how many more bytes and values the text may expand to.
	budget int
	out    []byte
}

func (p *yamlParser) toJSON(node *yaml.Node) ([]byte, error) {
	p.out = nil
	err := p.write(node, false, 0)
	p.budget -= len(p.out)
	return p.out, err
}

// write takes asText for a value that is a string even where an editor has dropped its quotes.
func (p *yamlParser) write(node *yaml.Node, asText bool, depth int) error {
	if err := p.spend(node, depth); err != nil {
		return err
	}
	switch node.Kind {
	case yaml.AliasNode:
		return p.write(node.Alias, asText, depth+1)
	case yaml.SequenceNode:
		p.out = append(p.out, '[')
		for _, item := range node.Content {
			p.comma()
			if err := p.write(item, asText, depth+1); err != nil {
				return err
			}
		}
		p.out = append(p.out, ']')
	case yaml.MappingNode:
		p.out = append(p.out, '{')
		if err := p.writeFields(node, map[string]bool{}, false, depth); err != nil {
			return err
		}
		p.out = append(p.out, '}')
	default:
		p.writeScalar(node, asText)
	}
	return nil
}

func (p *yamlParser) spend(node *yaml.Node, depth int) error {
	if depth > maxDepth {
		return tooDeep(p.fileLine(node.Line))
	}
	if p.budget--; p.budget < len(p.out) {
		return errorAt(p.fileLine(node.Line), "aliases expand past the limit of %d MiB", maxObjectBytes>>20)
	}
	return nil
}

func (p *yamlParser) comma() {
	if last := p.out[len(p.out)-1]; last != '[' && last != '{' {
		p.out = append(p.out, ',')
	}
}

// writeFields writes a mapping's own fields, then those that it merges in and has not set itself.
func (p *yamlParser) writeFields(node *yaml.Node, written map[string]bool, merged bool, depth int) error {
	var merges []*yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if err := p.spend(key, depth); err != nil {
			return err
		}
		switch {
		case key.Tag == "!!merge":
			merges = append(merges, value)
		case written[key.Value] && !merged:
			return errorAt(p.fileLine(key.Line), "not valid YAML: the key %q is given twice", key.Value)
		case !written[key.Value]:
			written[key.Value] = true
			p.comma()
			p.out = append(gjson.AppendJSONString(p.out, key.Value), ':')
			if err := p.writeField(key.Value, value, depth+1); err != nil {
				return err
			}
		}
	}
	return p.merge(merges, written, depth+1)
}

func (p *yamlParser) writeField(key string, value *yaml.Node, depth int) error {
	switch key {
	case "labels", "matchLabels", "annotations":
		for _, child := range value.Content {
			if child.Kind == yaml.ScalarNode && child.Tag != "!!merge" && child.Tag != "!!null" {
				child.Tag = "!!str"
			}
		}
	case "status", "name", "namespace", "channel", "fallbackChannels", "version", "resourceVersion", "message":
		return p.write(value, true, depth)
	}
	return p.write(value, false, depth)
}

func (p *yamlParser) merge(sources []*yaml.Node, written map[string]bool, depth int) error {
	for _, source := range sources {
		err := p.spend(source, depth)
		switch {
		case err != nil:
		case source.Kind == yaml.AliasNode:
			err = p.merge([]*yaml.Node{source.Alias}, written, depth+1)
		case source.Kind == yaml.SequenceNode:
			err = p.merge(source.Content, written, depth+1)
		default:
			err = p.writeFields(source, written, true, depth)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *yamlParser) writeScalar(node *yaml.Node, asText bool) {
	var value any
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		p.out = append(p.out, "null"...)
		return
	case tag == "!!str", asText, tag == "!!timestamp" && len(node.Value) <= len(time.DateOnly):
	case node.Decode(&value) == nil:
		if encoded, err := json.Marshal(value); err == nil {
			p.out = append(p.out, encoded...)
			return
		}
	}
	p.out = gjson.AppendJSONString(p.out, node.Value)
}
