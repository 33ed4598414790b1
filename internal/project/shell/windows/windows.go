// Package windows follows the plain parts of PowerShell and cmd scripts.
package windows

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// Script follows a PowerShell or cmd script in a child of the process.
func Script(p job.Process, s job.Script, at *job.Link) job.Outcome {
	r := newReader(p.Child(), at)
	r.args = s.Args
	return outcome(r.sequence(len(s.Parts), func(i int) flow {
		return r.part(s.Parts[i], s.Dialect, i == len(s.Parts)-1)
	}), at)
}

func outcome(f flow, at *job.Link) job.Outcome {
	if f.hasFailed {
		return job.Outcome{Succeeds: job.No, Stdout: job.Unknown(at)}
	}
	return job.Done(at)
}

func baseName(command string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(command, `\`, "/"))), ".exe")
}

// IsScript reports whether a command is PowerShell, cmd or a script for one of them.
func IsScript(command string) bool {
	name := baseName(command)
	return slices.Contains([]string{"pwsh", "powershell", "cmd"}, name) ||
		slices.Contains([]string{".ps1", ".bat", ".cmd"}, path.Ext(name))
}

// Exec follows a command for which IsScript holds.
func Exec(c job.Command) job.Outcome {
	name := baseName(c.Args[0].Text)
	if path.Ext(name) != "" {
		return outcome(newReader(c.Child(), c.At).file(c, false), c.At)
	}
	for i, arg := range c.Args[:len(c.Args)-1] {
		rest := c
		rest.Args = c.Args[i+1:]
		switch flag := strings.ToLower(arg.Text); {
		case flag == "/c" || flag == "//c":
			return inline(rest, job.Cmd)
		case flag == "-command" || flag == "-c":
			return inline(rest, job.PowerShell)
		case path.Ext(baseName(rest.Args[0].Text)) == ".ps1":
			return Exec(rest)
		}
	}
	return c.Unread("could not tell what " + name + " runs")
}

func inline(c job.Command, dialect job.Dialect) (made job.Outcome) {
	words := slices.Clone(c.Args)
	for i, w := range words {
		if dialect == job.Cmd && len(words) > 1 && strings.Contains(w.Text, " ") {
			words[i].Text = `"` + w.Text + `"`
		}
	}
	code := job.Join(" ", words...)
	script := job.Script{Dialect: dialect, Parts: []job.Part{{Text: code.Text, Pos: c.At.Pos, IsOneLine: true}}}
	follow := func() { made = Script(c.Process, script, c.At) }
	if !c.Nest(func() { c.Branch(job.Is(true, code).Or(job.Likely), follow, nil) }) {
		return c.Unread(tooMuch)
	}
	return made
}

const tooMuch = "could not follow calls that are so many or so deep"

// reader is one PowerShell or cmd process.
type reader struct {
	job.Process
	own     *job.Store // PowerShell's variables, in lower case
	caller  *job.Link
	source  job.Part
	args    []job.Value // the script's path, and its arguments
	isFatal bool        // Its failure fails the job.
	folders []job.Value
}

func newReader(p job.Process, caller *job.Link) *reader {
	return &reader{Process: p, own: p.NewStore(), caller: caller, isFatal: !p.Tolerated}
}

// flow says how surely the next statement runs. A run that has failed the job drops out.
type flow struct {
	goesOn    job.Truth
	hasFailed bool
}

var next = flow{goesOn: job.Yes}

func (r *reader) exit(code job.Value) flow {
	return flow{hasFailed: r.isFatal && code.IsCertain() && code.Text != "" && code.Text != "0"}
}

func (r *reader) sequence(count int, step func(i int) flow) flow {
	f := next
	for i := 0; i < count && f.goesOn != job.No; i++ {
		if !r.Spend() {
			r.giveUp(r.link(1, tooMuch))
			break
		}
		f = r.branch(f.goesOn, func() flow { return step(i) }, func() flow { return flow{} })
	}
	return f
}

func (r *reader) branch(condition job.Truth, then, otherwise func() flow) flow {
	switch condition {
	case job.Yes:
		return then()
	case job.No:
		return otherwise()
	}
	var yes, no flow
	ifYes, ifNo := r.Try(condition, func() { yes = then() }), r.Try(condition.Not(), func() { no = otherwise() })
	switch {
	case no.hasFailed:
		r.Merge(job.Yes, ifYes, job.Changes{})
		return yes
	case yes.hasFailed:
		r.Merge(job.Yes, ifNo, job.Changes{})
		return no
	}
	r.Merge(condition, ifYes, ifNo)
	return flow{goesOn: condition.And(yes.goesOn).Or(condition.Not().And(no.goesOn)).Or(yes.goesOn.And(no.goesOn))}
}

func goOn() flow { return next }

func (r *reader) link(line int, what string) *job.Link {
	pos := r.source.Pos
	if !r.source.IsOneLine {
		pos.Line, pos.Column = max(pos.Line, 1)+line-1, 0
	}
	return r.caller.Then(pos, what)
}

func (r *reader) giveUp(why *job.Link) {
	r.CannotRead(why)
	r.Env.Doubt(why)
	r.own.Doubt(why)
}

func (r *reader) part(part job.Part, dialect job.Dialect, isLast bool) flow {
	r.source = part
	if dialect == job.Cmd {
		return r.batch(part.Text, 1, isLast)
	}
	return r.powerShell(part.Text, 1, isLast)
}

// file follows a script in this process, whose variables it may change. With sharesScope it keeps PowerShell's too.
func (r *reader) file(c job.Command, sharesScope bool) (f flow) {
	c.Process = r.Process
	name := c.Args[0].With(strings.ReplaceAll(c.Args[0].Text, `\`, "/"))
	text, shownAs := r.ReadFile(name)
	if !text.IsKnown() {
		if r.Effects.Program(c).IsUnread {
			r.Env.Doubt(c.At)
		}
		return next
	}
	called := *r
	called.caller, called.isFatal = c.At, !r.Tolerated
	called.args = append([]job.Value{r.Abs(name)}, c.Args[1:]...)
	if !sharesScope {
		called.own = r.own.Clone()
	}
	part, dialect := job.Part{Text: text.Text, Pos: doc.Pos{File: shownAs, Line: 1}}, job.Cmd
	if shownAs == "" {
		part.Pos, part.IsOneLine = c.At.Pos, true
	}
	if path.Ext(baseName(name.Text)) == ".ps1" {
		dialect = job.PowerShell
	}
	follow := func() flow { return called.part(part, dialect, true) }
	if !r.Nest(func() { f = r.branch(job.Is(true, text), follow, goOn) }) {
		r.giveUp(c.At.Caller.Then(c.At.Pos, tooMuch))
	}
	if f.hasFailed {
		return f
	}
	return next
}

// variableName returns the spelling that a variable has, since Windows ignores letter case.
func (r *reader) variableName(name string) string {
	if r.OS != job.Windows || r.Env.Get(name).IsSet {
		return name
	}
	return strings.ToUpper(name)
}

func (r *reader) variable(name string) job.Value {
	v := r.Env.Get(r.variableName(name))
	if v.IsSet || r.OS != job.Windows {
		return v
	}
	names := r.Env.Names()
	if i := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
		return r.Env.Get(names[i])
	}
	return job.Value{Assumed: true} // Windows has many variables of its own.
}

func (r *reader) setVariable(name string, v job.Value, line int) {
	v.IsSet, v.At = v.Text != "", r.link(line, "sets "+name)
	r.Env.Set(r.variableName(name), v)
}

// run follows a command that both languages treat alike. Only the last one's failure stops the script.
func (r *reader) run(args []job.Value, line int, isLast, sharesVariables bool) (f flow) {
	name := baseName(args[0].Text)
	what := "runs " + name
	if strings.Contains(name, job.Hole) {
		what = "runs a command that only a run knows"
	}
	c := job.Command{Process: r.Process, Args: args, At: r.link(line, what)}
	for i := range args {
		args[i].At = cmp.Or(args[i].At, c.At)
	}
	switch name {
	case "cd", "chdir", "set-location", "sl", "pushd", "push-location", "popd", "pop-location":
		r.changeFolder(name, c)
		return next
	}
	f = next
	r.Tolerating(!isLast, func() {
		if sharesVariables {
			f = r.file(c, false)
		} else {
			r.Effects.Exec(c)
		}
	})
	return f
}

func (r *reader) changeFolder(name string, c job.Command) {
	folder := c.Args[len(c.Args)-1]
	switch {
	case strings.HasPrefix(name, "push"):
		r.folders = append(slices.Clip(r.folders), r.Abs(job.Text(".", nil)))
	case strings.HasPrefix(name, "pop") && len(r.folders) > 0:
		folder, r.folders = r.folders[len(r.folders)-1], r.folders[:len(r.folders)-1]
		r.Env.Set("PWD", folder)
	}
	if len(c.Args) > 1 {
		r.Env.Set("PWD", r.Abs(folder.With(strings.ReplaceAll(folder.Text, `\`, "/"))))
	}
}

func (r *reader) writeLine(file, text job.Value, appends bool) {
	if file.Text != "" && file.IsKnown() && !strings.EqualFold(file.Text, "nul") {
		r.WriteFile(file, text.With(text.Text+"\n"), appends)
	}
}

// withoutGaps drops the empty words. If one was only assumed to be empty, the others are assumed too.
func withoutGaps(words []job.Value) []job.Value {
	hasGap := slices.ContainsFunc(words, func(w job.Value) bool { return w.Text == "" && w.Assumed })
	words = slices.DeleteFunc(words, func(w job.Value) bool { return w.Text == "" })
	for i := range words {
		words[i] = words[i].Assuming(hasGap)
	}
	return words
}
