package eval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/cmake/syntax"
	"github.com/envprobe/envprobe/internal/project/job"
)

// term is an argument of a condition, or the truth to which some have been reduced.
type term struct {
	argument
	truth     job.Truth
	isReduced bool
}

func reduced(t job.Truth) term {
	return term{argument{Value: fromTruth(t, "1", "0"), isQuoted: true}, t, true}
}

func (t term) keyword() string {
	if t.isQuoted {
		return ""
	}
	return t.Text
}

func (e *evaluator) condition(c call) job.Truth {
	groups := [][]term{nil}
	for _, a := range c.args {
		t, last := term{argument: a}, len(groups)-1
		switch {
		case t.keyword() == "(":
			groups = append(groups, nil)
		case t.keyword() == ")" && last > 0:
			groups[last-1] = append(groups[last-1], reduced(e.reduce(groups[last])))
			groups = groups[:last]
		default:
			groups[last] = append(groups[last], t)
		}
	}
	if len(groups) > 1 {
		return job.Maybe
	}
	hasVanished := c.isGuess && !slices.ContainsFunc(c.args, func(a argument) bool { return a.Assumed })
	return guessed(e.reduce(groups[0]), hasVanished)
}

// conditionIn evaluates a condition that is given as text.
func (e *evaluator) conditionIn(condition string) job.Truth {
	commands, err := syntax.Parse("", []byte("condition("+condition+")"))
	if err != nil || len(commands) != 1 {
		return job.Maybe
	}
	return e.condition(e.expand(commands[0]))
}

// A rule reduces the first terms, and says how many it took.
type rule func(e *evaluator, terms []term) (truth job.Truth, taken int)

// reduce makes the same passes as CMake, in which AND binds no tighter than OR.
func (e *evaluator) reduce(terms []term) job.Truth {
	if len(terms) == 0 {
		return job.No
	}
	for _, apply := range [...]rule{(*evaluator).unary, (*evaluator).binary, (*evaluator).not, (*evaluator).andOr} {
		for before := 0; before != len(terms); {
			before = len(terms)
			kept := terms[:0]
			for i := 0; i < len(terms); i++ {
				t := terms[i]
				if truth, taken := apply(e, terms[i:]); taken > 0 {
					t, i = reduced(truth), i+taken-1
				}
				kept = append(kept, t)
			}
			terms = kept
		}
	}
	if len(terms) > 1 {
		return job.Maybe
	}
	return e.truthOf(terms[0])
}

func (e *evaluator) not(terms []term) (job.Truth, int) {
	if len(terms) < 2 || terms[0].keyword() != "NOT" {
		return job.No, 0
	}
	return e.truthOf(terms[1]).Not(), 2
}

func (e *evaluator) andOr(terms []term) (job.Truth, int) {
	if len(terms) < 3 || !oneOf(terms[1].keyword(), "AND", "OR") {
		return job.No, 0
	}
	left, right := e.truthOf(terms[0]), e.truthOf(terms[2])
	if terms[1].Text == "AND" {
		return left.And(right), 3
	}
	return left.Or(right), 3
}

func (e *evaluator) truthOf(t term) job.Truth {
	switch {
	case t.isReduced:
		return t.truth
	case !t.IsKnown():
		return job.Maybe
	case isOn(t.Text) || isOff(t.Text):
		return job.Is(isOn(t.Text), t.Value)
	}
	if number, err := strconv.ParseFloat(t.Text, 64); err == nil {
		return job.Is(number != 0, t.Value)
	}
	truth := isTrue(e.get(t.Text))
	if t.isQuoted && truth != job.No {
		truth = truth.And(e.policy("CMP0054").Not())
	}
	return guessed(truth, t.Assumed)
}

// operand returns the variable that a term names, or else the term itself.
func (e *evaluator) operand(t term) job.Value {
	if !t.IsKnown() {
		return t.Value
	}
	if t.isReduced || t.isQuoted && e.policy("CMP0054") >= job.Likely || startsWithDigit(t.Text) && !e.names[t.Text] {
		return t.Value
	}
	v := e.get(t.Text)
	if v.IsSet {
		return v.Assuming(t.Assumed)
	}
	// Nothing unread is taken to define a word that is not written as variables are, such as Linux or x86_64.
	isLiteral := !e.names[t.Text] && (!strings.Contains(t.Text, "_") || t.Text == strings.ToLower(t.Text))
	return t.Assuming(v.Assumed && !isLiteral)
}

func (e *evaluator) unary(terms []term) (job.Truth, int) {
	if len(terms) < 2 {
		return job.No, 0
	}
	subject, truth := terms[1].Value, job.Maybe
	switch terms[0].keyword() {
	case "DEFINED":
		truth = isDefined(e.named(subject.Text))
	case "COMMAND":
		truth = e.isCommand(strings.ToLower(subject.Text))
	case "TARGET":
		truth = e.isTarget(subject.Text)
	case "EXISTS", "IS_READABLE":
		truth = e.exists(subject, false)
	case "IS_DIRECTORY":
		truth = e.exists(subject, true)
	case "IS_ABSOLUTE":
		truth = job.Is(isAbsolute(subject.Text))
	case "POLICY":
		truth = job.Likely
		if release := policyReleases[subject.Text]; release != "" {
			truth = e.hasCMake(release)
		}
	case "TEST", "IS_SYMLINK", "IS_WRITABLE", "IS_EXECUTABLE":
	default:
		return job.No, 0
	}
	if !subject.IsKnown() {
		truth = job.Maybe
	}
	return guessed(truth, subject.Assumed), 2
}

// named returns what DEFINED asks about.
func (e *evaluator) named(name string) job.Value {
	if variable, ok := braced(name, "ENV"); ok {
		return e.getenv(variable)
	}
	if variable, ok := braced(name, "CACHE"); ok {
		return e.cache.Get(variable)
	}
	return e.get(name)
}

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
