package meson

import (
	"regexp"
	"strings"
	"sync"
)

// statement is a logical line of a Meson file.
type statement struct {
	tokens []string // A string keeps its first quote, and loses the last.
	line   int
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)#[^\n]*|'''.*?'''|'(?:[^'\\\n]|\\.)*'|\w+|\\\n|\n|\S`)
})

// parse splits a file into statements. It never fails.
func parse(_ string, source []byte) (statements []statement, _ error) {
	var open statement
	line, depth := 1, 0
	for _, token := range tokenPattern().FindAllString(string(source)+"\n", -1) {
		if len(open.tokens) == 0 {
			open.line = line
		}
		line += strings.Count(token, "\n")
		switch token[0] {
		case '#', '\\':
			continue
		case '\n':
			if depth == 0 && len(open.tokens) > 0 {
				statements, open = append(statements, open), statement{}
			}
			continue
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(depth-1, 0)
		case '\'':
			token = "'" + strings.Trim(token, "'")
		}
		open.tokens = append(open.tokens, token)
	}
	return statements, nil
}

// arguments returns the tokens between the brackets of the statement's first call of a function.
func (s statement) arguments(function string) (tokens []string, found bool) {
	for i := 0; i+1 < len(s.tokens); i++ {
		if s.tokens[i] != function || s.tokens[i+1] != "(" || i > 0 && s.tokens[i-1] == "." {
			continue
		}
		depth := 0
		for end := i + 1; end < len(s.tokens); end++ {
			switch s.tokens[end] {
			case "(":
				depth++
			case ")":
				depth--
			}
			if depth == 0 {
				return s.tokens[i+2 : end], true
			}
		}
		break
	}
	return nil, false
}

// keyword returns the tokens from a keyword argument's value on.
func keyword(tokens []string, name string) []string {
	for i := 0; i+2 < len(tokens); i++ {
		if tokens[i] == name && tokens[i+1] == ":" {
			return tokens[i+2:]
		}
	}
	return nil
}

// positional returns the tokens before the first keyword argument.
func positional(tokens []string) []string {
	for i := 1; i < len(tokens); i++ {
		if tokens[i] == ":" {
			return tokens[:i-1]
		}
	}
	return tokens
}

func unquote(token string) string { return strings.TrimPrefix(token, "'") }
