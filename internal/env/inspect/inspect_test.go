package inspect

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/envprobe/envprobe/internal/env/machine"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// recorded builds a machine from an archive in fixtures/machines, whose README gives the format.
func recorded(t *testing.T, archive *txtar.Archive) (m *machine.Machine, want string) {
	t.Helper()
	root := fstest.MapFS{}
	m = &machine.Machine{Root: root, OS: "linux", CPU: "amd64", Env: map[string]string{"PATH": "/usr/bin"}}
	var runs []txtar.File
	for _, file := range archive.Files {
		name, target, isLink := strings.Cut(file.Name, " -> ")
		switch {
		case name == "want":
			want = string(file.Data)
		case name == "env":
			m.Env = machine.Environ(strings.Split(string(file.Data), "\n"))
		case strings.HasPrefix(name, "$ "):
			runs = append(runs, file)
		case strings.HasSuffix(name, " (quoted)"):
			content, err := strconv.Unquote(strings.TrimSpace(string(file.Data)))
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			root[strings.TrimSuffix(name[1:], " (quoted)")] = &fstest.MapFile{Data: []byte(content), Mode: 0o755}
		case isLink:
			root[name[1:]] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		default:
			root[name[1:]] = &fstest.MapFile{Data: file.Data, Mode: 0o755}
		}
	}
	m.Run = func(_ context.Context, argv []string, _ string) (machine.Output, error) {
		for _, run := range runs {
			pattern, code, failed := strings.Cut(run.Name[2:], " => ")
			program, arguments, _ := strings.Cut(pattern, " ")
			if filepath.Base(argv[0]) != program || !strings.Contains(strings.Join(argv[1:], " "), arguments) {
				continue
			}
			stdout, stderr, _ := strings.Cut(string(run.Data), "[stderr]\n")
			output := machine.Output{Stdout: stdout, Stderr: stderr}
			output.ExitCode, _ = strconv.Atoi(code)
			if failed {
				return output, errors.New("it ended with exit status " + code)
			}
			return output, nil
		}
		return machine.Output{ExitCode: 1}, errors.New("it ended with exit status 1")
	}
	return m, want
}

// forEachMachine runs a subtest for each archive in a folder of fixtures/machines.
func forEachMachine(t *testing.T, folder string, check func(t *testing.T, m *machine.Machine, want string)) {
	files, _ := filepath.Glob(filepath.Join("../../../fixtures/machines", folder, "*.txtar"))
	if len(files) == 0 {
		t.Fatal("no machines")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			m, want := recorded(t, archive)
			check(t, m, want)
		})
	}
}

// checkWanted fails for each line of an archive's "want" that the snapshot does not bear out.
func checkWanted(t *testing.T, s *snapshot.Snapshot, want string) {
	t.Helper()
	got := []string{""}
	for _, key := range s.Keys() {
		got = append(got, strings.TrimSpace(string(key)+" "+string(s.Facts[key].State)+" "+s.Facts[key].Value))
	}
	for _, c := range s.Compilers {
		got = append(got, "found "+c.Name())
	}
	judged := toolchains.Builtin().Judge(s.Cell())
	for _, f := range judged.Findings {
		got = append(got, f.Severity.String()+" "+f.Rule.ID)
	}
	all := strings.Join(append(got, "verdict "+judged.Verdict.String(), ""), "\n")
	for line := range strings.Lines(want) {
		if !strings.Contains(all, "\n"+line) {
			t.Errorf("no %q in:%s", line, all)
		}
	}
}

func TestRecordedMachines(t *testing.T) {
	forEachMachine(t, ".", func(t *testing.T, m *machine.Machine, want string) {
		checkWanted(t, Machine(t.Context(), m, Everything), want)
	})
}

func FuzzFiles(f *testing.F) {
	f.Add("glibc-ld.so.cache1.1\xff\xff\xff\xff" + strings.Repeat("\x03", 80))
	f.Add("#if __GNUC__ > 13\n#error -- unsupported GNU version\n#define A(x\nID=\"x\"\nGLIBCXX_3.4.9\x00")
	f.Fuzz(func(t *testing.T, content string) {
		root := fstest.MapFS{}
		for name := range strings.FieldsSeq(`etc/ld.so.cache etc/os-release bin/sh usr/bin/nvcc usr/bin/g++
			usr/include/crt/host_config.h usr/include/crt/math_functions.h
			usr/version.json var/lib/dpkg/status usr/lib/libstdc++.so.6
			usr/lib/gcc/x/12/crtbegin.o usr/include/features.h proc/driver/nvidia/version usr/bin/nvidia-smi`) {
			root[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o755}
		}
		echo := func(context.Context, []string, string) (machine.Output, error) {
			return machine.Output{Stdout: content, Stderr: content}, nil
		}
		for _, run := range []machine.Runner{nil, echo} {
			m := &machine.Machine{Root: root, OS: "linux", Env: map[string]string{"PATH": "/usr/bin"}, Run: run}
			if s := Machine(t.Context(), m, Everything); s.Facts[toolchains.CUDA].State == "" {
				t.Error("the cuda fact has no state")
			}
		}
	})
}
