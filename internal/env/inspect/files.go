package inspect

import (
	"cmp"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
)

// file declares some files that a probe reads, and how much of them.
type file struct {
	matches func(name string) bool
	part    part
	mark    *mark // It is set if the part is markOnly.
}

// part is how much of a file a probe reads. Where two declarations match one file, the earlier part is kept.
type part uint8

const (
	markOnly part = iota
	wholeText
	headerOnly
	nameOnly
)

// headerSize is enough of a program to show its CPU and its loader.
const headerSize = 4096

// textFile declares the text files whose paths end in a suffix.
func textFile(suffix string) file { return file{matches: endsIn(suffix), part: wholeText} }

// markedFile declares binaries of which only a version is read.
func markedFile(m *mark) file { return file{matches: m.isIn, part: markOnly, mark: m} }

// listedFile declares files that are found but never opened. A folder is kept only if a file in it is.
func listedFile(matches func(name string) bool) file { return file{matches: matches, part: nameOnly} }

func endsIn(suffix string) func(string) bool {
	return func(name string) bool { return strings.HasSuffix(name, suffix) }
}

func nameStartsWith(prefix string) func(string) bool {
	return func(name string) bool { return strings.HasPrefix(path.Base(name), prefix) }
}

func folderEndsIn(suffix string) func(string) bool {
	return func(name string) bool {
		dir, _ := path.Split(name)
		return strings.HasSuffix(dir, suffix)
	}
}

// The files that several probes read.
var (
	programs     = listedFile(folderEndsIn("bin/"))
	condaRecords = listedFile(folderEndsIn("/conda-meta/"))
	dpkgDatabase = textFile("/dpkg/status")
	apkDatabase  = textFile("/apk/db/installed")
	loaderCache  = textFile("/ld.so.cache")
	virtualEnv   = textFile("/pyvenv.cfg")
	shells       = file{matches: isShell, part: headerOnly}
)

// isShell recognises what /bin/sh may lead to.
func isShell(name string) bool {
	return (strings.HasSuffix(name, "sh") || strings.HasSuffix(name, "/busybox")) && programs.matches(name)
}

// declaredFiles holds the files of all probes, in the order of their parts.
var declaredFiles = sync.OnceValue(func() []file {
	var all []file
	for _, p := range probes {
		all = append(all, p.files...)
	}
	slices.SortStableFunc(all, func(a, b file) int { return cmp.Compare(a.part, b.part) })
	return all
})

// Keep says what an image's index needs of a file, so that the rest can stream by.
// It returns all that a probe could learn from the content, and whether the file matters at all.
func Keep(name string, content io.Reader) (kept []byte, matters bool, err error) {
	for _, declared := range declaredFiles() {
		if declared.matches(name) {
			kept, err = declared.read(content)
			return kept, true, err
		}
	}
	return nil, false, nil
}

func (f file) read(content io.Reader) ([]byte, error) {
	const longestText = 8 << 20
	switch f.part {
	case markOnly:
		_, evidence, err := f.mark.scan(content)
		return evidence, err
	case wholeText:
		return io.ReadAll(io.LimitReader(content, longestText))
	case headerOnly:
		return io.ReadAll(io.LimitReader(content, headerSize))
	}
	return nil, nil
}
