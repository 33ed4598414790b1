package github

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// call evaluates one of GitHub's functions.
func (s scope) call(e *actionlint.FuncCallNode) value {
	args := make([]value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = s.evaluate(arg)
	}
	isGuess := slices.ContainsFunc(args, func(arg value) bool { return arg.assumed })
	switch name := strings.ToLower(e.Callee); {
	case name == "success" || name == "always":
		return boolean(job.Yes)
	case name == "failure" || name == "cancelled":
		return boolean(s.hasFailed)
	case len(args) == 0:
	case name == "case" && len(args)%2 == 1:
		return choose(args)
	case name == "fromjson":
		return fromJSON(args[0])
	case name == "tojson":
		return toJSON(args[0]).assuming(isGuess)
	case name == "format":
		return format(args[0].String(), args[1:]).assuming(isGuess)
	case name == "join":
		return join(args[0], args[1:]).assuming(isGuess)
	case len(args) == 2:
		return boolean(search(name, args[0], args[1])).assuming(isGuess)
	}
	return unknown()
}

// choose evaluates case(), whose arguments are pairs of a test and a value, and then the default.
func choose(args []value) value {
	chosen := args[len(args)-1]
	for i := len(args) - 3; i >= 0; i -= 2 {
		chosen = either(args[i].truth, args[i+1], chosen)
	}
	return chosen
}

func fromJSON(source value) value {
	if source.parsed != nil {
		return valueOf(source.parsed, source.assumed)
	}
	node, err := doc.ParseJSON("", []byte(source.String()))
	if err != nil { // What GitHub would reject counts as unknown.
		return unknown()
	}
	return valueOf(node, source.assumed || !source.isKnown()) // A hole may hide quotes, and so more items.
}

func toJSON(v value) value {
	var indented bytes.Buffer
	if v.node.Text == job.Hole || json.Indent(&indented, v.node.AppendJSON(nil), "", "  ") != nil {
		return unknown()
	}
	return bounded(indented.String())
}

func bounded(content string) value {
	if len(content) > maxGrowth {
		return unknown()
	}
	return text(content)
}

// format fills in {0}, {1} and so on. A doubled brace stands for one.
func format(template string, args []value) value {
	var formatted strings.Builder
	for template != "" && formatted.Len() <= maxGrowth {
		switch {
		case strings.HasPrefix(template, "{{"), strings.HasPrefix(template, "}}"):
			formatted.WriteByte(template[0])
			template = template[2:]
		case template[0] == '{':
			number, rest, isClosed := strings.Cut(template[1:], "}")
			i, err := strconv.Atoi(number)
			if !isClosed || err != nil || i < 0 || i >= len(args) {
				return unknown()
			}
			formatted.WriteString(args[i].String())
			template = rest
		default:
			formatted.WriteByte(template[0])
			template = template[1:]
		}
	}
	return bounded(formatted.String())
}

func join(list value, separators []value) value {
	if list.node.Kind != doc.List {
		return list.asText()
	}
	separator := ","
	if len(separators) > 0 {
		separator = separators[0].String()
	}
	if len(separator)*len(list.node.Items) > maxGrowth {
		return unknown()
	}
	var texts []string
	for _, item := range list.node.Items {
		texts = append(texts, valueOf(item, false).String())
	}
	return bounded(strings.Join(texts, separator))
}

// search evaluates contains, startsWith and endsWith. The known part of a text may be enough to tell.
func search(name string, subject, operand value) job.Truth {
	if name == "contains" && subject.node.Kind == doc.List {
		found := job.No
		for _, item := range subject.node.Items {
			found = found.Or(equal(valueOf(item, false), operand))
		}
		return found
	}
	whole, part := strings.ToLower(subject.String()), strings.ToLower(operand.String())
	if strings.Contains(part, job.Hole) {
		return job.Maybe
	}
	pieces := strings.Split(whole, job.Hole)
	switch name {
	case "startswith":
		return hasAffix(strings.HasPrefix, pieces[0], part, len(pieces) > 1)
	case "endswith":
		return hasAffix(strings.HasSuffix, pieces[len(pieces)-1], part, len(pieces) > 1)
	case "contains":
		if found := strings.Contains(whole, part); found || len(pieces) == 1 {
			return job.Is(found)
		}
	}
	return job.Maybe
}

// hasAffix tests the known end of a text, beyond which there may be a hole.
func hasAffix(has func(whole, part string) bool, end, affix string, hasHole bool) job.Truth {
	switch {
	case has(end, affix):
		return job.Yes
	case hasHole && has(affix, end):
		return job.Maybe
	}
	return job.No
}
