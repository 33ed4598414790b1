package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/shell/windows"
)

var shells = []string{"bash", "sh", "dash", "zsh", "ash", "ksh"}

// scriptFile is a script that could be read.
type scriptFile struct {
	text   job.Value
	source source
}

func (sh *shell) readScript(name job.Value, at *job.Link) (f scriptFile, ok bool) {
	text, shownAs := sh.ReadFile(name)
	f = scriptFile{text, source{pos: doc.Pos{File: shownAs, Line: 1}, path: name}}
	if shownAs == "" { // The job wrote it, so its lines are in no file.
		f.source.pos, f.source.isOneLine = positionOf(at), true
	}
	return f, isReadable(text)
}

func positionOf(at *job.Link) doc.Pos {
	if at == nil {
		return doc.Pos{}
	}
	return at.Pos
}

func isReadable(code job.Value) bool {
	return code.IsSet && !strings.HasPrefix(strings.TrimSpace(code.Text), job.Hole) && !strings.Contains(code.Text, "\x00")
}

// onPath returns the path of a file that the repository or the job has put on PATH, or an unset value.
func (sh *shell) onPath(name job.Value) job.Value {
	folders := sh.Env.Get("PATH")
	for folder := range strings.SplitSeq(folders.Text, ":") {
		if folder == "" || strings.Contains(folder, job.Hole) {
			continue
		}
		file := name.With(folder + "/" + name.Text).Assuming(folders.Assumed)
		if text, _ := sh.ReadFile(file); isReadable(text) {
			return file
		}
	}
	return job.Value{}
}

// script follows a command that is a shell, or a script for one.
func (sh *shell) script(name string, c call) (r result, isScript bool) {
	if slices.Contains(shells, name) {
		return sh.interpreter(c), true
	}
	if windows.IsScript(c.name()) {
		return sh.handOver(c.place, func() job.Outcome { return windows.Exec(sh.commandOf(c)) }), true
	}
	file := c.args.items[0].Value
	if !strings.Contains(file.Text, "/") && (sh.OS != job.Windows || !strings.HasSuffix(file.Text, ".sh")) {
		file = sh.onPath(file)
	}
	if !file.IsSet {
		return r, false
	}
	f, ok := sh.readScript(file, c.at)
	flags, isShell := shebang(f.text.Text)
	if !ok || !isShell || !strings.HasPrefix(f.text.Text, "#!") && isOtherLanguage(file.Text) {
		return r, false
	}
	child := sh.childShell(c)
	child.applyFlags(flags)
	return sh.followChild(child, f, c), true
}

func isOtherLanguage(file string) bool {
	return !slices.Contains([]string{"", ".sh", ".bash"}, path.Ext(file))
}

// shebang returns the flags in a script's first line, and whether that leaves the script to a shell.
func shebang(text string) (flags list, isShell bool) {
	line, _, _ := strings.Cut(text, "\n")
	line, hasShebang := strings.CutPrefix(line, "#!")
	if !hasShebang {
		return flags, text != ""
	}
	for field := range strings.FieldsSeq(line) {
		if isShell {
			flags.add(word{Value: job.Text(field, nil)})
		}
		isShell = isShell || slices.Contains(shells, path.Base(field))
	}
	return flags, isShell
}

// childShell returns a new shell that has only the exported variables.
func (sh *shell) childShell(c call) *shell {
	child := sh.newShell(sh.Child(), c.at)
	child.isFatal, child.stdin, child.outputs = sh.failsJob(c.place), sh.stdin, sh.outputs
	// After one "export -f" all functions are passed on: a script that called one it lacks would fail.
	if sh.option(exportsFunctions) != job.No {
		for _, name := range sh.state.Names() {
			if strings.HasPrefix(name, functionPrefix) {
				child.state.Set(name, sh.state.Get(name))
			}
		}
	}
	return child
}

// exportsFunctions is an option of our own, which "export -f" turns on.
const exportsFunctions = "exports functions"

// followChild follows a script whose name and arguments are the words of the call.
func (sh *shell) followChild(child *shell, f scriptFile, c call) result {
	child.name = f.source.path
	if !child.name.IsSet {
		child.name = c.args.at(0).With(c.name())
	}
	child.setList(positional, c.args.from(1))
	r := sh.probably(f.text.Assumed, func() result {
		return child.within(f.source, c.at, func() result {
			return child.text(f.text.Text, place{decides: child.isFatal})
		}).ended()
	})
	return sh.ofProgram(r.status, c.place)
}

// interpreter follows "bash x.sh", "bash -c code" and "... | bash".
func (sh *shell) interpreter(c call) result {
	child := sh.childShell(c)
	flags := child.applyFlags(c.args.from(1))
	rest := c.from(1 + flags.count)
	isLogin := slices.ContainsFunc(c.args.values()[:min(1+flags.count, len(c.args.items))], func(v job.Value) bool {
		return v.Text == "--login"
	})
	child.startUp(isLogin || strings.ContainsAny(flags.letters, "li"), c.at)
	inline := scriptFile{source: source{pos: positionOf(c.at), isOneLine: true}}
	switch {
	case strings.Contains(flags.letters, "n") || c.args.at(1).Text == "--version":
		sh.print(job.Unknown(c.at))
		return sh.ofProgram(job.Likely, c.place)
	case strings.Contains(flags.letters, "c"):
		inline.text = rest.args.at(0)
		rest.args, rest.at = rest.args.from(1), c.at
	case len(rest.args.items) == 0 || strings.Contains(flags.letters, "s"):
		inline.text, child.stdin = sh.stdin.get(), sh.newBuffer(job.Value{})
		rest.args.items, rest.at = slices.Concat(c.args.items[:1], rest.args.items), c.at
	default:
		f, ok := sh.readScript(rest.args.at(0), c.at)
		if !ok {
			return sh.program(rest)
		}
		return sh.followChild(child, f, rest)
	}
	if !isReadable(inline.text) {
		return sh.program(c)
	}
	return sh.followChild(child, inline, rest)
}

func (sh *shell) sourceBuiltin(c call) result {
	name := c.args.at(1)
	if !name.IsSet {
		return result{status: job.Is(false, name)}
	}
	if !strings.Contains(name.Text, "/") && sh.onPath(name).IsSet {
		name = sh.onPath(name)
	}
	f, ok := sh.readScript(name, c.at)
	c.at = reworded(c.at, "sources"+strings.TrimPrefix(runs(name.Text), "runs"))
	if !ok {
		c.args.items = slices.Clone(c.args.items)
		c.args.items[0].Text = "source"
		r := sh.program(c)
		if r.isUnread {
			sh.doubt(reworded(c.at, "could not read a script that is sourced"))
		}
		return r
	}
	if len(c.args.items) > 2 {
		outer := sh.state.Get(listPrefix + positional)
		defer sh.put(sh.state, listPrefix+positional, outer)
		sh.setList(positional, c.args.from(2))
	}
	return sh.probably(f.text.Assumed, func() result {
		return sh.inFrame(false, c.place, func(where place) result {
			return sh.within(f.source, c.at, func() result { return sh.text(f.text.Text, where) })
		})
	})
}
