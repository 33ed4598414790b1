package github

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/internal/project/declared"
)

// scope evaluates GitHub's expressions as far as a file can tell. A nil value is one that only a run knows.
type scope struct {
	contexts map[string]*doc.Node // These are matrix, env, inputs and runner.
	parsed   map[string]actionlint.ExprNode
}

func text(value string, pos doc.Pos) *doc.Node {
	return &doc.Node{Kind: doc.String, Text: value, Pos: pos}
}

func boolean(value bool) *doc.Node { return &doc.Node{Kind: doc.Bool, Text: strconv.FormatBool(value)} }

// expand fills in every ${{ }}. The result stands where the first matrix value in it is written.
func (s *scope) expand(node *doc.Node) *doc.Node {
	if !declared.IsExpression(node) {
		return node
	}
	expanded, known := s.substitute(node)
	if !known {
		return nil
	}
	return expanded
}

// substitute is expand that leaves in what it cannot know.
func (s *scope) substitute(node *doc.Node) (expanded *doc.Node, known bool) {
	expanded, known = text("", node.Pos), true
	for rest := node.Text; ; {
		before, after, found := strings.Cut(rest, "${{")
		source, after, closed := strings.Cut(after, "}}")
		if !found || !closed {
			expanded.Text += rest
			return expanded, known && !found
		}
		value := s.evaluate(s.parse(source))
		if value == nil {
			value, known = text("${{"+source+"}}", doc.Pos{}), false
		} else if expanded.Text == "" && strings.TrimSpace(before+after) == "" {
			whole := *value
			whole.Pos = cmp.Or(value.Pos, node.Pos)
			return &whole, true
		}
		if value.Pos.Line > 0 && expanded.Pos == node.Pos {
			expanded.Pos = value.Pos
		}
		expanded.Text += before + value.Coerced()
		rest = after
		// Variables that each repeat the one before would otherwise double without end.
		if len(expanded.Text) > len(node.Text)+1<<16 {
			return node, false
		}
	}
}

// holds evaluates an `if`, whose ${{ }} is optional. A missing one holds.
func (s *scope) holds(condition *doc.Node) (holds, known bool) {
	if condition == nil {
		return true, true
	}
	value := condition
	if declared.IsExpression(condition) {
		value = s.expand(condition)
	} else if condition.Is(doc.String) {
		value = s.evaluate(s.parse(condition.Text))
	}
	return value == nil || isTruthy(value), value != nil
}

func (s *scope) parse(source string) actionlint.ExprNode {
	const longest = 21_000 // This is GitHub's own limit. The parser recurses, so it needs one.
	tree, ok := s.parsed[source]
	if !ok && len(source) <= longest {
		if parsed, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(source + "}}")); err == nil {
			tree = parsed
		}
		s.parsed[source] = tree
	}
	return tree
}

func isTruthy(n *doc.Node) bool {
	if n.Kind == doc.String {
		return n.Text != ""
	}
	return n.Kind == doc.Map || n.Kind == doc.List || grid.AsNumber(n) != 0
}

func (s *scope) evaluate(tree actionlint.ExprNode) *doc.Node {
	switch e := tree.(type) {
	case *actionlint.VariableNode:
		return s.contexts[strings.ToLower(e.Name)]
	case *actionlint.NullNode:
		return &doc.Node{}
	case *actionlint.BoolNode:
		return boolean(e.Value)
	case *actionlint.IntNode:
		return &doc.Node{Kind: doc.Number, Text: strconv.Itoa(e.Value)}
	case *actionlint.FloatNode:
		return &doc.Node{Kind: doc.Number, Text: strconv.FormatFloat(e.Value, 'f', -1, 64)}
	case *actionlint.StringNode:
		return text(e.Value, doc.Pos{})
	case *actionlint.ObjectDerefNode:
		return s.member(s.evaluate(e.Receiver), text(e.Property, doc.Pos{}))
	case *actionlint.IndexAccessNode:
		return s.member(s.evaluate(e.Operand), s.evaluate(e.Index))
	case *actionlint.NotOpNode:
		if operand := s.evaluate(e.Operand); operand != nil {
			return boolean(!isTruthy(operand))
		}
	case *actionlint.LogicalOpNode:
		return s.logical(e)
	case *actionlint.CompareOpNode:
		return compare(e.Kind, s.evaluate(e.Left), s.evaluate(e.Right))
	case *actionlint.FuncCallNode:
		return s.call(e)
	}
	return nil
}

func (s *scope) member(object, key *doc.Node) *doc.Node {
	if object == nil || key == nil {
		return nil
	}
	value := object.Lookup(key.Coerced())
	if i, err := strconv.Atoi(key.Text); err == nil && i >= 0 && i < len(object.Items) {
		value = object.Items[i]
	}
	switch {
	case declared.IsExpression(value), value == nil && (object == s.contexts["env"] || object == s.contexts["runner"]):
		return nil // A step may set a variable that the file does not.
	case value == nil:
		return &doc.Node{}
	}
	return value
}

func (s *scope) logical(e *actionlint.LogicalOpNode) *doc.Node {
	left, isOr := s.evaluate(e.Left), e.Kind == actionlint.LogicalOpNodeKindOr
	if left != nil && isTruthy(left) == isOr {
		return left
	}
	right := s.evaluate(e.Right)
	if left == nil && (!right.Is(doc.Bool) || isTruthy(right) != isOr) {
		return nil
	}
	return right
}

func compare(kind actionlint.CompareOpNodeKind, left, right *doc.Node) *doc.Node {
	if left == nil || right == nil {
		return nil
	}
	if kind == actionlint.CompareOpNodeKindEq || kind == actionlint.CompareOpNodeKindNotEq {
		return boolean(grid.LooselyEqual("", left, right) == (kind == actionlint.CompareOpNodeKindEq))
	}
	a, b := grid.AsNumber(left), grid.AsNumber(right)
	if left.Kind == doc.String && right.Kind == doc.String {
		a, b = float64(strings.Compare(strings.ToUpper(left.Text), strings.ToUpper(right.Text))), 0
	}
	switch kind {
	case actionlint.CompareOpNodeKindLess:
		return boolean(a < b)
	case actionlint.CompareOpNodeKindLessEq:
		return boolean(a <= b)
	case actionlint.CompareOpNodeKindGreater:
		return boolean(a > b)
	default:
		return boolean(a >= b)
	}
}
