package python

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// knownPythons are the versions whose identifiers selectors are tried on.
const knownPythons = "cp36 cp37 cp38 cp39 cp310 cp311 cp312 cp313 cp313t cp314 cp314t cp315"

// option returns a setting from its strongest source. The separator joins the items of a list.
func (w *wheels) option(name, separator, identifier string) job.Value {
	variable := "CIBW_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	isGuess := false
	for _, v := range []job.Value{w.Env.Get(variable + "_" + strings.ToUpper(w.platform)), w.Env.Get(variable)} {
		if v.IsSet && (v.Text != "" || !strings.HasSuffix(name, "-image")) {
			return v.Assuming(isGuess)
		}
		isGuess = isGuess || v.Assumed
	}
	v := w.configured(w.config.Get(w.platform).Get(name), name, separator)
	if !v.IsSet {
		v = w.configured(w.config.Get(name), name, separator)
	}
	for _, override := range w.config.Get("overrides").Each() {
		if override.Get(name) == nil || !w.overrides(override, identifier) {
			continue
		}
		other := w.configured(override.Get(name), name, separator)
		switch inherit := override.Get("inherit").Get(name).Scalar(); {
		case inherit == "append" && v.Text != "":
			other = job.Join(separator, v, other)
		case inherit == "prepend" && v.Text != "":
			other = job.Join(separator, other, v)
		}
		v = other.Assuming(true)
	}
	return v.Assuming(isGuess)
}

func (w *wheels) configured(node *doc.Node, name, separator string) job.Value {
	if node == nil {
		return job.Value{}
	}
	texts := node.Strings()
	if node.Is(doc.Map) {
		texts = nil
		for _, field := range node.Entries() {
			for _, text := range field.Value.Strings() {
				texts = append(texts, field.Key+`="`+text+`"`)
			}
		}
	}
	return job.Text(strings.Join(texts, separator), w.At.Then(node.Pos, "sets cibuildwheel's "+name))
}

// overrides reports whether an override is for some wheel that is built.
func (w *wheels) overrides(override *doc.Node, identifier string) bool {
	patterns := strings.Join(override.Get("select").Strings(), " ")
	return slices.ContainsFunc(w.selected(identifier), func(wheel string) bool { return matchesAny(patterns, wheel) })
}

func matchesAny(patterns, identifier string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		const mostBraces = 4 // Each pair multiplies the work of matching.
		if strings.Count(pattern, "{") > mostBraces {
			return true
		}
		isMatch, _ := doublestar.Match(strings.ReplaceAll(pattern, job.Hole, "*"), identifier) // A bad one matches nothing.
		return isMatch
	})
}

// selector returns build or skip, which no override can change.
func (w *wheels) selector(name string) job.Value {
	if w.has("--only") && name == "build" {
		return w.last("--only")
	}
	if w.has("--only") {
		return job.Value{}
	}
	return job.FirstSet(w.Env.Get("CIBW_"+strings.ToUpper(name)),
		w.configured(w.config.Get(w.platform).Get(name), name, " "), w.configured(w.config.Get(name), name, " "))
}

// selected lists the wheels with that ending which are built. An empty ending stands for the runner's own.
func (w *wheels) selected(ending string) (identifiers []string) {
	endings := []string{ending}
	switch w.platform {
	case "windows":
		endings = []string{"win_amd64", "win_arm64", "win32"}
	case "macos":
		endings = []string{"macosx_arm64", "macosx_x86_64", "macosx_universal2"}
	}
	build, skip := w.selector("build").Text, w.selector("skip")
	for python := range strings.FieldsSeq(knownPythons) {
		for _, ending := range endings {
			identifier := python + "-" + ending
			if (build == "" || matchesAny(build, identifier)) && (!skip.IsKnown() || !matchesAny(skip.Text, identifier)) {
				identifiers = append(identifiers, identifier)
			}
		}
	}
	return identifiers
}

// selectedLibc returns the kind of image to follow. The musl one is followed only where it is the only one.
func (w *wheels) selectedLibc(arch string) (libc string, isBuilt job.Truth) {
	sureness := job.Is(true, w.selector("build"), w.selector("skip")).Or(job.Likely)
	for _, libc := range []string{"manylinux", "musllinux"} {
		if len(w.selected(libc+"_"+arch)) > 0 {
			return libc, sureness
		}
	}
	return "manylinux", job.Unlikely // It may be a Python that is not in knownPythons.
}

var onlyPython = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^cp(\d)(\d+)t?-`) })

// pythonVersion returns the version of Python if the selector names exactly one.
func (w *wheels) pythonVersion() job.Value {
	build := w.selector("build")
	var versions []string
	for pattern := range strings.FieldsSeq(build.Text) {
		match := onlyPython().FindStringSubmatch(pattern)
		if match == nil {
			return job.Unknown(w.At)
		}
		versions = append(versions, match[1]+"."+match[2])
	}
	if len(slices.Compact(versions)) != 1 {
		return job.Unknown(w.At)
	}
	return build.With(versions[0])
}

// architectures lists the CPUs to build for. The 32-bit ones that "auto" once included are left out.
func (w *wheels) architectures() (archs []job.Value) {
	asked := job.FirstSet(w.last("--archs"), w.option("archs", " ", ""), job.Text("auto", w.At))
	if only := w.last("--only"); only.IsSet {
		_, arch, found := strings.Cut(only.Text, "linux_")
		asked = only.With(arch)
		if !found {
			asked = job.Unknown(only.At)
		}
	}
	native := w.CPU
	if !native.IsKnown() {
		native = job.Text("x86_64", w.At).Assuming(true)
	}
	for _, arch := range split(asked.With(strings.ReplaceAll(asked.Text, ",", " ")), " ") {
		if textmatch.IsListed("auto auto64 native all", arch.Text) || !arch.IsKnown() {
			arch = native.Assuming(!arch.IsCertain())
		} else if arch.Text == "auto32" {
			arch = arch.With("i686")
		}
		if !slices.ContainsFunc(archs, func(other job.Value) bool { return other.Text == arch.Text }) {
			archs = append(archs, arch)
		}
	}
	return archs
}

func (w *wheels) image(libc string, arch job.Value, identifier string) job.Value {
	image := w.option(libc+"-"+arch.Text+"-image", " ", identifier)
	if image.Text == "" {
		name := "manylinux_2_28"
		if libc == "musllinux" {
			name = "musllinux_1_2"
		} else if strings.HasPrefix(w.version, "1.") || strings.HasPrefix(w.version, "2.") {
			name = "manylinux2014"
		}
		image = job.Text(name, w.At).Assuming(true)
	}
	if strings.HasPrefix(image.Text, libc) && !strings.ContainsAny(image.Text, "/:") {
		image = image.With("quay.io/pypa/" + image.Text + "_" + arch.Text)
	}
	return image.Assuming(arch.Assumed)
}
