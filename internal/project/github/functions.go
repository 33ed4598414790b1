package github

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
)

// call evaluates one of GitHub's functions. It returns nil for those that only a run can answer.
func (s *scope) call(e *actionlint.FuncCallNode) *doc.Node {
	var args []*doc.Node
	for _, arg := range e.Args {
		value := s.evaluate(arg)
		if value == nil {
			return nil
		}
		args = append(args, value)
	}
	switch name := strings.ToLower(e.Callee); {
	case name == "success" || name == "always":
		return boolean(true)
	case name == "fromjson" && len(args) == 1:
		value, _ := doc.ParseJSON("", []byte(args[0].Coerced())) // What GitHub would reject counts as unknown.
		return placed(value, args[0].Pos)
	case name == "format" && len(args) > 0:
		return format(args[0].Text, args[1:])
	case len(args) == 2:
		return callBinary(name, args[0], args[1])
	}
	return nil
}

func format(template string, args []*doc.Node) *doc.Node {
	formatted := text(template, doc.Pos{})
	for i, arg := range args {
		formatted.Text = strings.ReplaceAll(formatted.Text, "{"+strconv.Itoa(i)+"}", arg.Coerced())
		formatted.Pos = cmp.Or(formatted.Pos, arg.Pos)
	}
	return formatted
}

func callBinary(name string, subject, operand *doc.Node) *doc.Node {
	whole, part := strings.ToLower(subject.Coerced()), strings.ToLower(operand.Coerced())
	switch name {
	case "startswith":
		return boolean(strings.HasPrefix(whole, part))
	case "endswith":
		return boolean(strings.HasSuffix(whole, part))
	case "join":
		return text(strings.Join(subject.Strings(), operand.Text), subject.Pos)
	case "contains":
		if subject.Kind == doc.List {
			isOperand := func(item *doc.Node) bool { return grid.LooselyEqual("", item, operand) }
			return boolean(slices.ContainsFunc(subject.Items, isOperand))
		}
		return boolean(strings.Contains(whole, part))
	}
	return nil
}

// placed moves a tree that was parsed from a string to where the string stands.
func placed(n *doc.Node, pos doc.Pos) *doc.Node {
	if n == nil {
		return nil
	}
	n.Pos = pos
	for _, item := range n.Items {
		placed(item, pos)
	}
	for i := range n.Fields {
		n.Fields[i].Pos = pos
		placed(n.Fields[i].Value, pos)
	}
	return n
}
