package machine_test

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/envprobe/envprobe/internal/env/machine"
)

func sample() *machine.Machine {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
	}
	return &machine.Machine{Dir: "/usr", Root: fstest.MapFS{
		"usr/bin/gcc-13": {Data: []byte("program"), Mode: 0o755},
		"usr/bin/gcc":    link("gcc-13"),
		"opt/gcc":        {Mode: 0o644},
		"opt/pipe":       {Mode: fs.ModeNamedPipe},
		"opt/absolute":   link("/usr/bin"),
		"opt/above":      link("../../../usr"),
		"opt/loop":       link("loop"),
		"opt/dangling":   link("nowhere"),
	}}
}

func TestResolveStaysInsideTheRoot(t *testing.T) {
	for name, want := range map[string]string{
		"bin/gcc":           "/usr/bin/gcc-13",
		"/opt/absolute/gcc": "/usr/bin/gcc-13",
		"/opt/absolute/..":  "/usr",
		"/opt/above":        "/usr",
		"/opt/loop":         "",
		"/opt/dangling":     "",
	} {
		if got, err := sample().Resolve(name); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestFindTakesWhatAShellWould(t *testing.T) {
	for name, want := range map[string]string{
		"gcc": "/usr/bin/gcc", "./bin/gcc": "/usr/bin/gcc", "/opt/gcc": "", "cc": "",
	} {
		if got := sample().Find(name, "/opt::/usr/bin"); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestGlobFollowsLinksAndSkipsBrokenOnes(t *testing.T) {
	want := []string{"/opt/absolute/gcc", "/opt/absolute/gcc-13"}
	if got := sample().Glob("/opt", "*/gcc*"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReadTakesOnlyTheStartOfARegularFile(t *testing.T) {
	if text, err := sample().Read("/usr/bin/gcc", 4); text != "prog" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := sample().Read("/opt/pipe", 4); err == nil {
		t.Error("a pipe was opened, which could block for ever")
	}
}
