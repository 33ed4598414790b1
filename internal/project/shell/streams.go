package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
)

// buffer is the text in a pipe. It is in a store, so that branches undo and merge it.
type buffer struct{ store *job.Store }

// maxPrinted is the size of a buffer after which further output is a hole.
const maxPrinted = 16 << 10

func (s *session) newBuffer(text job.Value) *buffer {
	b := &buffer{s.run.NewStore()}
	b.set(text)
	return b
}

func (b *buffer) get() job.Value     { return b.store.Get("") }
func (b *buffer) set(text job.Value) { b.store.Set("", text) }

func (b *buffer) add(text job.Value) {
	before := b.get()
	if len(before.Text) > maxPrinted {
		text = job.Unknown(text.At)
	}
	if text.Text != job.Hole || !strings.HasSuffix(before.Text, job.Hole) {
		b.set(job.Join("", before, text))
	}
}

// output is where a file descriptor leads. The zero value drops what is written.
type output struct {
	buffer *buffer
	file   job.Value // an absolute path
}

func (sh *shell) print(text job.Value) { sh.write(sh.outputs[1], text) }

func (sh *shell) write(to output, text job.Value) {
	switch {
	case text.Text == "" && !text.Assumed:
	case to.buffer != nil:
		to.buffer.add(text)
	case to.file.IsSet:
		if sh.Sinks[to.file.Text] != nil && !strings.HasSuffix(text.Text, "\n") {
			text = text.With(text.Text + "\n").Assuming(true) // The line may go on.
		}
		sh.WriteFile(to.file, text.Assuming(to.file.Assumed), true)
	}
}

// open returns the output for a path.
func (sh *shell) open(name job.Value, appends bool) output {
	switch name.Text {
	case "/dev/stdout":
		return sh.outputs[1]
	case "/dev/stderr":
		return sh.outputs[2]
	}
	file := sh.Abs(name)
	if !file.IsKnown() || name.Text == "" || strings.HasPrefix(file.Text, "/dev/") {
		return output{}
	}
	if sh.Sinks[file.Text] != nil {
		return output{file: file}
	}
	if !appends || sh.isAbsent(file) {
		sh.WriteFile(file, job.Text("", name.At).Assuming(file.Assumed || appends), false)
	}
	sh.setPresence(file, "")
	return output{file: file}
}

func (sh *shell) redirected(redirections []*syntax.Redirect, follow func() result) result {
	if len(redirections) == 0 {
		return follow()
	}
	stdin, outputs := sh.stdin, sh.outputs
	for _, r := range redirections {
		sh.redirect(r)
	}
	r := follow()
	sh.stdin, sh.outputs = stdin, outputs
	return r
}

func (sh *shell) redirect(r *syntax.Redirect) {
	descriptor := 1
	if r.N != nil {
		descriptor, _ = strconv.Atoi(r.N.Value)
	}
	if descriptor >= len(sh.outputs) {
		return
	}
	switch r.Op {
	case syntax.RdrOut, syntax.RdrClob, syntax.AppOut:
		sh.outputs[descriptor] = sh.openWord(r.Word, r.Op == syntax.AppOut)
	case syntax.RdrAll, syntax.AppAll:
		sh.outputs[1] = sh.openWord(r.Word, r.Op == syntax.AppAll)
		sh.outputs[2] = sh.outputs[1]
	case syntax.DplOut:
		var copied output
		if from, err := strconv.Atoi(sh.expand(r.Word).Text); err == nil && from >= 0 && from < len(sh.outputs) {
			copied = sh.outputs[from]
		}
		sh.outputs[descriptor] = copied
	default:
		if text := sh.input(r); r.N == nil || descriptor == 0 {
			sh.stdin = sh.newBuffer(text)
		}
	}
}

func (sh *shell) openWord(w *syntax.Word, appends bool) output {
	if _, isProcess := w.Parts[0].(*syntax.ProcSubst); isProcess {
		sh.print(job.Unknown(nil))
		return output{}
	}
	return sh.open(sh.expand(w), appends)
}

func (sh *shell) input(r *syntax.Redirect) job.Value {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return sh.hereDocument(r)
	case syntax.WordHdoc:
		return job.Join("", sh.expand(r.Word), job.Text("\n", nil))
	case syntax.RdrIn:
		name := sh.expand(r.Word)
		if name.Text == "/dev/null" {
			return name.With("")
		}
		text, _ := sh.ReadFile(name)
		return text.Assuming(name.Assumed)
	}
	return job.Unknown(nil)
}

func (sh *shell) hereDocument(r *syntax.Redirect) job.Value {
	if r.Hdoc == nil {
		return job.Text("", nil)
	}
	isQuoted := r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)
	var values []job.Value
	for i, part := range r.Hdoc.Parts {
		literal, isLiteral := part.(*syntax.Lit)
		if !isLiteral {
			values = append(values, joinPieces(sh.pieces([]syntax.WordPart{part}, true)))
			continue
		}
		text := literal.Value
		if r.Op == syntax.DashHdoc {
			text = withoutLeadingTabs(text, i == 0)
		}
		if !isQuoted {
			text = unescape(text, "$`\\")
		}
		values = append(values, job.Text(text, nil))
	}
	return job.Join("", values...)
}

func withoutLeadingTabs(text string, startsLine bool) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		if i > 0 || startsLine {
			lines[i] = strings.TrimLeft(lines[i], "\t")
		}
	}
	return strings.Join(lines, "\n")
}

// captured follows statements in a subshell, and returns what they print.
func (sh *shell) captured(statements []*syntax.Stmt) job.Value {
	if len(statements) == 1 && statements[0].Cmd == nil && len(statements[0].Redirs) == 1 { // $(< file)
		return sh.input(statements[0].Redirs[0])
	}
	child, printed := sh.subshell(false), sh.newBuffer(job.Text("", nil))
	child.outputs[1] = output{buffer: printed}
	if child.option("inherit_errexit") == job.No {
		child.setOption(errexit, false)
	}
	sh.substituted = child.statements(statements, place{}).ended().status
	return printed.get()
}

// processSubstitution returns the name of a file that holds the output of <(...).
func (sh *shell) processSubstitution(p *syntax.ProcSubst) job.Value {
	if p.Op != syntax.CmdIn {
		return job.Unknown(nil)
	}
	name := job.Text("/dev/fd/"+strconv.Itoa(int(p.Pos().Offset())), nil)
	sh.WriteFile(name, sh.captured(p.Stmts), false)
	return name
}
