package doc

import (
	"bytes"
	"unicode/utf8"
)

// locator turns byte offsets into positions. Offsets mostly rise, so it
// continues from the last one and a whole file costs one pass.
type locator struct {
	source []byte
	offset int
	pos    Pos
}

func newLocator(file string, source []byte) *locator {
	return &locator{source: source, pos: Pos{File: file, Line: 1, Column: 1}}
}

func (l *locator) at(offset int) Pos {
	offset = min(offset, len(l.source))
	if offset < l.offset {
		l.offset, l.pos.Line, l.pos.Column = 0, 1, 1
	}
	skipped := l.source[l.offset:offset]
	if last := bytes.LastIndexByte(skipped, '\n'); last >= 0 {
		l.pos.Line += bytes.Count(skipped, []byte{'\n'})
		l.pos.Column, skipped = 1, skipped[last+1:]
	}
	l.pos.Column += utf8.RuneCount(skipped)
	l.offset = offset
	return l.pos
}

// At returns the position of a byte offset.
func At(file string, source []byte, offset int) Pos { return newLocator(file, source).at(offset) }
