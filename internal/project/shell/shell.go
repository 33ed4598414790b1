// Package shell follows shell scripts without running them. It computes what bash would, as far as the files tell,
// and hands every other program to job.Effects.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/shell/windows"
)

// Script follows a script in a child of the process.
func Script(p job.Process, s job.Script, at *job.Link) job.Outcome {
	if s.Dialect != job.Bash {
		return windows.Script(p, s, at)
	}
	sh := newSession(p.Run).newShell(p.Child(), at)
	sh.setOption(errexit, s.ExitOnError)
	sh.setOption(pipefail, s.Pipefail)
	if len(s.Args) > 0 {
		sh.name = s.Args[0]
		sh.setList(positional, listOf(s.Args[1:]))
	}
	return sh.outcome(at, func() result {
		sh.startUp(strings.HasPrefix(sh.name.Text, "-"), at)
		return sh.parts(s.Parts, place{decides: sh.isFatal})
	})
}

// Exec follows a command line as execvp would take it.
func Exec(c job.Command) job.Outcome {
	if c.At == nil {
		c.At = &job.Link{}
	}
	sh := newSession(c.Run).newShell(c.Process, c.At)
	sh.stdin = sh.newBuffer(c.Stdin)
	return sh.outcome(c.At, func() result {
		return sh.external(call{args: listOf(c.Args), at: c.At, place: place{decides: sh.isFatal}})
	})
}

// session is what a shell shares with its subshells and with the scripts that it calls.
type session struct {
	run       *job.Run
	lists     []list     // A store holds an array as its index here.
	functions []function // A store holds a function as its index here.
	assigned  []variable // what the open branches have assigned
	branches  int        // how many uncertain branches are open
	// isGuessing is true in a round that stands for any number of rounds, where every variable reads as assumed.
	isGuessing   bool
	rounds       int
	likelyRounds int
	// trustsSuccess is true once something was taken to succeed because its failure would fail the job.
	trustsSuccess bool
	// isStartingUp is true while BASH_ENV is followed, so that the shells which it starts do not read it again.
	isStartingUp bool
}

// shell is one shell process.
type shell struct {
	*session
	job.Process
	own   *job.Store // the variables that are not exported, and the arrays
	state *job.Store // options, functions, arguments and the like, which no doubt reaches

	name    job.Value // $0
	source  source
	caller  *job.Link
	isFatal bool // Its failure fails the job.
	status  job.Truth
	// substituted is the status of the latest $(...), which an assignment takes for its own.
	substituted job.Truth

	stdin   *buffer
	outputs [10]output // by file descriptor
	frame   *frame
	loops   []loop
}

// source is the text that a shell is in.
type source struct {
	pos       doc.Pos // of the first line
	isOneLine bool
	path      job.Value // BASH_SOURCE
}

func newSession(run *job.Run) *session { return &session{run: run} }

func (s *session) newShell(p job.Process, caller *job.Link) *shell {
	sh := &shell{session: s, Process: p, own: s.run.NewStore(), state: s.run.NewStore(), caller: caller}
	sh.name, sh.isFatal, sh.status = job.Unknown(caller), !p.Tolerated, job.Yes
	sh.source.path = job.Unknown(caller)
	sh.stdin = sh.newBuffer(job.Value{})
	sh.own.Set("IFS", job.Text(" \t\n", nil))
	sh.own.Set("OPTIND", job.Text("1", nil))
	return sh
}

// outcome follows the whole life of a shell that another reader started.
func (sh *shell) outcome(at *job.Link, follow func() result) job.Outcome {
	printed := sh.newBuffer(job.Text("", at))
	sh.outputs[1] = output{buffer: printed}
	r := follow().ended()
	if sh.trustsSuccess {
		r.status = r.status.And(job.Likely)
	}
	return job.Outcome{Succeeds: r.status, Stdout: printed.get(), IsUnread: r.isUnread}
}

// subshell returns a copy whose variables do not affect this shell's.
func (sh *shell) subshell(isFatal bool) *shell {
	child := *sh
	child.Process, child.own, child.state = sh.Child(), sh.own.Clone(), sh.state.Clone()
	child.isFatal, child.loops = isFatal, nil
	if sh.frame != nil {
		child.frame = &frame{target: exitTarget, decides: isFatal, isFunction: sh.frame.isFunction}
	}
	return &child
}

func (sh *shell) link(node syntax.Node, what string) *job.Link {
	pos := sh.source.pos
	if !sh.source.isOneLine {
		pos.Line, pos.Column = max(pos.Line, 1)+int(node.Pos().Line())-1, 0
	}
	return sh.caller.Then(pos, what)
}

// reworded returns a link to the same line that says something else.
func reworded(at *job.Link, what string) *job.Link {
	if at == nil {
		return &job.Link{What: what}
	}
	return at.Caller.Then(at.Pos, what)
}

// giveUp records shell code that is not followed. It may have set any variable.
func (sh *shell) giveUp(why *job.Link) result {
	sh.CannotRead(why)
	sh.doubt(why)
	sh.print(job.Unknown(why))
	return result{status: job.Maybe, isProgram: true}
}

func (sh *shell) doubt(why *job.Link) {
	sh.Env.Doubt(why)
	sh.own.Doubt(why)
}

// maxNesting bounds the depth of brackets, since the parser recurses without a limit.
const maxNesting = 2000

// parse returns the statements before the first error.
func (sh *shell) parse(text string) (statements []*syntax.Stmt, isWhole bool) {
	statements, err := job.Remember(sh.Repository, "shell", text, func() ([]*syntax.Stmt, error) {
		if isTooNested(text) {
			return nil, syntax.ParseError{}
		}
		var parsed []*syntax.Stmt
		var failure error
		for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
			if err != nil {
				failure = err
			} else if failure == nil {
				parsed = append(parsed, statement)
			}
		}
		return parsed, failure
	})
	return statements, err == nil
}

func isTooNested(text string) bool {
	depth := 0
	for _, r := range text {
		switch r {
		case '(', '{':
			depth++
		case ')', '}':
			depth = max(0, depth-1)
		}
		if depth > maxNesting {
			return true
		}
	}
	return len(text) > maxScriptBytes
}

const maxScriptBytes = 2 << 20

func (sh *shell) parts(parts []job.Part, where place) result {
	parts = sh.joinUnfinished(parts)
	return sh.sequence(len(parts), func(i int) result {
		sh.source.pos, sh.source.isOneLine = parts[i].Pos, parts[i].IsOneLine
		return sh.text(parts[i].Text, where.lastIf(i == len(parts)-1))
	})
}

// joinUnfinished joins the parts over which one command is spread, as an "if" may be in GitLab.
func (sh *shell) joinUnfinished(parts []job.Part) (joined []job.Part) {
	const mostJoined = 50
	for i := 0; i < len(parts); i++ {
		part, text := parts[i], ""
		for last := i; last < min(len(parts), i+mostJoined); last++ {
			text += parts[last].Text
			if _, isWhole := sh.parse(text); isWhole {
				part.Text, i = text, last
				break
			}
			text += "\n"
		}
		joined = append(joined, part)
	}
	return joined
}

// text follows shell code in this shell.
func (sh *shell) text(code string, where place) result {
	statements, isWhole := sh.parse(code)
	if isWhole {
		return sh.statements(statements, where)
	}
	return sh.sequence(2, func(i int) result {
		if i == 0 {
			return sh.statements(statements, where.lastIf(false))
		}
		return sh.giveUp(sh.caller.Then(sh.source.pos, "could not parse all of the script"))
	})
}

// within follows code from another source, which the link leads to.
func (sh *shell) within(from source, at *job.Link, follow func() result) (r result) {
	outer, caller := sh.source, sh.caller
	sh.source, sh.caller = from, at
	isFollowed := sh.Nest(func() { r = follow() })
	sh.source, sh.caller = outer, caller
	if !isFollowed {
		return sh.giveUp(reworded(at, "could not follow calls that are so many or so deep"))
	}
	return r
}
