package texttool

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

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
	commands, ok := s.commands(c)
	if !ok || !basis.IsKnown() || s.hasOtherFlags {
		return job.Unknown(c.At)
	}
	var lines []string
	all, size := linesOf(text.Text), 0
	for i, line := range all {
		made, ok := s.editLine(commands, line, i+1, len(all))
		size += len(joinLines(made))
		if !ok || size > len(text.Text)+maxOutput {
			return job.Unknown(c.At)
		}
		lines = append(lines, made...)
	}
	if !strings.HasSuffix(text.Text, "\n") {
		// Sed leaves out the last line break only after a line of the input, which that may not be.
		isPlain := !slices.ContainsFunc(commands, func(command sedCommand) bool { return command.letter != 's' })
		return basis.With(strings.Join(lines, "\n")).Assuming(!isPlain && text.Text != "")
	}
	return basis.With(joinLines(lines))
}

// editLine returns what sed prints for the line of a number.
func (s sedCall) editLine(commands []sedCommand, line string, number, count int) (printed []string, ok bool) {
	var appended []string
	for _, command := range commands {
		if !command.selects(line, number, count) {
			continue
		}
		switch command.letter {
		case 'd':
			return slices.Concat(printed, appended), true
		case 'c':
			return slices.Concat(printed, []string{command.text}, appended), true
		case 'a':
			appended = append(appended, command.text)
		case 'i':
			printed = append(printed, command.text)
		case 'p':
			printed = append(printed, line)
		case 's':
			if len(line)*(len(command.with)+1) > maxOutput {
				return nil, false
			}
			prints := command.prints && command.wanted.MatchString(line)
			line = command.apply(line)
			if prints {
				printed = append(printed, line)
			}
		}
	}
	if !s.isQuiet {
		printed = append(printed, line)
	}
	return append(printed, appended...), true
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

// sedCommand is one command, with an address of one line at most.
type sedCommand struct {
	matching *regexp.Regexp
	position string // a line's number, or $
	letter   byte
	text     string // what a, c and i add
	substitution
}

func (command sedCommand) selects(line string, number, count int) bool {
	switch command.position {
	case "":
		return command.matching == nil || command.matching.MatchString(line)
	case "$":
		return number == count
	}
	return strings.TrimLeft(command.position, "0") == strconv.Itoa(number)
}

func (s sedCall) commands(c job.Command) (all []sedCommand, ok bool) {
	for script := strings.Join(s.scripts, "\n"); ; {
		script = strings.TrimLeft(script, "; \n")
		if script == "" {
			return all, true
		}
		var command sedCommand
		script, ok = s.readAddress(c, &command, script)
		if !ok || script == "" {
			return nil, false
		}
		command.letter = script[0]
		script, ok = s.readOperands(c, &command, script[1:])
		if !ok {
			return nil, false
		}
		all = append(all, command)
	}
}

func (s sedCall) readAddress(c job.Command, command *sedCommand, script string) (rest string, ok bool) {
	if script[0] == '/' {
		expression, rest, isClosed := cutUnescaped(script[1:], '/')
		command.matching = compile(c, expression, s.isExtended, false)
		return strings.TrimLeft(rest, " "), isClosed && expression != "" && command.matching != nil
	}
	rest = strings.TrimLeft(script, "0123456789")
	if script[0] == '$' {
		rest = script[1:]
	}
	command.position = script[:len(script)-len(rest)]
	return strings.TrimLeft(rest, " "), true
}

func (s sedCall) readOperands(c job.Command, command *sedCommand, script string) (rest string, ok bool) {
	switch command.letter {
	case 'd', 'p':
		rest = strings.TrimLeft(script, " ")
		return rest, rest == "" || rest[0] == ';' || rest[0] == '\n'
	case 'a', 'c', 'i':
		// A backslash keeps the spaces that follow it.
		text, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(script, " \t"), `\`), "\n")
		command.text = text
		return rest, text != "" && !strings.Contains(text, `\`)
	case 's':
		return s.readSubstitution(c, &command.substitution, script)
	}
	return "", false
}

func (s sedCall) readSubstitution(c job.Command, sub *substitution, script string) (rest string, ok bool) {
	if script == "" {
		return "", false
	}
	wanted, rest, _ := cutUnescaped(script[1:], script[0])
	with, rest, isClosed := cutUnescaped(rest, script[0])
	end := strings.IndexAny(rest+";", ";\n")
	flags := rest[:end]
	sub.wanted = compile(c, wanted, s.isExtended, strings.ContainsAny(flags, "iI"))
	sub.all, sub.prints = strings.Contains(flags, "g"), strings.Contains(flags, "p")
	sub.with, ok = template(with)
	return rest[end:], ok && isClosed && wanted != "" && sub.wanted != nil && strings.Trim(flags, "gpiI ") == ""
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
