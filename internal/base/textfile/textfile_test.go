package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var testLimit = Limit{What: "a note", Bytes: 1 << 20}

func TestRead(t *testing.T) {
	for _, test := range []struct{ source, want string }{
		{"\xef\xbb\xbfa\r\nb\r", "a\nb\n"},
		{"\xff\xfea\x00b\x00", "ab"},
		{"\x00a\x00b", "ab"},
		{"caf\xe9", "café"},
		{"ELF\x00\x00", "f: a binary file, not a note"},
		{strings.Repeat("a", 1<<20+1), "f: larger than 1 MiB, the limit for a note"},
	} {
		text, err := Read("f", strings.NewReader(test.source), testLimit)
		got := string(text)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%.20q gives %.60q, want %q", test.source, got, test.want)
		}
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "note")
	if err := Append(file, []byte("old")); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		failure error
		want    string
	}{{errors.New("broken"), "old"}, {nil, "new"}} {
		err := Write(file, func(w io.Writer) error {
			fmt.Fprint(w, "new")
			return test.failure
		})
		text, _ := ReadFile(file, testLimit)
		entries, _ := os.ReadDir(dir)
		if !errors.Is(err, test.failure) || string(text) != test.want || len(entries) != 1 {
			t.Errorf("got %q in one of %d files, and the error %v", text, len(entries), err)
		}
	}
}
