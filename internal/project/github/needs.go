package github

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// start says whether a job starts.
type start struct {
	truth job.Truth
	// chain is whether it and all the jobs before it start. A skip passes even through a job that says always().
	chain job.Truth
}

// startOf evaluates a job's `if`, which cannot see the matrix, together with those of the jobs that it needs.
func (w *workflow) startOf(field doc.Field) start {
	id := strings.ToLower(field.Key)
	if known, ok := w.starts[id]; ok {
		return known
	}
	w.starts[id] = start{job.Maybe, job.Maybe} // This ends a cycle.
	before := job.Yes
	for _, needed := range w.needed(field) {
		before = before.And(w.startOf(needed).chain)
	}
	s, condition := w.jobScope(field), field.Value.Get("if")
	truth := s.holds(condition)
	if !s.asksForStatus(condition) {
		truth = truth.And(before)
	} else if truth == job.No {
		s.hasFailed = job.Maybe // A job that is there for failures is not switched off.
		truth = s.holds(condition).And(job.Unlikely)
	}
	w.starts[id] = start{truth, truth.And(before)}
	return w.starts[id]
}

func (w *workflow) needed(field doc.Field) (jobs []doc.Field) {
	for _, id := range field.Value.Get("needs").Strings() {
		if needed, ok := w.jobs[strings.ToLower(id)]; ok {
			jobs = append(jobs, needed)
		}
	}
	return jobs
}

func (w *workflow) needsContext(field doc.Field) value {
	return object(func(id string) value {
		isNamed := func(needed string) bool { return strings.EqualFold(needed, id) }
		if !slices.ContainsFunc(field.Value.Get("needs").Strings(), isNamed) {
			return unknown()
		}
		return w.jobContext(id, scope{templates: w.templates}.asksForStatus(field.Value.Get("if")))
	})
}

// jobContext returns needs.ID or jobs.ID. Whoever runs even if that job did not may get no outputs from it.
func (w *workflow) jobContext(id string, runsRegardless bool) value {
	field, ok := w.jobs[strings.ToLower(id)]
	if !ok {
		return unknown()
	}
	return object(func(name string) value {
		started := w.startOf(field).truth
		switch {
		case name == "result" && started == job.No:
			return text("skipped")
		case name == "result" && !runsRegardless:
			return text("success")
		case name == "outputs" && started == job.No:
			return table{}.context(text(""))
		case name == "outputs":
			return w.outputsOf(field).assuming(runsRegardless && started != job.Yes)
		}
		return unknown()
	})
}

// outputsOf returns a job's outputs. In the file that is checked, it follows the job for them, once.
// The jobs of a called workflow leave theirs as the call is followed.
func (w *workflow) outputsOf(field doc.Field) value {
	id := strings.ToLower(field.Key)
	if outputs, ok := w.outputs[id]; ok {
		return outputs
	}
	if w.caller != nil || w.reader.NewRun == nil {
		return unknown()
	}
	w.outputs[id] = unknown() // This ends a cycle, and stands for a matrix, whose last cell to finish decides.
	matrix, err := w.readStrategy(field)
	if err != nil || matrix.job.Dynamic {
		return w.outputs[id]
	}
	if cells := matrix.firstCells(2); len(cells) == 1 {
		w.outputs[id] = w.follow(w.reader.NewRun(), field, cells[0]).outputs.assuming(matrix.isAssumed)
	}
	return w.outputs[id]
}

// jobOutputs evaluates a job's `outputs` after its last step.
func (w *workflow) jobOutputs(field doc.Field, s scope) value {
	bindings, _ := s.bind(field.Value.Get("outputs"), nil)
	outputs := tableOf(bindings)
	for name, output := range outputs {
		output.parsed = w.sourceOf(output.String(), field.Value.Get("steps"))
		outputs[name] = output
	}
	return outputs.context(unknown())
}

// sourceOf finds, among the files that the steps name, the list or table that an output is the JSON of.
// Cells that are made from the output then point into that file.
func (w *workflow) sourceOf(output string, steps *doc.Node) *doc.Node {
	if !strings.HasPrefix(output, "[") && !strings.HasPrefix(output, "{") {
		return nil
	}
	printed, err := doc.ParseJSON("", []byte(output))
	if err != nil {
		return nil
	}
	wanted := printed.AppendJSON(nil)
	isOutsidePath := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-", r)
	}
	for _, step := range steps.Each() {
		for word := range strings.FieldsFuncSeq(step.Get("run").Scalar(), isOutsidePath) {
			if found := findTree(w.dataFile(strings.TrimPrefix(word, "/")), wanted); found != nil {
				return found
			}
		}
	}
	return nil
}

// dataFile returns a JSON or YAML file of the repository, and nil for any other name.
func (f *files) dataFile(name string) *doc.Node {
	var root *doc.Node
	var err error
	switch path.Ext(name) {
	case ".json":
		root, err = job.Parsed(f.reader.Repository, "json", name, doc.ParseJSON)
	case ".yml", ".yaml":
		root, err = f.loadYAML(name)
	}
	if err != nil {
		return nil
	}
	return root
}

func (f *files) loadYAML(name string) (*doc.Node, error) {
	return job.Parsed(f.reader.Repository, "yaml", name, doc.ParseYAML)
}

// findTree returns the node, or the value of one of its nested keys, that has the given JSON.
func findTree(n *doc.Node, wanted []byte) *doc.Node {
	if n == nil || bytes.Equal(n.AppendJSON(nil), wanted) {
		return n
	}
	for _, field := range n.Fields {
		if found := findTree(field.Value, wanted); found != nil {
			return found
		}
	}
	return nil
}
