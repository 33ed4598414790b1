package unpack

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestMembersOfATar(t *testing.T) {
	var plain, compressed bytes.Buffer
	zipper := gzip.NewWriter(&compressed)
	archive := tar.NewWriter(io.MultiWriter(&plain, zipper))
	headerErr := archive.WriteHeader(&tar.Header{Name: "./logs/a.txt", Size: 4})
	_, writeErr := archive.Write([]byte("text"))
	if err := errors.Join(headerErr, writeErr, archive.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	for _, source := range []io.Reader{&plain, &compressed} {
		stream, err := Reader(source)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(stream.Close)
		members, _, err := stream.Members()
		if err != nil || len(members) != 1 || members[0].Name != "logs/a.txt" {
			t.Fatalf("got %v and the error %v", members, err)
		}
		member, err := members[0].Open()
		if err != nil {
			t.Fatal(err)
		}
		if text, _ := io.ReadAll(member); string(text) != "text" {
			t.Errorf("the member holds %q", text)
		}
	}
}

func TestPlainTextIsNoArchive(t *testing.T) {
	const source = "BZh is how this log starts"
	stream, err := Reader(strings.NewReader(source))
	if err != nil {
		t.Fatal(err)
	}
	_, isArchive, _ := stream.Members()
	if text, _ := io.ReadAll(stream); isArchive || string(text) != source {
		t.Errorf("got %q, an archive: %v", text, isArchive)
	}
}

func TestAZipMustBeAFile(t *testing.T) {
	if _, err := Reader(strings.NewReader("PK\x03\x04")); !errors.Is(err, ErrZipNotAFile) {
		t.Errorf("got the error %v", err)
	}
}
