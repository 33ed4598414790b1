package ci

import (
	"slices"
	"strings"
	"unicode"

	"github.com/envprobe/envprobe/toolchains"
)

// role is what the name of an axis, a variable or an input suggests. The value decides among the candidates.
type role struct {
	candidates []toolchains.Key
	family     string // of a compiler that the value gives only the version of
	isExact    bool   // the name leaves no doubt, so a value that can't be read is reported
	isGuess    bool
	isBuild    bool
}

// fillers say nothing about which fact a name means.
var fillers = strings.Fields("version versions ver v full short long major release number list level matrix config cfg env tag name type id input variant flavor flavour target")

// meanings maps a name, without fillers and separators, to its candidates. "!" marks an exact one, and "?" a guess.
var meanings = map[string]string{
	"cuda": "!cuda", "ctk": "!cuda", "cudatoolkit": "!cuda", "cu": "cuda", "nvcc": "cuda", "toolkit": "?cuda",
	"compiler": "!compiler", "cxx": "compiler", "cxxcompiler": "compiler", "cppcompiler": "compiler", "compilercxx": "compiler",
	"cmakecxxcompiler": "compiler", "cc": "?compiler arch", "ccompiler": "?compiler", "toolchain": "compiler", "host": "compiler",
	"hostcompiler": "cuda_host", "hostcxx": "cuda_host", "cudahost": "!cuda_host", "cudahostcxx": "cuda_host",
	"cudahostcompiler": "cuda_host", "cmakecudahostcompiler": "cuda_host", "nvccccbin": "cuda_host", "ccbin": "cuda_host",
	"cudacxx": "cuda_compiler", "cudacompiler": "cuda_compiler cuda", "cmakecudacompiler": "cuda_compiler",
	"std": "std", "standard": "std", "stdcxx": "std", "cxxstd": "std", "cppstd": "std", "cxxstandard": "std", "cppstandard": "std",
	"cpp": "std compiler", "cmakecxxstandard": "?std", "cmakecudastandard": "std", "cudastandard": "std", "cudastd": "std", "dialect": "std",
	"arch": "cpu arch", "archs": "cpu arch", "architecture": "cpu arch", "cpu": "cpu", "cpuarch": "cpu", "hostarch": "cpu", "platform": "cpu os",
	"sm": "arch", "cudaarch": "arch", "cudaarchs": "arch", "cudaarchitectures": "arch", "cudaarchitecture": "arch", "gpuarch": "arch", "gpuarchs": "arch",
	"torchcudaarch": "arch", "cmakecudaarchitectures": "arch", "computecapability": "arch", "computecapabilities": "arch", "cudacomputecap": "arch",
	"gpu": "gpu", "driver": "driver", "nvidiadriver": "driver", "gpudriver": "driver",
	"python": "python", "py": "python", "pyver": "python", "torch": "torch", "pytorch": "torch", "libtorch": "torch",
	"cudnn": "cudnn", "nccl": "nccl", "cmake": "cmake", "glibc": "glibc", "sysroot": "glibc", "libstdcxx": "libstdcxx",
	"cxx11abi": "cxx11_abi", "glibcxxusecxx11abi": "cxx11_abi", "usecxx11abi": "cxx11_abi",
	"os": "os", "linux": "os", "distro": "os", "runner": "os", "runson": "os", "hostos": "os", "hostplatform": "cpu",
	"image": "?image", "container": "?image", "dockerimage": "?image", "containerimage": "?image", "baseimage": "?image",
}

var families = map[string]string{
	"gcc": "gcc", "gxx": "gcc", "gnu": "gcc", "clang": "clang", "llvm": "clang", "msvc": "msvc", "toolset": "msvc", "vs": "msvc", "msvctoolset": "msvc",
}

// nameWords splits cuda-version, CUDA_VER, cudaVersion and host.ver alike.
func nameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range strings.ReplaceAll(name, "++", "xx") {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (r *Reader) roleOf(name string) role {
	known, ok := r.roles[name]
	if !ok {
		known = roleOf(name)
		if r.roles == nil {
			r.roles = map[string]role{}
		}
		r.roles[name] = known
	}
	return known
}

func roleOf(name string) role {
	words := slices.DeleteFunc(nameWords(name), func(word string) bool { return slices.Contains(fillers, word) })
	isBuild := slices.Contains(words, "build")
	joined := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "build" }), "")
	if family := families[joined]; family != "" {
		return role{candidates: []toolchains.Key{toolchains.Compiler}, family: family, isBuild: isBuild}
	}
	if meaning, ok := meanings[joined]; ok {
		found := role{isExact: meaning[0] == '!', isGuess: meaning[0] == '?', isBuild: isBuild}
		for key := range strings.FieldsSeq(strings.TrimLeft(meaning, "!?")) {
			found.candidates = append(found.candidates, toolchains.Key(key))
		}
		if key, isKey := toolchains.ParseKey(name); isKey && slices.Contains([]toolchains.Key{toolchains.Std, toolchains.Python, toolchains.Torch}, key) {
			found.isExact = true
		}
		return found
	}
	if key, ok := toolchains.ParseKey(name); ok {
		return role{candidates: []toolchains.Key{key}, isExact: true}
	}
	// A leaf of an object may be named in full, as in toolchain.cuda.
	if _, leaf, ok := strings.Cut(name, "."); ok && !strings.Contains(strings.ToLower(name), "test") {
		return roleOf(leaf)
	}
	return role{}
}

// interpret decides which fact a value is, if any.
func (r *Reader) interpret(role role, text string) (key toolchains.Key, meant string, ok bool) {
	text = strings.TrimSpace(text)
	lower := strings.ToLower(text)
	if len(role.candidates) == 0 || strings.Contains(text, "${{") && !role.isExact {
		return "", "", false
	}
	startsWithDigit := text != "" && unicode.IsDigit(rune(text[0]))
	if role.family != "" && startsWithDigit {
		text = role.family + " " + text
	}
	for _, candidate := range role.candidates {
		switch {
		case candidate == toolchains.CUDA && (text == "" || strings.HasPrefix(lower, "rocm") || lower == "xpu" || lower == "0"):
			return candidate, "none", role.isExact
		case candidate == toolchains.CUDA && slices.Contains([]string{"true", "on", "yes", "1"}, lower):
			return "", "", false // a switch, not a version
		case candidate == toolchains.Arch && lower == "gpu":
			return candidate, "native", true
		case candidate == toolchains.Std && strings.Contains(text, ","): // Boost's jobs build each, and list the newest last
			list := strings.TrimRight(text, ", ")
			return r.interpret(role, list[strings.LastIndex(list, ",")+1:])
		case candidate == toolchains.Compiler && startsWithDigit && role.family == "":
			role.isExact = false // a version whose family only the image tells
		case r.fits(candidate, text, role):
			return candidate, text, true
		}
	}
	return role.candidates[0], text, role.isExact && text != ""
}

func (r *Reader) fits(key toolchains.Key, text string, role role) bool {
	value, ok := r.read(key, text)
	switch key {
	case toolchains.GPU:
		return ok && value.Known && (len(text) > 2 || !unicode.IsDigit(rune(text[0]))) // not a count of GPUs
	case toolchains.OS, toolchains.Arch:
		return ok && value.Known
	case toolchains.CUDA:
		return ok && (role.isExact || value.Known)
	case toolchains.Torch:
		return ok && value.Version != "" || ok && role.isExact
	}
	return ok && value.Text != ""
}
