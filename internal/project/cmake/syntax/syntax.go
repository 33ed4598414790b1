// Package syntax parses the CMake language into commands and the blocks that they form.
package syntax

import (
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
)

// Quoting is how an argument is written.
type Quoting uint8

// The ways to write an argument.
const (
	Unquoted Quoting = iota
	Quoted
	Bracket
)

// Argument is an argument as written, without its quotes. Its escapes and references are still in it.
type Argument struct {
	Text    string
	Quoting Quoting
}

// Command is one call. One that opens a block holds the commands up to its end.
type Command struct {
	Name string // in lower case
	Args []Argument
	Pos  doc.Pos
	Body []*Command
	Else *Command // the next elseif or else of an if
}

// MaxNesting is how deeply blocks may be nested in one file.
const MaxNesting = 200

// Parse reads a file. The name is for positions.
func Parse(name string, source []byte) ([]*Command, error) {
	s := &scanner{rest: strings.TrimPrefix(string(source), "\uFEFF"), pos: doc.Pos{File: name, Line: 1}}
	body, end, err := s.block(0)
	if err == nil && end != nil {
		return nil, end.Pos.Errorf("%s() closes nothing", end.Name)
	}
	return body, err
}

// block reads commands up to one that ends a block, or to the end of the file.
func (s *scanner) block(depth int) (body []*Command, end *Command, err error) {
	if depth > MaxNesting {
		return nil, nil, s.pos.Errorf("blocks are nested more than %d deep", MaxNesting)
	}
	for {
		command, err := s.command()
		if err != nil || command == nil {
			return body, nil, err
		}
		switch command.Name {
		case "else", "elseif", "endif", "endforeach", "endwhile", "endfunction", "endmacro", "endblock":
			return body, command, nil
		case "if", "foreach", "while", "function", "macro", "block":
			if err := s.fill(command, depth+1); err != nil {
				return nil, nil, err
			}
		}
		body = append(body, command)
	}
}

// fill reads the body of a block, and the further clauses of an if.
func (s *scanner) fill(opener *Command, depth int) error {
	for clause := opener; ; clause = clause.Else {
		body, end, err := s.block(depth)
		clause.Body = body
		switch {
		case err != nil:
			return err
		case end != nil && end.Name == "end"+opener.Name:
			return nil
		case end == nil || opener.Name != "if" || !strings.HasPrefix(end.Name, "else"):
			return opener.Pos.Errorf("%s() has no end%[1]s()", opener.Name)
		}
		clause.Else = end
	}
}
