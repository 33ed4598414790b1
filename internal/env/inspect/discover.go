package inspect

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// program is a compiler as a build would call it.
type program struct {
	path  string
	flags []string
	from  string // the variable or name that picked it
}

const compilerName = `^(?:[\w.]+(?:-[\w.]+){1,3}-)?(g\+\+|c\+\+|clang\+\+|gcc|clang)(?:-?\d+(?:\.\d+)*)?$|^(icpx|icpc|nvc\+\+|amdclang\+\+|armclang\+\+|musl-gcc)$`

var launchers = []string{"ccache", "sccache", "distcc", "icecc", "buildcache", "env"}

func isLauncherName(word string) bool { return slices.Contains(launchers, path.Base(word)) }

// isLauncherArgument recognises what stands between env and the compiler, such as NAME=value.
func isLauncherArgument(word string) bool { return compiled(`^(-|\w+=)`).MatchString(word) }

// toolchains probes every compiler and toolkit, and says which a build would pick.
func (in *inspector) toolchains(ctx context.Context) {
	dirs := in.searchDirs()
	cxx, nvcc := in.pickedCXX(), in.pickedNVCC()
	var picked snapshot.Compiler
	var jobs []func()
	if cxx.path != "" {
		jobs = append(jobs, func() { picked = in.withStandards(ctx, cxx, in.compiler(ctx, cxx)) })
	}
	others := in.otherCompilers(dirs, cxx)
	spare := make([]snapshot.Compiler, len(others))
	for i, other := range others {
		jobs = append(jobs, func() { spare[i] = in.spareCompiler(ctx, other) })
	}
	nvccs := in.everyNVCC(dirs, nvcc)
	toolkits := make([]toolkit, len(nvccs))
	for i, found := range nvccs {
		jobs = append(jobs, func() { toolkits[i] = in.toolkit(ctx, found) })
	}
	parallel(jobs...)

	var all []snapshot.Compiler
	if cxx.path == "" {
		in.recordEach(snapshot.Missing(cxx.from), toolchains.Compiler, toolchains.Libstdcxx, toolchains.Glibc, toolchains.CXX11ABI, snapshot.Target)
	} else {
		picked.Picked = []toolchains.Key{toolchains.Compiler}
		all = append(all, picked)
		in.record(picked.Facts(toolchains.Compiler, cxx.from+in.method(" -dM -E")))
	}
	all = append(all, spare...)
	in.recordCUDA(ctx, nvcc, toolkits, &all)
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.result.Compilers = append(in.result.Compilers, all...)
}

// method ends a fact's origin with the command that was run, if one was.
func (in *inspector) method(command string) string {
	if in.Run == nil {
		return "'s files"
	}
	return command
}

func (in *inspector) recordEach(fact snapshot.Fact, keys ...toolchains.Key) {
	for _, key := range keys {
		in.record(facts{key: fact})
	}
}

func (in *inspector) searchDirs() []string {
	dirs := in.Dirs(in.Env["PATH"] + ":/usr/local/bin:/usr/bin")
	for _, variable := range []string{"CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"} {
		if prefix := in.Env[variable]; prefix != "" {
			dirs = append(dirs, path.Join(in.Abs(prefix), "bin"))
		}
	}
	for _, pattern := range []string{"usr/local/cuda*/bin", "opt/cuda*/bin", "usr/lib/llvm-*/bin", "opt/rh/*/root/usr/bin"} {
		dirs = append(dirs, in.Glob("/", pattern)...)
	}
	for _, site := range in.siteDirs(in.pythonPath()) {
		dirs = append(dirs, in.Glob(site, "nvidia/cu*/bin")...)
	}
	var distinct, seen []string
	for _, dir := range dirs {
		// WSL mounts Windows' PATH, which is slow to list and holds no Linux compiler.
		if resolved, err := in.Resolve(dir); err == nil && !slices.Contains(seen, resolved) && !compiled(`^/mnt/[a-z]/`).MatchString(resolved) {
			distinct, seen = append(distinct, dir), append(seen, resolved)
		}
	}
	return distinct
}

func words(text string) []string {
	split, err := shlex.Split(text)
	if err != nil {
		return strings.Fields(text)
	}
	return split
}

// fromVariable reads a variable such as CXX="ccache g++ -m64".
func (in *inspector) fromVariable(name string) (p program, isSet bool) {
	command := words(in.Env[name])
	if in.IsProgram(in.Env[name]) { // a path with a space
		command = []string{in.Env[name]}
	}
	for len(command) > 1 && (isLauncherName(command[0]) || isLauncherArgument(command[0])) {
		command = command[1:]
	}
	if len(command) == 0 {
		return p, false
	}
	p = (program{in.behindLauncher(in.onPath(command[0])), command[1:], "$" + name})
	if p.path == "" {
		p.from = name + " names no program"
	}
	return p, true
}

// behindLauncher follows a link to ccache to the compiler of the same name that ccache would call.
func (in *inspector) behindLauncher(found string) string {
	isLauncher := func(file string) bool { return slices.Contains(launchers, path.Base(in.resolved(file))) }
	if found == "" || !isLauncher(found) {
		return found
	}
	for _, dir := range in.Dirs(in.Env["CCACHE_PATH"] + ":" + in.Env["PATH"]) {
		if next := path.Join(dir, path.Base(found)); in.IsProgram(next) && !isLauncher(next) {
			return next
		}
	}
	return ""
}

func (in *inspector) pickedCXX() program {
	p, isSet := in.fromVariable("CXX")
	for _, names := range [][]string{{"c++", "g++"}, {"clang++"}} {
		for _, dir := range in.Dirs(in.Env["PATH"]) {
			for _, name := range names {
				if candidate := path.Join(dir, name); !isSet && p.path == "" && in.IsProgram(candidate) {
					p = program{path: in.behindLauncher(candidate), from: name}
				}
			}
		}
	}
	if p.path == "" && !isSet {
		p.from = "no c++, g++ or clang++ on PATH"
	}
	p.flags = append(p.flags, in.buildFlags()...)
	return p
}

func (in *inspector) buildFlags() []string {
	return append(words(in.Env["CPPFLAGS"]), words(in.Env["CXXFLAGS"])...)
}

// otherCompilers lists each installation once, by its C++ driver where it has one.
func (in *inspector) otherCompilers(dirs []string, picked program) []program {
	seen := []string{in.resolved(picked.path)}
	var found []program
	for _, dir := range dirs {
		for _, name := range in.List(dir) {
			if !strings.Contains(name, "c") && !strings.Contains(name, "g++") || !compiled(compilerName).MatchString(name) {
				continue
			}
			file := path.Join(dir, name)
			sibling := strings.NewReplacer("gcc", "g++", "clang++", "clang++", "clang", "clang++", "-c++", "-g++").Replace(name)
			if name == "c++" {
				sibling = "g++"
			}
			if sibling != name && in.IsProgram(path.Join(dir, sibling)) && (name != "c++" || in.sameSize(file, path.Join(dir, sibling))) {
				continue
			}
			resolved := in.resolved(file)
			isCopy := picked.path != "" && path.Dir(resolved) == path.Dir(seen[0]) && in.isAlias(resolved, seen[0])
			if in.IsProgram(file) && !isCopy && !slices.Contains(seen, resolved) && !slices.Contains(launchers, path.Base(resolved)) {
				seen, found = append(seen, resolved), append(found, program{path: file, flags: in.buildFlags()})
			}
		}
	}
	return found
}

// isAlias reports whether two files are GCC's c++ and g++, which it installs as hard links or copies.
func (in *inspector) isAlias(a, b string) bool {
	return strings.Replace(a, "c++", "g++", 1) == strings.Replace(b, "c++", "g++", 1) && in.sameSize(a, b)
}

func (in *inspector) sameSize(a, b string) bool {
	first, errFirst := in.Stat(a)
	second, errSecond := in.Stat(b)
	return errFirst == nil && errSecond == nil && first.Size() == second.Size()
}

func (in *inspector) cudaHomeNVCC() program {
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH"} {
		if nvcc := path.Join(in.Abs(in.Env[variable]), "bin/nvcc"); in.Env[variable] != "" && in.IsProgram(nvcc) {
			return program{path: nvcc, from: "$" + variable + "/bin/nvcc"}
		}
	}
	return program{}
}

func (in *inspector) pickedNVCC() program {
	if p, isSet := in.fromVariable("CUDACXX"); isSet && !isClang(p) {
		return p
	}
	for _, p := range []program{
		in.cudaHomeNVCC(), {path: in.behindLauncher(in.onPath("nvcc")), from: "nvcc"}, {path: in.Find("nvcc", "/usr/local/cuda/bin"), from: "/usr/local/cuda/bin/nvcc"},
	} {
		if p.path != "" {
			return p
		}
	}
	return program{from: "no nvcc in CUDACXX, CUDA_HOME, PATH or /usr/local/cuda"}
}

func isClang(p program) bool { return strings.Contains(path.Base(p.path), "clang") }

// everyNVCC puts the picked one first.
func (in *inspector) everyNVCC(dirs []string, picked program) []program {
	var found []program
	for _, dir := range append([]string{""}, dirs...) {
		p := picked
		if dir != "" {
			p = program{path: in.Find("nvcc", dir)}
		}
		resolved := in.resolved(cmp.Or(p.path, "/"))
		if p.path != "" && !slices.Contains(launchers, path.Base(resolved)) && !slices.ContainsFunc(found, func(other program) bool { return in.resolved(other.path) == resolved }) {
			found = append(found, p)
		}
	}
	return found
}
