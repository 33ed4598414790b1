package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/shell/texttool"
)

// piece is a part of a word after expansion, and before it is split.
type piece struct {
	word
	isQuoted   bool
	isExpanded bool // Unless it is quoted, IFS splits it.
	startsWord bool // It is a later element of "$@" or of an array.
	// isEnd marks no text, but the end of a list whose length is a guess.
	isEnd, hasGap bool
}

func literalPiece(text string, isQuoted bool) piece {
	return piece{word: word{Value: job.Text(text, nil)}, isQuoted: isQuoted}
}

func expandedPiece(v job.Value, isQuoted bool) []piece {
	return []piece{{word: word{Value: v}, isQuoted: isQuoted, isExpanded: true}}
}

func (sh *shell) pieces(parts []syntax.WordPart, isQuoted bool) (pieces []piece) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			pieces = append(pieces, literalPieces(p.Value, isQuoted)...)
		case *syntax.SglQuoted:
			pieces = append(pieces, singleQuoted(p, isQuoted))
		case *syntax.DblQuoted:
			if len(p.Parts) == 0 {
				pieces = append(pieces, literalPiece("", true))
			}
			pieces = append(pieces, sh.pieces(p.Parts, true)...)
		case *syntax.ParamExp:
			pieces = append(pieces, sh.parameter(p, isQuoted)...)
		case *syntax.CmdSubst:
			printed := sh.captured(p.Stmts)
			pieces = append(pieces, expandedPiece(printed.With(strings.TrimRight(printed.Text, "\n")), isQuoted)...)
		case *syntax.ArithmExp:
			pieces = append(pieces, expandedPiece(sh.arithmetic(p.X), true)...)
		case *syntax.ProcSubst:
			pieces = append(pieces, expandedPiece(sh.processSubstitution(p), true)...)
		case *syntax.ExtGlob:
			pieces = append(pieces, literalPiece(p.Op.String()+p.Pattern.Value+")", isQuoted))
		default:
			pieces = append(pieces, literalPiece(job.Hole, isQuoted))
		}
	}
	return pieces
}

func singleQuoted(p *syntax.SglQuoted, isInDoubleQuotes bool) piece {
	switch {
	case p.Dollar:
		return literalPiece(texttool.Unescape(strings.ReplaceAll(p.Value, `\'`, "'")), true)
	case isInDoubleQuotes: // In "${x:-'a'}" the single quotes are text.
		return literalPiece("'"+p.Value+"'", true)
	}
	return literalPiece(p.Value, true)
}

func literalPieces(text string, isQuoted bool) (pieces []piece) {
	if isQuoted {
		return []piece{literalPiece(unescape(text, "$`\"\\"), true)}
	}
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 || i == len(text)-1 {
			return append(pieces, literalPiece(text, false))
		}
		pieces = append(pieces, literalPiece(text[:i], false), literalPiece(text[i+1:i+2], true))
		text = text[i+2:]
	}
}

// unescape drops the backslashes before the given characters.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func joinPieces(pieces []piece) job.Value {
	values := make([]job.Value, 0, len(pieces))
	for _, p := range pieces {
		if p.startsWord {
			values = append(values, job.Text(" ", nil))
		}
		values = append(values, p.Assuming(p.isEnd))
	}
	return job.Join("", values...)
}

// wordPieces expands a word, with the home folder for a tilde at its start.
func (sh *shell) wordPieces(w *syntax.Word) []piece {
	if w == nil || len(w.Parts) == 0 {
		return nil
	}
	pieces := sh.pieces(w.Parts, false)
	first, isLiteral := w.Parts[0].(*syntax.Lit)
	if isLiteral && (first.Value == "~" && len(w.Parts) == 1 || strings.HasPrefix(first.Value, "~/")) {
		pieces[0].Text = pieces[0].Text[1:]
		return append(expandedPiece(sh.home(), true), pieces...)
	}
	return pieces
}

func (sh *shell) home() job.Value {
	if home := sh.get("HOME"); home.IsSet {
		return home
	}
	return job.Unknown(nil)
}

// expand returns a word's text, without splitting it.
func (sh *shell) expand(w *syntax.Word) job.Value { return joinPieces(sh.wordPieces(w)) }

// assignedText is like expand, and also expands a tilde after a colon.
func (sh *shell) assignedText(w *syntax.Word) job.Value {
	pieces := sh.wordPieces(w)
	for i, p := range pieces {
		if !p.isQuoted && !p.isExpanded && strings.Contains(p.Text, ":~/") {
			home := sh.home()
			pieces[i].Value = home.With(strings.ReplaceAll(p.Text, ":~/", ":"+home.Text+"/"))
		}
	}
	return joinPieces(pieces)
}

// fields expands words as the arguments of a command.
func (sh *shell) fields(words ...*syntax.Word) list {
	s := splitter{sh: sh}
	for _, w := range words {
		for _, alternative := range withBracesExpanded(w) {
			s.split(sh.wordPieces(alternative))
		}
	}
	return s.words
}

func withBracesExpanded(w *syntax.Word) []*syntax.Word {
	if w == nil {
		return nil
	}
	hasBrace := slices.ContainsFunc(w.Parts, func(part syntax.WordPart) bool {
		literal, isLiteral := part.(*syntax.Lit)
		return isLiteral && strings.Contains(literal.Value, "{")
	})
	if !hasBrace {
		return []*syntax.Word{w}
	}
	split := &syntax.Word{Parts: slices.Clone(w.Parts)} // The parsed script is shared, and must not change.
	syntax.SplitBraces(split)
	var words []*syntax.Word
	for _, parts := range alternatives(split.Parts) {
		words = append(words, &syntax.Word{Parts: parts})
	}
	return words
}

func textAlternative(text string) []syntax.WordPart {
	return []syntax.WordPart{&syntax.Lit{Value: text}}
}

func alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	all := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, isBrace := part.(*syntax.BraceExp); isBrace {
			choices = braceChoices(brace)
		}
		if len(all)*len(choices) > maxWords {
			return [][]syntax.WordPart{textAlternative(job.Hole)}
		}
		var longer [][]syntax.WordPart
		for _, start := range all {
			for _, choice := range choices {
				longer = append(longer, slices.Concat(start, choice))
			}
		}
		all = longer
	}
	return all
}

func braceChoices(brace *syntax.BraceExp) (choices [][]syntax.WordPart) {
	if !brace.Sequence {
		for _, element := range brace.Elems {
			choices = append(choices, alternatives(element.Parts)...)
		}
		return choices
	}
	numbers, width := []int{0, 0, 1}, 0
	for i, element := range brace.Elems[:min(len(brace.Elems), 3)] {
		n, err := strconv.ParseInt(element.Lit(), 10, 32)
		if err != nil || n < 0 {
			return [][]syntax.WordPart{textAlternative(job.Hole)}
		}
		numbers[i] = int(n)
		if i < 2 && n > 0 && element.Lit()[0] == '0' || element.Lit() == "00" {
			width = max(len(brace.Elems[0].Lit()), len(brace.Elems[1].Lit()))
		}
	}
	first, last, step := numbers[0], numbers[1], max(numbers[2], 1)
	if last < first {
		step = -step
	}
	for i := range min((last-first)/step, maxWords) + 1 {
		choices = append(choices, textAlternative(fmt.Sprintf("%0*d", width, first+i*step)))
	}
	return choices
}
