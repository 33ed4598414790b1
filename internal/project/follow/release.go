package follow

import (
	"strings"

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
