package tester

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/process"
	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/internal/base/secret"
	"github.com/envprobe/envprobe/toolchains"
)

//go:embed canary.cu
var canary []byte

// workspace prepares one build in a folder that outlives the run, so that its command can be repeated.
type workspace struct {
	*build
	*tools
	dir    string
	masker secret.Masker
}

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
	names := map[bool][2]string{true: {"clang++", "clang"}, false: {"g++", "gcc"}}[c.Family == "clang"]
	bin := filepath.Join(w.dir, folder)
	err = os.MkdirAll(bin, 0o777)
	for i, argv := range [][]string{slices.Concat([]string{cxx}, common, cxxOnly), append([]string{cc}, common...)} {
		err = errors.Join(err, writeScript(filepath.Join(bin, names[i]), "#!/bin/sh\nexec "+safe.ShellLine(argv)+` "$@"`+"\n"))
	}
	return filepath.Join(bin, names[0]), filepath.Join(bin, names[1]), err
}

func (c compiler) flags(ctx context.Context) (common, cxxOnly []string, err error) {
	if c.sysroot != "" {
		common = append(common, "--sysroot="+c.sysroot)
	}
	if c.linker != "" && c.Family == "gcc" { // an old gcc keeps libgcc_s in the sysroot that was just replaced
		common = append(common, "-B"+c.linker, "-L"+filepath.Join(toolkitRoot(c.Compiler), "lib"))
	}
	if c.libcxx {
		cxxOnly = append(cxxOnly, "-stdlib=libc++")
	}
	if c.library == nil {
		return common, cxxOnly, nil
	}
	var verbose bytes.Buffer
	err = process.Run(ctx, process.Command{Path: c.library.Path, Args: []string{"-v", "-E", "-x", "c++", "/dev/null"}, Env: append(os.Environ(), "LC_ALL=C"), Stderr: &verbose})
	if err != nil {
		return nil, nil, fmt.Errorf("asking %s for its headers: %w", c.library.Path, err)
	}
	common, cxxOnly = append(common, "-Qunused-arguments"), append(cxxOnly, "-nostdinc++")
	if c.Details["cache"] != "" && c.isAtLeast("clang 16") {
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
	if root := toolkitRoot(c.library); c.library.Details["cache"] != "" {
		linker := cmp.Or(c.linker, first(root, "*-conda-linux-gnu/bin"))
		common = append(common, "-B"+linker, "-fuse-ld="+filepath.Join(linker, "ld"), "-L"+filepath.Join(root, "lib"), "-Wl,-rpath,"+filepath.Join(root, "lib"))
	}
	return common, cxxOnly, nil
}

func (c compiler) isAtLeast(release string) bool {
	own, _ := toolchains.Builtin().Read(toolchains.Compiler, c.Name()) // both are our own spellings
	other, _ := toolchains.Builtin().Read(toolchains.Compiler, release)
	return own.Compare(other) >= 0
}

func (w *workspace) byClang() bool {
	return w.nvcc != nil && w.need(toolchains.CUDACompiler).Text == "clang"
}

// cudaPath lays a conda toolkit out as clang expects one.
func (w *workspace) cudaPath() (string, error) {
	root := toolkitRoot(w.nvcc)
	target := first(root, "targets/*")
	if target == "" || first(root, "lib64") != "" && first(root, "include/cuda.h") != "" {
		return root, nil
	}
	dir := filepath.Join(w.dir, "cuda")
	err := os.MkdirAll(dir, 0o777)
	for name, to := range map[string]string{"bin": root + "/bin", "nvvm": root + "/nvvm", "include": target + "/include", "lib64": target + "/lib"} {
		err = errors.Join(err, os.Symlink(to, filepath.Join(dir, name)))
	}
	return dir, err
}

// stdFlag spells an open standard as a build system would: by its draft name where the compiler has no other.
func (w *workspace) stdFlag() string {
	std := w.need(toolchains.Std)
	if written := strings.ToLower(strings.TrimSpace(w.needs.Get(toolchains.Std).Value)); strings.HasPrefix(written, "gnu++") && w.nvcc == nil {
		return written
	}
	draft := map[string]string{"14": "c++1y", "17": "c++1z", "20": "c++2a", "23": "c++2b"}[std.Text]
	lacks := func(flag string) bool {
		return w.knowledge.Judge(toolchains.Facts{{Key: toolchains.Compiler, Value: w.host.Name()}, {Key: toolchains.Std, Value: flag}}).Verdict == toolchains.Fail
	}
	if std.Detail("spelling") == "open" && (w.nvcc == nil || w.byClang()) && draft != "" && lacks(std.Detail("flag")) && !lacks(draft) {
		return draft
	}
	return std.Detail("flag")
}

// canaryCommand compiles and links the canary, to "canary" in the workspace.
func (w *workspace) canaryCommand(ctx context.Context) (argv []string, err error) {
	host, _, err := w.drivers(ctx, w.host, "bin")
	source := filepath.Join(w.dir, map[bool]string{true: "canary.cu", false: "canary.cpp"}[w.nvcc != nil])
	err = errors.Join(err, os.WriteFile(source, canary, 0o666))
	if err != nil {
		return nil, err
	}
	var libraries []string
	argv = []string{host}
	switch {
	case w.byClang():
		path, err := w.cudaPath()
		if err != nil {
			return nil, err
		}
		argv = append(append(argv, w.clangFlags(path)...), w.clangTargets()...)
		libraries = []string{"-L" + path + "/lib64", "-lcudart_static", "-ldl", "-lrt", "-pthread"}
	case w.nvcc != nil:
		argv = append([]string{w.nvcc.Path, "-ccbin", host}, w.nvccFlags()...)
	}
	if std := w.need(toolchains.Std).Text; std != "" {
		years, dates := strings.Fields("03 11 14 17 20 23 26 29"), strings.Fields("0 199711 201103 201402 201703 202002 202302 202699 202999")
		i := max(slices.Index(years, std), 0)
		argv = append(argv, "-std="+w.stdFlag(), "-DSTD_AFTER="+dates[i], "-DSTD_UP_TO="+dates[i+1])
		if w.nvcc == nil || w.byClang() {
			w.built = w.built.With(&toolchains.Fact{Key: toolchains.Std, Value: w.stdFlag(), Basis: toolchains.Declared})
		}
	}
	return slices.Concat(argv, []string{source, "-o", filepath.Join(w.dir, "canary")}, libraries), nil
}

func (w *workspace) nvccFlags() (flags []string) {
	if w.need(toolchains.AllowUnsupported).Text != "" {
		flags = append(flags, "-allow-unsupported-compiler")
	}
	for _, target := range w.need(toolchains.Arch).Targets() {
		if !target.Machine && !target.PTX { // native, all
			flags = append(flags, "-arch="+target.Name)
		}
		if target.Machine {
			flags = append(flags, fmt.Sprintf("-gencode=arch=compute_%s,code=sm_%[1]s", target.Name))
		}
		if target.PTX {
			flags = append(flags, fmt.Sprintf("-gencode=arch=compute_%s,code=compute_%[1]s", target.Name))
		}
	}
	return flags
}

func (w *workspace) clangFlags(cudaPath string) []string {
	if w.host.Details["cache"] != "" && w.host.isAtLeast("clang 20") { // conda-forge ships the new driver's tools apart
		return []string{"--cuda-path=" + cudaPath, "--no-offload-new-driver"}
	}
	return []string{"--cuda-path=" + cudaPath}
}

func (w *workspace) clangTargets() (flags []string) {
	for _, target := range w.need(toolchains.Arch).Targets() {
		if target.Machine || target.PTX {
			flags = append(flags, "--cuda-gpu-arch=sm_"+target.Name)
		}
	}
	if len(flags) == 0 { // clang's own default is a target that newer toolkits removed
		return []string{"--cuda-gpu-arch=sm_75"}
	}
	return flags
}

// variables returns the environment of the project's own command. A cell's values reach it only in this way.
func (w *workspace) variables(ctx context.Context) ([]string, error) {
	cxx, cc, err := w.drivers(ctx, w.cxx, "bin")
	var env []string
	for _, value := range w.values {
		name := strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
				return r
			}
			return '_'
		}, value.Key)
		text := strings.ReplaceAll(value.Text(), "\x00", "")
		env = append(env, "ENVPROBE_"+strings.ToUpper(name)+"="+text)
		// An axis called PATH must not replace the machine's.
		if _, taken := os.LookupEnv(name); !taken && name != "" && name[0] > '9' {
			env = append(env, name+"="+text)
		}
	}
	env = append(env, "CC="+cc, "CXX="+cxx)
	if w.nvcc == nil || err != nil {
		return env, err
	}
	host, cudacxx, home := cxx, w.nvcc.Path, toolkitRoot(w.nvcc)
	var flags, archs []string
	if w.host != w.cxx {
		host, _, err = w.drivers(ctx, w.host, "host")
	}
	if w.byClang() {
		home, err = w.cudaPath()
		cudacxx, flags = cxx, w.clangFlags(home)
	} else if w.need(toolchains.AllowUnsupported).Text != "" {
		env = append(env, "NVCC_APPEND_FLAGS="+strings.TrimSpace(os.Getenv("NVCC_APPEND_FLAGS")+" -allow-unsupported-compiler"))
	}
	for _, target := range w.need(toolchains.Arch).Targets() {
		archs = append(archs, target.Name+map[[2]bool]string{{true, false}: "-real", {false, true}: "-virtual"}[[2]bool{target.Machine, target.PTX}])
	}
	if len(archs) > 0 {
		env = append(env, "CUDAARCHS="+strings.Join(archs, ";"))
	}
	if len(flags) > 0 {
		env = append(env, "CUDAFLAGS="+strings.TrimSpace(os.Getenv("CUDAFLAGS")+" "+strings.Join(flags, " ")))
	}
	return append(env, "CUDACXX="+cudacxx, "CUDAHOSTCXX="+host, "CUDA_HOME="+home), err
}
