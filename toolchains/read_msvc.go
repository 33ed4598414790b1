package toolchains

import (
	"fmt"
	"strconv"
	"strings"
)

// readMSVC understands the many numbers that one Visual Studio goes by, and returns the compiler's own.
func (k *Knowledge) readMSVC(text, version string) (*subject, error) {
	fields := strings.Fields(version) // The year is last in "Visual Studio 17 2022".
	number, parts, ok := cleanVersion(fields[len(fields)-1])
	if !ok {
		return nil, malformed(text, "a compiler", `"msvc 19.44", "msvc 2022" or "v143"`)
	}
	compilers := k.table("compiler")
	for _, name := range []string{"msvc " + number, "v" + number} {
		if release := compilers.called(name); release != nil {
			return visualStudio(release), nil
		}
	}
	releases := compilers.named("msvc")
	v, isReal := compilerOfUpdate(releases, number, parts)
	if !isReal {
		v, isReal = withinReleases(releases, clVersion(number, parts))
	}
	if !isReal {
		return neverReleased("msvc", number), nil
	}
	v.name = "msvc"
	s := single(v, nil)
	s.beyond = pastTheData(compilers.get("msvc"), v)
	return s, nil
}

func visualStudio(release *row) *subject {
	return single(value{text: release.id, name: "msvc", span: compilersOf(release)}, nil)
}

func compilersOf(release *row) span {
	return span{release.columns["first"].span.first, release.columns["last"].span.last}
}

// compilerOfUpdate reads Visual Studio's own version, such as 15.9. An update that the data lacks may be any of its release.
func compilerOfUpdate(releases table, number string, parts []int) (value, bool) {
	// The old compilers call themselves 16.00 to 18.00, with two zeros.
	if len(parts) < 2 || strings.Contains(number, ".00") {
		return value{}, false
	}
	release := releases.called("msvc " + strconv.Itoa(parts[0]))
	if release == nil || len(release.variants) == 0 {
		return value{}, false
	}
	if update := release.variants.get(joinVersion(parts[:2])); update != nil {
		cl := update.columns["cl"]
		return value{text: "msvc " + cl.text, span: cl.span}, true
	}
	return value{text: release.id, span: compilersOf(release)}, true
}

// clVersion turns _MSC_VER (1944), Conan's number (194) or a toolset (14.44) into versions of the compiler.
func clVersion(number string, parts []int) value {
	const toolsetMajor, compilerMajor = 14, 19
	decade := func(digit int) value {
		within := span{spanOf(compilerMajor, 10*digit).first, spanOf(compilerMajor, 10*digit+9).last}
		return value{text: fmt.Sprintf("msvc %d.%dx", compilerMajor, digit), span: within}
	}
	isShortMinor := len(parts) == 2 && len(number) == len("19.4")
	switch {
	case len(parts) == 1 && parts[0]/10 == compilerMajor:
		return decade(parts[0] % 10)
	case len(parts) == 1 && parts[0] >= 1000 && parts[0] < 2000:
		parts = []int{parts[0] / 100, parts[0] % 100}
	case isShortMinor && parts[1] > 0 && (parts[0] == toolsetMajor || parts[0] == compilerMajor):
		return decade(parts[1])
	case parts[0] == toolsetMajor:
		// A toolset's third number is not the compiler's.
		parts = append([]int{compilerMajor}, parts[1:min(2, len(parts))]...)
	}
	return value{text: "msvc " + joinVersion(parts), span: spanOf(parts...)}
}

// withinReleases narrows v to the compilers that were released, and says whether there are or soon may be any.
func withinReleases(releases table, v value) (value, bool) {
	var released span
	for _, release := range releases {
		if compilers := compilersOf(release); compilers.overlaps(v.span) {
			if !released.isSet() {
				released.first = max(compilers.first, v.span.first)
			}
			released.last = min(compilers.last, v.span.last)
		}
	}
	if released.isSet() {
		return value{text: v.text, span: released}, true
	}
	newest := compilersOf(releases[len(releases)-1])
	const mostUpdatesAhead = 20
	isNext := v.span.first > newest.last && v.span.major() == newest.major() && v.span.minor() <= newest.minor()+mostUpdatesAhead
	return v, isNext
}
