package python

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/project/job"
)

func (c call) uv(args []job.Value) job.Outcome {
	global := parseLeadingOptions(args, pipOptions)
	if len(global.operands) == 0 {
		return job.Done(c.At)
	}
	verb, rest := global.operands[0].Text, global.operands[1:]
	o := parseOptions(rest, pipOptions)
	if dir := cmp.Or(o.last("--directory"), global.last("--directory")); dir.IsSet && verb != "run" {
		c.Process = c.Child()
		c.Env.Set("PWD", c.Abs(dir))
	}
	switch verb {
	case "pip", "python", "tool":
		return c.uvGroup(verb, rest)
	case "venv":
		c.usePython(requestedPython(job.FirstSet(o.last("--python"), c.Env.Get("UV_PYTHON"))))
	case "build":
		c.python = requestedPython(o.last("--python"))
		return c.frontend(o)
	case "sync":
		c.sync(o)
	case "add":
		return c.install(o, "UV_", true)
	case "run":
		return c.uvRun(parseLeadingOptions(rest, pipOptions))
	case "lock", "export", "tree", "cache", "publish", "version", "self", "init", "remove", "format", "help":
	default:
		return c.Unread("does not know what uv is asked to do")
	}
	return job.Done(c.At)
}

// uvGroup follows the commands of two words.
func (c call) uvGroup(group string, args []job.Value) job.Outcome {
	if len(args) == 0 {
		return job.Done(c.At)
	}
	o := parseOptions(args[1:], pipOptions)
	switch group + " " + args[0].Text {
	case "pip sync":
		o.values["--requirement"], o.operands = o.operands, nil
		return c.install(o, "UV_", true)
	case "pip install", "tool install":
		return c.install(o, "UV_", true)
	case "pip uninstall":
		c.uninstall(o.operands)
	case "tool run":
		return c.runTool(args[1:])
	case "python install", "python pin":
		if len(o.operands) == 1 { // An installed Python need not be the one that is used.
			c.usePython(requestedPython(o.operands[0]).Assuming(args[0].Text == "install"))
		} else if len(o.operands) > 1 {
			c.usePython(job.Unknown(c.At))
		}
	}
	return job.Done(c.At)
}

// sync builds the project. Its dependencies come from a lock file, which is not read.
func (c call) sync(o options) {
	c.usePython(requestedPython(o.last("--python")))
	if !o.has("--no-install-project", "--no-install-workspace", "--dry-run", "--only-group") {
		c.Branch(job.Likely, func() { // uv may find the project built, or not take it for a package.
			c.build(cmp.Or(o.last("--project"), job.Text(".", c.At)), c.buildOptionsOf(o, "UV_"))
		}, nil)
	}
}

func (c call) uvRun(o options) job.Outcome {
	command := o.operands
	switch {
	case len(command) == 0:
		return job.Done(c.At)
	case o.has("--directory"):
		c.Process = c.Child()
		c.Env.Set("PWD", c.Abs(o.last("--directory")))
	}
	if o.has("-m", "--module") {
		return c.tool(command[0].Text, command[1:])
	}
	if strings.HasSuffix(command[0].Text, ".py") {
		return c.script(command[0], command[1:])
	}
	return c.exec(command...)
}

func (c call) pipx(args []job.Value) job.Outcome {
	switch {
	case len(args) > 0 && args[0].Text == "run":
		return c.runTool(args[1:])
	case len(args) > 0 && args[0].Text == "install":
		return c.install(parseOptions(args[1:], pipOptions), "PIP_", true)
	}
	return job.Done(c.At)
}

// runTool follows uvx and pipx run, which fetch a tool for one use.
func (c call) runTool(args []job.Value) job.Outcome {
	o := parseLeadingOptions(args, pipOptions)
	if len(o.operands) == 0 {
		return job.Done(c.At)
	}
	tool := parseRequirement(o.operands[0].With(strings.Replace(o.operands[0].Text, "@", "==", 1)))
	if tool.Name.Text == "cibuildwheel" {
		version := job.FirstSet(tool.Version, parseRequirement(cmp.Or(o.last("--spec"), o.last("--from"))).Version)
		return c.buildWheels(parseOptions(o.operands[1:], cibuildwheelOptions), version.Text)
	}
	if tool.Name.Text == "build" || tool.Name.Text == "pyproject-build" || isHarmless(tool.Name.Text) {
		return c.tool(tool.Name.Text, o.operands[1:])
	}
	return c.exec(slices.Concat([]job.Value{tool.Name}, o.operands[1:])...)
}

var pythonRequest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:c?python[-@]?)?(\d\.\d+(?:\.\d+)?)t?$`)
})

// requestedPython reads the value of --python, which is a version or a path.
func requestedPython(request job.Value) job.Value {
	if match := pythonRequest().FindStringSubmatch(request.Text); match != nil {
		return request.With(match[1])
	}
	if !request.IsSet {
		return job.Value{}
	}
	return job.FirstSet(namedVersion(request), job.Unknown(request.At))
}
