package eval

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// regex compiles an expression of CMake's. It returns nil for one that is unknown or wrong.
func (e *evaluator) regex(expression string) *regexp.Regexp {
	const longest = 2000
	if hasHole(expression) || len(expression) > longest {
		return nil
	}
	compiled, _ := job.Remember(e.repository, "cmake regex", expression, func() (*regexp.Regexp, error) {
		return regexp.Compile("(?s)" + translateRegex(expression))
	})
	return compiled
}

// matcher returns a test that remembers its answers, since every target and cell filters the same files.
func (e *evaluator) matcher(re *regexp.Regexp) func(string) bool {
	const mostKept = 10_000
	answers, _ := job.Remember(e.repository, "cmake matches", re.String(), func() (map[string]bool, error) {
		return map[string]bool{}, nil
	})
	return func(subject string) bool {
		fits, seen := answers[subject]
		if !seen {
			fits = re.MatchString(subject)
			if len(answers) < mostKept {
				answers[strings.Clone(subject)] = fits
			}
		}
		return fits
	}
}

// translateRegex allows for CMake having no classes such as \d, no counts in braces, and no escapes in brackets.
func translateRegex(expression string) string {
	var out strings.Builder
	for i := 0; i < len(expression); i++ {
		switch c := expression[i]; {
		case c == '\\' && i+1 < len(expression):
			i++
			out.WriteString(regexp.QuoteMeta(expression[i : i+1]))
		case c == '{' || c == '}':
			out.WriteString(`\` + string(c))
		case c == '[':
			first := len(expression) - len(strings.TrimPrefix(expression[i+1:], "^"))
			length := strings.IndexByte(expression[min(first+1, len(expression)):], ']')
			if length < 0 {
				return "["
			}
			end := first + 1 + length
			members := strings.ReplaceAll(expression[i+1:end], `\`, `\\`)
			out.WriteString("[" + strings.ReplaceAll(members, "[", `\[`) + "]")
			i = end
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

func (e *evaluator) matches(subject, expression job.Value) job.Truth {
	re := e.regex(expression.Text)
	if re == nil || !subject.IsKnown() {
		e.keepGroups(unknown())
		return job.Maybe
	}
	groups := re.FindStringSubmatch(subject.Text)
	e.keepGroups(text(strings.Join(groups, hidden)).Assuming(subject.Assumed || expression.Assumed))
	return job.Is(groups != nil, subject, expression)
}

// keepGroups keeps all of CMAKE_MATCH_<n> in one variable.
func (e *evaluator) keepGroups(groups job.Value) {
	e.derived[matchName] = e.read
	e.set(matchName, groups)
}

func (e *evaluator) group(number string) job.Value {
	e.read |= e.derived[matchName]
	all := e.scope.Get(matchName)
	index, err := strconv.Atoi(number)
	if err != nil || index < 0 || !all.IsKnown() {
		return unknown()
	}
	groups := strings.Split(all.Text, hidden)
	if index >= len(groups) || groups[index] == "" {
		return job.Value{Assumed: all.Assumed}
	}
	return all.With(groups[index])
}

// regexCommand follows string(REGEX mode expression [replacement] output input...).
func (e *evaluator) regexCommand(c call) {
	mode, output := c.word(1), 3
	switch mode {
	case "REPLACE":
		output = 4
	case "QUOTE":
		e.assign(c, c.arg(2), unknown())
		return
	}
	re, input, result := e.regex(c.word(2)), c.from(output+1).join(""), unknown()
	switch {
	case re == nil || !c.isKnown():
		e.keepGroups(unknown())
	case mode == "MATCH":
		e.matches(input, c.arg(2))
		result = input.With(re.FindString(input.Text))
	default:
		result = e.everyMatch(re, input, c.arg(3), mode == "REPLACE")
	}
	e.assign(c, c.arg(output), result)
}

// everyMatch lists or replaces the matches.
func (e *evaluator) everyMatch(re *regexp.Regexp, input, replacement job.Value, replaces bool) job.Value {
	var found, groups []string
	var replaced strings.Builder
	end := 0
	for _, match := range re.FindAllStringSubmatchIndex(input.Text, -1) {
		if match[0] == match[1] || replaced.Len() > maxText {
			e.keepGroups(unknown())
			return unknown()
		}
		groups = make([]string, len(match)/2)
		for i := range groups {
			groups[i] = input.Text[max(match[2*i], 0):max(match[2*i+1], 0)]
		}
		replaced.WriteString(input.Text[end:match[0]] + substitute(replacement.Text, groups))
		found, end = append(found, groups[0]), match[1]
		// Before CMake 4.1, ^ matched again wherever the search went on.
		if strings.HasPrefix(re.String(), "(?s)^") && end < len(input.Text) && re.MatchString(input.Text[end:]) {
			input.Assumed = true
		}
	}
	e.keepGroups(input.With(strings.Join(groups, hidden)))
	if replaces {
		return input.With(replaced.String() + input.Text[end:])
	}
	return input.With(strings.Join(found, ";"))
}

func substitute(replacement string, groups []string) string {
	var out strings.Builder
	for i := 0; i < len(replacement); i++ {
		if replacement[i] != '\\' || i+1 == len(replacement) {
			out.WriteByte(replacement[i])
			continue
		}
		i++
		if index := int(replacement[i] - '0'); !startsWithDigit(replacement[i:]) {
			out.WriteString(unescape(replacement[i-1 : i+1]))
		} else if index < len(groups) {
			out.WriteString(groups[index])
		}
	}
	return out.String()
}
