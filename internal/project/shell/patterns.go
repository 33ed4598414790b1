package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
)

func (sh *shell) pattern(w *syntax.Word) job.Value { return patternOf(sh.wordPieces(w)) }

func patternOf(pieces []piece) job.Value {
	return joinQuoting(pieces, func(text string) string {
		return strings.NewReplacer("(", `\(`, "|", `\|`).Replace(pattern.QuoteMeta(text, 0))
	})
}

func joinQuoting(pieces []piece, quote func(string) string) job.Value {
	pieces = slices.Clone(pieces)
	for i, p := range pieces {
		if p.isQuoted && strings.ContainsAny(p.Text, `\.+*?()|[]{}^$`) {
			pieces[i].Text = quote(p.Text)
		}
	}
	return joinPieces(pieces)
}

// matcher returns the expression that matches all of a text as the pattern does, or nil.
func (sh *shell) matcher(wanted job.Value) *regexp.Regexp {
	if !wanted.IsKnown() {
		return nil
	}
	compiled, _ := job.Remember(sh.Repository, "shell pattern", wanted.Text, func() (*regexp.Regexp, error) {
		expression, err := pattern.Regexp(wanted.Text, pattern.EntireString|pattern.ExtendedOperators)
		if err != nil {
			return nil, err
		}
		return regexp.Compile(expression)
	})
	return compiled
}

func (sh *shell) matches(subject, wanted job.Value) job.Truth {
	if wanted.Text == "*" {
		return job.Is(true, wanted)
	}
	if sh.option("nocasematch") != job.No {
		subject = subject.With(strings.ToLower(subject.Text)).Assuming(sh.option("nocasematch") != job.Yes)
		wanted = wanted.With(strings.ToLower(wanted.Text))
	}
	matcher := sh.matcher(wanted)
	if matcher == nil {
		return job.Maybe
	}
	if start, _, hasHole := strings.Cut(subject.Text, job.Hole); hasHole {
		return matchesStart(subject.With(start), wanted)
	}
	return job.Is(matcher.MatchString(subject.Text), subject, wanted)
}

// matchesStart decides what the known start of a text can, so that --flag=<hole> finds its case.
func matchesStart(start, wanted job.Value) job.Truth {
	start.Text = strings.TrimSuffix(start.Text, " ") // A merged list of flags may end before the space.
	fixed := wanted.Text
	if i := strings.IndexAny(fixed, `*?[\(+@!`); i >= 0 {
		fixed = fixed[:i]
	}
	switch {
	case !strings.HasPrefix(start.Text, fixed) && !strings.HasPrefix(fixed, start.Text):
		return job.Is(false, start, wanted)
	case strings.HasPrefix(start.Text, fixed) && wanted.Text == fixed+"*":
		return job.Is(true, start, wanted)
	}
	return job.Maybe
}

// maxSearched is the longest text in which a pattern with wildcards is sought, which takes cubic time.
const maxSearched = 512

// finder tells whether a text matches a pattern as a whole. It is nil where that cannot be told.
func (sh *shell) finder(v, wanted job.Value) func(string) bool {
	matcher := sh.matcher(wanted)
	if matcher == nil || !v.IsKnown() || len(v.Text) > maxSearched {
		return nil
	}
	return matcher.MatchString
}

func isFixed(wanted job.Value) bool {
	return wanted.IsKnown() && !strings.ContainsAny(wanted.Text, `*?[\(`)
}

// trim does ${x#p}, ${x##p}, ${x%p} and ${x%%p}.
func (sh *shell) trim(v, wanted job.Value, op syntax.ParExpOperator) job.Value {
	v = v.Assuming(wanted.Assumed)
	isPrefix := op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix
	if isPrefix && isFixed(wanted) && strings.HasPrefix(v.Text, wanted.Text) {
		return v.With(v.Text[len(wanted.Text):])
	}
	matches := sh.finder(v, wanted)
	if matches == nil {
		return job.Unknown(v.At)
	}
	for step := range len(v.Text) + 1 {
		cut := step
		if op == syntax.RemLargePrefix || op == syntax.RemSmallSuffix {
			cut = len(v.Text) - step
		}
		if isPrefix && matches(v.Text[:cut]) {
			return v.With(v.Text[cut:])
		}
		if !isPrefix && matches(v.Text[cut:]) {
			return v.With(v.Text[:cut])
		}
	}
	return v
}

// replacement is the p and r of ${x/p/r}.
type replacement struct {
	wanted, with        job.Value
	all, atStart, atEnd bool
}

func (sh *shell) replacement(r *syntax.Replace) replacement {
	pieces := sh.wordPieces(r.Orig)
	made := replacement{all: r.All}
	if len(pieces) > 0 && !pieces[0].isQuoted && !r.All {
		pieces[0].Text, made.atStart = strings.CutPrefix(pieces[0].Text, "#")
		if !made.atStart {
			pieces[0].Text, made.atEnd = strings.CutPrefix(pieces[0].Text, "%")
		}
	}
	made.wanted, made.with = patternOf(pieces), sh.expand(r.With)
	if strings.Contains(made.with.Text, "&") { // Its meaning depends on the version of bash.
		made.with = job.Unknown(nil)
	}
	return made
}

func (sh *shell) replace(v job.Value, r replacement) job.Value {
	v = v.Assuming(r.wanted.Assumed || r.with.Assumed)
	matches := sh.finder(v, r.wanted)
	if matches == nil || len(r.with.Text) > maxSearched {
		return job.Unknown(v.At)
	}
	if !v.IsSet {
		return v
	}
	if v.Text == "" && matches("") && (r.wanted.Text != "" || r.atStart || r.atEnd) {
		return v.With(r.with.Text)
	}
	var done strings.Builder
	for start := 0; start <= len(v.Text); {
		end := r.longestMatch(v.Text, start, matches)
		switch {
		case end >= 0 && !r.all:
			return v.With(done.String() + r.with.Text + v.Text[end:])
		case end >= 0:
			done.WriteString(r.with.Text)
			start = end
		default:
			done.WriteString(v.Text[start:min(start+1, len(v.Text))])
			start++
		}
	}
	return v.With(done.String())
}

// longestMatch returns the end of the match at start, or -1.
func (r replacement) longestMatch(text string, start int, matches func(string) bool) int {
	if r.atStart && start > 0 {
		return -1
	}
	shortest, longest := start+1, len(text)
	switch {
	case r.atEnd:
		shortest = len(text)
	case r.atStart:
		shortest = 0
	case isFixed(r.wanted):
		longest = min(longest, start+len(r.wanted.Text))
	}
	for end := longest; end >= shortest; end-- {
		if matches(text[start:end]) {
			return end
		}
	}
	return -1
}
