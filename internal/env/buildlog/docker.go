package buildlog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
)

// IsDockerLog reports whether text begins as Docker's json-file driver writes a log, with one object for each line.
func IsDockerLog(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimLeft(head, "\x00 \r\n"), []byte("\n"))
	if bytes.HasPrefix(first, []byte(`{"log":"`)) {
		return true
	}
	_, ok := dockerText(first)
	return ok
}

// dockerText returns what a container printed, with its line end if it had one.
func dockerText(line []byte) (text string, ok bool) {
	var entry struct{ Log *string }
	if json.Unmarshal(bytes.Trim(line, "\x00\n"), &entry) != nil || entry.Log == nil {
		return "", false
	}
	return *entry.Log, true
}

// dockerReader decodes such a log. A line that is not an entry, such as a last one that was cut, passes as it is.
type dockerReader struct {
	lines   *bufio.Reader
	pending []byte
	err     error
}

func (d *dockerReader) Read(p []byte) (int, error) {
	for len(d.pending) == 0 {
		if d.err != nil {
			return 0, d.err
		}
		d.pending, d.err = d.lines.ReadSlice('\n')
		if errors.Is(d.err, bufio.ErrBufferFull) {
			d.err = nil
		}
		if text, ok := dockerText(d.pending); ok {
			d.pending = []byte(text)
		}
	}
	n := copy(p, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}
