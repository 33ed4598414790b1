package doc

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// MaxNodes is the most nodes that YAML aliases may expand to.
const MaxNodes = 1_000_000

// ParseYAML reads a file's last document (GitLab puts a header before it), with aliases and merge keys resolved.
func ParseYAML(file string, source []byte) (*Node, error) { return parseYAML(file, source, false) }

// ParseLaxYAML is ParseYAML for the systems that let the last of a repeated key win, as GitLab does.
func ParseLaxYAML(file string, source []byte) (*Node, error) { return parseYAML(file, source, true) }

func parseYAML(file string, source []byte, isLax bool) (*Node, error) {
	root := &Node{Pos: Pos{File: file, Line: 1, Column: 1}}
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, yamlError(file, source, err)
		}
		reader := yamlReader{file: file, isLax: isLax, anchors: map[*yaml.Node]*measured{}}
		tree, err := reader.read(document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if tree.node.Kind != Null {
			root = tree.node
		}
	}
}

func yamlError(file string, source []byte, err error) error {
	pos, message := Pos{File: file, Line: 1}, strings.TrimPrefix(err.Error(), "yaml: ")
	if where, rest, ok := strings.Cut(message, ": "); ok && strings.HasPrefix(where, "line ") {
		pos.Line, _ = strconv.Atoi(strings.TrimPrefix(where, "line "))
		message = rest
	} else if name, ok := strings.CutPrefix(message, "unknown anchor '"); ok {
		name, _, _ = strings.Cut(name, "'")
		pos = At(file, source, max(bytes.Index(source, []byte("*"+name)), 0))
	}
	switch {
	case strings.Contains(message, "exceeded max depth"):
		return tooDeep(pos)
	case strings.Contains(message, "cannot start any token") && bytes.Contains(source, []byte("\t")):
		message += " (YAML is indented with spaces, not tabs)"
	}
	return pos.Errorf("%s", message)
}

type yamlReader struct {
	isLax   bool
	file    string
	anchors map[*yaml.Node]*measured // An anchor has no entry while it is being read.
	aliased int
}

// measured is a node with its size and height as if aliases were copies.
type measured struct {
	node         *Node
	size, height int
}

func (r *yamlReader) read(n *yaml.Node, depth int) (*measured, error) {
	pos := Pos{File: r.file, Line: n.Line, Column: n.Column}
	if n.Kind == yaml.AliasNode {
		target := r.anchors[n.Alias]
		if target == nil {
			return nil, pos.Errorf("the alias *%s refers to itself", n.Value)
		}
		r.aliased += target.size
		if r.aliased > MaxNodes {
			return nil, pos.Errorf("aliases expand past the limit of a million nodes")
		}
		if depth+target.height > MaxDepth {
			return nil, tooDeep(pos)
		}
		return target, nil
	}
	if depth > MaxDepth {
		return nil, tooDeep(pos)
	}
	m := &measured{node: &Node{Pos: pos, Form: formOf(n)}, size: 1}
	var children []*Node
	for _, content := range n.Content {
		child, err := r.read(content, depth+1)
		if err != nil {
			return nil, err
		}
		children = append(children, child.node)
		m.size += child.size
		m.height = max(m.height, child.height+1)
	}
	switch n.Kind {
	case yaml.SequenceNode:
		m.node.Kind, m.node.Items = List, children
	case yaml.MappingNode:
		if err := m.node.setFields(children, r.isLax); err != nil {
			return nil, err
		}
	default:
		m.node.Kind, m.node.Text = scalarKind(n), n.Value
	}
	if n.Anchor != "" {
		r.anchors[n] = m
	}
	return m, nil
}

func formOf(n *yaml.Node) Form {
	switch {
	case n.Style&yaml.LiteralStyle != 0:
		return LiteralBlock
	case n.Style&yaml.FoldedStyle != 0:
		return FoldedBlock
	case n.Kind == yaml.SequenceNode && n.Tag == "!reference":
		return Reference
	}
	return Inline
}

// setFields takes keys and values in turn. A mapping's own keys win over merged ones.
func (n *Node) setFields(children []*Node, isLax bool) error {
	n.Kind = Map
	seen := map[string]Pos{}
	var merged []Field
	for i := 0; i < len(children); i += 2 {
		key, value := children[i], children[i+1]
		if key.Text == "<<" {
			for _, source := range value.Each() {
				merged = append(merged, source.Fields...)
			}
			continue
		}
		first, isRepeated := seen[key.Text]
		if isRepeated && !isLax {
			return key.Pos.Errorf("the key %q is already on line %d", key.Text, first.Line)
		}
		if isRepeated {
			n.Fields = slices.DeleteFunc(n.Fields, func(field Field) bool { return field.Key == key.Text })
		}
		seen[key.Text] = key.Pos
		n.Fields = append(n.Fields, Field{Key: key.Text, Pos: key.Pos, Value: value})
	}
	for _, field := range merged {
		if _, ok := seen[field.Key]; !ok {
			seen[field.Key] = field.Pos
			n.Fields = append(n.Fields, field)
		}
	}
	return nil
}

var yamlNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|0x[0-9a-fA-F]+|0o[0-7]+)$`)
})

// scalarKind follows YAML 1.2, as GitHub does: ON, no and 12_4 are strings.
func scalarKind(n *yaml.Node) Kind {
	if n.Style&^yaml.TaggedStyle != 0 || n.Style&yaml.TaggedStyle != 0 && n.Tag == "!!str" {
		return String
	}
	switch n.Value {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	}
	if n.Value[0] <= '9' && yamlNumber().MatchString(n.Value) {
		return Number
	}
	return String
}
