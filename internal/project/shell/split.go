package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/envprobe/envprobe/internal/project/job"
)

// splitter makes words of expanded pieces.
type splitter struct {
	sh      *shell
	words   list
	current []piece
	// followsSpace is true if white space ended the last word, so that a separator such as a comma ends no other.
	followsSpace bool
	// isGuess is true if what the current word began with was assumed.
	isGuess bool
}

func (sh *shell) separators() job.Value {
	ifs := sh.lookUp("IFS")
	if !ifs.IsSet {
		return ifs.With(" \t\n")
	}
	if ifs.Text == " \t\n" && sh.own.Doubted() != nil { // What was not read hardly leaves IFS changed.
		ifs.Assumed = false
	}
	return ifs
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }

func (s *splitter) split(pieces []piece) {
	before := len(s.words.items)
	s.followsSpace, s.isGuess = false, false
	for _, p := range pieces {
		if p.startsWord {
			s.endWord()
		}
		switch {
		case p.isEnd:
			s.isGuess = s.isGuess || p.hasGap
			s.words.hasGap = s.words.hasGap || p.hasGap
		case p.isExpanded && !p.isQuoted:
			s.splitExpanded(p)
		case p.isQuoted || p.Text != "":
			s.current = append(s.current, p)
		}
	}
	s.endWord()
	if s.isGuess && len(s.words.items) == before {
		s.words.hasGap = true
	}
	s.words.isGuess = s.words.isGuess || s.isGuess || slices.ContainsFunc(pieces, func(p piece) bool { return p.isEnd })
}

func (s *splitter) splitExpanded(p piece) {
	ifs := s.sh.separators()
	if !ifs.IsKnown() {
		p.Text = job.Hole
	}
	p.Assumed = p.Assumed || ifs.Assumed
	s.isGuess = s.isGuess || p.Assumed
	text, start := p.Text, 0
	keep := func(end int) {
		if end > start {
			p.Text = text[start:end]
			s.current, s.followsSpace = append(s.current, p), false
		}
	}
	for i, r := range text {
		if !strings.ContainsRune(ifs.Text, r) || string(r) == job.Hole {
			continue
		}
		keep(i)
		start = i + len(string(r))
		if !isSpace(r) && len(s.current) == 0 && !s.followsSpace {
			s.current = append(s.current, literalPiece("", true))
		}
		s.followsSpace = isSpace(r) && (s.followsSpace || len(s.current) > 0)
		s.endWord()
	}
	keep(len(text))
}

func (s *splitter) endWord() {
	if len(s.current) == 0 {
		return
	}
	w, isPattern := word{isShifted: s.isGuess}, false
	for i, p := range s.current {
		s.current[i].startsWord = false
		w.isMany = w.isMany || p.isMany || !p.isQuoted && !p.IsKnown()
		w.isShifted = w.isShifted || p.isShifted
		isPattern = isPattern || !p.isQuoted && strings.ContainsAny(p.Text, "*?[")
	}
	w.Value = joinPieces(s.current).Assuming(s.isGuess)
	if isPattern && s.sh.option(noglob) != job.Yes && pattern.HasMeta(patternOf(s.current).Text, 0) {
		s.words.addAll(s.sh.glob(w, patternOf(s.current)))
	} else {
		s.words.add(w)
	}
	s.current = s.current[:0]
}

// glob matches a pattern against the repository. The job may have made more files, so the length is a guess.
func (sh *shell) glob(w word, wanted job.Value) (found list) {
	isFlag := strings.HasPrefix(w.Text, "-") || strings.Contains(w.Text, "=")
	if isFlag || !w.IsKnown() { // No file has such a name.
		found.add(w)
		return found
	}
	folder := wanted.Text[:strings.LastIndex(wanted.Text[:strings.IndexAny(wanted.Text, "*?[")], "/")+1]
	rest := wanted.Text[len(folder):]
	folder = unescape(folder, `*?[]\()|+@!`)
	if inside, ok := sh.InRepository(w.With(folder + ".")); ok {
		if sh.option("globstar") == job.No {
			rest = strings.ReplaceAll(rest, "**", "*")
		}
		for _, file := range sh.Repository.Glob(path.Join(inside, rest)) {
			name := strings.TrimPrefix(file, inside+"/")
			isHidden := strings.HasPrefix(path.Base(name), ".") && !strings.HasPrefix(path.Base(rest), ".")
			if isHidden || strings.HasSuffix(rest, "/") && !sh.Repository.IsDir(file) {
				continue
			}
			if strings.HasSuffix(rest, "/") {
				name += "/"
			}
			found.add(word{Value: w.With(folder + name), isShifted: w.isShifted})
		}
	}
	if len(found.items) == 0 { // Either a run finds files, or the program gets the pattern, as apt-get may.
		found.add(word{Value: w.Assuming(true), isMany: true})
	}
	found.isGuess = true
	return found
}
