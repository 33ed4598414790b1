package eval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

var comparisons = map[string]orders{
	"LESS": {less: true}, "EQUAL": {equal: true}, "GREATER": {greater: true},
	"LESS_EQUAL": {less: true, equal: true}, "GREATER_EQUAL": {greater: true, equal: true},
}

func (e *evaluator) binary(terms []term) (job.Truth, int) {
	if len(terms) == 2 && terms[0].keyword() == "MATCHES" {
		return job.No, 2 // The left side expanded to nothing.
	}
	if len(terms) < 3 {
		return job.No, 0
	}
	switch operator := terms[1].keyword(); operator {
	case "MATCHES":
		return e.matches(e.operand(terms[0]), terms[2].Value), 3
	case "IN_LIST":
		item, list := e.operand(terms[0]), e.dereference("${", terms[2].Text).Assuming(terms[2].Assumed)
		if item.IsKnown() && slices.Contains(splitList(list.Text), item.Text) {
			return guessed(job.Yes, item.Assumed || list.Assumed), 3
		}
		return job.Is(false, item, list), 3
	case "IS_NEWER_THAN", "PATH_EQUAL":
		return job.Maybe, 3
	default:
		comparison := strings.TrimPrefix(strings.TrimPrefix(operator, "STR"), "VERSION_")
		wanted, ok := comparisons[comparison]
		if !ok {
			return job.No, 0
		}
		a, b := e.operand(terms[0]), e.operand(terms[2])
		truth := compare(strings.TrimSuffix(operator, comparison), a, b).within(wanted)
		if a.Assumed && terms[0].Text == "CMAKE_VERSION" && wanted.equal == wanted.greater {
			if e.hasCMake(b.Text) == job.Yes {
				return guessed(job.Is(wanted.greater), b.Assumed), 3
			}
		}
		return guessed(truth, a.Assumed || b.Assumed), 3
	}
}

// compare orders two values as strings, as versions or, with no kind, as numbers.
func compare(kind string, a, b job.Value) orders {
	switch {
	case kind == "VERSION_":
		return compareVersions(a.Text, b.Text)
	case kind == "STR" && (cannotEqual(a.Text, b.Text) || cannotEqual(b.Text, a.Text)):
		return orders{less: true, greater: true}
	case kind == "STR" && a.IsKnown() && b.IsKnown():
		return orderOf(strings.Compare(a.Text, b.Text))
	case kind == "STR":
		return anyOrder
	}
	lowA, highA, isNumberA := numberRange(a.Text)
	lowB, highB, isNumberB := numberRange(b.Text)
	switch {
	case !isNumberA && !a.IsKnown() || !isNumberB && !b.IsKnown():
		return anyOrder
	case !isNumberA || !isNumberB:
		return orders{}
	case lowA == highA && lowB == highB:
		return orderOf(cmp.Compare(lowA, lowB))
	}
	return orders{lowA < highB, lowA <= highB && lowB <= highA, highA > lowB}
}

// cannotEqual reports whether a text with holes has a known part that another lacks.
func cannotEqual(partial, whole string) bool {
	if !hasHole(partial) || hasHole(whole) {
		return false
	}
	for piece := range strings.SplitSeq(partial, job.Hole) {
		if !strings.Contains(whole, strings.Trim(piece, "; ")) {
			return true
		}
	}
	return false
}

// numberRange reads the number with which a text begins. That of 11.<hole> lies between 11 and 12.
func numberRange(s string) (low, high float64, ok bool) {
	s = strings.TrimSpace(s)
	rest := strings.TrimLeft(strings.TrimLeft(s, "+-"), "0123456789")
	if strings.HasPrefix(rest, ".") {
		rest = strings.TrimLeft(rest[1:], "0123456789")
	}
	if whole, err := strconv.ParseFloat(s, 64); err == nil {
		return whole, whole, true
	}
	number := s[:len(s)-len(rest)]
	low, err := strconv.ParseFloat(number, 64)
	if strings.HasPrefix(rest, job.Hole) {
		const almostOne = 0.999999
		return low, low + almostOne, err == nil && low >= 0 && strings.HasSuffix(number, ".")
	}
	return low, low, err == nil
}
