// Package conda follows conda, mamba, micromamba and pixi: their commands and actions, environment files and recipes.
package conda

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// valued gives, for each option that takes a value, the name by which we ask for it. The others are switches.
var valued = map[string]string{
	"-n": "name", "--name": "name", "-p": "name", "--prefix": "name",
	"-f": "file", "--file": "file", "-c": "channel", "--channel": "channel",
	"--clone": "clone", "--cwd": "cwd", "-e": "environment", "--environment": "environment",
	"--manifest-path": "manifest", "--recipe": "recipe", "--recipe-dir": "recipe", "-r": "recipe",
	"-m": "variants", "--variant-config-files": "variants", "--variant-config": "variants",
	"--variants": "overrides", "--variant": "overrides", "--python": "python",
	"--platform": "platform", "--subdir": "platform", "--target-platform": "platform",
	"--root-prefix": "", "--solver": "", "--experimental-solver": "", "--repodata-fn": "", "--revision": "",
	"--rc-file": "", "--log-level": "", "--channel-priority": "", "--ssl-verify": "", "--token": "", "--user": "",
	"--label": "", "--output-folder": "", "--output-dir": "", "--croot": "", "--numpy": "", "--color": "",
	"--cache-dir": "", "--clobber-file": "", "--append-file": "", "--package-format": "", "--test": "", "-s": "",
	"--shell": "", "--extra-meta": "", "--build-platform": "",
}

// options is a command line, taken apart.
type options struct {
	given    map[string][]job.Value // A switch is here under its own spelling.
	operands []job.Value
}

func (o options) last(name string) job.Value {
	if all := o.given[name]; len(all) > 0 {
		return all[len(all)-1]
	}
	return job.Value{}
}

func (o options) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return o.last(name).IsSet })
}

// parseOptions takes words apart. What follows the operand of "run" belongs to the program that it runs.
func parseOptions(words []job.Value) options {
	o := options{given: map[string][]job.Value{}}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		flag, value, hasValue := strings.Cut(word.Text, "=")
		name, takesValue := valued[flag]
		switch {
		case !strings.HasPrefix(flag, "-"):
			o.operands = append(o.operands, word)
			if len(o.operands) == 2 && o.operands[0].Text == "run" {
				o.operands = append(o.operands, words...)
				return o
			}
		case takesValue && hasValue:
			o.given[name] = append(o.given[name], word.With(value))
		case takesValue && len(words) > 0:
			o.given[name] = append(o.given[name], words[0])
			words = words[1:]
		default:
			o.given[flag] = []job.Value{word}
		}
	}
	return o
}

// Command follows conda, mamba, micromamba, pixi, conda-build or rattler-build, and "source activate NAME".
func Command(c job.Command) job.Outcome {
	if len(c.Args) == 0 {
		return job.Done(c.At)
	}
	o := parseOptions(c.Args[1:])
	program := strings.TrimSuffix(path.Base(c.Args[0].Text), ".exe")
	switch program {
	case "activate", "deactivate":
		return subcommand(c, program, o)
	case "conda-build", "conda-mambabuild":
		return buildRecipes(c, o)
	}
	if len(o.operands) == 0 {
		return job.Done(c.At)
	}
	verb := o.operands[0]
	o.operands = o.operands[1:]
	var outcome job.Outcome
	c.Guessing(verb.Assumed, func() {
		if program == "pixi" {
			outcome = pixi(c, verb.Text, o)
		} else {
			outcome = subcommand(c, path.Base(verb.Text), o)
		}
	})
	return outcome
}

func subcommand(c job.Command, verb string, o options) job.Outcome {
	env := cmp.Or(o.last("name"), current(c.Process))
	switch verb {
	case "env":
		if len(o.operands) > 0 {
			envCommand(c, o)
		}
	case "install", "create", "update", "upgrade":
		change(c, verb == "create", o)
	case "remove", "uninstall":
		forget(c.Process, env, c.At.Within("removes conda packages"))
	case "activate":
		activate(c.Process, cmp.Or(cmp.Or(o.operands...), o.last("name"), job.Text(baseName, c.At)), c.At)
	case "deactivate":
		activate(c.Process, job.Text(baseName, c.At).Assuming(true), c.At) // It may not have been active before.
		c.Env.Set(activeVariable, job.Value{})
	case "run":
		return runCommand(c, env, o)
	case "build", "mambabuild":
		return buildRecipes(c, o)
	case "config", "info", "list", "clean", "init", "search", "shell", "shell.bash", "shell.posix", "index", "render",
		"export", "doctor", "repoquery", "convert", "inspect", "pack", "tos", "upload", "self-update":
	default:
		return c.Unread("could not follow this conda command")
	}
	return job.Done(c.At)
}

func envCommand(c job.Command, o options) {
	verb := o.operands[0].Text
	switch verb {
	case "create", "update":
		o.operands = o.operands[1:]
		if !o.has("file") && len(o.operands) == 0 {
			o.given["file"] = []job.Value{job.Text("environment.yml", c.At)}
		}
		change(c, true, o)
	case "remove":
		forget(c.Process, o.last("name"), c.At)
	case "config":
		for _, setting := range o.operands {
			if name, value, ok := strings.Cut(setting.Text, "="); ok {
				env := cmp.Or(o.last("name"), current(c.Process))
				c.Files.Set(variablePrefix(env.Text)+name, setting.With(value))
			}
		}
	}
}

// change follows a command that adds packages. Only one that creates an environment takes its name from a file.
func change(c job.Command, creates bool, o options) {
	if o.has("--dry-run", "-d", "--download-only", "--help", "-h") {
		return
	}
	w := wanted{channels: o.given["channel"]}
	for _, file := range o.given["file"] {
		w.read(c.Process, file, c.At)
	}
	for _, operand := range o.operands {
		w.specs = append(w.specs, operand.Assuming(o.has("--only-deps", "platform")))
	}
	env := cmp.Or(o.last("name"), current(c.Process))
	if creates {
		env = cmp.Or(o.last("name"), w.name, env)
	} else if w.name.IsSet && !o.has("name") && w.name.Text != env.Text {
		env = env.Assuming(true) // The tools disagree on whether the file's name counts here.
	}
	if creates && !o.has("clone") {
		create(c.Process, env)
	}
	if o.has("--all", "--update-all", "--prune") {
		forget(c.Process, env, c.At.Within("may replace conda packages"))
	}
	w.install(c.Process, env, c.At)
}

func runCommand(c job.Command, env job.Value, o options) job.Outcome {
	outcome := job.Done(c.At)
	if len(o.operands) == 0 {
		return outcome
	}
	within(c.Process, env, c.At, func(inside job.Process) {
		if dir := o.last("cwd"); dir.IsSet {
			inside.Env.Set("PWD", inside.Abs(dir))
		}
		outcome = c.Effects.Exec(job.Command{Process: inside, Args: o.operands, Stdin: c.Stdin, At: c.At})
	})
	return outcome
}
