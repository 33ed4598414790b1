package makefile

import "strings"

// line is a logical line of a makefile. What it means depends on the lines before it.
type line struct {
	text   string // with its comment, which a recipe keeps
	number int
}

// parseLines joins continued lines. It never fails.
func parseLines(_ string, source []byte) (lines []line, _ error) {
	var joined strings.Builder
	first := 1
	for i, text := range strings.Split(string(source)+"\n", "\n") {
		if joined.Len() > 0 {
			text = strings.TrimLeft(text, " \t")
		}
		if before, continues := strings.CutSuffix(text, `\`); continues {
			joined.WriteString(strings.TrimRight(before, " ") + " ")
			continue
		}
		joined.WriteString(text)
		if strings.TrimSpace(joined.String()) != "" {
			lines = append(lines, line{joined.String(), first})
		}
		joined.Reset()
		first = i + 2
	}
	return lines, nil
}

func withoutComment(text string) string {
	for i := range len(text) {
		if text[i] == '#' && (i == 0 || text[i-1] != '\\') {
			return text[:i]
		}
	}
	return text
}

// indexOutside returns the first of some bytes that stands outside brackets, or -1.
func indexOutside(text, wanted string) int {
	depth := 0
	for i := range len(text) {
		switch b := text[i]; {
		case depth == 0 && strings.IndexByte(wanted, b) >= 0:
			return i
		case b == '(' || b == '{':
			depth++
		case b == ')' || b == '}':
			depth = max(depth-1, 0)
		}
	}
	return -1
}

// splitArguments cuts text at commas outside brackets, into at most that many parts.
func splitArguments(text string, most int) (parts []string) {
	for comma := indexOutside(text, ","); comma >= 0 && len(parts) < most-1; comma = indexOutside(text, ",") {
		parts, text = append(parts, text[:comma]), text[comma+1:]
	}
	return append(parts, text)
}

// assignment is a line such as NAME += text.
type assignment struct{ name, operator, text string }

func parseAssignment(text string) (a assignment, ok bool) {
	at := indexOutside(text, ":=")
	if at < 0 {
		return a, false
	}
	after := strings.TrimLeft(text[at:], ":")
	if !strings.HasPrefix(after, "=") {
		return a, false
	}
	a = assignment{text[:at], "=", strings.TrimLeft(after[1:], " \t")}
	if text[at] == ':' {
		a.operator = ":="
	} else if at > 0 && strings.ContainsAny(text[at-1:at], "?+!") {
		a.name, a.operator = text[:at-1], text[at-1:at+1]
	}
	a.name = strings.TrimSpace(a.name)
	return a, true
}

// match returns what the % of a pattern stands for in a word.
func match(pattern, word string) (stem string, ok bool) {
	prefix, suffix, isPattern := strings.Cut(pattern, "%")
	if !isPattern {
		return "", pattern == word
	}
	rest, hasPrefix := strings.CutPrefix(word, prefix)
	stem, hasSuffix := strings.CutSuffix(rest, suffix)
	return stem, hasPrefix && hasSuffix
}
