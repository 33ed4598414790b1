package buildlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/envprobe/envprobe/internal/base/textfile"
)

var logLimit = textfile.Limit{What: "a log", Bytes: 2 << 30}

var errBinary = errors.New("a binary file, not a log, a snapshot or an image archive")

// checkSize refuses a file that is past the limit, without reading it.
func (s Source) checkSize() error {
	if s.Stream.KnownSize() > logLimit.Bytes {
		return logLimit.Exceeded(s.Name)
	}
	return nil
}

// scanSpace is shared by the files of an archive, so that they have one buffer and one limit.
type scanSpace struct {
	buffer []byte
	total  int64
}

// How much text a recogniser may see on each side of its trigger.
const lookBehind, lookAhead = 512, 8 << 10

// place is where a trigger was found. It is valid only during its handler.
type place struct {
	member string
	text   []byte
	at     int   // in text
	base   int64 // of text in the log
	cursor int   // up to where lines are counted
	line   int
	start  int64 // of that line in the log
}

func (p *place) offset() int64 { return p.base + int64(p.at) }

func (p *place) countTo(end int) {
	passed := p.text[p.cursor:end]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		p.line, p.start = p.line+bytes.Count(passed, []byte{'\n'}), p.base+int64(p.cursor+last+1)
	}
	p.cursor = end
}

// position counts columns in bytes, without colour codes.
func (p *place) position() position {
	p.countTo(p.at)
	return position{p.member, p.line, p.offset() - p.start + 1}
}

type position struct {
	member string // of an archive
	line   int
	column int64
}

func (p position) String() string {
	if p.member != "" {
		return fmt.Sprintf("%s, line %d, column %d", p.member, p.line, p.column)
	}
	return fmt.Sprintf("line %d, column %d", p.line, p.column)
}

// before returns the text from the start of the line, or at most n bytes of it.
func (p *place) before(n int) []byte {
	text := p.text[max(p.at-n, 0):p.at]
	text = text[bytes.LastIndexAny(text, "\r\n")+1:]
	for i := len(text) - 1; i >= 0; i-- {
		if text[i] == 'T' {
			if _, end := stampAround(text, i); end > 0 {
				return text[end:]
			}
		}
	}
	return text
}

// rest returns the text to the end of the line, or at most n bytes of it.
// Where line breaks were lost, the next timestamp ends a line.
func (p *place) rest(n int) []byte {
	text := p.ahead(n)
	for i, c := range text {
		switch c {
		case '\n', '\r':
			return text[:i]
		case 'T':
			if start, end := stampAround(text, i); end > 0 {
				return text[:start]
			}
		}
	}
	return text
}

func (p *place) ahead(n int) []byte { return p.text[p.at:min(p.at+n, len(p.text))] }

// stampAround returns the bounds of the ISO timestamp whose T is at i, or zeros.
func stampAround(text []byte, i int) (start, end int) {
	const shape = "0000-00-00T00:00"
	start = i - 10
	if start < 0 || start+len(shape) > len(text) {
		return 0, 0
	}
	for n := range len(shape) {
		if c := text[start+n]; c != shape[n] && (shape[n] != '0' || c < '0' || c > '9') {
			return 0, 0
		}
	}
	for end = start + len(shape); end < len(text) && bytes.IndexByte([]byte("0123456789:.Z]"), text[end]) >= 0; {
		end++
	}
	return start, min(end+1, len(text))
}

// scan streams a log through the finder's handlers, in constant memory.
func (f *finder) scan(name, member string, r io.Reader) error {
	const block = 1 << 20
	if f.buffer == nil {
		f.buffer = make([]byte, 0, lookBehind+lookAhead+block)
	}
	buffer, p := f.buffer, &place{member: member, line: 1}
	var found []occurrence
	for from, clean := 0, 0; ; {
		n, err := fill(r, buffer[len(buffer):cap(buffer)])
		isLast := errors.Is(err, io.EOF)
		f.total += int64(n)
		if f.total > logLimit.Bytes {
			return logLimit.Exceeded(name)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("%s: the compressed data is truncated", name)
		}
		if err != nil && !isLast {
			return textfile.Named(name, err)
		}
		if len(buffer) == 0 && isBinary(buffer[:n]) {
			return textfile.Named(name, errBinary)
		}
		buffer = withoutPadding(buffer[:len(buffer)+n], len(buffer))
		buffer = withPlainSpaces(buffer[:clean+len(WithoutTerminalCodes(buffer[clean:]))], clean)
		to := len(buffer)
		if !isLast {
			to = max(to-lookAhead, from)
		}
		p.text, found = buffer, f.find(found[:0], buffer, from, to)
		for _, o := range found {
			p.at = o.at
			f.triggers[o.trigger].handle(p)
		}
		if isLast {
			return nil
		}
		p.countTo(to)
		dropped := max(to-lookBehind, 0)
		buffer = buffer[:copy(buffer, buffer[dropped:])]
		p.base, p.cursor, from = p.base+int64(dropped), to-dropped, to-dropped
		clean = max(len(buffer)-longestCode, from) // a code may be cut in two
	}
}

// fill is io.ReadFull, except that it tells the end of the data from data that ends too early.
func fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}
