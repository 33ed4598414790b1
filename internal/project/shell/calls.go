package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/shell/texttool"
)

// call is a simple command with its words expanded.
type call struct {
	args  list
	at    *job.Link
	place place
}

func (c call) name() string { return c.args.at(0).Text }

// from returns the command that starts at a later word.
func (c call) from(first int) call {
	c.args = c.args.from(first)
	if len(c.args.items) > 0 {
		c.at = reworded(c.at, runs(c.name()))
	}
	return c
}

func runs(name string) string {
	if strings.Contains(name, job.Hole) {
		name = path.Base(name)
	}
	if name == "" || strings.Contains(name, job.Hole) {
		return "runs a command that only a run knows"
	}
	return "runs " + strings.TrimPrefix(name, "./")
}

func (sh *shell) simple(e *syntax.CallExpr, redirections []*syntax.Redirect, where place) result {
	sh.substituted = job.Yes
	c := call{args: sh.fields(e.Args...), place: where}
	if len(c.args.items) == 0 {
		for _, a := range e.Assigns {
			sh.assign(a)
		}
		if c.args.isGuess {
			sh.substituted = sh.substituted.And(job.Likely)
		}
		return sh.redirected(redirections, always(sh.ofProgram(sh.substituted, where)))
	}
	maySudo := c.name() == job.Hole && len(c.args.items) > 1 && namesSudo(e.Args[0])
	if maySudo {
		c.args = c.args.from(1)
	}
	c.at = sh.link(e, runs(c.name()))
	for i := range c.args.items {
		c.args.items[i].At = cmp.Or(c.args.items[i].At, c.at)
	}
	if e.Args[0].Lit() == job.Hole { // The script's own text is unknown here, and may be an assignment.
		defer sh.doubt(c.at)
	}
	if c.name() == "exec" && len(c.args.items) == 1 {
		for _, r := range redirections {
			sh.redirect(r)
		}
		return success
	}
	return sh.redirected(redirections, func() result {
		var hidden []saved
		for _, a := range e.Assigns {
			hidden = append(hidden, sh.save(a.Name.Value))
			sh.assign(a)
			sh.export(a.Name.Value)
		}
		r := sh.probably(maySudo, func() result { return sh.dispatch(c) })
		for _, s := range slices.Backward(hidden) {
			sh.restore(s)
		}
		return r
	})
}

// namesSudo reports whether a word is a variable such as $SUDO, which by custom is "sudo" or nothing.
func namesSudo(w *syntax.Word) bool {
	p, isParameter := w.Parts[0].(*syntax.ParamExp)
	return isParameter && p.Param != nil && strings.Contains(strings.ToLower(p.Param.Value), "sudo")
}

// dispatch follows a function, a builtin or a program.
func (sh *shell) dispatch(c call) result {
	f, isDefined := sh.function(c.name())
	if isDefined == job.No {
		return sh.notFunction(c)
	}
	if f.body == nil {
		return sh.giveUp(reworded(c.at, "could not tell which function of this name is called"))
	}
	return sh.probably(isDefined != job.Yes || c.args.items[0].Assumed, func() result { return sh.callFunction(f, c) })
}

func (sh *shell) notFunction(c call) result {
	if builtin := builtinNamed(c.name()); builtin != nil {
		return sh.probably(c.args.items[0].Assumed, func() result { return builtin(sh, c) })
	}
	return sh.external(c)
}

// external follows a command that is not part of the shell.
func (sh *shell) external(c call) result {
	if len(c.args.items) == 0 {
		return success
	}
	name := programName(c.name())
	if w, isWrapper := wrapperNamed(name); isWrapper {
		return sh.unwrap(name, w, c)
	}
	if r, isScript := sh.script(name, c); isScript {
		return r
	}
	switch name {
	case "tee":
		return sh.tee(c)
	case "which":
		return sh.locate(c)
	case "test", "[":
		return sh.test(c)
	}
	command := sh.commandOf(c)
	if outcome, isTool := texttool.Run(name, command); isTool {
		if outcome.Stdout.IsKnown() && c.args.isGuess {
			outcome.Stdout.Assumed = true
		}
		sh.print(outcome.Stdout)
		sh.consumeInput(name)
		return result{status: outcome.Succeeds, isProgram: name != "grep"}
	}
	return sh.program(c)
}

// consumeInput casts doubt on what is left of the input after a tool that may have read it.
func (sh *shell) consumeInput(tool string) {
	if left := sh.stdin.get(); left.Text != "" && texttool.ReadsInput(tool) && len(sh.loops) == 0 {
		sh.stdin.set(left.Assuming(true))
	}
}

// programName returns the name of a program in one of the system's folders, and any other path as it is.
func programName(command string) string {
	for _, folder := range []string{"/usr/bin/", "/bin/", "/usr/local/bin/"} {
		command = strings.TrimPrefix(command, folder)
	}
	return strings.TrimSuffix(command, ".exe")
}

func (sh *shell) commandOf(c call) job.Command {
	return job.Command{Process: sh.Process, Args: c.args.values(), Stdin: sh.stdin.get(), At: c.at}
}

// handOver calls another reader, with Tolerated as the place has it.
func (sh *shell) handOver(where place, follow func() job.Outcome) result {
	var outcome job.Outcome
	sh.Tolerating(!sh.failsJob(where), func() { outcome = follow() })
	sh.print(outcome.Stdout)
	r := sh.ofProgram(outcome.Succeeds, where)
	r.isUnread = outcome.IsUnread
	return r
}

func (sh *shell) program(c call) result {
	command := sh.commandOf(c)
	r := sh.handOver(c.place, func() job.Outcome { return sh.Effects.Program(command) })
	if sh.noteFileChanges(command.Args) {
		r.status = job.Yes
	}
	return r
}

// ofProgram returns a program's result. If its failure fails the job, only its success needs following.
func (sh *shell) ofProgram(status job.Truth, where place) result {
	if !status.IsCertain() && sh.failsJob(where) {
		status, sh.trustsSuccess = job.Yes, true
	}
	return result{status: status, isProgram: true}
}

type function struct {
	body   *syntax.Stmt
	source source
}

// frame is a function or a sourced script that is being followed.
type frame struct {
	target     *target
	decides    bool // Its failure fails the job.
	isFunction bool
	branches   int // how many were open at its start
	locals     []saved
}

func (sh *shell) define(d *syntax.FuncDecl) result {
	if d.Name != nil {
		sh.state.Set(functionPrefix+d.Name.Value, job.Text(strconv.Itoa(len(sh.functions)), nil))
		sh.functions = append(sh.functions, function{d.Body, sh.source})
	}
	return success
}

func (sh *shell) function(name string) (f function, isDefined job.Truth) {
	kept := sh.state.Get(functionPrefix + name)
	if i, err := strconv.Atoi(kept.Text); err == nil {
		f = sh.functions[i]
	}
	if !kept.IsSet {
		return f, job.No
	}
	return f, job.Is(true, kept)
}

func (sh *shell) callFunction(f function, c call) result {
	outer := sh.state.Get(listPrefix + positional)
	sh.setList(positional, c.args.from(1))
	r := sh.inFrame(true, c.place, func(where place) result {
		at := reworded(c.at, "calls "+c.name())
		return sh.within(f.source, at, func() result { return sh.statement(f.body, where) })
	})
	sh.put(sh.state, listPrefix+positional, outer)
	return r
}

func (sh *shell) inFrame(isFunction bool, where place, follow func(place) result) result {
	outer, loops := sh.frame, sh.loops
	f := &frame{target: &target{"return"}, decides: sh.failsJob(where), isFunction: isFunction, branches: sh.branches}
	sh.frame, sh.loops = f, nil
	r := follow(place{f.decides, where.ignoresErrexit}).landed(f.target)
	for _, s := range f.locals {
		sh.restore(s)
	}
	sh.frame, sh.loops = outer, loops
	return r
}
