// Package docker follows what a job does in containers: Dockerfiles, the commands of docker and its relatives,
// and the actions that call them. What happens in a container never casts doubt on the machine that hosts it.
package docker

import (
	"cmp"
	"path"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// Command follows docker, docker-compose, podman, buildah, kaniko's executor, apptainer or singularity.
func Command(c job.Command) job.Outcome {
	if len(c.Args) == 0 {
		return job.Done(c.At)
	}
	program := strings.TrimSuffix(path.Base(c.Args[0].Text), ".exe")
	switch program {
	case "executor":
		return buildCommand(c, c.Args[1:])
	case "docker-compose", "podman-compose":
		return compose(c, c.Args[1:])
	}
	global := globalSyntax.parse(c.Args[1:])
	words := global.operands
	if len(words) > 1 && (words[0].Text == "buildx" || words[0].Text == "container" || words[0].Text == "image") {
		isBuilder := words[0].Text == "buildx"
		words = globalSyntax.parse(words[1:]).operands
		if isBuilder && len(words) > 0 && words[0].Text == "create" { // It makes a builder, and no container.
			words = nil
		}
	}
	outcome := job.Done(c.At)
	if len(words) == 0 {
		return outcome
	}
	c.Guessing(global.isGuess || words[0].Assumed, func() {
		if program == "apptainer" || program == "singularity" {
			outcome = apptainer(c, words[0].Text, words[1:])
		} else {
			outcome = subcommand(c, words[0].Text, words[1:])
		}
	})
	return outcome
}

func subcommand(c job.Command, verb string, words []job.Value) job.Outcome {
	switch verb {
	case "build", "bud", "build-using-dockerfile":
		return buildCommand(c, words)
	case "run":
		return runCommand(c, runSyntax.parse(words))
	case "create":
		o := runSyntax.parse(words)
		o.given = append(o.given, job.Setting{Name: "detach", Value: job.Text("true", c.At)})
		return runCommand(c, o)
	case "exec":
		return execCommand(c, runSyntax.parse(words))
	case "compose":
		return compose(c, words)
	case "cp", "tag", "commit":
		if operands := switchesOnly.parse(words).operands; len(operands) == 2 {
			transfer(c, verb, operands[0], operands[1])
		}
	case "bake", "from", job.Hole:
		return unread(c, "could not follow this container command")
	}
	return job.Done(c.At)
}

// unread records a command that is not followed. It runs in a container, so it changes nothing on the host.
func unread(c job.Command, why string) job.Outcome {
	c.Note(c.At.Within(why))
	return job.Outcome{Succeeds: job.Maybe, Stdout: job.Unknown(c.At)}
}

func buildCommand(c job.Command, words []job.Value) job.Outcome {
	o := buildSyntax.parse(words)
	r := newRequest(c.Process, c.At)
	r.file, r.target, r.tags = o.last("file"), o.last("target"), o.all("tag")
	r.isGuess = o.isGuess || len(o.operands) > 1 || o.has("build-arg-file") || o.has("context-sub-path")
	if len(o.operands) > 0 {
		r.context = o.operands[len(o.operands)-1]
	} else if context := o.last("context"); context.IsSet {
		r.context = context.With(strings.TrimPrefix(context.Text, "dir://"))
	}
	if o.has("context") && len(o.operands) == 0 { // Kaniko looks in the working folder, and then in the context.
		r.file = cmp.Or(r.file, job.Text("Dockerfile", c.At))
		if !placeOf(c.Process, r.file).isFile() {
			r.file = job.Join("/", r.context, r.file)
		}
	}
	if r.file.Text == "-" || r.context.Text == "-" {
		r.inline = cmp.Or(c.Stdin, job.Unknown(c.At))
	}
	if o.has("platform") {
		r.platforms = split(job.Join(",", o.all("platform")...), ",")
	}
	for _, setting := range o.all("build-arg") {
		assign(r.args, c.Process, setting, c.At)
	}
	for _, setting := range o.all("build-context") {
		r.addContext(setting)
	}
	if r.isGuess {
		r.args.Doubt(c.At.Within("has options that only a run knows"))
	}
	if !o.has("check") {
		r.follow()
	}
	return job.Done(c.At)
}

// transfer follows the commands that take something from one name to another.
func transfer(c job.Command, verb string, from, to job.Value) {
	switch verb {
	case "tag":
		keep(c.Process, imageKey(to), pull(c.Process, from, job.Value{}, c.At))
	case "commit":
		if container, isGuess := find(c.Process, containerKey(from)); container != nil {
			keep(c.Process, imageKey(to).Assuming(isGuess), container.fork())
		}
	case "cp":
		name, inside, isInward := strings.Cut(to.Text, ":")
		container, _ := find(c.Process, containerKey(to.With(name)))
		if !isInward || container == nil {
			return
		}
		source, target := placeOf(c.Process, from), place{container.Process, path.Join("/", inside)}
		isContent := from.Text == "." || strings.HasSuffix(from.Text, "/.")
		if !isContent && (target.isDir() || strings.HasSuffix(inside, "/")) {
			target = target.join(path.Base(source.path))
		}
		copyTree(source, target)
		if _, isOurs := source.inRepository(); !isOurs {
			container.doubtTools(source, target, c.At.Within("copies files that may hold tools"))
		}
	}
}
