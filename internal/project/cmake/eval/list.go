package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

func (e *evaluator) list(c call) {
	name, old := c.arg(1), e.own(c.word(1))
	mode := c.word(0)
	if oneOf(mode, "APPEND", "PREPEND") {
		e.work += len(old.Text) / 1024
		e.assign(c, name, extend(old, c.from(2), mode == "PREPEND"))
		return
	}
	elements := splitList(old.Text)
	e.work += len(elements) / 16
	output, result := name, job.Hole
	isKnown := old.IsKnown() && c.isKnown()
	switch mode {
	case "LENGTH", "GET", "FIND", "JOIN", "SUBLIST":
		output = c.last()
		if isKnown && (old.IsSet || mode != "GET") {
			result = inspectList(c, elements)
		}
	case "POP_FRONT", "POP_BACK":
		e.pop(c, old, elements)
		return
	default:
		if c.has("OUTPUT_VARIABLE") {
			output = c.after("OUTPUT_VARIABLE")
			c = c.slice(0, c.index("OUTPUT_VARIABLE"))
		}
		if !old.IsSet && !oneOf(mode, "INSERT", "TRANSFORM") {
			return
		}
		// Without some of its elements, a list with holes is still a fair guess.
		if isKnown || oneOf(mode, "REMOVE_DUPLICATES", "REMOVE_ITEM", "INSERT") && !mayBeEmpty(old) {
			result = strings.Join(e.changeList(c, elements), ";")
			old.Assumed = old.Assumed || !isKnown
		}
	}
	e.assign(c, output, old.With(result).Assuming(c.isGuess))
}

func extend(old job.Value, added call, prepends bool) job.Value {
	switch {
	case len(added.args) == 0:
		return old.Assuming(added.isGuess)
	case old.Text == "":
		return added.join(";").Assuming(old.Assumed)
	case prepends:
		return job.Join(";", added.join(";"), old)
	}
	return job.Join(";", old, added.join(";"))
}

// places reads indexes, of which negative ones count from the end.
func places(texts []string, size int) ([]int, bool) {
	indexes, ok := integers(texts)
	for i := range indexes {
		if indexes[i] < 0 {
			indexes[i] += size
		}
		ok = ok && indexes[i] >= 0 && indexes[i] < size
	}
	return indexes, ok
}

func inspectList(c call, elements []string) string {
	switch c.word(0) {
	case "LENGTH":
		return strconv.Itoa(len(elements))
	case "FIND":
		return strconv.Itoa(slices.Index(elements, c.word(2)))
	case "JOIN":
		return job.Join(c.word(2), textsAsValues(elements)...).Text
	case "SUBLIST":
		if from, to, ok := span(c.word(2), c.word(3), len(elements)); ok {
			return strings.Join(elements[from:to], ";")
		}
		return job.Hole
	}
	indexes, ok := places(c.slice(2, len(c.args)-1).texts(), len(elements))
	if !ok {
		return job.Hole
	}
	chosen := make([]string, len(indexes))
	for i, index := range indexes {
		chosen[i] = elements[index]
	}
	return strings.Join(chosen, ";")
}

func textsAsValues(texts []string) []job.Value {
	values := make([]job.Value, len(texts))
	for i, s := range texts {
		values[i] = text(s)
	}
	return values
}

func (e *evaluator) changeList(c call, elements []string) []string {
	rest := c.from(2).texts()
	switch c.word(0) {
	case "REMOVE_ITEM":
		return slices.DeleteFunc(elements, func(s string) bool { return !hasHole(s) && slices.Contains(rest, s) })
	case "REMOVE_DUPLICATES":
		return distinct(elements)
	case "REVERSE":
		slices.Reverse(elements)
		return elements
	case "SORT":
		if len(rest) == 0 {
			return slices.Sorted(slices.Values(elements))
		}
	case "INSERT":
		if index, err := strconv.Atoi(c.word(2)); err == nil && index >= 0 && index <= len(elements) {
			return slices.Insert(elements, index, rest[1:]...)
		}
	case "REMOVE_AT":
		if indexes, ok := places(rest, len(elements)); ok {
			for _, index := range indexes {
				elements[index] = hidden
			}
			return slices.DeleteFunc(elements, func(s string) bool { return s == hidden })
		}
	case "FILTER":
		if re := e.regex(c.word(4)); re != nil {
			excludes, fits := c.word(2) == "EXCLUDE", e.matcher(re)
			return slices.DeleteFunc(elements, func(s string) bool { return fits(s) == excludes })
		}
	case "TRANSFORM":
		for i, element := range elements {
			elements[i] = e.transformElement(c.from(2), element)
		}
		return elements
	}
	return []string{job.Hole}
}

func distinct(elements []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(elements, func(element string) bool {
		isRepeat := seen[element]
		seen[element] = true
		return isRepeat
	})
}

// transformElement follows the actions of list(TRANSFORM) that come without a selector.
func (e *evaluator) transformElement(action call, element string) string {
	switch mode, count := action.word(0), len(action.args); {
	case mode == "APPEND" && count == 2:
		return element + action.word(1)
	case mode == "PREPEND" && count == 2:
		return action.word(1) + element
	case oneOf(mode, "TOUPPER", "TOLOWER", "STRIP") && count == 1:
		return transform(call{args: []argument{action.args[0], {Value: text(element)}}})
	case mode == "REPLACE" && count == 3 && e.regex(action.word(1)) != nil:
		if replaced := e.everyMatch(e.regex(action.word(1)), text(element), action.arg(2), true); !replaced.Assumed {
			return replaced.Text
		}
	}
	return job.Hole
}

func (e *evaluator) pop(c call, old job.Value, elements []string) {
	outputs := c.from(2).values()
	if len(outputs) == 0 {
		outputs = []job.Value{text(hidden)}
	}
	for _, output := range outputs {
		switch last := len(elements) - 1; {
		case !old.IsKnown():
			e.assign(c, output, unknown())
			elements = []string{job.Hole}
		case last < 0:
			e.assign(c, output, job.Value{Assumed: old.Assumed})
		case c.word(0) == "POP_FRONT":
			e.assign(c, output, old.With(elements[0]))
			elements = elements[1:]
		default:
			e.assign(c, output, old.With(elements[last]))
			elements = elements[:last]
		}
	}
	if old.IsSet {
		e.assign(c, c.arg(1), old.With(strings.Join(elements, ";")))
	}
}
