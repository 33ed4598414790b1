package shell

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
)

// parameter expands $x and ${...}.
func (sh *shell) parameter(p *syntax.ParamExp, isQuoted bool) []piece {
	if p.Param == nil || p.Names != 0 {
		return []piece{{word: anyWords(nil), isQuoted: isQuoted}}
	}
	name := p.Param.Value
	if name == "@" || name == "*" {
		return sh.wholeList(p, sh.list(positional), name == "*", isQuoted)
	}
	if index, isWord := p.Index.(*syntax.Word); isWord && (index.Lit() == "@" || index.Lit() == "*") {
		return sh.wholeList(p, sh.list(name), index.Lit() == "*", isQuoted)
	}
	v := sh.element(name, p.Index)
	if p.Excl {
		v = sh.indirect(v)
	}
	switch {
	case p.Length && v.IsKnown():
		v = v.With(strconv.Itoa(utf8.RuneCountInString(v.Text)))
	case p.Length:
		v = job.Unknown(v.At)
	case p.Slice != nil:
		v = sh.substring(v, p.Slice)
	case isDefaulting(p):
		return sh.defaulted(p, v, expandedPiece(v, isQuoted), isQuoted)
	default:
		v = sh.editor(p)(v)
	}
	return expandedPiece(v, isQuoted)
}

func (sh *shell) element(name string, index syntax.ArithmExpr) job.Value {
	if index == nil {
		return sh.get(name)
	}
	l := sh.list(name)
	key := sh.key(l, index)
	i := l.find(key.Text)
	isOpen := len(l.items) > 0 && l.items[len(l.items)-1].isMany
	if !key.IsKnown() || i < 0 && (isOpen || strings.HasPrefix(key.Text, "-")) {
		return job.Unknown(key.At)
	}
	return l.at(i).Assuming(key.Assumed || l.isGuess && strings.HasPrefix(key.Text, "-"))
}

func (sh *shell) indirect(name job.Value) job.Value {
	if _, err := strconv.Atoi(name.Text); err != nil && !syntax.ValidName(name.Text) {
		return job.Unknown(name.At)
	}
	return sh.get(name.Text).Assuming(name.Assumed)
}

// editor returns what an expansion such as ${x%.*} does to each value.
func (sh *shell) editor(p *syntax.ParamExp) func(job.Value) job.Value {
	if p.Repl != nil {
		r := sh.replacement(p.Repl)
		return func(v job.Value) job.Value { return sh.replace(v, r) }
	}
	if p.Exp == nil {
		return func(v job.Value) job.Value { return v }
	}
	wanted := sh.pattern(p.Exp.Word)
	return func(v job.Value) job.Value {
		switch p.Exp.Op {
		case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
			return sh.trim(v, wanted, p.Exp.Op)
		}
		if wanted.Text != "" {
			return job.Unknown(v.At)
		}
		_, first := utf8.DecodeRuneInString(v.Text)
		switch p.Exp.Op {
		case syntax.UpperAll:
			return v.With(strings.ToUpper(v.Text))
		case syntax.LowerAll:
			return v.With(strings.ToLower(v.Text))
		case syntax.UpperFirst:
			return v.With(strings.ToUpper(v.Text[:first]) + v.Text[first:])
		case syntax.LowerFirst:
			return v.With(strings.ToLower(v.Text[:first]) + v.Text[first:])
		}
		return job.Unknown(v.At)
	}
}

// bounds returns the range that ${x:offset:length} takes of so many items, and how surely.
func (sh *shell) bounds(s *syntax.Slice, count int) (start, end int, sure job.Truth) {
	offset, length := job.Text("0", nil), job.Text(strconv.Itoa(count), nil)
	if s.Offset != nil {
		offset = sh.arithmetic(s.Offset)
	}
	if s.Length != nil {
		length = sh.arithmetic(s.Length)
	}
	start, _ = strconv.Atoi(offset.Text)
	end, _ = strconv.Atoi(length.Text)
	if start < 0 {
		start += count
	}
	if start < 0 || start > count {
		return 0, 0, job.Is(true, offset, length)
	}
	if end < 0 {
		return start, max(start, count+end), job.Is(true, offset, length)
	}
	return start, start + min(end, count-start), job.Is(true, offset, length)
}

func (sh *shell) substring(v job.Value, s *syntax.Slice) job.Value {
	letters := []rune(v.Text)
	start, end, sure := sh.bounds(s, len(letters))
	if sure == job.Maybe || !v.IsKnown() {
		return job.Unknown(v.At)
	}
	return v.With(string(letters[start:end])).Assuming(sure != job.Yes)
}

func isDefaulting(p *syntax.ParamExp) bool {
	return p.Exp != nil && strings.ContainsAny(p.Exp.Op.String(), "-+=?")
}

func isNotEmpty(v job.Value) job.Truth {
	if known := strings.ReplaceAll(v.Text, job.Hole, ""); known != "" {
		return job.Is(true, v.With(known))
	}
	return job.Is(false, v)
}

// defaulted expands ${x:-d}, ${x:=d}, ${x:+d} and ${x:?}, with or without the colon. plain is what $x gives.
func (sh *shell) defaulted(p *syntax.ParamExp, v job.Value, plain []piece, isQuoted bool) []piece {
	op, needsText := strings.CutPrefix(p.Exp.Op.String(), ":")
	isGiven := isNotEmpty(v)
	if !needsText {
		isGiven = isGiven.Or(job.Is(v.IsSet, v))
	}
	usesWord := isGiven.Not()
	switch {
	case op == "?" && isGiven < job.Maybe:
		return expandedPiece(job.Unknown(v.At), isQuoted)
	case op == "?":
		return plain
	case op == "+" && len(plain) > 0:
		usesWord, plain = isGiven, expandedPiece(job.Text("", nil), isQuoted)
	case op == "+":
		usesWord = isGiven
	}
	var given []piece
	sh.branch(usesWord, func() result {
		given = sh.defaultWord(p, op == "=", isQuoted)
		return success
	}, always(success))
	if usesWord == job.Maybe {
		return expandedPiece(job.Unknown(v.At), isQuoted)
	}
	if usesWord < job.Maybe {
		given = plain
	}
	for i := range given {
		given[i].Assumed = given[i].Assumed || !usesWord.IsCertain()
	}
	return given
}

func (sh *shell) defaultWord(p *syntax.ParamExp, assigns, isQuoted bool) []piece {
	pieces := expandedPiece(job.Text("", nil), isQuoted)
	if p.Exp.Word != nil && isQuoted {
		pieces = append(pieces, sh.pieces(p.Exp.Word.Parts, true)...)
	} else {
		pieces = append(pieces, sh.wordPieces(p.Exp.Word)...)
	}
	for i := range pieces {
		pieces[i].isExpanded = true
	}
	if !assigns {
		return pieces
	}
	name := p.Param.Value
	v := setAt(name, joinPieces(pieces), sh.link(p, ""))
	if p.Index != nil {
		sh.setList(name, sh.list(name).with(sh.key(sh.list(name), p.Index), v))
	} else {
		sh.set(name, v)
	}
	return expandedPiece(v, isQuoted)
}

// wholeList expands $@, $*, ${a[@]} and ${a[*]}.
func (sh *shell) wholeList(p *syntax.ParamExp, l list, isJoined, isQuoted bool) []piece {
	if p.Length {
		return expandedPiece(l.count(), isQuoted)
	}
	l = sh.selected(p, l)
	if isDefaulting(p) {
		v := job.Join(" ", l.values()...).Assuming(l.isGuess)
		v.IsSet = len(l.items) > 0
		return sh.defaulted(p, v, sh.listPieces(l, isJoined, isQuoted), isQuoted)
	}
	edit, edited := sh.editor(p), list{isGuess: l.isGuess, hasGap: l.hasGap}
	for _, w := range l.items {
		w.Value = edit(w.Value)
		edited.items = append(edited.items, w)
	}
	return sh.listPieces(edited, isJoined, isQuoted)
}

// selected returns the keys or the slice of a list, if the expansion asks for them.
func (sh *shell) selected(p *syntax.ParamExp, l list) list {
	if p.Excl {
		keys := list{isAssociative: l.isAssociative, isGuess: l.isGuess}
		for i, w := range l.items {
			if !w.isMany {
				w.Value = job.Text(l.key(i), nil).Assuming(w.isShifted)
			}
			keys.items = append(keys.items, w)
		}
		l = keys
	}
	if l.isAssociative && len(l.items) > 1 { // Its order is that of bash's hash table.
		l = l.guessed()
	}
	if p.Slice == nil {
		return l
	}
	if p.Index == nil {
		l.items = append([]word{{Value: sh.name}}, l.items...)
	}
	start, end, sure := sh.bounds(p.Slice, len(l.items))
	if sure == job.Maybe || l.keys != nil {
		return listOf([]job.Value{job.Unknown(nil)})
	}
	l.items = l.items[start:end]
	if sure != job.Yes || l.isGuess {
		return l.guessed()
	}
	return l
}

func (sh *shell) listPieces(l list, isJoined, isQuoted bool) (pieces []piece) {
	if isJoined && isQuoted {
		ifs := sh.separators()
		_, size := utf8.DecodeRuneInString(ifs.Text)
		return expandedPiece(job.Join(ifs.Text[:size], l.values()...).Assuming(l.isGuess || ifs.Assumed), true)
	}
	for i, w := range l.items {
		pieces = append(pieces, piece{word: w, isQuoted: isQuoted, isExpanded: true, startsWord: i > 0})
	}
	if l.isGuess {
		pieces = append(pieces, piece{isEnd: true, hasGap: l.hasGap || len(l.items) == 0})
	}
	return pieces
}
