// Package python follows Python's tools: what pip and uv install, what a package's build compiles,
// and where cibuildwheel runs that build.
package python

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/project/job"
)

// call is a command of one of Python's tools.
type call struct {
	job.Command
	python job.Value // the version that the command names, if any
}

// Command follows python, pip, pipx, uv, uvx, cibuildwheel and pyproject-build.
func Command(c job.Command) job.Outcome {
	if len(c.Args) == 0 {
		return job.Done(c.At)
	}
	program := strings.ReplaceAll(c.Args[0].Text, `\`, "/")
	name := strings.TrimSuffix(strings.ToLower(path.Base(program)), ".exe")
	return call{c, namedVersion(c.Args[0].With(program))}.tool(name, c.Args[1:])
}

// tool follows a program, or the module of the same name.
func (c call) tool(name string, args []job.Value) job.Outcome {
	switch {
	case name == "pipx":
		return c.pipx(args)
	case name == "uv":
		return c.uv(args)
	case name == "uvx":
		return c.runTool(args)
	case name == "cibuildwheel":
		return c.cibuildwheel(args)
	case name == "build" || name == "pyproject-build":
		return c.frontend(parseOptions(args, frontendOptions))
	case name == "venv" || name == "virtualenv":
		c.usePython(c.python.Assuming(true)) // It counts only once the environment is activated.
		return job.Done(c.At)
	case isHarmless(name):
		return job.Done(c.At)
	case strings.HasPrefix(name, "pip") && isVersionSuffix(name[len("pip"):]):
		return c.pip(args)
	case strings.HasPrefix(name, "python") && isVersionSuffix(name[len("python"):]), name == "py":
		return c.interpreter(args)
	}
	return c.Unread("does not follow the Python tool " + strings.ReplaceAll(name, job.Hole, "..."))
}

func isVersionSuffix(text string) bool { return strings.Trim(text, "0123456789.t"+job.Hole) == "" }

var versionInPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:python|pip)(\d)\.(\d+)t?(?:\.exe)?$|/cp(\d)(\d+)-cp\w+/bin/`)
})

// namedVersion reads the version in pip3.11 or /opt/python/cp311-cp311/bin/pip.
func namedVersion(program job.Value) job.Value {
	if match := versionInPath().FindStringSubmatch(program.Text); match != nil {
		return program.With(match[1] + match[3] + "." + match[2] + match[4])
	}
	if !program.IsKnown() {
		return job.Unknown(program.At)
	}
	return job.Value{}
}

// usePython records that later commands run with a version of Python, if one is given.
func (c call) usePython(version job.Value) {
	if version.IsSet {
		c.Effects.Install(c.Process, job.Pip, []job.Package{{Name: job.Text("python", c.At), Version: version}}, c.At)
	}
}

// interpreter follows python itself.
func (c call) interpreter(args []job.Value) job.Outcome {
	for i := 0; i < len(args); i++ {
		word, rest := args[i].Text, args[i+1:]
		switch {
		case slices.Contains([]string{"-V", "-VV", "--version", "-h", "--help"}, word):
			return job.Done(c.At)
		case word == "-m" && len(rest) > 0:
			return c.tool(rest[0].Text, rest[1:])
		case strings.HasPrefix(word, "-m"):
			return c.tool(word[len("-m"):], rest)
		case word == "-c" && len(rest) > 0:
			return c.code(rest[0], ".", "Python code")
		case word == "-W" || word == "-X":
			i++
		case word == "-":
			return c.code(c.Stdin, ".", "Python code")
		case strings.HasPrefix(word, "-3."): // as the py launcher takes it
			c.python = args[i].With(word[1:])
		case !strings.HasPrefix(word, "-"):
			return c.script(args[i], rest)
		}
	}
	return c.code(c.Stdin, ".", "Python code")
}

// exec hands a command line to the other readers.
func (c call) exec(args ...job.Value) job.Outcome {
	outcome := job.Done(c.At)
	follow := func() {
		outcome = c.Effects.Exec(job.Command{Process: c.Child(), Args: args, Stdin: c.Stdin, At: c.At})
	}
	if !c.Nest(follow) {
		return c.Unread("stops following commands that nest too deeply")
	}
	return outcome
}

// words returns the words of a line as certain values.
func (c call) words(line string) []job.Value { return fields(job.Text(line, c.At)) }
