package github

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/job"
)

// frame is one list of steps: a job's, or a composite action's.
type frame struct {
	runner   *runner
	scope    scope
	github   table
	at       *job.Link
	outputs  *job.Store     // by outputKey
	outer    *stepVariables // those of the step that uses the action
	actions  []*doc.Node    // the composite actions that the steps are in
	defaults []*doc.Node    // the tables of defaults.run, the nearest first
}

// step is one step, with its variables evaluated.
type step struct {
	*frame
	node      *doc.Node
	scope     scope
	variables *stepVariables
	at        *job.Link
}

func (r *runner) newFrame(s scope, github table, at *job.Link) *frame {
	f := &frame{runner: r, github: github, at: at, outputs: r.NewStore()}
	f.scope = s.with("steps", object(f.stepContext))
	return f
}

// scopeWith returns the scope in which env holds a step's variables too.
func (f *frame) scopeWith(own *stepVariables) scope {
	return f.scope.with("env", object(func(name string) value { return f.runner.variable(name, own) }))
}

// stepContext returns steps.ID. A step that was skipped has no outputs.
func (f *frame) stepContext(id string) value {
	others := f.outputs.Get(outputKey(id, otherOutputs))
	status := text("skipped").assuming(others.Assumed)
	if others.IsSet {
		status = unknown()
	}
	outputs := object(func(name string) value {
		output := f.outputs.Get(outputKey(id, name))
		if output.IsSet {
			return fromJob(output)
		}
		return fromJob(others).assuming(output.Assumed)
	})
	return table{"outputs": outputs, "outcome": status, "conclusion": status}.context(unknown())
}

func (f *frame) followAll(steps *doc.Node) {
	for i, node := range steps.Each() {
		what := fmt.Sprintf("step %d", i+1)
		if name := node.Get("name").Scalar(); name != "" {
			what = fmt.Sprintf("the step %q", name)
		}
		if !f.runner.Spend() {
			f.runner.CannotRead(f.at.Then(node.Pos, "did not follow "+what+": the job is too long"))
			return
		}
		f.follow(node, f.at.Then(node.Pos, what))
	}
}

func (f *frame) follow(node *doc.Node, at *job.Link) {
	r := f.runner
	bindings, isComplete := f.scopeWith(f.outer).bind(node.Get("env"), at)
	variables := f.outer.with(bindings)
	if !isComplete {
		variables.unknown = at.Then(node.Get("env").Pos, "sets variables that only a run knows")
	}
	s := step{frame: f, node: node, scope: f.scopeWith(variables), variables: variables, at: at}
	r.Branch(s.runs(), func() {
		record(r.Run, bindings)
		r.Tolerating(s.scope.expand(node.Get("continue-on-error")).truth != job.No, s.perform)
	}, nil)
}

func (s step) runs() job.Truth {
	condition := s.node.Get("if")
	truth := s.scope.holds(condition)
	if declared.IsExpression(condition) && condition.Text != strings.TrimSpace(condition.Text) {
		truth = truth.Or(job.Maybe) // Space around the ${{ }} makes it text, which GitHub may take as true.
	}
	if s.runner.hasOtherRef {
		return truth.And(job.Likely)
	}
	return truth
}

func (s step) sink() outputSink {
	return outputSink{store: s.outputs, id: s.node.Get("id").Scalar(), at: s.at}
}

func (s step) perform() {
	s.runner.output = s.sink()
	s.sink().set(otherOutputs, job.Unknown(s.at))
	if uses := s.node.Get("uses"); uses != nil {
		s.use(s.scope.expandText(uses).String())
	} else if script := s.node.Get("run"); script != nil {
		s.run(script)
	}
	for _, file := range s.runner.commandFiles {
		file.endStep()
	}
}

// setting returns a key of a run step, or else of the nearest defaults.run.
func (s step) setting(key string) value {
	node := s.node.Get(key)
	for _, defaults := range s.defaults {
		node = cmp.Or(node, defaults.Get(key))
	}
	return s.scope.expandText(node)
}

func (s step) run(source *doc.Node) {
	r, p := s.runner, s.runner.processWith(s.variables)
	content, shell, dir := s.scope.expandText(source), s.setting("shell"), s.setting("working-directory")
	script, ok := scriptFor(shell.String(), r.OS)
	if inner := wrappedShell(shell.String()); !ok && inner != "" {
		script, ok = scriptFor(inner, r.OS)
		shell = shell.assuming(true) // The wrapper may change the variables or the machine.
	}
	if !ok {
		p.CannotRead(s.at.Then(source.Pos, "could not read a script for "+shellName(shell.String())))
		return
	}
	script.Parts = []job.Part{partOf(source, content.String())}
	if dir.String() != "" {
		p.Env.Set("PWD", p.Abs(dir.at(s.at)))
	}
	// An output that is not seen to be set is probably empty, unless something unread may set it.
	s.sink().set(otherOutputs, job.Text("", s.at).Assuming(true))
	doubtBefore := r.Later.Doubted()
	var outcome job.Outcome
	r.Branch(surely(true, content.assumed || shell.assumed || dir.assumed), func() {
		outcome = r.Effects.Script(p, script, s.at)
		s.readPrintedOutputs(outcome.Stdout)
	}, nil)
	if outcome.IsUnread || r.Later.Doubted() != doubtBefore || strings.Contains(content.String(), setOutput) {
		s.sink().set(otherOutputs, job.Unknown(s.at))
	}
}

// setOutput starts the older way to set an output, which is to print "::set-output name=NAME::value".
const setOutput = "::set-output name="

func (s step) readPrintedOutputs(stdout job.Value) {
	for line := range strings.Lines(stdout.Text) {
		if entry, ok := strings.CutPrefix(strings.TrimSpace(line), setOutput); ok {
			name, content, _ := strings.Cut(entry, "::")
			s.sink().set(name, stdout.With(content))
		}
	}
}

// partOf places a script's text in its file. An expression of several lines moves those after it.
func partOf(source *doc.Node, content string) job.Part {
	part := job.Part{Text: content, Pos: source.Pos, IsOneLine: true}
	if source.Form != doc.Inline {
		part.Pos = doc.Pos{File: source.Pos.File, Line: source.Pos.Line + 1}
	}
	if source.Form == doc.LiteralBlock {
		part.IsOneLine = strings.Count(content, "\n") != strings.Count(source.Text, "\n")
	}
	return part
}
