package github

import (
	"maps"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/internal/project/job"
)

// scope evaluates GitHub's expressions as far as the files tell. A context that it lacks is unknown.
type scope struct {
	contexts  table
	templates templates
	// hasFailed is what failure() and cancelled() give. A job is followed as it goes when all is well.
	hasFailed job.Truth
}

// with returns the scope with one more context.
func (s scope) with(name string, context value) scope {
	contexts := make(table, len(s.contexts)+1)
	maps.Copy(contexts, s.contexts)
	contexts[name] = context
	s.contexts = contexts
	return s
}

func (s scope) evaluate(tree actionlint.ExprNode) value {
	switch e := tree.(type) {
	case *actionlint.VariableNode:
		if context, ok := s.contexts[strings.ToLower(e.Name)]; ok {
			return context
		}
	case *actionlint.NullNode:
		return valueOf(&doc.Node{}, false)
	case *actionlint.BoolNode:
		return boolean(job.Is(e.Value))
	case *actionlint.IntNode:
		return valueOf(&doc.Node{Kind: doc.Number, Text: strconv.Itoa(e.Value)}, false)
	case *actionlint.FloatNode:
		return valueOf(&doc.Node{Kind: doc.Number, Text: strconv.FormatFloat(e.Value, 'f', -1, 64)}, false)
	case *actionlint.StringNode:
		return text(e.Value)
	case *actionlint.ObjectDerefNode:
		return s.evaluate(e.Receiver).member(e.Property)
	case *actionlint.ArrayDerefNode:
		return s.evaluate(e.Receiver).filtered()
	case *actionlint.IndexAccessNode:
		if key := s.evaluate(e.Index); key.isKnown() {
			return s.evaluate(e.Operand).member(key.String()).assuming(key.assumed)
		}
	case *actionlint.NotOpNode:
		return boolean(s.evaluate(e.Operand).truth.Not())
	case *actionlint.LogicalOpNode:
		if e.Kind == actionlint.LogicalOpNodeKindOr {
			return s.or(s.evaluate(e.Left), e.Right)
		}
		return s.and(s.evaluate(e.Left), e.Right)
	case *actionlint.CompareOpNode:
		return boolean(s.compare(e))
	case *actionlint.FuncCallNode:
		return s.call(e)
	}
	return unknown()
}

func (v value) member(name string) value {
	switch {
	case v.members != nil:
		return v.members(name).assuming(v.assumed)
	case !v.isKnown():
		missing := unknown()
		missing.isOptional = v.isOptional
		return missing
	case v.isFiltered:
		var found []*doc.Node
		for _, item := range v.node.Items {
			if item.Text == job.Hole {
				return unknown()
			}
			if child := childOf(item, name); child != nil {
				found = append(found, child)
			}
		}
		return filteredList(found, v.assumed)
	}
	if child := childOf(v.node, name); child != nil {
		return valueOf(child, v.assumed)
	}
	return valueOf(&doc.Node{}, v.assumed)
}

func childOf(n *doc.Node, name string) *doc.Node {
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(n.Items) {
		return n.Items[i]
	}
	return n.Lookup(name)
}

// filtered applies the object filter ".*".
func (v value) filtered() value {
	parents := []*doc.Node{v.node}
	if v.isFiltered {
		parents = v.node.Items
	}
	var children []*doc.Node
	for _, parent := range parents {
		if parent.Text == job.Hole {
			return unknown()
		}
		children = append(children, parent.Items...)
		for _, field := range parent.Fields {
			children = append(children, field.Value)
		}
	}
	return filteredList(children, v.assumed)
}

func filteredList(items []*doc.Node, assumed bool) value {
	list := valueOf(&doc.Node{Kind: doc.List, Items: items}, assumed)
	list.isFiltered = true
	return list
}

// ifTrue returns what the value is in a run in which it counts as true.
func (v value) ifTrue() value {
	switch {
	case v.whenTrue != nil:
		return *v.whenTrue
	case v.node.Kind == doc.Bool:
		return boolean(job.Yes)
	}
	return v
}

func (s scope) and(left value, rightTree actionlint.ExprNode) value {
	if left.truth == job.No {
		return left
	}
	right, ifFalse := s.evaluate(rightTree), left
	if left.node.Kind == doc.Bool {
		ifFalse = boolean(job.No)
	}
	result := either(left.truth, right, ifFalse)
	result.truth, result.whenTrue = left.truth.And(right.truth), nil
	if !result.truth.IsCertain() {
		result.whenTrue = new(right.ifTrue())
	}
	return result
}

func (s scope) or(left value, rightTree actionlint.ExprNode) value {
	if left.truth == job.Yes {
		return left
	}
	right, takesLeft := s.evaluate(rightTree), left.truth
	if left.isOptional {
		takesLeft = takesLeft.And(job.Unlikely)
	}
	result := either(takesLeft, left.ifTrue(), right)
	result.truth = left.truth.Or(right.truth)
	if left.truth != job.No {
		result.whenTrue = nil
	}
	return result
}

func (s scope) compare(e *actionlint.CompareOpNode) job.Truth {
	left, right := s.evaluate(e.Left), s.evaluate(e.Right)
	if e.Kind.IsEqualityOp() {
		isEqual := equal(left, right)
		if isEqual == job.Maybe && namesOwner(e.Left) && right.isKnown() {
			isEqual = job.Likely // Such a test keeps forks out, and the project's own runs are the ones to judge.
		}
		if e.Kind == actionlint.CompareOpNodeKindNotEq {
			return isEqual.Not()
		}
		return isEqual
	}
	if !left.isKnown() || !right.isKnown() {
		return job.Maybe
	}
	return surely(isOrdered(e.Kind, left.node, right.node), left.assumed || right.assumed)
}

// namesOwner reports whether an expression is github.repository or github.repository_owner.
func namesOwner(tree actionlint.ExprNode) bool {
	access, ok := tree.(*actionlint.ObjectDerefNode)
	if !ok || access.Property != "repository" && access.Property != "repository_owner" {
		return false
	}
	context, ok := access.Receiver.(*actionlint.VariableNode)
	return ok && context.Name == "github"
}

func equal(left, right value) job.Truth {
	assumed := left.assumed || right.assumed
	if left.isKnown() && right.isKnown() {
		return surely(grid.LooselyEqual("", left.node, right.node), assumed)
	}
	if left.isKnown() {
		left, right = right, left
	}
	if right.isKnown() && left.node.Kind == doc.String && right.node.Kind == doc.String {
		pieces, whole := strings.Split(strings.ToLower(left.node.Text), job.Hole), strings.ToLower(right.node.Text)
		if !strings.HasPrefix(whole, pieces[0]) || !strings.HasSuffix(whole, pieces[len(pieces)-1]) {
			return surely(false, assumed)
		}
	}
	return job.Maybe
}

func isOrdered(kind actionlint.CompareOpNodeKind, left, right *doc.Node) bool {
	a, b := grid.AsNumber(left), grid.AsNumber(right)
	if left.Kind == doc.String && right.Kind == doc.String {
		a, b = float64(strings.Compare(strings.ToUpper(left.Text), strings.ToUpper(right.Text))), 0
	}
	switch kind {
	case actionlint.CompareOpNodeKindLess:
		return a < b
	case actionlint.CompareOpNodeKindLessEq:
		return a <= b
	case actionlint.CompareOpNodeKindGreater:
		return a > b
	default:
		return a >= b
	}
}
