// Package doc reads TOML, YAML and JSON into one tree that keeps each value's
// position and its text as typed, which the decoding libraries throw away.
package doc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/spelling"
)

// MaxDepth is the deepest nesting that a document may have.
const MaxDepth = 64

// Kind is the type of a node.
type Kind uint8

// The kinds of node.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"nothing", "a boolean", "a number", "a string", "a list", "a table"}[k]
}

// Form is how YAML wrote a node, where that changes what it means or where its text starts.
type Form uint8

// The forms.
const (
	Inline       Form = iota
	LiteralBlock      // The text starts on the line after the "|", and keeps its lines.
	FoldedBlock       // The text starts on the line after the ">".
	Reference         // The list has GitLab's !reference tag, so its items are a path.
)

// Pos is a place in a file. Line and Column count from 1; 0 means unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Errorf returns an error that begins with the position.
func (p Pos) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// Node is one value. Its methods accept nil, which stands for a missing value.
type Node struct {
	Kind   Kind
	Form   Form
	Text   string // a scalar as typed: 3.10 stays "3.10"
	Pos    Pos
	Items  []*Node
	Fields []Field
}

// Field is one entry of a Map.
type Field struct {
	Key   string
	Pos   Pos
	Value *Node
}

// Is reports whether the node exists and has that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// IsScalar reports whether the node is a boolean, a number or a string.
func (n *Node) IsScalar() bool { return n.Is(Bool) || n.Is(Number) || n.Is(String) }

// Get returns the value under key, or nil.
func (n *Node) Get(key string) *Node {
	for _, field := range n.Entries() {
		if field.Key == key {
			return field.Value
		}
	}
	return nil
}

// Lookup is Get whatever the key's letter case.
func (n *Node) Lookup(key string) *Node {
	for _, field := range n.Entries() {
		if strings.EqualFold(field.Key, key) {
			return field.Value
		}
	}
	return nil
}

// Joined returns a scalar's text, or a list's scalars joined by semicolons.
func (n *Node) Joined() string {
	if n.IsScalar() {
		return n.Text
	}
	return strings.Join(n.Strings(), ";")
}

// Entries returns a Map's fields, and nothing for any other node.
func (n *Node) Entries() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Leaves returns the fields of nested Maps as one list, with dotted keys.
func (n *Node) Leaves() []Field {
	var leaves []Field
	for _, field := range n.Entries() {
		if field.Value.Kind != Map {
			leaves = append(leaves, field)
		}
		for _, leaf := range field.Value.Leaves() {
			leaf.Key = field.Key + "." + leaf.Key
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// Scalar returns a scalar's text, and "" for any other node.
func (n *Node) Scalar() string {
	if !n.IsScalar() {
		return ""
	}
	return n.Text
}

// Each returns a List's items. A single value counts as a list of one.
func (n *Node) Each() []*Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// Strings returns the text of each scalar that Each yields.
func (n *Node) Strings() []string {
	var texts []string
	for _, item := range n.Each() {
		if item.IsScalar() {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

// Expect checks that the node is a Map with no key but the allowed ones.
func (n *Node) Expect(what string, allowed ...string) error {
	if n.Kind != Map {
		return n.Pos.Errorf("%s must be a table, not %s", what, n.Kind)
	}
	for _, field := range n.Fields {
		if !slices.Contains(allowed, field.Key) {
			return field.Pos.Errorf("unknown key %q in %s%s", field.Key, what, spelling.Hint(field.Key, allowed))
		}
	}
	return nil
}

func tooDeep(pos Pos) error {
	return pos.Errorf("nesting is past the limit of %d levels", MaxDepth)
}
