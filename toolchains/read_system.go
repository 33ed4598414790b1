package toolchains

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// usualClang is the part of a system that a bare "clang" stands for.
const usualClang Key = "clang"

var cpuNames = map[string]string{
	"x86_64": "x86_64", "x86-64": "x86_64", "amd64": "x86_64", "x64": "x86_64", "x86": "x86_64",
	"aarch64": "aarch64", "arm64": "aarch64", "arm": "aarch64", "sbsa": "aarch64", "armv8": "aarch64",
	"ppc64le": "ppc64le", "powerpc64le": "ppc64le", "s390x": "s390x", "riscv64": "riscv64", "loongarch64": "loongarch64",
	"i386": "i686", "i686": "i686", "win32": "i686", "armv7": "armv7", "armv7l": "armv7", "armhf": "armv7",
}

func (k *Knowledge) readCPU(text string) (*subject, error) {
	name, ok := cpuNames[strings.TrimPrefix(strings.TrimPrefix(text, "linux/"), "linux-")]
	if !ok {
		return nil, malformed(text, "a CPU", "x86_64 or aarch64")
	}
	return single(scalarValue(name), nil), nil
}

// cutCPU removes the CPU from the end of a label such as ubuntu-22.04-arm.
func cutCPU(text string) (rest string, cpu *subject) {
	for spelling, name := range cpuNames {
		for _, separator := range []string{"-", "_", " "} {
			if rest, ok := strings.CutSuffix(text, separator+spelling); ok {
				return rest, single(scalarValue(name), nil)
			}
		}
	}
	return text, nil
}

func (k *Knowledge) readGlibc(text string) (*subject, error) {
	if strings.HasPrefix(text, "musl") {
		return single(value{text: text, name: "musl"}, nil), nil
	}
	if isNone(text) {
		return nil, nil
	}
	if system, _ := k.readOS(text); system != nil && system.first().name == "manylinux" {
		return system.parts[Glibc], nil
	}
	v, parts, ok := readVersion(text, "glibc")
	if !ok || parts[0] != 2 {
		return nil, malformed(text, "a glibc version", "2.28 or musl")
	}
	s := single(v, nil)
	if !slices.ContainsFunc(k.table("os"), func(r *row) bool { return r.columns["glibc"].span.last >= v.span.first }) {
		s.beyond = "glibc " + v.text + " is newer than that of any system in the data"
	}
	return s, nil
}

func (k *Knowledge) readOS(text string) (*subject, error) {
	label, cpu := cutCPU(text)
	family, release, version := k.findOS(label)
	if family == nil {
		s := single(scalarValue(text), nil)
		s.beyond = fmt.Sprintf("the data has no system called %q; declare its glibc and compiler instead", text)
		return s, nil
	}
	s := single(value{text: strings.TrimSpace(family.id + " " + version.text), name: family.id, span: version.span}, family.columns)
	s.parts = map[Key]*subject{CPU: cpu}
	switch {
	case release != nil:
		s.readings[0].columns = release.columns.over(family.columns)
	case family.id == "manylinux" && version.span.isSet():
		s.readings[0].columns = columns{"glibc": version}.over(family.columns)
	case family.id == "alpine":
		s.readings[0].columns = columns{"musl": scalarValue("1.2")}.over(family.columns)
	case version.span.isSet() && family.columns["kind"].name == "linux" && family.id != "linux":
		s.beyond = "the data has no " + s.text + "; declare its glibc and compiler instead"
	}
	if strings.Contains(label, "latest") {
		s = s.assuming(label + " is " + s.text)
	}
	k.addSystemParts(s)
	return s, nil
}

func (k *Knowledge) findOS(label string) (family, release *row, version value) {
	systems := k.table("os")
	// A runner's label may end in a size, an image or "lts".
	for text := label; text != ""; text = text[:max(strings.LastIndexAny(text, "- "), 0)] {
		if r := systems.called(text); r != nil && r.span.isSet() {
			_, number := splitName(r.id)
			family = cmp.Or(systems.get(r.name), &row{id: r.name, columns: columns{"kind": scalarValue("linux")}})
			return family, r, scalarValue(number)
		}
		name, rest := splitName(strings.Replace(text, " gnu/linux", "", 1))
		if base, codename, ok := strings.Cut(strings.NewReplacer(":", " ", "-", " ").Replace(name), " "); ok && rest == "" {
			if r := systems.called(codename); r != nil && r.name == base {
				return k.findOS(codename)
			}
		}
		family = systems.called(name)
		if family == nil || family.span.isSet() {
			continue
		}
		number, parts, ok := cleanVersion(rest)
		if rest == "" {
			return family, nil, value{}
		}
		if !ok {
			continue
		}
		if family.id == "ubuntu" && len(parts) == 1 { // 2204, 22
			number = number[:min(2, len(number))] + "." + cmp.Or(number[min(2, len(number)):], "04")
		} else if family.id == "ubuntu" && len(parts) > 2 { // a point release changes nothing here
			number = strings.Join(strings.Split(number, ".")[:2], ".")
		}
		version = scalarValue(number)
		return family, systems.holding(cmp.Or(family.columns["same_as"].name, family.id), version.span), version
	}
	return nil, nil, value{}
}

func (k *Knowledge) addSystemParts(s *subject) {
	c := s.first().columns
	if c["glibc"].span.isSet() {
		s.parts[Glibc] = single(c["glibc"], nil)
	} else if c["musl"].text != "" {
		s.parts[Glibc] = single(scalarValue("musl"), nil)
	}
	if c["glibcxx"].span.isSet() {
		s.parts[RunLibstdcxx] = k.libstdcxxWith(c["glibcxx"])
	}
	for _, key := range []Key{Compiler, usualClang} {
		if text := c[string(key)].name; text != "" {
			compiler, _ := k.readCompiler(text)
			s.parts[key] = compiler.assuming(fmt.Sprintf("that %s builds with its default %s", s.text, text))
		}
	}
}

// readImage understands the tags of well-known images. Any other image implies nothing.
func (k *Knowledge) readImage(text string) (*subject, error) {
	s := single(scalarValue(text), nil)
	s.parts = map[Key]*subject{}
	reference, _, _ := strings.Cut(strings.TrimPrefix(text, "docker://"), "@")
	repository, tag := reference, ""
	if i := strings.LastIndex(reference, ":"); i > strings.LastIndex(reference, "/") {
		repository, tag = reference[:i], reference[i+1:]
	}
	if host, rest, ok := strings.Cut(repository, "/"); ok && strings.ContainsAny(host, ".:") {
		repository = rest
	}
	repository = strings.TrimPrefix(repository, "library/")
	image := k.table("image").get(repository)
	if image == nil {
		if system := k.distributionImage(repository, tag); system != nil {
			s.parts[OS] = system
			if system.first().name == "manylinux" || system.first().name == "musllinux" {
				k.readTagWords(s, strings.Split(repository, "_"))
			}
		}
		return s, nil
	}
	s.readings[0].columns = image.columns
	words := strings.Split(tag, "-")
	key, prefix := Key(image.columns["version_of"].name), image.columns["prefix"].name
	if key == "" {
		k.imply(s, OS, prefix)
	} else if words[0] != "" && isDigit(rune(words[0][0])) {
		k.imply(s, key, prefix+words[0])
	}
	k.readTagWords(s, words)
	if torch, cuda := s.parts[Torch], s.parts[CUDA]; torch != nil && cuda != nil {
		k.imply(s, Torch, torch.text+"+cu"+strings.ReplaceAll(cuda.first().columns["release"].text, ".", ""))
	}
	k.narrowCuDNN(s)
	if slices.Contains(words, "runtime") || slices.Contains(words, "base") { // it has no nvcc
		s.parts[CUDA] = s.parts[CUDA].assuming("that the toolkit has the image's CUDA version")
	}
	return s, nil
}

// narrowCuDNN resolves a tag's "cudnn8" to the releases that can be in the image: its torch's, or those built for its toolkit.
func (k *Knowledge) narrowCuDNN(image *subject) {
	cudnn := image.parts[CuDNN]
	if cudnn == nil {
		return
	}
	if own := image.parts[Torch].first().columns["cudnn"]; own.span.major() == cudnn.first().span.major() {
		k.imply(image, CuDNN, own.text)
		return
	}
	major := image.parts[CUDA].first().columns["major"].span
	fitting := slices.DeleteFunc(slices.Clone(cudnn.readings), func(r reading) bool {
		return major.first < r.columns["cuda_min"].span.first || major.first > r.columns["cuda_max"].span.last
	})
	if len(fitting) > 0 {
		cudnn.readings = fitting
	}
}

func (k *Knowledge) distributionImage(repository, tag string) *subject {
	owner, name, ok := strings.Cut(repository, "/")
	if !ok {
		name = owner
	} else if !slices.Contains([]string{"pypa", "rockylinux", "centos", "opensuse", "redhat"}, owner) && !strings.HasPrefix(owner, "ubi") {
		return nil
	}
	for _, text := range []string{name + " " + strings.TrimPrefix(tag, "stream"), name, owner} {
		if system, _ := k.readOS(text); system.beyond == "" && system.parts[Glibc] != nil {
			return system
		}
	}
	return nil
}

func (k *Knowledge) readTagWords(s *subject, words []string) {
	keys := map[string]Key{"cuda": CUDA, "cudnn": CuDNN, "py": Python, "gcc": Compiler, "llvm": Compiler}
	for _, word := range words {
		name, version := splitName(word)
		if key, ok := keys[name]; ok && version != "" {
			k.imply(s, key, word)
		} else if system, _ := k.readOS(word); word != "" && system.parts[Glibc] != nil && s.parts[OS] == nil {
			s.parts[OS] = system
		}
	}
}

func (k *Knowledge) imply(s *subject, key Key, text string) {
	if part, _ := k.read(key, text); part != nil {
		s.parts[key], s.beyond = part, cmp.Or(s.beyond, part.beyond)
	}
}
