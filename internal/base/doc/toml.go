package doc

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/pelletier/go-toml/v2/unstable"
)

// ParseTOML reads a user's TOML file. BurntSushi/toml decides whether it is
// valid; it exposes neither positions nor a number's text, so IndexTOML adds them.
func ParseTOML(file string, source []byte) (*Node, error) {
	if offset := tomlTooDeepAt(source); offset >= 0 {
		return nil, tooDeep(newLocator(file, source).at(offset))
	}
	_, err := toml.Decode(string(source), &struct{}{})
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		offset := min(max(syntax.Position.Start, 0), len(source))
		return nil, At(file, source, offset).Errorf("%s%s", syntax.Message, tomlHint(syntax.Message, source[offset:]))
	}
	if err != nil {
		return nil, Pos{File: file}.Errorf("%w", err)
	}
	return IndexTOML(file, source)
}

func tomlHint(message string, rest []byte) string {
	if bytes.Contains(rest[:min(len(rest), 4)], []byte("\u00a0")) {
		return " (a no-break space stands there, as in text copied from a web page)"
	}
	message = strings.ToLower(message)
	if strings.Contains(message, "invalid float") || strings.Contains(message, "expected value but found") {
		return ` (write text and three-part versions in quotes, as in "12.4.1")`
	}
	return ""
}

// IndexTOML builds the tree of a document that is known to be valid.
func IndexTOML(file string, source []byte) (*Node, error) {
	index := tomlIndex{locator: newLocator(file, source), wide: map[*Node]map[string]*Node{}}
	root := &Node{Kind: Map, Pos: index.at(0)}
	table := root
	var parser unstable.Parser
	parser.Reset(source)
	for parser.NextExpression() {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			index.assign(table, expression)
		case unstable.Table:
			table = index.walk(root, expression, Map)
		case unstable.ArrayTable:
			list := index.walk(root, expression, List)
			table = &Node{Kind: Map, Pos: Pos{File: file, Line: index.pos.Line, Column: 1}}
			list.Items = append(list.Items, table)
		}
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		return nil, index.at(cap(source)-cap(syntax.Highlight)).Errorf("%s", syntax.Message)
	}
	return root, parser.Error()
}

type tomlIndex struct {
	*locator
	wide map[*Node]map[string]*Node // It keeps look-ups in a table of many keys from going quadratic.
}

// walk follows a dotted key from table, making what is missing, and returns its last node.
func (x *tomlIndex) walk(table *Node, expression *unstable.Node, last Kind) *Node {
	for keys := expression.Key(); keys.Next(); {
		if table.Kind == List && len(table.Items) > 0 {
			table = table.Items[len(table.Items)-1]
		}
		kind := Map
		if keys.IsLast() {
			kind = last
		}
		table = x.child(table, string(keys.Node().Data), x.at(int(keys.Node().Raw.Offset)), kind)
	}
	return table
}

func (x *tomlIndex) child(table *Node, key string, pos Pos, kind Kind) *Node {
	const narrow = 32
	var found *Node
	if len(table.Fields) <= narrow {
		found = table.Get(key)
	} else {
		// The map holds only the keys after the first few.
		first := &Node{Fields: table.Fields[:narrow]}
		found = cmp.Or(x.wide[table][key], first.Get(key))
	}
	if found != nil {
		return found
	}
	found = &Node{Kind: kind, Pos: pos}
	if table.Fields == nil {
		table.Fields = make([]Field, 0, 4)
	}
	if len(table.Fields) == narrow {
		x.wide[table] = map[string]*Node{}
	}
	if len(table.Fields) >= narrow {
		x.wide[table][key] = found
	}
	table.Fields = append(table.Fields, Field{Key: key, Pos: pos, Value: found})
	return found
}

func (x *tomlIndex) assign(table *Node, pair *unstable.Node) {
	x.fill(x.walk(table, pair, Null), pair.Value())
}

func (x *tomlIndex) fill(node *Node, value *unstable.Node) {
	if value.Raw.Length > 0 {
		node.Pos = x.at(int(value.Raw.Offset))
	}
	switch value.Kind {
	case unstable.Array:
		node.Kind = List
		for items := value.Children(); items.Next(); {
			item := &Node{Pos: x.pos}
			x.fill(item, items.Node())
			node.Items = append(node.Items, item)
		}
	case unstable.InlineTable:
		node.Kind = Map
		for pairs := value.Children(); pairs.Next(); {
			x.assign(node, pairs.Node())
		}
	case unstable.Bool:
		node.Kind, node.Text = Bool, string(value.Data)
	case unstable.Integer, unstable.Float:
		node.Kind, node.Text = Number, string(value.Data)
	default:
		node.Kind, node.Text = String, string(value.Data)
	}
}

// tomlTooDeepAt finds nesting past the limit, or returns -1. It runs before
// the parsers because they recurse, and take quadratic time on long dotted keys.
func tomlTooDeepAt(source []byte) int {
	depth, dots := 0, 0
	for i := 0; i < len(source); i++ {
		switch source[i] {
		case '#':
			i = skipTo(source, i+1, []byte{'\n'}, false) - 1
		case '"', '\'':
			quote := source[i : i+1]
			if triple := bytes.Repeat(quote, 3); bytes.HasPrefix(source[i:], triple) {
				quote = triple
			}
			i = skipTo(source, i+len(quote), quote, quote[0] == '"') + len(quote) - 1
		case '[', '{':
			depth, dots = depth+1, 0
		case ']', '}':
			depth, dots = max(depth-1, 0), 0
		case '=', ',', '\n':
			dots = 0
		case '.':
			dots++
		}
		if depth+dots > MaxDepth {
			return i
		}
	}
	return -1
}

func skipTo(source []byte, i int, end []byte, escapes bool) int {
	for ; i < len(source) && (source[i] != end[0] || !bytes.HasPrefix(source[i:], end)); i++ {
		if escapes && source[i] == '\\' {
			i++
		}
	}
	return i
}
