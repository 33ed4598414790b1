package python

import (
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
)

type tokenKind uint8

const (
	symbolToken tokenKind = iota // an operator or a bracket
	nameToken
	numberToken
	stringToken
	formatToken // an f-string
)

type token struct {
	kind tokenKind
	text string // of a string, what it holds
	line int
}

// logicalLine is a statement's tokens, which may stand on several lines.
type logicalLine struct {
	indent int
	tokens []token
}

type scanner struct {
	source string
	at     int
	line   int
	depth  int // of brackets
}

// tokenize splits Python source into logical lines.
func tokenize(source string) (lines []logicalLine) {
	s := scanner{source: source, line: 1}
	for s.at < len(source) {
		rest := source[s.at:]
		line := logicalLine{indent: len(rest) - len(strings.TrimLeft(rest, " \t"))}
		if line.tokens = s.lineTokens(); len(line.tokens) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

func (s *scanner) lineTokens() (tokens []token) {
	for s.at < len(s.source) {
		rest := s.source[s.at:]
		switch {
		case rest[0] == '\n':
			s.skip(1)
			if s.depth == 0 {
				return tokens
			}
		case rest[0] == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			s.skip(len(comment))
		case strings.HasPrefix(rest, "\\\n"):
			s.skip(2)
		case rest[0] <= ' ':
			s.skip(1)
		default:
			tokens = append(tokens, s.token(rest))
		}
	}
	return tokens
}

func (s *scanner) skip(size int) string {
	text := s.source[s.at : s.at+size]
	s.at += size
	s.line += strings.Count(text, "\n")
	return text
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isNameByte(b byte) bool {
	return b == '_' || b >= 0x80 || isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func (s *scanner) token(rest string) token {
	size := 0
	for size < len(rest) && (isNameByte(rest[size]) || isDigit(rest[0]) && rest[size] == '.') {
		size++
	}
	word, line := rest[:size], s.line
	isQuoted := size < len(rest) && (rest[size] == '"' || rest[size] == '\'')
	switch {
	case isQuoted && size <= 2 && strings.Trim(word, "rbfuRBFU") == "":
		return s.quoted(strings.ToLower(s.skip(size)))
	case size > 0 && isDigit(rest[0]):
		return token{numberToken, s.skip(size), line}
	case size > 0:
		return token{nameToken, s.skip(size), line}
	case strings.ContainsAny(rest[:1], "([{"):
		s.depth++
	case strings.ContainsAny(rest[:1], ")]}"):
		s.depth = max(s.depth-1, 0)
	case len(rest) > 1 && textmatch.IsListed("== != <= >= += -= *= /= |= &= %= := ** // -> << >>", rest[:2]):
		return token{symbolToken, s.skip(2), line}
	}
	return token{symbolToken, s.skip(1), line}
}

func (s *scanner) quoted(prefix string) token {
	t := token{kind: stringToken, line: s.line}
	if strings.Contains(prefix, "f") {
		t.kind = formatToken
	}
	quote := s.source[s.at : s.at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s.source[s.at:], triple) {
		quote = triple
	}
	s.skip(len(quote))
	rest, end := s.source[s.at:], 0
	for end < len(rest) && !strings.HasPrefix(rest[end:], quote) {
		if rest[end] == '\\' {
			end++
		}
		end++
	}
	t.text = s.skip(min(end, len(rest)))
	s.skip(min(len(quote), len(s.source)-s.at))
	if !strings.Contains(prefix, "r") && strings.Contains(t.text, `\`) {
		t.text = strings.NewReplacer("\\\n", "", `\n`, "\n", `\t`, "\t", `\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(t.text)
	}
	return t
}
