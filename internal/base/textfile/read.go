// Package textfile reads text as people save it, and writes files atomically.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limit is the most that a kind of file may hold.
type Limit struct {
	What  string // "a matrix file"
	Bytes int64
}

// Exceeded returns the error for a file past the limit.
func (l Limit) Exceeded(name string) error {
	size := fmt.Sprintf("%d MiB", l.Bytes>>20)
	if l.Bytes >= 1<<30 {
		size = fmt.Sprintf("%d GiB", l.Bytes>>30)
	}
	return fmt.Errorf("%s: larger than %s, the limit for %s", name, size, l.What)
}

// Check refuses a file that is past the limit, without reading it. Any other source passes.
func (l Limit) Check(name string, source io.Reader) error {
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > l.Bytes {
			return l.Exceeded(name)
		}
	}
	return nil
}

// ReadFile is Read for a path.
func ReadFile(path string, limit Limit) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Named(path, err)
	}
	defer file.Close()
	if err := limit.Check(path, file); err != nil {
		return nil, err
	}
	return Read(path, file, limit)
}

// Read returns the whole text as UTF-8 with LF line ends.
func Read(name string, r io.Reader, limit Limit) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(UTF8(bufio.NewReader(r)), limit.Bytes+1))
	switch {
	case err != nil:
		return nil, Named(name, err)
	case int64(len(text)) > limit.Bytes:
		return nil, limit.Exceeded(name)
	case bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("%s: a binary file, not %s", name, limit.What)
	case !utf8.Valid(text):
		// Not UTF-8, so most likely saved by an older Windows editor.
		text, err = charmap.Windows1252.NewDecoder().Bytes(text)
		if err != nil {
			return nil, Named(name, err)
		}
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return text, nil
}

// UTF8 drops a byte-order mark and decodes UTF-16, which PowerShell writes.
func UTF8(r *bufio.Reader) io.Reader {
	head, _ := r.Peek(4)
	alternates := func(zero, letter int) bool {
		return len(head) == 4 && head[zero] == 0 && head[zero+2] == 0 && head[letter] != 0 && head[letter+2] != 0
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		_, _ = r.Discard(3)
	case bytes.HasPrefix(head, []byte("\xff\xfe")) || alternates(1, 0):
		return transform.NewReader(r, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder())
	case bytes.HasPrefix(head, []byte("\xfe\xff")) || alternates(0, 1):
		return transform.NewReader(r, unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder())
	}
	return r
}

// Named words a file error as "name: cause", without the system call.
func Named(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// IsRegular reports whether a path leads to a plain file.
func IsRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
