package toolchains

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/base/spelling"
)

func (k *Knowledge) readCompiler(text string) (*subject, error) {
	compilers := k.table("compiler")
	text = nameAndVersion(text)
	if release := compilers.called(text); release != nil && release.name == "msvc" && release.span.isSet() {
		return visualStudio(release), nil
	}
	family, version := familyIn(compilers, text)
	switch {
	case family == nil:
		return nil, unknownCompiler(text)
	case version == "":
		return single(value{text: family.id, name: family.id}, nil), nil
	case family.id == "msvc":
		return k.readMSVC(text, version)
	}
	numbers, parts, ok := cleanVersion(version)
	if !ok {
		return nil, malformed(text, "a compiler", fmt.Sprintf(`"%s 13" or "%s 13.2.0"`, family.id, family.id))
	}
	if !mayExist(family, parts) {
		return neverReleased(family.id, numbers), nil
	}
	v := value{text: family.id + " " + numbers, name: family.id, span: spanOf(parts...)}
	if family.id == "gcc" && len(parts) == 1 && parts[0] >= 5 { // N.0 is GCC's development branch.
		v.span.first = spanOf(parts[0], 1).first
	}
	s := single(v, nil)
	if r := compilers.holding(family.id, v.span); r != nil && family.id == "clang" {
		s.readings[0].columns = r.columns
	}
	s.beyond = pastTheData(family, v)
	return s, nil
}

// mayExist reports whether a compiler had the version, or soon may. Any other is another way to write one, as gcc48 is.
func mayExist(family *row, parts []int) bool {
	const mostMajorsAhead = 3
	last, lastMinor := family.columns["last"].span, family.columns["last_minor"].span
	if last.isSet() && (parts[0] == 0 || parts[0] > last.major()+mostMajorsAhead) {
		return false
	}
	if len(parts) == 1 || !lastMinor.isSet() {
		return true
	}
	// Before release 5, both gcc and clang counted their releases in the second number.
	return parts[1] <= lastMinor.major() || parts[0] < 5 && parts[1] <= 9
}

func unknownCompiler(text string) error {
	name, _ := splitName(text)
	meant, ok := spelling.Nearest(name, []string{"gcc", "clang", "msvc", "apple-clang"}, 1)
	if ok && name != "cc" && name != "nvcc" {
		return fmt.Errorf("unknown compiler %q; did you mean %q?", text, strings.Replace(text, name, meant, 1))
	}
	return malformed(text, "a compiler", `"gcc 13", "clang 17" or "msvc 19.44"`)
}

// neverReleased stands for a version that no compiler had. It has no span, so no bound can hold for it.
func neverReleased(family, version string) *subject {
	s := single(value{text: family + " " + version, name: family}, columns{"unreleased": scalarValue(version)})
	s.beyond = fmt.Sprintf("the data knows of no %s %s", family, version)
	return s
}

func pastTheData(family *row, v value) string {
	if last := family.columns["last"]; last.span.isSet() && v.span.first > last.span.last {
		return fmt.Sprintf("the data ends at %s %s, before %s", family.id, last.text, v.text)
	}
	return ""
}

var compilerBanners = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^(?:\S*/)?(?:\S*-)?(g\+\+|gcc|c\+\+)[-.\w]* \(.*?\) (\d+\.\d\S*)`), // g++-13 (Ubuntu 13.1.0-8) 13.1.0
		regexp.MustCompile(`\b(apple clang|gcc) version (\d\S*)`),
		regexp.MustCompile(`^(?:(?:ubuntu|debian|homebrew|freebsd) )?(clang) version (\d\S*)`),
		regexp.MustCompile(`^(microsoft) .* compiler version (\d\S*)`),
	}
})

// nameAndVersion reduces a command, a path, a module or a banner to the compiler's name and version.
func nameAndVersion(text string) string {
	if strings.Contains(text, " (") || strings.Contains(text, " version ") {
		for _, banner := range compilerBanners() {
			if match := banner.FindStringSubmatch(text); match != nil {
				return strings.NewReplacer("c++", "gcc", "microsoft", "msvc").Replace(match[1]) + " " + match[2]
			}
		}
	}
	if launcher, rest, ok := strings.Cut(text, " "); ok && slices.Contains(launchers, lastElement(launcher)) {
		text = rest
	}
	if command, flags, ok := strings.Cut(text, " -"); ok && !strings.HasPrefix(flags, " ") {
		text = command
	}
	name := lastElement(text)
	if len(name) < len(text) && name != "" && isDigit(rune(name[0])) { // A module is named like gcc/13.2.0.
		module := lastElement(text[:len(text)-len(name)-1])
		if strings.HasPrefix(module, "prgenv-") { // The version is that of Cray's environment, not of the compiler.
			return module
		}
		return module + " " + name
	}
	return strings.TrimSuffix(name, ".exe")
}

var launchers = []string{"ccache", "sccache", "distcc", "icecc", "buildcache"}

func lastElement(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// familyIn finds the compiler's name, after a target prefix if need be: x86_64-linux-gnu-g++-12.
func familyIn(compilers table, text string) (family *row, version string) {
	for rest, more := text, true; more; _, rest, more = strings.Cut(rest, "-") {
		name, version := splitName(rest)
		if family := compilers.called(name); family != nil && !family.span.isSet() {
			return family, version
		}
	}
	return nil, ""
}

// readStd keeps how the flag is spelt: "final" (c++20), "draft" (c++2a) or "open" (20).
func (k *Knowledge) readStd(text string) (*subject, error) {
	year, spelt := strings.TrimPrefix(strings.TrimPrefix(text, "-std="), "/std:"), "open"
	for _, prefix := range []string{"c++", "gnu++", "cxx_std_", "cxx", "cpp"} {
		if rest, ok := strings.CutPrefix(year, prefix); ok {
			year = strings.TrimSpace(rest)
			if strings.HasSuffix(prefix, "++") {
				spelt = "final"
			}
		}
	}
	drafts := map[string]string{"0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "2c": "26"}
	flag := "c++" + year
	if final, ok := drafts[year]; ok {
		year, spelt = final, "draft"
	}
	if year == "latest" || year == "default" {
		return nil, nil
	}
	if !slices.Contains(append(slices.Collect(maps.Values(drafts)), "98", "03", "29"), year) {
		return nil, malformed(text, "a C++ standard", "17, c++20 or gnu++2b")
	}
	v := scalarValue(strings.Replace(year, "98", "03", 1))
	v.text = year
	s := single(v, columns{"spelling": scalarValue(spelt), "flag": scalarValue(flag)})
	if year == "29" {
		s.beyond = "the data ends at C++26"
	}
	return s, nil
}

// readLibstdcxx takes a GCC release, or the newest symbol version of one.
func (k *Knowledge) readLibstdcxx(text string) (*subject, error) {
	if strings.HasPrefix(text, "libc++") {
		return single(scalarValue("libc++"), nil), nil
	}
	if isNone(text) {
		return nil, nil
	}
	v, parts, ok := readVersion(text, "libstdc++", "libstdcxx", "gcc", "glibcxx")
	switch {
	case ok && len(parts) == 3 && parts[0] == 3 && parts[1] == 4:
		return k.libstdcxxWith(v), nil
	case !ok || parts[0] < 4 || parts[0] > 99:
		return nil, malformed(text, "a libstdc++ version", "13, 13.4.0 or GLIBCXX_3.4.30")
	}
	compiler, err := k.readCompiler("gcc " + v.text)
	if err != nil {
		return nil, err
	}
	library := k.libstdcxxOf(compiler)
	library.beyond = strings.ReplaceAll(compiler.beyond, "gcc", "libstdc++")
	return library, nil
}

func (k *Knowledge) libstdcxxOf(gcc *subject) *subject {
	v := value{text: strings.TrimPrefix(gcc.text, "gcc "), span: gcc.first().span}
	oldest, newest := k.table("compiler").latest("gcc", v.span.first), k.table("compiler").latest("gcc", v.span.last)
	if oldest == nil {
		return single(v, nil)
	}
	symbols := newest.columns["glibcxx"]
	symbols.span.first = oldest.columns["glibcxx"].span.first
	c := columns{"glibcxx": symbols}
	if strings.Contains(v.text, ".") {
		c["pinned"] = scalarValue("true")
	}
	return single(v, c)
}

// libstdcxxWith returns the GCC release that introduced a GLIBCXX version.
func (k *Knowledge) libstdcxxWith(symbols value) *subject {
	v := value{text: "GLIBCXX_" + symbols.text}
	for _, r := range k.table("compiler").named("gcc") {
		if r.columns["glibcxx"].span == symbols.span {
			if !v.span.isSet() {
				v.span.first = r.span.first
			}
			v.span.last = spanOf(r.span.major()).last
		}
	}
	return single(v, columns{"glibcxx": symbols})
}

func (k *Knowledge) readABI(text string) (*subject, error) {
	on, err := k.readSwitch(strings.TrimPrefix(text, "cxx11abi"))
	if err != nil {
		return nil, malformed(text, "a C++ ABI", "1 or 0")
	}
	if on == nil {
		return single(scalarValue("0"), nil), nil
	}
	return single(scalarValue("1"), nil), nil
}
