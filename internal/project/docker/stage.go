package docker

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// link returns the link to a line of the Dockerfile. One that the job wrote stands where it is built.
func (b *build) link(pos doc.Pos, what string) *job.Link {
	if pos.File == "" {
		pos = b.at.Pos
	}
	return b.at.Then(pos, what)
}

func (b *build) expand(variables *job.Store, text string, at *job.Link) job.Value {
	return expander{variables: variables, escape: b.dockerfile.escape, at: at}.expand(text)
}

func (step instruction) flag(name string) string {
	for _, flag := range step.flags {
		if value, ok := strings.CutPrefix(flag, "--"+name+"="); ok {
			return value
		}
	}
	return ""
}

// list returns the words of an instruction that is written as a JSON array.
func (step instruction) list() (words []string, isList bool) {
	isList = strings.HasPrefix(step.text, "[") && json.Unmarshal([]byte(step.text), &words) == nil
	return words, isList
}

func values(words []string, at *job.Link) (list []job.Value) {
	for _, word := range words {
		list = append(list, job.Text(word, at))
	}
	return list
}

// stage follows a stage when it is first needed, so the stages that the target does not need are left out.
func (b *build) stage(index int) *image {
	if followed, seen := b.stages[index]; seen {
		return followed
	}
	b.stages[index] = nil
	steps := b.dockerfile.stages[index]
	isFollowed := b.host.Nest(func() {
		s := b.base(index, steps[0])
		for _, step := range steps[1:] {
			if !s.Spend() {
				s.CannotRead(b.link(step.pos, "could not follow so many instructions"))
				break
			}
			b.step(s, step)
		}
		b.stages[index] = s
	})
	if !isFollowed {
		b.host.Note(b.link(steps[0].pos, "could not follow so many stages"))
	}
	return b.stages[index]
}

func (b *build) base(index int, from instruction) *image {
	at := b.link(from.pos, "starts from an image")
	word, _ := textmatch.CutWord(from.text)
	name := b.expand(b.globals, word, at)
	platform := b.platform
	if flag := from.flag("platform"); flag != "" {
		platform = b.expand(b.globals, flag, at)
	}
	earlier, isStage := b.names[strings.ToLower(name.Text)]
	if replacement, ok := b.contexts[name.Text]; ok {
		return pull(b.host, contextImage(replacement), platform, at)
	}
	if !isStage || earlier >= index {
		return pull(b.host, name, platform, at)
	}
	parent := b.needed(earlier, name)
	if parent == nil {
		return pull(b.host, job.Unknown(at), platform, at)
	}
	s := parent.fork()
	s.buildEnv = parent.buildEnv.Clone()
	if name.Assumed {
		s.doubt(at)
	}
	return s
}

func contextImage(context job.Value) job.Value {
	if name, ok := strings.CutPrefix(context.Text, "docker-image://"); ok {
		return context.With(name)
	}
	return job.Unknown(context.At)
}

// needed follows a stage that another one names. If the name is a guess, so is that the stage is built.
func (b *build) needed(index int, name job.Value) (s *image) {
	b.host.Guessing(name.Assumed, func() { s = b.stage(index) })
	return s
}

// origin returns the root of the files that a --from names, or of the context if it is empty.
func (b *build) origin(from job.Value) (root place, isContext bool) {
	if from.Text == "" {
		return b.files, true
	}
	if named, ok := b.contexts[from.Text]; ok && !strings.Contains(named.Text, "://") {
		return placeOf(b.host, named), true
	}
	index, isStage := b.names[strings.ToLower(from.Text)]
	if number, err := strconv.Atoi(from.Text); err == nil && number >= 0 && number < len(b.dockerfile.stages) {
		index, isStage = number, true
	}
	s, _ := find(b.host, imageKey(from))
	if isStage {
		s = b.needed(index, from)
	}
	if s == nil {
		return place{b.host.NewProcess(job.Linux), "/"}, false
	}
	return place{s.Process, "/"}, false
}

func (b *build) step(s *image, step instruction) {
	switch step.name {
	case "ARG":
		b.declare(s.buildEnv, step)
	case "ENV":
		b.env(s, step)
	case "WORKDIR":
		dir := s.Abs(b.expand(s.buildEnv, step.text, b.link(step.pos, "sets the working folder")))
		s.Env.Set("PWD", dir)
		s.buildEnv.Set("PWD", dir)
	case "SHELL":
		words, _ := step.list()
		s.shell = values(words, b.link(step.pos, "sets the shell"))
	case "RUN":
		b.run(s, step)
	case "COPY", "ADD":
		b.copy(s, step)
	case "CMD":
		s.cmd = s.commandLine(step, b.link(step.pos, "sets the image's command"))
		s.hasOwnCmd = true
	case "ENTRYPOINT":
		s.entrypoint = s.commandLine(step, b.link(step.pos, "sets the image's entry point"))
		if !s.hasOwnCmd {
			s.cmd = nil
		}
	case "LABEL", "EXPOSE", "USER", "VOLUME", "MAINTAINER", "STOPSIGNAL", "HEALTHCHECK":
	default:
		s.CannotRead(b.link(step.pos, "could not follow "+step.name))
	}
}

// declare follows an ARG. A build argument wins over the default, and that over a global ARG.
func (b *build) declare(scope *job.Store, step instruction) {
	for _, word := range splitWords(step.text, b.dockerfile.escape) {
		name, fallback, hasDefault := strings.Cut(word, "=")
		given, before := b.args.Get(name), scope.Get(name)
		value := b.globals.Get(name)
		if hasDefault {
			value = b.expand(scope, fallback, b.link(step.pos, "sets "+name))
		}
		if given.IsSet {
			value = given
		}
		if !value.IsSet {
			scope.Set(name, before.Assuming(given.Assumed))
			continue
		}
		// Builders disagree on whether an ARG replaces a variable that is already set.
		isDisputed := scope != b.globals && before.IsSet && before.Text != value.Text
		scope.Set(name, value.Assuming(given.Assumed || isDisputed))
	}
}

// env follows an ENV. Each of its values sees the variables as they were before the instruction.
func (b *build) env(s *image, step instruction) {
	words := splitWords(step.text, b.dockerfile.escape)
	if name, rest := textmatch.CutWord(step.text); !strings.Contains(name, "=") {
		words = []string{name + "=" + rest}
	}
	var settings []job.Setting
	for _, word := range words {
		key, text, _ := strings.Cut(word, "=")
		name := b.expand(s.buildEnv, key, nil).Text
		value := b.expand(s.buildEnv, text, nil)
		value.At = cmp.Or(value.At, b.link(step.pos, "sets "+key))
		settings = append(settings, job.Setting{Name: name, Value: value})
	}
	for _, setting := range settings {
		s.Env.Set(setting.Name, setting.Value)
		s.buildEnv.Set(setting.Name, setting.Value)
	}
}
