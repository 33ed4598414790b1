package inspect

import (
	"path"
	"slices"
	"strings"

	"github.com/google/shlex"
)

// program is a compiler as a build would call it.
type program struct {
	path  string
	flags []string
	from  string // This is the variable or the name that picked it.
}

const compilerName = `^(?:[\w.]+(?:-[\w.]+){1,3}-)?(g\+\+|c\+\+|clang\+\+|gcc|clang)(?:-?\d+(?:\.\d+)*)?$|` +
	`^(icpx|icpc|nvc\+\+|amdclang\+\+|armclang\+\+|musl-gcc)$`

func (in *inspector) searchDirs() []string {
	dirs := in.Dirs(in.Env["PATH"] + ":/usr/local/bin:/usr/bin")
	for _, variable := range []string{"CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"} {
		if prefix := in.Env[variable]; prefix != "" {
			dirs = append(dirs, path.Join(in.Abs(prefix), "bin"))
		}
	}
	usualPlaces := []string{"usr/local/cuda*/bin", "opt/cuda*/bin", "usr/lib/llvm-*/bin", "opt/rh/*/root/usr/bin"}
	for _, pattern := range usualPlaces {
		dirs = append(dirs, in.Glob("/", pattern)...)
	}
	for _, site := range in.siteDirs(in.pythonPath()) {
		dirs = append(dirs, in.Glob(site, "nvidia/cu*/bin")...)
	}
	var distinct, seen []string
	for _, dir := range dirs {
		// WSL mounts Windows' PATH, which is slow to list and holds no Linux compiler.
		resolved, err := in.Resolve(dir)
		if err == nil && !slices.Contains(seen, resolved) && !compiled(`^/mnt/[a-z]/`).MatchString(resolved) {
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
	if in.IsProgram(in.Env[name]) { // It is a path with a space.
		command = []string{in.Env[name]}
	}
	for len(command) > 1 && (isLauncherName(command[0]) || isLauncherArgument(command[0])) {
		command = command[1:]
	}
	if len(command) == 0 {
		return p, false
	}
	p = program{path: in.behindLauncher(in.onPath(command[0])), flags: command[1:], from: "$" + name}
	if p.path == "" {
		p.from = name + " names no program"
	}
	return p, true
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
	pickedFile := in.resolved(picked.path)
	seen := []string{pickedFile}
	var found []program
	for _, dir := range dirs {
		for _, name := range in.List(dir) {
			if !isCompilerName(name) || in.hasCXXDriver(dir, name) {
				continue
			}
			file := path.Join(dir, name)
			resolved := in.resolved(file)
			isCopy := picked.path != "" && path.Dir(resolved) == path.Dir(pickedFile) && in.isAlias(resolved, pickedFile)
			if in.IsProgram(file) && !isCopy && !slices.Contains(seen, resolved) && !isLauncherName(resolved) {
				seen = append(seen, resolved)
				found = append(found, program{path: file, flags: in.buildFlags()})
			}
		}
	}
	return found
}

func isCompilerName(name string) bool {
	// The cheap test spares most of a folder's names the regular expression.
	mayBeOne := strings.Contains(name, "c") || strings.Contains(name, "g++")
	return mayBeOne && compiled(compilerName).MatchString(name)
}

// hasCXXDriver reports whether a compiler such as gcc or c++ has its g++ beside it, which then stands for both.
func (in *inspector) hasCXXDriver(dir, name string) bool {
	if name == "c++" {
		driver := path.Join(dir, "g++")
		return in.IsProgram(driver) && in.sameSize(path.Join(dir, name), driver)
	}
	driver := strings.NewReplacer("gcc", "g++", "clang++", "clang++", "clang", "clang++", "-c++", "-g++").Replace(name)
	return driver != name && in.IsProgram(path.Join(dir, driver))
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
	inUsualPlace := program{path: in.Find("nvcc", "/usr/local/cuda/bin"), from: "/usr/local/cuda/bin/nvcc"}
	for _, p := range []program{in.cudaHomeNVCC(), in.nvccOnPath(), inUsualPlace} {
		if p.path != "" {
			return p
		}
	}
	return program{from: "no nvcc in CUDACXX, CUDA_HOME, PATH or /usr/local/cuda"}
}

func isClang(p program) bool { return strings.Contains(path.Base(p.path), "clang") }

// everyNVCC puts the picked one first.
func (in *inspector) everyNVCC(dirs []string, picked program) []program {
	candidates := []program{picked}
	for _, dir := range dirs {
		candidates = append(candidates, program{path: in.Find("nvcc", dir)})
	}
	var found []program
	var seen []string
	for _, p := range candidates {
		if p.path == "" {
			continue
		}
		if resolved := in.resolved(p.path); !isLauncherName(resolved) && !slices.Contains(seen, resolved) {
			seen = append(seen, resolved)
			found = append(found, p)
		}
	}
	return found
}

func (in *inspector) nvccOnPath() program {
	return program{path: in.behindLauncher(in.onPath("nvcc")), from: "nvcc"}
}
