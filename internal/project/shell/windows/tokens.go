package windows

import (
	"slices"
	"strings"
)

// token is a word as typed, with all that its quotes and brackets hold.
type token struct {
	text string
	line int
}

// syntax is what the two languages differ in, as far as words and statements go.
type syntax struct {
	escape             byte
	quotes, open, shut string
	isPowerShell       bool
}

var (
	powerShellSyntax = syntax{'`', `"'`, "({", ")}", true}
	batchSyntax      = syntax{'^', `"`, "(", ")", false}
)

// statements splits a script into statements of words. Operators such as | and >> are words of their own.
func (s syntax) statements(text string, line int) (all [][]token) {
	var current []token
	end := func() {
		if len(current) > 0 {
			all, current = append(all, current), nil
		}
	}
	for text != "" {
		size := s.skipped(text, len(current) == 0)
		switch {
		case size > 0:
		case text[0] == '\n' && len(current) > 0 && slices.Contains([]string{"|", "&&"}, current[len(current)-1].text):
			size = 1
		case text[0] == '\n' || text[0] == ';' && s.isPowerShell:
			size = 1
			end()
		default:
			size = s.wordSize(text)
			current = append(current, token{text[:size], line})
		}
		line += strings.Count(text[:size], "\n")
		text = text[size:]
	}
	end()
	return all
}

func sizeUpTo(text, end string) int {
	if i := strings.Index(text, end); i >= 0 {
		return i
	}
	return len(text)
}

// skipped returns the size of the space, comment or line continuation at the start of the text.
func (s syntax) skipped(text string, startsStatement bool) int {
	start := strings.ToLower(text[:min(len(text), len("rem "))])
	switch {
	case strings.IndexByte(" \t\r", text[0]) >= 0, !s.isPowerShell && startsStatement && text[0] == '@':
		return 1
	case strings.HasPrefix(text, string(s.escape)+"\n"):
		return 2
	case s.isPowerShell && strings.HasPrefix(text, "<#"):
		return min(len(text), sizeUpTo(text, "#>")+len("#>"))
	case s.isPowerShell && text[0] == '#',
		!s.isPowerShell && startsStatement && (text[0] == ':' || strings.TrimSpace(start) == "rem"):
		return sizeUpTo(text, "\n")
	}
	return 0
}

var operators = []string{"2>&1", "1>&2", "2>>", "2>", "*>", ">>", ">", "&&", "||", "|", "&"}

func (s syntax) wordSize(text string) int {
	for _, operator := range operators {
		if strings.HasPrefix(text, operator) {
			return len(operator)
		}
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case depth == 0 && i > 0 && s.endsWord(text, i):
			return i
		case c == s.escape:
			i++
		case strings.IndexByte(s.quotes, c) >= 0:
			i = s.closingQuote(text, i)
		case s.isPowerShell && depth > 0 && c == '#' && strings.IndexByte(" \t\n", text[i-1]) >= 0:
			i += sizeUpTo(text[i:], "\n")
		case strings.IndexByte(s.open, c) >= 0:
			depth++
		case strings.IndexByte(s.shut, c) >= 0:
			depth = max(depth-1, 0)
		}
	}
	return len(text)
}

func (s syntax) endsWord(text string, i int) bool {
	c := text[i]
	if strings.IndexByte(" \t\r\n|>&", c) >= 0 || strings.HasPrefix(text[i:], string(s.escape)+"\n") {
		return true
	}
	if !s.isPowerShell {
		return false
	}
	startsBlock := c == '{' && text[i-1] != '$' && text[i-1] != '@'
	followsKeyword := c == '(' && slices.Contains([]string{"if", "elseif", "param"}, strings.ToLower(text[:min(i, 7)]))
	return c == ';' || startsBlock || followsKeyword || text[0] == '{'
}

func (s syntax) closingQuote(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch {
		case text[i] == text[start]:
			return i
		case text[i] == '\n' && !s.isPowerShell:
			return i - 1
		case text[i] == s.escape && s.isPowerShell && text[start] == '"':
			i++
		}
	}
	return len(text)
}

func (t token) is(words ...string) bool { return slices.Contains(words, strings.ToLower(t.text)) }

// inside returns what a word holds between the given brackets.
func (t token) inside(open, shut string) (string, bool) {
	text, isOpened := strings.CutPrefix(t.text, open)
	text, isShut := strings.CutSuffix(text, shut)
	return text, isOpened && isShut
}

func cutTokens(words []token, operators ...string) (before []token, operator string, after []token) {
	i := slices.IndexFunc(words, func(t token) bool { return t.is(operators...) })
	if i < 0 {
		return words, "", nil
	}
	return words[:i], words[i].text, words[i+1:]
}

// redirection takes the redirections out of a command, and returns that of its output.
func redirection(words []token) (command []token, file token, appends bool) {
	for i := 0; i < len(words); i++ {
		switch {
		case words[i].is("2>&1", "1>&2"):
		case words[i].is(">", ">>", "*>") && i+1 < len(words):
			file, appends = words[i+1], words[i].text == ">>"
			i++
		case words[i].is("2>", "2>>"):
			i++
		default:
			command = append(command, words[i])
		}
	}
	return command, file, appends
}

func joinTokens(words []token) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}
