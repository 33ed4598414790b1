package syntax

import (
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
)

type scanner struct {
	rest string
	pos  doc.Pos
}

func (s *scanner) take(length int) string {
	taken := s.rest[:length]
	s.rest = s.rest[length:]
	s.pos.Line += strings.Count(taken, "\n")
	return taken
}

// takeUntil takes the text before the first of some characters, or all of it.
func (s *scanner) takeUntil(stops string) string {
	if length := strings.IndexAny(s.rest, stops); length >= 0 {
		return s.take(length)
	}
	return s.take(len(s.rest))
}

// skip passes over white space and comments.
func (s *scanner) skip() error {
	for {
		s.take(len(s.rest) - len(strings.TrimLeft(s.rest, " \t\r\n")))
		if !strings.HasPrefix(s.rest, "#") {
			return nil
		}
		s.take(1)
		if !s.atBracket() {
			s.takeUntil("\n")
		} else if _, err := s.bracket(); err != nil {
			return err
		}
	}
}

func (s *scanner) atBracket() bool {
	return strings.HasPrefix(s.rest, "[") && strings.HasPrefix(strings.TrimLeft(s.rest[1:], "="), "[")
}

func (s *scanner) bracket() (Argument, error) {
	s.take(1)
	closer := "]" + s.takeUntil("[") + "]"
	s.take(1)
	length := strings.Index(s.rest, closer)
	if length < 0 {
		return Argument{}, s.pos.Errorf("a bracket is never closed with %s", closer)
	}
	text := s.take(length)
	s.take(len(closer))
	return Argument{strings.TrimPrefix(text, "\n"), Bracket}, nil
}

// command reads one call. It returns nil at the end of the file.
func (s *scanner) command() (*Command, error) {
	if err := s.skip(); err != nil || s.rest == "" {
		return nil, err
	}
	command := &Command{Pos: s.pos}
	command.Name = strings.ToLower(s.takeUntil(" \t\r\n()#\"$"))
	s.rest = strings.TrimLeft(s.rest, " \t")
	if command.Name == "" || !strings.HasPrefix(s.rest, "(") {
		return nil, s.pos.Errorf("expected a command and its opening parenthesis")
	}
	s.take(1)
	for depth := 1; ; {
		if err := s.skip(); err != nil {
			return nil, err
		}
		if s.rest == "" {
			return nil, command.Pos.Errorf("%s( is never closed", command.Name)
		}
		switch s.rest[0] {
		case '(':
			depth++
		case ')':
			depth--
		}
		argument, err := s.argument()
		if err != nil || depth == 0 {
			return command, err
		}
		command.Args = append(command.Args, argument)
	}
}

func (s *scanner) argument() (Argument, error) {
	switch {
	case s.rest[0] == '(' || s.rest[0] == ')':
		return Argument{Text: s.take(1)}, nil
	case s.atBracket():
		return s.bracket()
	case s.rest[0] != '"':
		return Argument{Text: s.take(unquotedLength(s.rest))}, nil
	}
	length := quotedLength(s.rest, "")
	if length == 0 {
		return Argument{}, s.pos.Errorf("a quote is never closed")
	}
	return Argument{s.take(length)[1 : length-1], Quoted}, nil
}

// quotedLength measures text in quotes. It gives zero if the end, or a forbidden character, comes first.
func quotedLength(text, forbidden string) int {
	for i := 1; i < len(text) && strings.IndexByte(forbidden, text[i]) < 0; i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return 0
}

// unquotedLength also takes in the old forms -Da="b c" and $(VARIABLE).
func unquotedLength(text string) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n', '(', ')', '#':
			return i
		case '\\':
			i++
		case '"':
			length := quotedLength(text[i:], "\n()#")
			if length == 0 {
				return i
			}
			i += length - 1
		case '$':
			name, isMake := strings.CutPrefix(text[i:], "$(")
			if length := strings.IndexAny(name, "() \n\"$"); isMake && length >= 0 && name[length] == ')' {
				i += length + len("$(")
			}
		}
	}
	return len(text)
}
