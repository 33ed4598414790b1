package buildlog

import (
	"bufio"
	"errors"
	"io"

	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/base/unpack"
)

// decoded returns a log's text as UTF-8, and out of Docker's JSON.
func decoded(stream *unpack.Stream) io.Reader {
	const longestEntry = 128 << 10 // Docker splits a line at 16 KiB, and an escape takes six bytes.
	text := bufio.NewReaderSize(textfile.UTF8(stream.Reader), longestEntry)
	head, err := text.Peek(longestEntry)
	var rest io.Reader = text
	if err != nil && !errors.Is(err, io.EOF) {
		rest = io.MultiReader(text, failing{err}) // Peek has taken the error, which a decoder may not repeat.
	}
	if IsDockerLog(head) {
		return &dockerReader{lines: bufio.NewReaderSize(rest, longestEntry)}
	}
	return rest
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }
