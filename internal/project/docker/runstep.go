package docker

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

func (s *image) shellWords(at *job.Link) []job.Value {
	switch {
	case len(s.shell) > 0:
		return slices.Clone(s.shell)
	case s.OS == job.Windows:
		return values([]string{"cmd", "/S", "/C"}, at)
	}
	return values([]string{"/bin/sh", "-c"}, at)
}

// commandLine returns the words that an instruction runs, in either of its forms.
func (s *image) commandLine(step instruction, at *job.Link) []job.Value {
	if words, isList := step.list(); isList {
		return values(words, at)
	}
	return append(s.shellWords(at), job.Text(step.text, at))
}

// scriptFor returns how a shell's command line runs a script, unless it does more than start a plain shell.
func scriptFor(shell []job.Value) (script job.Script, isPlain bool) {
	switch strings.TrimSuffix(path.Base(shell[0].Text), ".exe") {
	case "sh", "bash", "ash", "dash", "zsh":
	case "cmd":
		return job.Script{Dialect: job.Cmd}, true
	case "powershell", "pwsh":
		return job.Script{Dialect: job.PowerShell}, true
	default:
		return script, false
	}
	for _, word := range shell[1:] {
		isShortOptions := strings.HasPrefix(word.Text, "-") && !strings.HasPrefix(word.Text, "--")
		if word.Text == "--login" || isShortOptions && strings.ContainsAny(word.Text, "li") {
			script.Args = []job.Value{shell[0].With("-" + path.Base(shell[0].Text))} // A login shell's name has a dash.
		}
		switch {
		case word.Text == "pipefail":
			script.Pipefail = true
		case word.Text == "errexit":
			script.ExitOnError = true
		case strings.HasPrefix(word.Text, "--"):
		case strings.HasPrefix(word.Text, "-"):
			script.ExitOnError = script.ExitOnError || strings.Contains(word.Text, "e")
		default:
			return script, false
		}
	}
	return script, true
}

// run follows a RUN. What it mounts is gone afterwards.
func (b *build) run(s *image, step instruction) {
	at := b.link(step.pos, "runs a build step")
	machine := *s.Machine
	machine.Mounts = s.Mounts.Clone()
	p := job.Process{Machine: &machine, Env: s.buildEnv.Clone()}
	var mounted []place
	for _, flag := range step.flags {
		if spec, ok := strings.CutPrefix(flag, "--mount="); ok {
			mounted = append(mounted, b.mount(p, fields(b.expand(s.buildEnv, spec, at)), at)...)
		}
	}
	if len(mounted) == 0 {
		p.Machine = s.Machine
	}
	s.execute(p, step, at)
	for _, target := range mounted {
		for _, name := range target.below(p.Files) {
			p.Files.Set(target.join(name).path, job.Value{})
		}
	}
}

func (b *build) mount(p job.Process, spec map[string]job.Value, at *job.Link) (mounted []place) {
	if name := spec["env"]; name.IsSet {
		p.Env.Set(name.Text, job.Unknown(at))
	}
	root, _ := b.origin(spec["from"])
	if kind := spec["type"]; kind.IsSet && kind.Text != "bind" {
		return nil
	}
	target := placeOf(p, spec["target"])
	volume{root.join(path.Clean("/" + spec["source"].Text)), target}.mount(at)
	return []place{target}
}

func (s *image) execute(p job.Process, step instruction, at *job.Link) {
	if words, isList := step.list(); isList {
		if len(words) > 0 {
			p.Effects.Exec(job.Command{Process: p, Args: values(words, at), At: at})
		}
		return
	}
	shell := s.shellWords(at)
	script, isPlain := scriptFor(shell)
	part := step.part(isPlain && script.Dialect == job.Bash)
	if interpreter, ok := strings.CutPrefix(part.Text, "#!"); ok {
		line, _, _ := strings.Cut(interpreter, "\n")
		shell = values(strings.Fields(strings.TrimPrefix(line, "/usr/bin/env ")), at)
		if len(shell) == 0 {
			return
		}
		script, isPlain = scriptFor(shell)
		shell = append(shell, job.Text("-c", at))
	}
	if !isPlain {
		p.Effects.Exec(job.Command{Process: p, Args: append(shell, job.Text(part.Text, at)), At: at})
		return
	}
	if part.Pos.File == "" {
		part.Pos, part.IsOneLine = at.Pos, true
	}
	script.Parts = []job.Part{part}
	p.Effects.Script(p, script, at)
}

// part returns the text that a RUN in shell form hands to its shell.
func (step instruction) part(keepsLines bool) job.Part {
	if len(step.heredocs) == 1 && step.text == step.heredocs[0].marker {
		return job.Part{Text: step.heredocs[0].body, Pos: step.heredocs[0].pos}
	}
	part := job.Part{Text: step.text, Pos: step.pos, IsOneLine: !keepsLines}
	if keepsLines {
		part.Text = step.shellText()
	}
	for _, here := range step.heredocs {
		part.Text += "\n" + here.body + here.name
	}
	return part
}
