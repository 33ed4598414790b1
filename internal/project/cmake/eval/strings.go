package eval

import (
	"path"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

func (e *evaluator) stringCommand(c call) {
	switch c.word(0) {
	case "REGEX":
		e.regexCommand(c)
	case "APPEND", "PREPEND":
		old, added := e.own(c.word(1)), c.from(2).join("")
		switch {
		case len(c.args) <= 2:
			e.assign(c, c.arg(1), e.scope.Get(c.word(1)).Assuming(c.isGuess))
		case c.word(0) == "APPEND":
			e.assign(c, c.arg(1), job.Join("", old, added))
		default:
			e.assign(c, c.arg(1), job.Join("", added, old))
		}
	case "CONCAT":
		e.assign(c, c.arg(1), c.from(2).join(""))
	case "JOIN":
		e.assign(c, c.arg(2), c.from(3).join(c.word(1)))
	case "REPLACE":
		e.assign(c, c.arg(3), replace(c))
	case "FIND":
		e.assign(c, c.arg(3), worked(c, find))
	case "TOUPPER", "TOLOWER", "STRIP", "LENGTH", "SUBSTRING", "COMPARE":
		e.assign(c, c.last(), worked(c, transform))
	case "JSON":
		e.assign(c, c.arg(1), unknown())
		e.assign(c, c.after("ERROR_VARIABLE"), unknown())
	case "CONFIGURE", "MAKE_C_IDENTIFIER", "GENEX_STRIP", "HEX":
		e.assign(c, c.arg(2), unknown())
	case "REPEAT", "ASCII", "RANDOM":
		e.assign(c, c.last(), unknown())
	default:
		e.assign(c, c.arg(1), unknown())
	}
}

// worked returns what a function makes of a call whose arguments are all known.
func worked(c call, work func(call) string) job.Value {
	if !c.isKnown() {
		return unknown()
	}
	return c.join("").With(work(c))
}

func replace(c call) job.Value {
	input, old := c.from(4).join(""), c.word(1)
	const mostGrowth = 64 << 20
	switch {
	case !c.slice(1, 3).isKnown() || old == "" || len(input.Text)*len(c.word(2)) > mostGrowth:
		return unknown()
	case !input.IsKnown() && len(old) > 1: // A match could lie partly in a hole.
		input.Assumed = true
	}
	return input.With(strings.ReplaceAll(input.Text, old, c.word(2)))
}

func find(c call) string {
	if c.word(4) == "REVERSE" {
		return strconv.Itoa(strings.LastIndex(c.word(1), c.word(2)))
	}
	return strconv.Itoa(strings.Index(c.word(1), c.word(2)))
}

func transform(c call) string {
	s := c.word(1)
	switch c.word(0) {
	case "TOUPPER":
		return strings.ToUpper(s)
	case "TOLOWER":
		return strings.ToLower(s)
	case "STRIP":
		return strings.TrimSpace(s)
	case "LENGTH":
		return strconv.Itoa(len(s))
	case "COMPARE":
		wanted := comparisons[s]
		if s == "NOTEQUAL" {
			wanted = orders{less: true, greater: true}
		}
		return fromTruth(orderOf(strings.Compare(c.word(2), c.word(3))).within(wanted), "1", "0").Text
	}
	from, to, ok := span(c.word(2), c.word(3), len(s))
	if !ok {
		return job.Hole
	}
	return s[from:to]
}

// span reads a start and a length, of which a negative one means all the rest.
func span(start, length string, size int) (from, to int, ok bool) {
	numbers, ok := integers([]string{start, length})
	if !ok || numbers[0] < 0 || numbers[0] > size {
		return 0, 0, false
	}
	if numbers[1] < 0 {
		return numbers[0], size, true
	}
	return numbers[0], min(numbers[0]+numbers[1], size), true
}

func (e *evaluator) filenameComponent(c call) {
	name, result := c.arg(1), unknown()
	directory, base := path.Split(name.Text)
	stem, _, _ := strings.Cut(base, ".")
	switch mode := c.word(2); {
	case oneOf(mode, "ABSOLUTE", "REALPATH"):
		from := firstFilled(c.after("BASE_DIR"), e.dir.source)
		result = resolve(from, name)
	case oneOf(mode, "DIRECTORY", "PATH") && !hasHole(base) && base != "":
		result = name.With(directory)
		if directory != "/" {
			result.Text = strings.TrimSuffix(directory, "/")
		}
	case hasHole(base) || stem == "":
	case mode == "NAME":
		result = name.With(base)
	case mode == "NAME_WE":
		result = name.With(stem)
	case mode == "EXT":
		result = name.With(base[len(stem):])
	case mode == "LAST_EXT":
		result = name.With(path.Ext(base))
	case mode == "NAME_WLE":
		result = name.With(strings.TrimSuffix(base, path.Ext(base)))
	}
	e.assign(c, c.arg(0), result.Assuming(c.isGuess || c.has("CACHE")))
}

func (e *evaluator) separateArguments(c call) {
	input := c.from(2).join(" ")
	if len(c.args) == 1 {
		input = e.own(c.word(0))
		if input.IsSet {
			e.assign(c, c.arg(0), input.With(strings.ReplaceAll(input.Text, " ", ";")))
		}
		return
	}
	list := input.With(strings.Join(strings.Fields(input.Text), ";"))
	e.assign(c, c.arg(0), list.Assuming(strings.ContainsAny(input.Text, `"'\;`) || c.has("PROGRAM")))
}
