package version

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Truth is how much of a range meets a condition.
type Truth uint8

// The truths, in rising order.
const (
	Inapplicable Truth = iota // the condition is about something that the cell doesn't have
	Never
	Sometimes
	Always
)

// TruthOf returns Always or Never.
func TruthOf(b bool) Truth {
	if b {
		return Always
	}
	return Never
}

// Set is the versions that meet a constraint, as sorted spans that don't touch.
type Set []Span

// Test says how much of s is in the set.
func (set Set) Test(s Span) Truth {
	for _, member := range set {
		if member.Contains(s) {
			return Always
		}
		if member.Overlaps(s) {
			return Sometimes
		}
	}
	return Never
}

// CompileConstraint returns spans, against which a whole range is tested with two comparisons.
func CompileConstraint(text string) (Set, error) {
	if s, ok := plainBounds(text); ok {
		return Set{s}, nil
	}
	return askSemver(text)
}

// plainBounds reads ">=11.8 <13", the form of every built-in rule.
// semver would take a third of a short run to parse them.
func plainBounds(text string) (Span, bool) {
	within := Span{0, lastEver}
	for comparison := range strings.FieldsSeq(text) {
		version := strings.TrimLeft(comparison, "<>=")
		bound, ok := Parse(version)
		if !ok || strings.Count(version, ".") > 2 {
			return within, false
		}
		switch comparison[:len(comparison)-len(version)] {
		case ">":
			within.First = max(within.First, bound.Last+1)
		case ">=":
			within.First = max(within.First, bound.First)
		case "<=":
			within.Last = min(within.Last, bound.Last)
		case "<":
			within.Last, ok = min(within.Last, bound.First-1), bound.First > 0
		default:
			ok = false
		}
		if !ok {
			return within, false
		}
	}
	return within, within.First <= within.Last
}

// askSemver lets semver say what a constraint means. Its answer can change only next to a version that the text names.
func askSemver(text string) (Set, error) {
	constraint, err := semver.NewConstraint(text)
	if err != nil {
		return nil, err
	}
	edges := []Point{0}
	for _, literal := range strings.FieldsFunc(text, func(r rune) bool { return !IsDigit(r) && r != '.' }) {
		parts, _ := versionParts(strings.Trim(literal, "."))
		for n := range min(len(parts), 3) {
			s := Of(parts[:n+1]...)
			edges = append(edges, s.First, min(s.Last+1, lastEver))
		}
	}
	slices.Sort(edges)
	edges = append(slices.Compact(edges), lastEver+1)

	var set Set
	for i, edge := range edges[:len(edges)-1] {
		if !constraint.Check(semver.New(uint64(edge.part(0)), uint64(edge.part(1)), uint64(edge.part(2)), "", "")) {
			continue
		}
		if n := len(set); n > 0 && set[n-1].Last+1 == edge {
			set[n-1].Last = edges[i+1] - 1
		} else {
			set = append(set, Span{edge, edges[i+1] - 1})
		}
	}
	return set, nil
}

// Compare tests s against a bound from the data. As in semver, ">13" begins at 14.
func Compare(s Span, operator string, bound Span) Truth {
	switch operator {
	case ">":
		return Set{{bound.Last + 1, lastEver}}.Test(s)
	case ">=":
		return Set{{bound.First, lastEver}}.Test(s)
	case "<=":
		return Set{{0, bound.Last}}.Test(s)
	case "<":
		return Negate(Compare(s, ">=", bound))
	case "=":
		return Set{bound}.Test(s)
	}
	return Negate(Set{bound}.Test(s))
}

// Negate swaps Always and Never.
func Negate(t Truth) Truth {
	switch t {
	case Always:
		return Never
	case Never:
		return Always
	}
	return t
}

// Joined returns the versions that are in any of the spans.
func Joined(spans []Span) (set Set) {
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int {
		return cmp.Compare(a.First,
			b.First)
	}) {
		if n := len(set); n > 0 && s.First <= set[n-1].Last+1 {
			set[n-1].Last = max(set[n-1].Last, s.Last)
		} else {
			set = append(set, s)
		}
	}
	return set
}

// Meeting returns the versions that compare so with a bound.
func Meeting(operator string, bound Span) (set Set) {
	if bound.First > 0 && (operator == "<" || operator == "<=" || operator == "!=") {
		set = append(set, Span{0, bound.First - 1})
	}
	if operator == "<=" || operator == ">=" || operator == "=" {
		set = append(set, bound)
	}
	if operator == ">" || operator == ">=" || operator == "!=" {
		set = append(set, Span{bound.Last + 1, lastEver})
	}
	return set
}
