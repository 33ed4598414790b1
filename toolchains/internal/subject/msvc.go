package subject

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/toolchains/internal/table"
	"github.com/envprobe/envprobe/toolchains/internal/version"
)

// readMSVC understands the many numbers that one Visual Studio goes by, and returns the compiler's own.
func (k *Catalog) readMSVC(text, number string) (*Subject, error) {
	fields := strings.Fields(number) // The year is last in "Visual Studio 17 2022".
	number, parts, ok := version.Clean(fields[len(fields)-1])
	if !ok {
		return nil, malformed(text, "a compiler", `"msvc 19.44", "msvc 2022" or "v143"`)
	}
	compilers := k.Table("compiler")
	for _, name := range []string{"msvc " + number, "v" + number} {
		if release := compilers.Called(name); release != nil {
			return visualStudio(release), nil
		}
	}
	releases := compilers.Named("msvc")
	v, isReal := compilerOfUpdate(releases, number, parts)
	if !isReal {
		v, isReal = withinReleases(releases, clVersion(number, parts))
	}
	if !isReal {
		return neverReleased("msvc", number), nil
	}
	v.Name = "msvc"
	s := single(v, nil)
	s.DataGap = pastTheData(compilers.Get("msvc"), v)
	return s, nil
}

func visualStudio(release *table.Row) *Subject {
	return single(table.Value{Text: release.ID, Name: "msvc", Span: compilersOf(release)}, nil)
}

func compilersOf(release *table.Row) version.Span {
	return version.Span{First: release.Columns["first"].Span.First, Last: release.Columns["last"].Span.Last}
}

// compilerOfUpdate reads Visual Studio's own version, such as 15.9.
// An update that the data lacks may be any of its release.
func compilerOfUpdate(releases table.Table, number string, parts []int) (table.Value, bool) {
	// The old compilers call themselves 16.00 to 18.00, with two zeros.
	if len(parts) < 2 || strings.Contains(number, ".00") {
		return table.Value{}, false
	}
	release := releases.Called("msvc " + strconv.Itoa(parts[0]))
	if release == nil || len(release.Variants) == 0 {
		return table.Value{}, false
	}
	if update := release.Variants.Get(version.Join(parts[:2])); update != nil {
		cl := update.Columns["cl"]
		return table.Value{Text: "msvc " + cl.Text, Span: cl.Span}, true
	}
	return table.Value{Text: release.ID, Span: compilersOf(release)}, true
}

// clVersion turns _MSC_VER (1944), Conan's number (194) or a toolset (14.44) into versions of the compiler.
func clVersion(number string, parts []int) table.Value {
	const toolsetMajor, compilerMajor = 14, 19
	decade := func(digit int) table.Value {
		within := version.Span{
			First: version.Of(compilerMajor, 10*digit).First,
			Last:  version.Of(compilerMajor, 10*digit+9).Last,
		}
		return table.Value{Text: fmt.Sprintf("msvc %d.%dx", compilerMajor, digit), Span: within}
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
	return table.Value{Text: "msvc " + version.Join(parts), Span: version.Of(parts...)}
}

// withinReleases narrows v to the compilers that were released, and says whether there are or soon may be any.
func withinReleases(releases table.Table, v table.Value) (table.Value, bool) {
	var released version.Span
	for _, release := range releases {
		if compilers := compilersOf(release); compilers.Overlaps(v.Span) {
			if !released.IsSet() {
				released.First = max(compilers.First, v.Span.First)
			}
			released.Last = min(compilers.Last, v.Span.Last)
		}
	}
	if released.IsSet() {
		return table.Value{Text: v.Text, Span: released}, true
	}
	newest := compilersOf(releases[len(releases)-1])
	const mostUpdatesAhead = 20
	isNext := v.Span.First > newest.Last && v.Span.Major() == newest.Major() &&
		v.Span.Minor() <= newest.Minor()+mostUpdatesAhead
	return v, isNext
}
