package docker

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// runCommand follows "docker run".
func runCommand(c job.Command, o options) job.Outcome {
	if len(o.operands) == 0 {
		return unread(c, "could not tell which image is run")
	}
	at := c.At.Within("runs a container")
	platform := o.last("platform")
	if fallback := c.Env.Get("DOCKER_DEFAULT_PLATFORM"); !platform.IsSet {
		platform = fallback
	}
	return start(c, pull(c.Process, o.operands[0], platform, at), o, at)
}

// start runs a fresh container. The operands are its image and its command.
func start(c job.Command, container *image, o options, at *job.Link) job.Outcome {
	for _, spec := range o.all("volume") {
		if parts := split(spec, ":"); len(parts) > 1 {
			container.bind(c.Process, parts[0], parts[1], at)
		} else if !spec.IsKnown() {
			container.bind(c.Process, spec, spec, at)
		}
	}
	for _, spec := range o.all("mount") {
		if mount := fields(spec); mount["type"].Text == "bind" {
			container.bind(c.Process, mount["source"], mount["target"], at)
		}
	}
	o.isGuess = o.isGuess || o.has("volumes-from") || o.has("env-host")
	configure(container.Process, c.Process, o, at)
	words := o.operands[1:]
	if entrypoint := o.last("entrypoint"); entrypoint.IsSet {
		container.entrypoint, container.cmd = split(entrypoint, ""), nil
	}
	if len(words) == 0 {
		words = container.cmd
	}
	words = slices.Concat(container.entrypoint, words)
	if len(words) == 0 && c.Stdin.IsSet {
		words = []job.Value{job.Text("bash", at)}
	}
	if name := o.last("name"); name.IsSet {
		keep(c.Process, containerKey(name), container)
	}
	outcome := container.call(c, container.Child(), words, o, at)
	if o.has("detach") { // It prints an id, by which later commands name the container.
		outcome.Stdout = job.Text("container-"+strconv.Itoa(len(madeBy(c.Process).images)), at)
		keep(c.Process, containerKey(outcome.Stdout), container)
	}
	return outcome
}

func (i *image) bind(host job.Process, outside, inside job.Value, at *job.Link) {
	from := placeOf(host, outside)
	if !strings.ContainsAny(outside.Text, `/\.`+job.Hole) {
		from.path = "/var/lib/docker/volumes/" + outside.Text
	}
	if _, isOurs := from.inRepository(); isOurs && (outside.Assumed || inside.Assumed) {
		i.Tools.Doubt(at.Within("mounts a folder that is a guess"))
	}
	v := volume{from, placeOf(i.Process, inside)}
	v.mount(at)
	i.volumes = append(i.volumes, v)
}

// configure applies the options that "run" and "exec" share.
func configure(p, host job.Process, o options, at *job.Link) {
	for _, file := range o.all("env-file") {
		text, _ := host.ReadFile(file)
		for _, line := range split(text, "\n") {
			if !isBlank(line.Text) {
				assign(p.Env, host, line, at)
			}
		}
	}
	for _, setting := range o.all("env") {
		assign(p.Env, host, setting, at)
	}
	if dir := o.last("workdir"); dir.IsSet {
		p.Env.Set("PWD", p.Abs(dir))
	}
	if o.isGuess {
		p.Env.Doubt(at.Within("has options that only a run knows"))
	}
}

// call runs a command in the container, and shows the host what it wrote into volumes.
func (i *image) call(c job.Command, p job.Process, words []job.Value, o options, at *job.Link) job.Outcome {
	outcome := job.Done(at)
	if len(words) == 0 {
		return outcome
	}
	if strings.HasPrefix(words[0].Text, "-") {
		return unread(c, "could not read the image's entry point")
	}
	inner := job.Command{Process: p, Args: words, At: at}
	if o.has("interactive") {
		inner.Stdin = c.Stdin
	}
	c.Tolerating(o.has("detach"), func() {
		p.Guessing(o.isGuess, func() { outcome = p.Effects.Exec(inner) })
	})
	for _, v := range i.volumes {
		copyWritten(v.inside, v.outside)
	}
	if o.has("detach") || o.isGuess {
		return job.Done(at)
	}
	outcome.IsUnread = false
	return outcome
}

// execCommand follows "docker exec".
func execCommand(c job.Command, o options) job.Outcome {
	if len(o.operands) < 2 {
		return unread(c, "could not tell which container is meant")
	}
	at := c.At.Within("runs a command in a container")
	container, isGuess := find(c.Process, containerKey(o.operands[0]))
	if container == nil {
		return unread(c, "could not tell which container is meant")
	}
	for _, v := range container.volumes {
		copyWritten(v.outside, v.inside)
	}
	p := container.Child()
	configure(p, c.Process, o, at)
	o.isGuess = o.isGuess || isGuess
	return container.call(c, p, o.operands[1:], o, at)
}

// apptainer follows a command in an image. The container sees the working folder and the host's variables.
func apptainer(c job.Command, verb string, words []job.Value) job.Outcome {
	if verb != "exec" && verb != "run" {
		return job.Done(c.At)
	}
	o := apptainerSyntax.parse(words)
	if len(o.operands) == 0 {
		return unread(c, "could not tell which image is run")
	}
	at := c.At.Within("runs a container")
	container := pull(c.Process, apptainerImage(o.operands[0]), job.Value{}, at)
	working := c.Abs(job.Text(".", at))
	container.bind(c.Process, working, working, at)
	for _, spec := range split(job.Join(",", o.all("bind")...), ",") {
		if parts := split(spec, ":"); len(parts) > 0 {
			container.bind(c.Process, parts[0], parts[min(1, len(parts)-1)], at)
		}
	}
	for _, name := range c.Env.Names() {
		inner := strings.TrimPrefix(strings.TrimPrefix(name, "APPTAINERENV_"), "SINGULARITYENV_")
		if inner != name || !o.has("cleanenv") && !container.Env.Get(name).IsSet {
			container.Env.Set(inner, c.Env.Get(name))
		}
	}
	container.Env.Set("PWD", cmp.Or(o.last("pwd"), working))
	// An --env may hold several settings, and the runtime's own configuration binds more than we see.
	o.isGuess = o.isGuess || c.Env.Doubted() != nil || strings.Contains(job.Join("", o.all("env")...).Text, ",")
	o.given = append(o.given, job.Setting{Name: "interactive", Value: job.Text("true", at)})
	configure(container.Process, c.Process, o, at)
	return container.call(c, container.Process, o.operands[1:], o, at)
}

func apptainerImage(uri job.Value) job.Value {
	if name, ok := strings.CutPrefix(uri.Text, "docker://"); ok {
		return uri.With(name)
	}
	return job.Unknown(uri.At)
}
