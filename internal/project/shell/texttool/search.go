package texttool

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// compile returns a basic or extended POSIX expression, or nil if it uses more than Go's can do.
func compile(c job.Command, expression string, isExtended, ignoresCase bool) *regexp.Regexp {
	const swapped = "(){}+?|" // In a basic expression these are special only after a backslash.
	var b strings.Builder
	if ignoresCase {
		b.WriteString("(?i)")
	}
	for i := 0; i < len(expression); i++ {
		text := expression[i : i+1]
		switch {
		case text == "[":
			end := bracketEnd(expression, i)
			text, i = strings.ReplaceAll(expression[i:end], `\`, `\\`), end-1
		case text == `\` && i+1 < len(expression):
			i++
			if strings.ContainsAny(expression[i:i+1], "<>dD`'") {
				return nil
			}
			text += expression[i : i+1]
			if !isExtended && strings.Contains(swapped, text[1:]) {
				text = text[1:]
			}
		case !isExtended && strings.Contains(swapped, text):
			text = `\` + text
		}
		b.WriteString(text)
	}
	compiled, _ := job.Remember(c.Repository, "tool regexp", b.String(), func() (*regexp.Regexp, error) {
		compiled, err := regexp.Compile(b.String())
		if err == nil {
			compiled.Longest()
		}
		return compiled, err
	})
	return compiled
}

// bracketEnd returns the offset after the set that starts at an offset.
func bracketEnd(expression string, start int) int {
	for i := start + 2; i < len(expression); i++ {
		if expression[i] == ']' && expression[i-1] != ':' && expression[start:i] != "[^" {
			return i + 1
		}
	}
	return len(expression)
}

func grep(c job.Command) job.Outcome {
	unknown := job.Outcome{Succeeds: job.Maybe, Stdout: job.Unknown(c.At)}
	flags, rest := Flags(c.Args[1:], "")
	if flags.Has("q") {
		unknown.Stdout = job.Text("", nil)
	}
	if len(rest) == 0 || len(rest) > 2 || !flags.hasOnly("qoEvciFxse") {
		return unknown
	}
	text, expression := input(c, rest[1:]), rest[0].Text
	if flags.Has("F") {
		expression = regexp.QuoteMeta(expression)
	}
	basis := job.Join("", text, job.Join("", c.Args...))
	compiled := compile(c, expression, flags.Has("EF"), flags.Has("i"))
	if compiled == nil || !basis.IsKnown() || strings.Contains(expression, "\n") {
		return unknown
	}
	lines := slices.DeleteFunc(linesOf(text.Text), func(line string) bool {
		matches := compiled.MatchString(line) && (!flags.Has("x") || compiled.FindString(line) == line)
		return matches == flags.Has("v")
	})
	found := job.Is(len(lines) > 0, basis)
	switch {
	case flags.Has("q"):
		lines = nil
	case flags.Has("c"):
		lines = []string{strconv.Itoa(len(lines))}
	case flags.Has("o"):
		var parts []string
		for _, line := range lines {
			parts = append(parts, compiled.FindAllString(line, -1)...)
		}
		lines = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	}
	return job.Outcome{Succeeds: found, Stdout: basis.With(joinLines(lines))}
}
