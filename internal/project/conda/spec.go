package conda

import (
	"regexp"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/project/job"
)

var (
	plainVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+(\.\w+)*$`) })
	cudaLabel    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`label/cuda-(\d+(?:\.\d+)+)`) })
)

// parseSpec reads a match spec such as "conda-forge::gxx=12.*=h1" or "cmake 3.28".
func parseSpec(spec job.Value) job.Package {
	text := strings.TrimSpace(spec.Text)
	channel, rest, hasChannel := strings.Cut(text, "::")
	if hasChannel {
		text = rest
	}
	name, constraint := text, ""
	if end := strings.IndexAny(text, " =<>!~["); end >= 0 {
		name, constraint = text[:end], text[end:]
	}
	if strings.ContainsAny(name, "/*"+job.Hole) { // It is a file, an address or a pattern.
		return job.Package{Name: job.Unknown(spec.At)}
	}
	found := job.Package{Name: spec.With(strings.ToLower(name)), Version: parseVersion(spec.With(constraint))}
	if hasChannel {
		return fromChannel(found, spec.With(channel))
	}
	return found
}

func parseVersion(constraint job.Value) job.Value {
	text := strings.TrimLeft(constraint.Text, " =")
	version, build := text, ""
	if end := strings.IndexAny(text, " =["); end > 0 {
		version, build = text[:end], text[end:]
	}
	version = strings.TrimRight(version, ".*")
	switch {
	case version == "":
		return job.Value{Assumed: constraint.Assumed}
	case !plainVersion().MatchString(version) || strings.ContainsAny(build, "|,"):
		return job.Unknown(constraint.At)
	}
	return constraint.With(version)
}

// fromChannel gives a CUDA package without a version that of NVIDIA's channel for one release.
func fromChannel(p job.Package, channel job.Value) job.Package {
	isToolkit := p.Name.Text == "cuda" || strings.HasPrefix(p.Name.Text, "cuda-")
	if match := cudaLabel().FindStringSubmatch(channel.Text); match != nil && isToolkit && !p.Version.IsSet {
		p.Version = channel.With(match[1])
	}
	return p
}

// parseSpecs reads several specs. The solver may prefer another channel, so what a channel implies is a guess.
func parseSpecs(specs, channels []job.Value) (packages []job.Package) {
	for _, spec := range specs {
		found := parseSpec(spec)
		for _, channel := range channels {
			found = fromChannel(found, channel.Assuming(true))
		}
		packages = append(packages, found)
	}
	return packages
}
