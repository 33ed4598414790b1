package github

import (
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/job"
)

const (
	// maxExpression is GitHub's own limit on an expression's length. The parser recurses, so it needs one.
	maxExpression = 21_000
	// maxGrowth is how many bytes expressions may add to a text. Without it, variables that each repeat
	// the one before would double without end.
	maxGrowth = 1 << 16
)

// segment is literal text, or one ${{ }}.
type segment struct {
	literal      string
	isExpression bool
	tree         actionlint.ExprNode // It is nil for an expression that does not parse.
}

// templates keeps each text that has been split into segments.
type templates map[string][]segment

func (t templates) split(source string) []segment {
	if segments, ok := t[source]; ok {
		return segments
	}
	var segments []segment
	for rest := source; rest != ""; {
		before, after, found := strings.Cut(rest, "${{")
		if before != "" {
			segments = append(segments, segment{literal: before})
		}
		if !found {
			break
		}
		end := endOfExpression(after)
		if end < 0 {
			segments = append(segments, segment{isExpression: true})
			break
		}
		segments = append(segments, segment{isExpression: true, tree: parseExpression(after[:end])})
		rest = after[end+len("}}"):]
	}
	t[source] = segments
	return segments
}

// endOfExpression finds the first "}}" that is not in a string, or returns -1.
func endOfExpression(source string) int {
	isInString := false
	for i := range len(source) {
		if source[i] == '\'' {
			isInString = !isInString
		} else if !isInString && strings.HasPrefix(source[i:], "}}") {
			return i
		}
	}
	return -1
}

func parseExpression(source string) actionlint.ExprNode {
	if len(source) > maxExpression {
		return nil
	}
	tree, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(source + "}}"))
	if err != nil {
		return nil
	}
	// The parser puts properties in lower case, but the case of a variable's name matters.
	actionlint.VisitExprNode(tree, func(node, _ actionlint.ExprNode, isEntering bool) {
		access, ok := node.(*actionlint.ObjectDerefNode)
		if !ok || !isEntering {
			return
		}
		if context, ok := access.Receiver.(*actionlint.VariableNode); ok && context.Name == "env" {
			written := source[min(context.Token().Offset+len("env."), len(source)):]
			written = written[:min(len(access.Property), len(written))]
			if strings.EqualFold(written, access.Property) {
				access.Property = written
			}
		}
	})
	return tree
}

// expand returns what a node stands for. One that is a single ${{ }} keeps that expression's type.
func (s scope) expand(node *doc.Node) value {
	if node == nil {
		return valueOf(&doc.Node{}, false)
	}
	if !declared.IsExpression(node) {
		return valueOf(node, false)
	}
	if segments := s.templates.split(strings.TrimSpace(node.Text)); len(segments) == 1 {
		return s.evaluate(segments[0].tree)
	}
	return s.expandText(node)
}

// expandText returns a node as text, with a hole for each expression that only a run knows.
func (s scope) expandText(node *doc.Node) value {
	if !declared.IsExpression(node) {
		return s.expand(node).asText()
	}
	segments := s.templates.split(node.Text)
	if len(segments) == 1 {
		return s.evaluate(segments[0].tree).asText()
	}
	var expanded strings.Builder
	assumed, added := false, 0
	for _, part := range segments {
		if !part.isExpression {
			expanded.WriteString(part.literal)
			continue
		}
		v := s.evaluate(part.tree)
		content := v.String()
		if added+len(content) > maxGrowth {
			content = job.Hole
		}
		expanded.WriteString(content)
		assumed, added = assumed || v.assumed, added+len(content)
	}
	return text(expanded.String()).assuming(assumed)
}

// asExpression returns an `if` with the ${{ }} that it may leave out.
func asExpression(condition *doc.Node) *doc.Node {
	if !condition.Is(doc.String) || declared.IsExpression(condition) {
		return condition
	}
	return &doc.Node{Kind: doc.String, Text: "${{" + condition.Text + "}}"}
}

// holds evaluates an `if`. A missing or empty one holds.
func (s scope) holds(condition *doc.Node) job.Truth {
	if strings.TrimSpace(condition.Scalar()) == "" {
		return job.Yes
	}
	return s.expand(asExpression(condition)).truth
}

// asksForStatus reports whether an `if` calls a function that lets it hold after a failed or skipped job.
func (s scope) asksForStatus(condition *doc.Node) bool {
	asks := false
	for _, part := range s.templates.split(asExpression(condition).Scalar()) {
		if part.tree == nil {
			continue
		}
		actionlint.VisitExprNode(part.tree, func(node, _ actionlint.ExprNode, _ bool) {
			if call, ok := node.(*actionlint.FuncCallNode); ok {
				asks = asks || slices.Contains([]string{"always", "cancelled", "failure"}, strings.ToLower(call.Callee))
			}
		})
	}
	return asks
}

// mapExpressions returns a tree in which each string with an expression is replaced.
func mapExpressions(n *doc.Node, replace func(*doc.Node) *doc.Node) *doc.Node {
	if !holdsExpression(n) {
		return n
	}
	if declared.IsExpression(n) {
		return replace(n)
	}
	mapped := &doc.Node{Kind: n.Kind, Pos: n.Pos}
	for _, item := range n.Items {
		mapped.Items = append(mapped.Items, mapExpressions(item, replace))
	}
	for _, field := range n.Fields {
		field.Value = mapExpressions(field.Value, replace)
		mapped.Fields = append(mapped.Fields, field)
	}
	return mapped
}

func holdsExpression(n *doc.Node) bool {
	return declared.IsExpression(n) || slices.ContainsFunc(n.Items, holdsExpression) ||
		slices.ContainsFunc(n.Fields, func(f doc.Field) bool { return holdsExpression(f.Value) })
}
