package inspect

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/envprobe/envprobe/internal/base/unpack"
	"github.com/envprobe/envprobe/internal/env/image"
	"github.com/envprobe/envprobe/internal/env/machine"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// asArchive packs a machine's files, and reads them back as an image's index keeps them.
func asArchive(t *testing.T, m *machine.Machine) *machine.Machine {
	t.Helper()
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	if err := errors.Join(writer.AddFS(m.Root), writer.Close()); err != nil {
		t.Fatal(err)
	}
	stream, err := unpack.Reader(&packed)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	indexed, err := image.Archive(stream, image.Options{Keep: Keep})
	if err != nil {
		t.Fatal(err)
	}
	indexed.Env = m.Env
	return indexed
}

func TestARootGivesTheSameFactsAsADirectoryAndAsAnArchive(t *testing.T) {
	forEachMachine(t, "roots", func(t *testing.T, m *machine.Machine, want string) {
		m.Run, m.CPU = nil, ""
		ofDirectory := Machine(t.Context(), m, Everything)
		checkWanted(t, ofDirectory, want)
		if diff := cmp.Diff(ofDirectory, Machine(t.Context(), asArchive(t, m), Everything)); diff != "" {
			t.Errorf("-directory +archive:\n%s", diff)
		}
	})
}

// watchedRoot reports each file that is opened.
type watchedRoot struct {
	fstest.MapFS
	opened func(name string)
}

func (w watchedRoot) Open(name string) (fs.File, error) {
	w.opened("/" + name)
	return w.MapFS.Open(name)
}

func TestEachProbeDeclaresTheFilesThatItOpens(t *testing.T) {
	forEachMachine(t, "roots", func(t *testing.T, m *machine.Machine, _ string) {
		root := m.Root.(fstest.MapFS)
		m.Run, m.CPU = nil, ""
		for _, p := range probes {
			m.Root = watchedRoot{root, func(name string) {
				if !slices.ContainsFunc(p.files, func(f file) bool { return f.part != nameOnly && f.matches(name) }) {
					t.Errorf("the probe of %s opens %s, which it does not declare", p.keys[0], name)
				}
			}}
			p.run(t.Context(), newInspector(m, Everything))
		}
	})
}

func TestTheRootsHoldEveryDeclaredFile(t *testing.T) {
	var names []string
	forEachMachine(t, "roots", func(_ *testing.T, m *machine.Machine, _ string) {
		for name := range m.Root.(fstest.MapFS) {
			names = append(names, "/"+name)
		}
	})
	for _, p := range probes {
		for i, declared := range p.files {
			if !slices.ContainsFunc(names, declared.matches) {
				t.Errorf("no archive in fixtures/machines/roots holds file %d of the probe of %s", i+1, p.keys[0])
			}
		}
	}
}

func TestEachProbeDeclaresTheKeysThatItFinds(t *testing.T) {
	check := func(t *testing.T, m *machine.Machine, _ string) {
		for _, variable := range []string{
			"CC", "CXX", "CUDACXX", "CUDAHOSTCXX", "CUDAARCHS", "NVCC_CCBIN", "CUDA_HOME", "CUDA_PATH",
		} {
			checkKeys(t, m)
			m.Env[variable] = "/nowhere"
		}
		checkKeys(t, m)
	}
	forEachMachine(t, ".", check)
	forEachMachine(t, "roots", check)
}

func checkKeys(t *testing.T, m *machine.Machine) {
	for _, p := range probes {
		for key := range p.find(newInspector(m, Everything), t.Context()) {
			if !slices.Contains(p.keys, key) {
				t.Errorf("the probe of %s finds %s, which it does not declare", p.keys[0], key)
			}
		}
	}
}

func TestNoTwoProbesShareAKey(t *testing.T) {
	seen := map[toolchains.Key]bool{}
	for _, p := range probes {
		for _, key := range p.keys {
			if seen[key] {
				t.Errorf("%s is declared twice", key)
			}
			seen[key] = true
		}
	}
}

func TestEachDepthAddsItsFacts(t *testing.T) {
	leastDepth := map[toolchains.Key]Depth{
		toolchains.OS: Toolchains, toolchains.Compiler: Toolchains, toolchains.CUDA: Toolchains,
		toolchains.Driver: Hardware, toolchains.GPU: Hardware,
		toolchains.RunLibstdcxx: Everything, toolchains.CMake: Everything, toolchains.Python: Everything,
		toolchains.Torch: Everything, toolchains.CuDNN: Everything,
	}
	for _, depth := range []Depth{Toolchains, Hardware, Everything} {
		s := Machine(t.Context(), &machine.Machine{Root: fstest.MapFS{}, OS: "linux"}, depth)
		for key, least := range leastDepth {
			if _, found := s.Facts[key]; found != (depth >= least) {
				t.Errorf("at depth %d, %s is found: %t", depth, key, found)
			}
		}
	}
}

func TestWindowsSaysWhatCouldNotBeProbed(t *testing.T) {
	s := Machine(t.Context(), &machine.Machine{Root: fstest.MapFS{}, OS: "windows", CPU: "amd64"}, Everything)
	unseen := snapshot.Unseen("envprobe cannot probe this on windows")
	want := facts{
		toolchains.OS:  snapshot.Found("windows", "the envprobe binary"),
		toolchains.CPU: snapshot.Found("x86_64", "the platform"),
	}
	setEach(want, unseen, "compiler", "cuda", "driver", "gpu", "run_glibc", "python")
	if diff := cmp.Diff(want, s.Facts); diff != "" {
		t.Error(diff)
	}
}

func TestAMarkIsFoundWhereverAWindowEnds(t *testing.T) {
	const window = 256 << 10
	for padding := window - 200; padding < window+10; padding += 7 {
		binary := strings.Repeat(".", padding) + "GLIBCXX_3.4.30\x00GLIBCXX_3.4.9\x00"
		if version, _, err := libstdcxxMark.scan(strings.NewReader(binary)); version != "30" || err != nil {
			t.Errorf("after %d bytes: got %q, %v", padding, version, err)
		}
	}
}
