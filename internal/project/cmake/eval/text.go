package eval

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

func text(s string) job.Value { return job.Text(s, nil) }

func unknown() job.Value { return job.Unknown(nil) }

func hasHole(s string) bool { return strings.Contains(s, job.Hole) }

func oneOf(word string, choices ...string) bool { return slices.Contains(choices, word) }

func matchesGlob(glob, name string) bool {
	matches, _ := path.Match(glob, name) // A bad pattern matches nothing.
	return matches
}

// splitList splits at the semicolons that are neither escaped nor in square brackets, and keeps empty elements.
func splitList(list string) []string {
	if list == "" {
		return nil
	}
	if !textmatch.ContainsAny(list, "[", "]", `\`) {
		return strings.Split(list, ";")
	}
	var elements []string
	start, nesting := 0, 0
	for i := 0; i <= len(list); i++ {
		switch {
		case i == len(list) || list[i] == ';' && nesting == 0:
			elements = append(elements, strings.ReplaceAll(list[start:i], `\;`, ";"))
			start = i + 1
		case strings.HasPrefix(list[i:], `\;`):
			i++
		case list[i] == '[':
			nesting++
		case list[i] == ']':
			nesting--
		}
	}
	return elements
}

// words returns the elements of a list that are not empty.
func words(list string) []string {
	return slices.DeleteFunc(splitList(list), func(element string) bool { return element == "" })
}

func oneOfAnyCase(word string, choices ...string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(word, choice) })
}

func isOn(s string) bool { return oneOfAnyCase(s, "1", "ON", "YES", "TRUE", "Y") }

func isOff(s string) bool {
	return oneOfAnyCase(s, "", "0", "OFF", "NO", "FALSE", "N", "IGNORE") ||
		s == "NOTFOUND" || strings.HasSuffix(s, "-NOTFOUND")
}

// mayBeEmpty reports whether nothing but holes makes up a value.
func mayBeEmpty(v job.Value) bool {
	return !v.IsKnown() && strings.Trim(v.Text, job.Hole+";") == ""
}

// guessed turns a certain truth into a likely one, if isGuess holds.
func guessed(t job.Truth, isGuess bool) job.Truth {
	if isGuess {
		return t.And(job.Likely).Or(job.Unlikely)
	}
	return t
}

// sureness is how surely a value is the real one.
func sureness(v job.Value) job.Truth { return guessed(job.Yes, !v.IsCertain()) }

func isDefined(v job.Value) job.Truth {
	if mayBeEmpty(v) {
		return job.Maybe
	}
	return guessed(job.Is(v.IsSet), v.Assumed)
}

// isTrue tests a variable's value as if() does.
func isTrue(v job.Value) job.Truth {
	switch {
	case v.IsKnown():
		return job.Is(!isOff(v.Text), v)
	case v.Text == defaultArch:
		return guessed(job.Yes, v.Assumed)
	case mayBeEmpty(v) || !strings.ContainsAny(v.Text, "/.; "):
		return job.Maybe
	}
	return guessed(job.Yes, v.Assumed || strings.HasSuffix(v.Text, job.Hole)) // It could end in -NOTFOUND.
}

func isFilled(v job.Value) job.Truth {
	if mayBeEmpty(v) {
		return job.Maybe
	}
	return guessed(job.Is(v.Text != ""), v.Assumed)
}

// choose is job.Either, but for a choice that an unknown value decides, which never falls back.
func choose(condition job.Truth, yes, no job.Value) job.Value {
	if condition == job.Maybe && (yes.Text != no.Text || yes.IsSet != no.IsSet) {
		return job.Unknown(yes.At)
	}
	return job.Either(condition, yes, no)
}

// firstFilled returns the first of two values, unless that is empty.
func firstFilled(first, second job.Value) job.Value { return choose(isFilled(first), first, second) }

func fromTruth(t job.Truth, yes, no string) job.Value { return choose(t, text(yes), text(no)) }

// pick is the truth of something that is yes where the condition holds, and no where it does not.
func pick(condition, yes, no job.Truth) job.Truth {
	return condition.And(yes).Or(condition.Not().And(no)).Or(yes.And(no))
}

// orders says how two things may compare.
type orders struct{ less, equal, greater bool }

var anyOrder = orders{true, true, true}

func orderOf(comparison int) orders { return orders{comparison < 0, comparison == 0, comparison > 0} }

// within is the truth that the real order is among the wanted ones.
func (o orders) within(wanted orders) job.Truth {
	may := o.less && wanted.less || o.equal && wanted.equal || o.greater && wanted.greater
	mayNot := o.less && !wanted.less || o.equal && !wanted.equal || o.greater && !wanted.greater
	if may && mayNot {
		return job.Maybe
	}
	return job.Is(may)
}

// compareVersions takes a version that ends in a hole, such as 11.<hole>, as the range of all that begin so.
func compareVersions(a, b string) orders {
	for startsWithDigit(a) || startsWithDigit(b) || hasHole(a) || hasHole(b) {
		x, restOfA := leadingNumber(a)
		y, restOfB := leadingNumber(b)
		switch {
		case a == job.Hole && strings.Trim(b, "0.") == "":
			return orders{equal: true, greater: true}
		case b == job.Hole && strings.Trim(a, "0.") == "":
			return orders{equal: true, less: true}
		case strings.HasPrefix(restOfA, job.Hole) || strings.HasPrefix(restOfB, job.Hole):
			return anyOrder
		case x != y:
			return orderOf(x - y)
		}
		restOfA, restOfB = strings.TrimPrefix(restOfA, "."), strings.TrimPrefix(restOfB, ".")
		if restOfA == a && restOfB == b {
			break
		}
		a, b = restOfA, restOfB
	}
	return orderOf(0)
}

func isAtLeast(version job.Value, floor string) job.Truth {
	return guessed(compareVersions(version.Text, floor).within(orders{equal: true, greater: true}), version.Assumed)
}

func startsWithDigit(s string) bool { return s != "" && s[0] >= '0' && s[0] <= '9' }

func leadingNumber(s string) (number int, rest string) {
	rest = strings.TrimLeft(s, "0123456789")
	if len(rest) < len(s) {
		number, _ = strconv.Atoi(s[:len(s)-len(rest)]) // One that is too large counts as the largest.
	}
	return number, rest
}

// openEnded adds a hole to a version with fewer than the three parts that the tool itself would print.
func openEnded(version job.Value) job.Value {
	if version.Text == "" {
		return unknown()
	}
	if version.IsKnown() && strings.Count(version.Text, ".") < 2 {
		return version.With(version.Text + "." + job.Hole)
	}
	return version
}

// versionPart returns the major version for 0, the minor one for 1, and so on.
func versionPart(version job.Value, index int) job.Value {
	parts := strings.Split(version.Text, ".")
	if index >= len(parts) || hasHole(strings.Join(parts[:index], "")) {
		return unknown()
	}
	return version.With(parts[index])
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 1 && name[1] == ':'
}

// resolve makes a path absolute.
func resolve(base, name job.Value) job.Value {
	if !isAbsolute(name.Text) && !strings.HasPrefix(name.Text, job.Hole) {
		name = job.Join("/", base, name)
	}
	if !name.IsKnown() {
		return name
	}
	return name.With(path.Clean(strings.ReplaceAll(name.Text, `\`, "/")))
}
