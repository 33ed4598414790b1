package follow

import (
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/toolchains"
)

// readRelease follows "source /etc/os-release", which sets only variables that describe the system.
func (f *follower) readRelease(c job.Command) job.Outcome {
	for _, name := range systems().ReleaseVariables {
		c.Env.Set(name, job.Unknown(c.At))
	}
	if name, version, ok := f.debianRelease(c.Process); ok {
		c.Env.Set("ID", name)
		c.Env.Set("VERSION_ID", version)
	}
	return job.Done(c.At)
}

// printRelease follows "lsb_release -rs".
func (f *follower) printRelease(c job.Command) job.Outcome {
	outcome := job.Done(c.At)
	flags := strings.NewReplacer("--release", "r", "--short", "s", "-", "").Replace(job.Join("", c.Args[1:]...).Text)
	if _, version, ok := f.debianRelease(c.Process); ok && (flags == "rs" || flags == "sr") {
		outcome.Stdout = version.With(version.Text + "\n")
	}
	return outcome
}

// debianRelease describes Ubuntu and Debian, which spell their releases as the data does. Others add a minor version.
func (f *follower) debianRelease(p job.Process) (name, version job.Value, ok bool) {
	system := p.Tools.Get(toolSystem)
	release, _ := f.read(toolchains.OS, system.Text)
	family, number, hasNumber := strings.Cut(release.Text, " ")
	return system.With(family), system.With(number), hasNumber && (family == "ubuntu" || family == "debian")
}

// toolSources holds the words with which the job has changed apt's sources.
const toolSources = "sources"

// noteSources keeps the words of a command that changes apt's sources.
func noteSources(c job.Command, name string) {
	if !editors.has(name) && !strings.Contains(name, "-repository") {
		return
	}
	words := job.Join(" ", c.Args...)
	if !editors.has(name) || strings.Contains(words.Text, "/etc/apt") {
		c.Tools.Set(toolSources, job.Join(" ", c.Tools.Get(toolSources), words))
	}
}

var (
	suiteName = textmatch.Lazy(`\b(?:xenial|bionic|focal|jammy|noble|oracular|plucky|questing|resolute|` +
		`stretch|buster|bullseye|bookworm|trixie|forky|sid|testing|unstable)\b`)
	// These packages bring the gcc or the glibc of the release that they come from.
	basePackages = []string{
		"gcc",
		"g++",
		"build-essential",
		"libc6",
		"libc6-dev",
		"dist-upgrade",
		"full-upgrade",
		"upgrade",
	}
)

// doubtMixedSystem makes a guess of a system that takes its compiler from the packages of another release.
func (f *follower) doubtMixedSystem(c job.Command) {
	if !hasWord(c, basePackages...) {
		return
	}
	sources := []job.Value{c.Tools.Get(toolSources)}
	for _, file := range c.Files.Names() {
		if strings.HasPrefix(file, "/etc/apt/sources.list") {
			sources = append(sources, c.Files.Get(file))
		}
	}
	own, _ := f.read(toolchains.OS, c.Tools.Get(toolSystem).Text)
	for _, suite := range suiteName().FindAllString(job.Join(" ", sources...).Text, -1) {
		if named, _ := f.read(toolchains.OS, suite); named.Text != own.Text {
			doubt(c.Process, toolSystem)
			doubt(c.Process, toolImage)
			doubt(c.Process, toolGCC)
		}
	}
}
