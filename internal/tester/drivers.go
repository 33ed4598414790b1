package tester

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/process"
	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/toolchains"
)

// drivers returns the C++ and C commands of a compiler. nvcc and CMake take one path
// and no flags, so a compiler that needs flags gets scripts of the usual names.
func (w *workspace) drivers(ctx context.Context, c compiler, folder string) (cxx, cc string, err error) {
	dir, name := filepath.Split(c.Path)
	cxx, cc = c.Path, filepath.Join(dir, strings.NewReplacer("clang++", "clang", "g++", "gcc", "c++", "cc").Replace(name))
	common, cxxOnly, err := c.flags(ctx)
	if abi := w.need(toolchains.CXX11ABI).Text; abi != "" {
		cxxOnly = append(cxxOnly, "-D_GLIBCXX_USE_CXX11_ABI="+abi)
	}
	if err != nil || len(common)+len(cxxOnly) == 0 {
		return cxx, cc, err
	}
	bin := filepath.Join(w.dir, folder)
	cxxScript, ccScript := filepath.Join(bin, "g++"), filepath.Join(bin, "gcc")
	if c.Family == "clang" {
		cxxScript, ccScript = filepath.Join(bin, "clang++"), filepath.Join(bin, "clang")
	}
	err = errors.Join(
		os.MkdirAll(bin, 0o777),
		writeScript(cxxScript, wrapper(cxx, slices.Concat(common, cxxOnly))),
		writeScript(ccScript, wrapper(cc, common)),
	)
	return cxxScript, ccScript, err
}

// wrapper returns a script that calls a program with flags before its own arguments.
func wrapper(program string, flags []string) string {
	return "#!/bin/sh\nexec " + safe.ShellLine(append([]string{program}, flags...)) + ` "$@"` + "\n"
}

func (c compiler) flags(ctx context.Context) (common, cxxOnly []string, err error) {
	if c.sysroot != "" {
		common = append(common, "--sysroot="+c.sysroot)
	}
	if c.linker != "" && c.Family == "gcc" { // An old gcc keeps libgcc_s in the sysroot that was just replaced.
		common = append(common, "-B"+c.linker, "-L"+filepath.Join(toolkitRoot(c.Compiler), "lib"))
	}
	if c.libcxx {
		cxxOnly = append(cxxOnly, "-stdlib=libc++")
	}
	if c.library == nil {
		return common, cxxOnly, nil
	}
	var verbose bytes.Buffer
	err = process.Run(ctx, process.Command{
		Path: c.library.Path, Args: []string{"-v", "-E", "-x", "c++", "/dev/null"},
		Env: append(os.Environ(), "LC_ALL=C"), Stderr: &verbose,
	})
	if err != nil {
		return nil, nil, fmt.Errorf("asking %s for its headers: %w", c.library.Path, err)
	}
	common, cxxOnly = append(common, "-Qunused-arguments"), append(cxxOnly, "-nostdinc++")
	if isCached(c.Compiler) && c.isAtLeast("clang 16") {
		common = append(common, "--no-default-config")
	}
	// -isystem would put the headers before clang's CUDA wrappers, which must come first.
	include := "-isystem"
	if c.isAtLeast("clang 10") {
		include, cxxOnly = "-stdlib++-isystem", nil
	}
	for line := range strings.Lines(verbose.String()) {
		line = strings.TrimSuffix(line, "\n")
		if dirs, ok := strings.CutPrefix(line, "LIBRARY_PATH="); ok {
			own, _, _ := strings.Cut(dirs, ":")
			common = append(common, "-B"+filepath.Clean(own), "-L"+filepath.Clean(own))
		} else if strings.HasPrefix(line, " /") && strings.Contains(line, "/c++") && !strings.Contains(line, " -") {
			cxxOnly = append(cxxOnly, include, filepath.Clean(line[1:]))
		}
	}
	if root := toolkitRoot(c.library); isCached(c.library) {
		lib := filepath.Join(root, "lib")
		linker := cmp.Or(c.linker, first(root, "*-conda-linux-gnu/bin"))
		common = append(common, "-B"+linker, "-fuse-ld="+filepath.Join(linker, "ld"), "-L"+lib, "-Wl,-rpath,"+lib)
	}
	return common, cxxOnly, nil
}

func (c compiler) isAtLeast(release string) bool {
	own, _ := toolchains.Builtin().Read(toolchains.Compiler, c.Name()) // Both are our own spellings.
	other, _ := toolchains.Builtin().Read(toolchains.Compiler, release)
	return own.Compare(other) >= 0
}
