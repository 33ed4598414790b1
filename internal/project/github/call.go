package github

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

const (
	// maxCallDepth is GitHub's own limit on workflows that call one another.
	maxCallDepth = 10
	// maxCalledCells is how many cells of a called job's own matrix are followed for each cell of the caller.
	maxCalledCells = 16
)

// loadWorkflow returns the reusable workflow that a `uses` names, or nil if that is not a local one.
func (f *files) loadWorkflow(uses *doc.Node) (*doc.Node, error) {
	file, isLocal := localPath(uses.Scalar())
	if !isLocal {
		return nil, nil
	}
	repository := f.reader.Repository
	if path.Dir(file) == ".github/workflows" && !repository.IsFile(file) && repository.IsFile(path.Base(file)) {
		file = path.Base(file) // The workflows have been copied out of their repository.
	}
	return f.loadYAML(file)
}

// called returns the start of a reusable workflow by a job, and the inputs that it is given.
func (w *workflow) called(field doc.Field, root *doc.Node, s scope) (*workflow, []binding) {
	uses := field.Value.Get("uses")
	at := w.at.Then(uses.Pos, "calls "+strings.TrimPrefix(uses.Scalar(), "./"))
	declarations := root.Get("on").Get("workflow_call").Get("inputs")
	bindings := s.bindInputs(field.Value.Get("with"), declarations, at)
	inputs := tableOf(bindings)
	for _, input := range declarations.Entries() {
		name := strings.ToLower(input.Key)
		if _, isGiven := inputs[name]; !isGiven {
			inputs[name] = text("")
		}
		inputs[name] = typed(inputs[name], input.Value.Get("type").Scalar())
	}
	callee := w.newWorkflow(root, inputs.context(text("")))
	callee.caller, callee.at = w, at
	return callee, bindings
}

// callStartsAJob reports whether a cell's inputs let any job of the called workflow start.
func (w *workflow) callStartsAJob(field doc.Field, root *doc.Node, matrix value) bool {
	callee, _ := w.called(field, root, w.jobScope(field).with("matrix", matrix))
	jobs := root.Get("jobs").Entries()
	return len(jobs) == 0 || slices.ContainsFunc(jobs, func(inner doc.Field) bool {
		return callee.startOf(inner).truth != job.No
	})
}

// mayCall reports whether a call is neither a cycle nor too deep.
func (w *workflow) mayCall(root *doc.Node) bool {
	depth := 0
	for outer := w; outer != nil; outer = outer.caller {
		depth++
		if outer.root == root || depth == maxCallDepth {
			return false
		}
	}
	return true
}

// followCall follows a job that calls a reusable workflow.
func (w *workflow) followCall(run *job.Run, field doc.Field, s scope) result {
	uses := field.Value.Get("uses")
	root, err := w.loadWorkflow(uses)
	if err != nil {
		root = nil
	}
	callee, inputs := w.called(field, root, s)
	record(run, inputs)
	done := result{outputs: unknown()}
	if len(callee.jobs) == 0 || !w.mayCall(root) || !run.Nest(func() { done = callee.followJobs(run) }) {
		unread := w.at.Then(uses.Pos, "could not read the workflow "+uses.Scalar())
		done.main = run.Effects.Runner([]job.Value{job.Unknown(unread)}, unread)
		done.main.CannotRead(unread)
	}
	if done.main.Machine == nil { // No job of it starts.
		done.main = run.Effects.Runner([]job.Value{job.Unknown(callee.at)}, callee.at)
	}
	return done
}

// followJobs follows each job of a called workflow, after those that it needs.
func (w *workflow) followJobs(run *job.Run) result {
	var last result
	keep := func(done result) {
		if done.isContainer || !last.isContainer {
			last = done
		}
	}
	isVisited := map[string]bool{}
	var visit func(field doc.Field)
	visit = func(field doc.Field) {
		if isVisited[field.Key] {
			return
		}
		isVisited[field.Key] = true
		for _, needed := range w.needed(field) {
			visit(needed)
		}
		run.Branch(w.startOf(field).truth, func() { w.followCells(run, field, keep) }, nil)
	}
	for _, field := range w.root.Get("jobs").Fields {
		visit(field)
	}
	jobs := object(func(id string) value { return w.jobContext(id, true) })
	s := scope{templates: w.templates, contexts: table{"inputs": w.inputs, "jobs": jobs}}
	last.outputs = s.declaredOutputs(w.root.Get("on").Get("workflow_call").Get("outputs")).context(unknown())
	return last
}

// declaredOutputs evaluates the outputs of a reusable workflow or a composite action.
func (s scope) declaredOutputs(declarations *doc.Node) table {
	outputs := table{}
	for _, output := range declarations.Entries() {
		outputs[strings.ToLower(output.Key)] = s.expandText(output.Value.Get("value"))
	}
	return outputs
}

// followCells follows a called job for each cell of its own matrix. No one of several cells speaks for the caller's.
func (w *workflow) followCells(run *job.Run, field doc.Field, keep func(result)) {
	matrix, err := w.readStrategy(field)
	if err != nil {
		run.Note(w.at.Then(field.Pos, "could not read the matrix of "+field.Key))
		return
	}
	cells, exists := matrix.firstCells(maxCalledCells+1), matrix.exists()
	if len(cells) > maxCalledCells {
		cells = cells[:maxCalledCells]
		run.Note(w.at.Then(field.Pos, fmt.Sprintf("did not follow %s past %d cells", field.Key, maxCalledCells)))
	}
	if len(cells) > 1 {
		exists = job.Maybe
	}
	for _, cell := range cells {
		if !run.Spend() {
			run.Note(w.at.Then(field.Pos, "did not follow "+field.Key+": the job is too long"))
			return
		}
		run.Branch(exists, func() {
			done := w.follow(run, field, cell)
			if len(cells) == 1 && !matrix.job.Dynamic {
				w.outputs[strings.ToLower(field.Key)] = done.outputs.assuming(matrix.isAssumed)
			}
			keep(done)
		}, nil)
	}
}
