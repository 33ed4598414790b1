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

// sedCall is a command line of sed.
type sedCall struct {
	scripts                        []string
	files                          []job.Value
	isExtended, isQuiet, isInPlace bool
	hasOtherFlags                  bool
}

func readSed(args []job.Value) (s sedCall) {
	for i := 0; i < len(args); i++ {
		text := args[i].Text
		switch {
		case text == "--in-place" || strings.HasPrefix(text, "-i"):
			s.isInPlace = true
		case len(text) > 1 && text[0] == '-':
			s.isExtended = s.isExtended || strings.ContainsAny(text, "Er")
			s.isQuiet = s.isQuiet || strings.Contains(text, "n")
			s.isInPlace = s.isInPlace || text[1] != '-' && strings.Contains(text, "i")
			s.hasOtherFlags = s.hasOtherFlags || strings.Trim(text[1:], "Ernei") != ""
			if strings.HasSuffix(text, "e") && i+1 < len(args) {
				i++
				s.scripts = append(s.scripts, args[i].Text)
			}
		case text != "":
			s.files = append(s.files, args[i])
		}
	}
	if len(s.scripts) == 0 && len(s.files) > 0 {
		s.scripts, s.files = []string{s.files[0].Text}, s.files[1:]
	}
	return s
}

func sed(c job.Command) (job.Outcome, bool) {
	s := readSed(c.Args[1:])
	if !s.isInPlace {
		return printed(s.edit(c, input(c, s.files))), true
	}
	isRead := len(s.files) > 0
	for _, file := range s.files {
		text, _ := c.ReadFile(file)
		if text.Text == job.Hole {
			isRead = false
			continue
		}
		edited := s.edit(c, text)
		if edited.Text == job.Hole { // Most of the file stays as it is, so that is the best guess.
			edited = text.Assuming(true)
			c.Note(&job.Link{Pos: c.At.Pos, What: "could not follow what sed changes", Caller: c.At.Caller})
		}
		if edited.Text != text.Text || edited.Assumed {
			c.WriteFile(file, edited, false)
		}
	}
	return printed(job.Text("", nil)), isRead
}

func (s sedCall) edit(c job.Command, text job.Value) job.Value {
	basis := job.Join("", text, job.Join("", c.Args...))
	substitutions, ok := s.substitutions(c)
	if !ok || !basis.IsKnown() || s.hasOtherFlags {
		return job.Unknown(c.At)
	}
	var lines []string
	for _, line := range linesOf(text.Text) {
		for _, sub := range substitutions {
			if len(line)*(len(sub.with)+1) > maxOutput {
				return job.Unknown(c.At)
			}
			prints := sub.prints && sub.wanted.MatchString(line)
			line = sub.apply(line)
			if prints {
				lines = append(lines, line)
			}
		}
		if !s.isQuiet {
			lines = append(lines, line)
		}
	}
	if !strings.HasSuffix(text.Text, "\n") {
		return basis.With(strings.Join(lines, "\n"))
	}
	return basis.With(joinLines(lines))
}

// substitution is one s/wanted/with/.
type substitution struct {
	wanted      *regexp.Regexp
	with        string // as regexp.Expand takes it
	all, prints bool
}

func (s substitution) apply(line string) string {
	if s.all {
		return s.wanted.ReplaceAllString(line, s.with)
	}
	match := s.wanted.FindStringSubmatchIndex(line)
	if match == nil {
		return line
	}
	return line[:match[0]] + string(s.wanted.ExpandString(nil, s.with, line, match)) + line[match[1]:]
}

func (s sedCall) substitutions(c job.Command) (all []substitution, ok bool) {
	for script := strings.Join(s.scripts, ";"); ; {
		script = strings.TrimLeft(script, "; \n")
		if script == "" {
			return all, true
		}
		if len(script) < 2 || script[0] != 's' {
			return nil, false
		}
		wanted, rest, _ := cutUnescaped(script[2:], script[1])
		with, rest, isClosed := cutUnescaped(rest, script[1])
		flags, rest, _ := strings.Cut(rest, ";")
		sub := substitution{wanted: compile(c, wanted, s.isExtended, strings.ContainsAny(flags, "iI"))}
		sub.all, sub.prints = strings.Contains(flags, "g"), strings.Contains(flags, "p")
		sub.with, ok = template(with)
		if !ok || !isClosed || wanted == "" || sub.wanted == nil || strings.Trim(flags, "gpiI \n") != "" {
			return nil, false
		}
		all, script = append(all, sub), rest
	}
}

func cutUnescaped(text string, separator byte) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case separator:
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

// template turns sed's replacement into that of regexp.Expand.
func template(with string) (string, bool) {
	var b strings.Builder
	for i := 0; i < len(with); i++ {
		isEscaped := with[i] == '\\' && i+1 < len(with)
		if isEscaped {
			i++
		}
		letter := with[i : i+1]
		switch {
		case letter == "$":
			b.WriteString("$$")
		case letter == "&" && !isEscaped:
			b.WriteString("${0}")
		case isEscaped && strings.ContainsAny(letter, "0123456789"):
			b.WriteString("${" + letter + "}")
		case isEscaped && strings.ContainsAny(letter, "nt"):
			b.WriteString(Unescape(`\` + letter))
		case isEscaped && strings.ContainsAny(letter, "LlUuErxdo"):
			return "", false
		default:
			b.WriteString(letter)
		}
	}
	return b.String(), true
}
