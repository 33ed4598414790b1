package docker

import (
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// maxNesting is how deeply one ${...} may stand in another. A deeper one is unknown.
const maxNesting = 16

// maxEdited bounds a value and the replacement that is made in it, since their lengths multiply.
const maxEdited = 2048

// quoting tracks quotes and escapes along a line.
type quoting struct {
	escape, quote byte
	isEscaped     bool
}

// isBare takes the next byte, and reports whether it is neither quoted nor escaped, nor does either.
func (q *quoting) isBare(c byte) bool {
	switch {
	case q.isEscaped:
		q.isEscaped = false
	case c == q.escape && q.quote != '\'':
		q.isEscaped = true
	case q.quote != 0:
		if c == q.quote {
			q.quote = 0
		}
	case c == '"' || c == '\'':
		q.quote = c
	default:
		return true
	}
	return false
}

// splitWords splits at blanks outside quotes, and keeps the quotes.
func splitWords(text string, escape byte) (words []string) {
	quotes, start := quoting{escape: escape}, 0
	for i := range len(text) {
		if c := text[i]; quotes.isBare(c) && (c == ' ' || c == '\t' || c == '\n') {
			if start < i {
				words = append(words, text[start:i])
			}
			start = i + 1
		}
	}
	if start < len(text) {
		words = append(words, text[start:])
	}
	return words
}

// expander replaces variables and removes quotes, as Docker does outside RUN.
type expander struct {
	variables   *job.Store
	escape      byte
	keepsQuotes bool // as in a here-document
	at          *job.Link
	depth       int
}

func (e expander) expand(text string) job.Value {
	if e.depth > maxNesting {
		return job.Unknown(e.at)
	}
	var parts []job.Value
	var literal strings.Builder
	var quote byte
	for text != "" {
		c := text[0]
		text = text[1:]
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			literal.WriteByte(c)
		case quote == 0 && !e.keepsQuotes && (c == '"' || c == '\''):
			quote = c
		case c == e.escape && text != "" && e.escapes(text[0], quote):
			literal.WriteByte(text[0])
			text = text[1:]
		case c == '$':
			var value job.Value
			value, text = e.variable(text)
			parts = append(parts, job.Text(literal.String(), nil), value)
			literal.Reset()
		default:
			literal.WriteByte(c)
		}
	}
	return job.Join("", append(parts, job.Text(literal.String(), e.at))...)
}

func (e expander) escapes(next, quote byte) bool {
	if next == '$' || next == e.escape {
		return true
	}
	return !e.keepsQuotes && (quote == 0 || next == '"')
}

// variable reads what follows a dollar sign.
func (e expander) variable(text string) (value job.Value, rest string) {
	if !strings.HasPrefix(text, "{") {
		name, after := cutName(text)
		if name == "" {
			return job.Text("$", nil), text
		}
		return e.variables.Get(name), after
	}
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			open++
		case '}':
			open--
		}
		if open == 0 {
			name, operation := cutName(text[1:i])
			return e.modify(e.variables.Get(name), operation), text[i+1:]
		}
	}
	return job.Unknown(e.at), ""
}

func cutName(text string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, func(c rune) bool {
		return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	})
	return text[:len(text)-len(rest)], rest
}

// modify applies an operation such as ":-default" to a variable's value.
func (e expander) modify(value job.Value, operation string) job.Value {
	e.depth++
	isPresent := job.Is(value.IsSet, value)
	operation, hasColon := strings.CutPrefix(operation, ":")
	if hasColon {
		isPresent = job.Is(value.Text != "", value)
	}
	if operation == "" || operation[0] == '?' {
		return value
	}
	switch operation[0] {
	case '-':
		return job.Either(isPresent, value, e.expand(operation[1:]))
	case '+':
		return job.Either(isPresent, e.expand(operation[1:]), job.Text("", nil))
	}
	if !value.IsKnown() || len(value.Text)+len(operation) > maxEdited || hasColon ||
		strings.ContainsAny(operation, `$?\"'`) {
		return job.Unknown(e.at)
	}
	return value.With(edit(value.Text, operation))
}

// edit cuts or replaces a part of a text. Of the patterns with a star it knows those that cut at a separator.
func edit(text, operation string) string {
	kind, pattern := operation[0], operation[1:]
	pattern, isGreedy := strings.CutPrefix(pattern, string(kind))
	separator := strings.Trim(pattern, "*")
	first, last := strings.Index(text, separator), strings.LastIndex(text, separator)
	switch {
	case separator == "" || strings.Contains(separator, "*"):
	case kind == '/' && pattern == separator:
		old, replacement, _ := strings.Cut(pattern, "/")
		if isGreedy {
			return strings.ReplaceAll(text, old, replacement)
		}
		return strings.Replace(text, old, replacement, 1)
	case kind != '#' && kind != '%':
	case first < 0:
		return text
	case kind == '#' && pattern == separator:
		return strings.TrimPrefix(text, pattern)
	case kind == '%' && pattern == separator:
		return strings.TrimSuffix(text, pattern)
	case kind == '#' && pattern == "*"+separator && isGreedy:
		return text[last+len(separator):]
	case kind == '#' && pattern == "*"+separator:
		return text[first+len(separator):]
	case kind == '%' && pattern == separator+"*" && isGreedy:
		return text[:first]
	case kind == '%' && pattern == separator+"*":
		return text[:last]
	}
	return job.Hole
}
