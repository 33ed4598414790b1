package toolchains

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

func (k *Knowledge) readCUDA(text string) (*subject, error) {
	if isNone(text) {
		return nil, nil
	}
	v, parts, ok := readVersion(withoutUpdate(withoutDash(text)), "cuda", "cu", "ctk", "nvcc", "cuda toolkit", "cuda-toolkit")
	if ok && len(parts) == 1 && parts[0] >= 75 { // cu124, 118
		parts = []int{parts[0] / 10, parts[0] % 10}
		v = value{text: joinVersion(parts), span: spanOf(parts...)}
	}
	if !ok || parts[0] == 0 || parts[0] > 99 {
		return nil, malformed(text, "a CUDA version", "12.4, 12.4.1, cu124 or none")
	}
	s := &subject{text: v.text}
	minors := k.table("cuda")
	for _, minor := range minors {
		if minor.span.overlaps(v.span) {
			s.readings = append(s.readings, releasesOf(minor, v.span)...)
		}
	}
	if len(s.readings) == 0 {
		before := minors.latest("", v.span.first)
		if i := slices.Index(minors, before); before != nil && i+1 < len(minors) {
			return nil, fmt.Errorf("there is no CUDA %s; the nearest are %s and %s", v.text, before.id, minors[i+1].id)
		}
		s = single(v, toolkitColumns(parts[:min(len(parts), 2)]))
		s.beyond = fmt.Sprintf("the data covers CUDA %s to %s, not %s", minors[0].id, minors[len(minors)-1].id, v.text)
	}
	if strings.HasPrefix(text, "cu") && !strings.HasPrefix(text, "cuda") {
		for _, r := range s.readings {
			r.columns["flavour_hint"] = scalarValue("cu" + strings.ReplaceAll(r.columns["release"].text, ".", ""))
		}
	}
	return s, nil
}

// withoutDash turns the 12-8 of apt's and dnf's packages into 12.8.
func withoutDash(text string) string {
	name, version := splitName(text)
	if major, minor, ok := strings.Cut(version, "-"); ok && len(major) <= 2 && len(minor) == 1 {
		return name + major + "." + minor
	}
	return text
}

var updateName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\D*(\d+)\.(\d+))[ _-]?(?:update|u)[ _-]?(\d)$`) })

// withoutUpdate turns NVIDIA's "12.4 Update 1" into 12.4.1. Before 11.1 an update's number was not the release's.
func withoutUpdate(text string) string {
	if strings.LastIndex(text, "u") < len("9.2") {
		return text
	}
	match := updateName().FindStringSubmatch(text)
	if match == nil {
		return text
	}
	if release, _ := parseSpan(match[2] + "." + match[3]); release.first < spanOf(11, 1).first {
		return match[1]
	}
	return match[1] + "." + match[4]
}

// releasesOf reads a third number as a release's or as nvcc's. One that is neither may be any release.
func releasesOf(minor *row, wanted span) []reading {
	base := toolkitColumns([]int{minor.span.major(), minor.span.minor()}).over(minor.columns)
	releases := slices.DeleteFunc(slices.Clone(minor.variants), func(r *row) bool {
		return !wanted.contains(r.span) && r.columns["nvcc"].span != wanted
	})
	if len(releases) == 0 {
		releases = minor.variants
	} else if wanted.first == wanted.last {
		base["pinned"] = scalarValue("true")
	}
	if len(releases) == 0 {
		return []reading{{value{text: minor.id, span: minor.span}, base}}
	}
	var readings []reading
	for _, release := range releases {
		r := reading{value{text: release.id, span: release.span}, base}
		// Releases mostly differ only in nvcc's own version, which matters only where there is one.
		if _, hasNVCC := release.columns["nvcc"]; len(releases) == 1 || len(release.columns) > 1 || len(release.columns) == 1 && !hasNVCC {
			r.columns = release.columns.over(base)
		}
		readings = append(readings, r)
	}
	return readings
}

func toolkitColumns(parts []int) columns {
	return columns{"release": scalarValue(joinVersion(parts)), "major": scalarValue(joinVersion(parts[:1]))}
}

func joinVersion(parts []int) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = strconv.Itoa(part)
	}
	return strings.Join(texts, ".")
}

func (k *Knowledge) readCUDACompiler(text string) (*subject, error) {
	name, version := splitName(text[strings.LastIndexAny(text, `/\`)+1:])
	if family := k.table("compiler").called(name); family != nil && (family.id == "clang" || family.id == "nvhpc") {
		name = family.id
	} else if name = strings.TrimSuffix(name, ".exe"); name != "nvcc" {
		return nil, malformed(text, "a CUDA compiler", "nvcc or clang")
	}
	s := single(scalarValue(name), nil)
	if name == "clang" && version != "" {
		s.parts = map[Key]*subject{}
		k.imply(s, Compiler, "clang "+version)
	}
	return s, nil
}

func (k *Knowledge) readDriver(text string) (*subject, error) {
	if isNone(text) {
		return nil, nil
	}
	if text == "stub" || text == "unversioned" {
		return single(scalarValue(text), nil), nil
	}
	v, parts, ok := readVersion(text, "r", "driver", "nvidia", "nvidia-driver")
	if !ok || parts[0] < 100 {
		return nil, malformed(text, "a driver version", "535.104.05 or 535")
	}
	branches := k.table("driver")
	branch := branches.latest("", v.span.first)
	if branch != nil && branch.columns["platform"].text != "" && !branch.span.contains(v.span) {
		branch = branches.latest("", branch.span.first-1)
	}
	// Windows numbers run a few past their branch.
	const overrun = 4
	if newest := branches[len(branches)-1]; branch == nil || parts[0] > newest.span.major()+overrun {
		s := single(v, nil)
		s.beyond = fmt.Sprintf("the data covers drivers %s to %s, not %s", branches[0].id, newest.id, v.text)
		if branch != nil {
			s.readings[0].columns = columns{"oldest_gpu": branch.columns["oldest_gpu"]}
		}
		return s, nil
	}
	return single(v, branch.columns), nil
}

// readCompat takes the CUDA version of a cuda-compat package, or just true.
func (k *Knowledge) readCompat(text string) (*subject, error) {
	if s, err := k.readSwitch(text); err == nil || isNone(text) {
		return s, nil
	}
	toolkit, err := k.readCUDA(strings.TrimPrefix(strings.ReplaceAll(text, "-", "."), "cuda.compat."))
	if err != nil || toolkit == nil {
		return nil, malformed(text, "a cuda-compat version", "12.8 or true")
	}
	return single(toolkit.readings[len(toolkit.readings)-1].columns["release"], nil), nil
}

func (k *Knowledge) readCuDNN(text string) (*subject, error) {
	if isNone(text) {
		return nil, nil
	}
	v, _, ok := readVersion(text, "cudnn")
	if !ok {
		return nil, malformed(text, "a cuDNN version", "9.1 or 9.1.0.70")
	}
	s := &subject{text: v.text}
	releases := k.table("cudnn")
	for _, r := range releases {
		if r.span.overlaps(v.span) {
			s.readings = append(s.readings, reading{value{text: r.id, span: span{max(r.span.first, v.span.first), min(r.span.last, v.span.last)}}, r.columns})
		}
	}
	if len(s.readings) > 0 {
		return s, nil
	}
	before := cmp.Or(releases.latest("", v.span.first), &row{})
	if before.id == "" || before == releases[len(releases)-1] {
		s = single(v, nil)
		s.beyond = fmt.Sprintf("the data covers cuDNN %s to %s, not %s", releases[0].id, releases[len(releases)-1].id, v.text)
		return s, nil
	}
	return single(v, before.columns.doubted()), nil
}
