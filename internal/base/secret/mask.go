package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
)

const hidden = "[hidden]"

// Masker hides credentials in what a build printed. The zero value knows them only by the text around them.
type Masker struct {
	values []string // Those of the environment, which are hidden wherever they stand.
}

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// assigned matches the value after an equals sign, in whatever quotes a shell or a build system put around it.
const assigned = `(?:['"]?\\*"([^"\n]*?)\\*"|'([^'\n]*)'|[\\'"]*([^\s'"]+))`

var (
	define = textmatch.Lazy(`(?:(?:^|[^\w-])-D ?|(?:^|\s)/D|--define-macro[ =])` +
		`(\w+)(?:\([^)\n]*\)|:[A-Z]+)?=` + assigned)
	assignment = textmatch.Lazy(`(?:\b([A-Z][A-Z0-9_]*)|--([a-z-]+))=` + assigned)
	parameter  = textmatch.Lazy(`[?&]([\w-]+)=([^\s&'"]+)`)
	header     = textmatch.Lazy(
		`(?i)\b(authorization|private-token|job-token|x-api-key): +(?:(?:bearer|basic|token) +)?([^\s'"]+)`,
	)
	// In a URL the password is hidden, or a long user name with no password, which is a token.
	userInfo = textmatch.Lazy(`://(?:[^\s/:@'"]*:([^\s/'"]+)|([^\s/:@'"]{12,}))@|/t/([a-z]{2}-[\w-]{16,})/`)
)

// NewMasker finds the secrets among NAME=VALUE pairs: whole values, and those in -D flags and URLs.
func NewMasker(environ []string) Masker {
	var m Masker
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		if isSecretVariable(name, value) {
			// A key of several lines may be printed indented, or only in part.
			for line := range strings.Lines(value) {
				m.add(strings.TrimSpace(line))
			}
		}
		// A plain word that some flag holds may also stand in ordinary output.
		isDistinct := func(name, value string) bool {
			return isSecretDefine(name, value) && (isSecretName(name) || hasDigit(value))
		}
		for _, s := range slices.Concat(valuesOf(define(), value, isDistinct), inURLs(value)) {
			m.add(value[s.start:s.end])
		}
	}
	return m
}

func (m *Masker) add(value string) {
	const shortest = 6
	if len(value) >= shortest && !slices.Contains(m.values, value) {
		m.values = append(m.values, value)
	}
}

// Mask hides the secrets in a text.
func (m Masker) Mask(text string) string { return m.Excerpt(text, 0, len(text)) }

// Excerpt returns text[start:end], masked. The rest of the text lets it know a secret that an end cuts in two.
func (m Masker) Excerpt(text string, start, end int) string {
	return without(text, span{start, end}, slices.Concat(
		m.known(text), inURLs(text), valuesOf(define(), text, isSecretDefine),
		valuesOf(assignment(), text, isNamedSecret), valuesOf(header(), text, isNamedSecret),
	))
}

// MaskCommand hides only what is surely secret, so that a command without secrets can still be run.
func (m Masker) MaskCommand(text string) string {
	secrets := slices.Concat(m.known(text), inURLs(text), valuesOf(define(), text, isNamedSecret))
	return without(text, span{0, len(text)}, secrets)
}

// Reach is how much text Excerpt needs on each side.
func (m Masker) Reach() int {
	reach := 8 << 10
	for _, value := range m.values {
		reach = max(reach, len(value))
	}
	return reach
}

func isNamedSecret(name, value string) bool { return isSecretName(name) && !isOrdinary(value) }

func (m Masker) known(text string) (spans []span) {
	for _, value := range m.values {
		for from := 0; ; {
			i := strings.Index(text[from:], value)
			if i < 0 {
				break
			}
			spans = append(spans, span{from + i, from + i + len(value)})
			from += i + len(value)
		}
	}
	return spans
}

func inURLs(text string) (spans []span) {
	if !strings.Contains(text, "://") {
		return nil
	}
	for _, match := range userInfo().FindAllStringSubmatchIndex(text, -1) {
		if s := groupsOf(match)[0]; text[s.start] != '$' {
			spans = append(spans, s)
		}
	}
	return append(spans, valuesOf(parameter(), text, isNamedSecret)...)
}

// valuesOf returns the values that isSecret picks. Each match of the pattern fills two groups, a name and a value.
func valuesOf(pattern *regexp.Regexp, text string, isSecret func(name, value string) bool) (spans []span) {
	// A harmless name can hold flags, as in -DCMAKE_CXX_FLAGS="-DKEY=...", so its value is searched in turn.
	const deepest = 3
	pending := []span{{0, len(text)}}
	for range deepest {
		var harmless []span
		for _, outer := range pending {
			part := text[outer.start:outer.end]
			for _, match := range pattern.FindAllStringSubmatchIndex(part, -1) {
				groups := groupsOf(match)
				name, value := groups[0], groups[1]
				found := span{outer.start + value.start, outer.start + value.end}
				if isSecret(part[name.start:name.end], part[value.start:value.end]) {
					spans = append(spans, found)
				} else {
					harmless = append(harmless, found)
				}
			}
		}
		pending = harmless
	}
	return spans
}

// groupsOf returns the groups that took part in a match.
func groupsOf(match []int) (groups []span) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			groups = append(groups, span{match[i], match[i+1]})
		}
	}
	return groups
}

// without returns the shown part of a text, with one mark for each stretch of secrets.
func without(text string, shown span, secrets []span) string {
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := shown.start
	for _, s := range secrets {
		if s.end <= done || s.start >= shown.end {
			continue
		}
		if s.start > done || out.Len() == 0 {
			out.WriteString(text[done:max(s.start, done)] + hidden)
		}
		done = min(s.end, shown.end)
	}
	return out.String() + text[done:shown.end]
}
