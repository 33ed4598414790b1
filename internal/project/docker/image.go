package docker

import (
	"path"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// image is an image, a stage or a container.
type image struct {
	job.Process
	buildEnv        *job.Store // Env with the ARGs, which is what a stage's instructions see
	shell           []job.Value
	entrypoint, cmd []job.Value
	hasOwnCmd       bool // An ENTRYPOINT drops only a command that is inherited.
	volumes         []volume
}

// fork returns a copy whose changes leave the original alone.
func (i *image) fork() *image {
	forked, machine := *i, *i.Machine
	machine.Tools, machine.Files, machine.Mounts = i.Tools.Clone(), i.Files.Clone(), i.Mounts.Clone()
	forked.Process = job.Process{Machine: &machine, Env: i.Env.Clone()}
	forked.buildEnv, forked.volumes, forked.hasOwnCmd = i.Env.Clone(), nil, false
	return &forked
}

// made holds the images and containers of the run that is being followed. The host's Files store maps each name
// to an index here, so that names take part in branches. The keys are no paths, so no job can reach them.
type made struct {
	run    *job.Run
	images []*image
}

func madeBy(host job.Process) *made {
	all, _ := job.Remember(host.Repository, "docker", "made", func() (*made, error) { return &made{}, nil })
	if all.run != host.Run {
		*all = made{run: host.Run}
	}
	return all
}

func imageKey(name job.Value) job.Value {
	text := name.Text
	for _, implied := range []string{"docker.io/", "library/", "localhost/"} {
		text = strings.TrimPrefix(text, implied)
	}
	return name.With("docker image " + strings.TrimSuffix(text, ":latest"))
}

func containerKey(name job.Value) job.Value { return name.With("docker container " + name.Text) }

func keep(host job.Process, key job.Value, kept *image) {
	all := madeBy(host)
	host.Files.Set(key.Text, job.Text(strconv.Itoa(len(all.images)), key.At).Assuming(!key.IsCertain()))
	all.images = append(all.images, kept)
}

// find returns what was kept under a key, or nil. It is a guess if the key is, or if only some runs keep it.
func find(host job.Process, key job.Value) (found *image, isGuess bool) {
	entry, all := host.Files.Get(key.Text), madeBy(host)
	index, err := strconv.Atoi(entry.Text)
	if err != nil || index >= len(all.images) {
		return nil, entry.IsSet
	}
	return all.images[index], entry.Assumed || !key.IsCertain()
}

// pull returns a fresh copy of an image that the job built, or else of a published one.
func pull(host job.Process, name, platform job.Value, at *job.Link) *image {
	built, isGuess := find(host, imageKey(name))
	if built != nil {
		forked := built.fork()
		if isGuess {
			forked.doubt(at)
		}
		return forked
	}
	if isGuess || name.Text == "" { // The job built one of several images under this name, or we lack the name.
		name = job.Unknown(at)
	}
	p := host.Effects.Container(name, at)
	isForeignImage := p.CPU.IsKnown() && p.CPU.IsSet && p.CPU.Text != "x86_64"
	if platform.Text != "" {
		p.CPU = cpuOf(platform)
	} else if !isForeignImage {
		p.CPU = host.CPU
	}
	return &image{Process: p, buildEnv: p.Env.Clone()}
}

func (i *image) doubt(why *job.Link) {
	i.Tools.Doubt(why)
	i.Env.Doubt(why)
	i.buildEnv.Doubt(why)
}

func cpuOf(platform job.Value) job.Value {
	switch arch := archOf(platform).Text; arch {
	case "amd64":
		return platform.With("x86_64")
	case "arm64":
		return platform.With("aarch64")
	default:
		return platform.With(arch)
	}
}

// archOf returns the "arm64" of "linux/arm64/v8".
func archOf(platform job.Value) job.Value {
	parts := strings.Split(platform.Text, "/")
	return platform.With(dockerArch(parts[min(1, len(parts)-1)]))
}

func dockerArch(cpu string) string {
	switch cpu {
	case "x86_64":
		return "amd64"
	case "aarch64":
		return "arm64"
	}
	return cpu
}

func nativePlatform(host job.Process) job.Value {
	return host.CPU.With(path.Join("linux", dockerArch(host.CPU.Text)))
}
