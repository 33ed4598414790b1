package inspect

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
)

// mark is a version that a binary holds as text, right after a fixed string.
type mark struct {
	names   []string // These are patterns for the file's name.
	before  string
	version string // This pattern is anchored at the end of before.
	highest bool   // The highest of all occurrences counts, not the first.
}

// longestMark is the most text that a mark's version pattern may need.
const longestMark = 160

func (m *mark) isIn(file string) bool {
	name := path.Base(file)
	return slices.ContainsFunc(m.names, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// scan streams a binary, and returns the version with the text that it was read from.
func (m *mark) scan(r io.Reader) (version string, evidence []byte, err error) {
	buffer, kept := make([]byte, 256<<10), 0
	for {
		n, err := io.ReadFull(r, buffer[kept:])
		isLast := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !isLast {
			return "", nil, err
		}
		window := buffer[:kept+n]
		for _, match := range m.findAll(window, isLast) {
			candidate := string(match[1])
			if version == "" || m.highest && leadingNumber(candidate) > leadingNumber(version) {
				version, evidence = candidate, append([]byte(m.before), match[0]...)
			}
		}
		if isLast || version != "" && !m.highest {
			return version, evidence, nil
		}
		kept = copy(buffer, window[len(window)-longestMark-len(m.before):])
	}
}

// findAll returns the matches in a window. One that its end may have cut is left for the next window.
func (m *mark) findAll(window []byte, isLast bool) (matches [][][]byte) {
	for {
		_, after, found := bytes.Cut(window, []byte(m.before))
		if !found || !isLast && len(after) < longestMark {
			return matches
		}
		if match := compiled(m.version).FindSubmatch(after[:min(longestMark, len(after))]); match != nil {
			matches = append(matches, match)
		}
		window = after
	}
}

// versionIn returns the version that a binary holds, or "".
func (in *inspector) versionIn(file string, m *mark) string {
	opened, err := in.Open(file)
	if err != nil {
		return ""
	}
	defer opened.Close()
	version, _, _ := m.scan(opened)
	return version
}
