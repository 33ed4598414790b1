package ci

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/toolchains"
)

// IsGitHub reports whether a YAML file is a GitHub workflow.
func IsGitHub(root *doc.Node) bool {
	jobs := root.Get("jobs")
	return jobs != nil && jobs.Get("script") == nil || root.Get("on") != nil && root.Get("stages") == nil
}

// GitHub reads every job of a workflow.
func (r *Reader) GitHub(workflow *doc.Node) ([]Job, error) {
	if len(workflow.Get("jobs").Entries()) == 0 {
		return nil, workflow.Pos.Errorf("the workflow has no jobs")
	}
	parsed := map[string]actionlint.ExprNode{}
	var jobs []Job
	for _, field := range workflow.Get("jobs").Fields {
		if field.Value.Kind != doc.Map {
			return nil, field.Pos.Errorf("the job %q must be a table, not %s", field.Key, field.Value.Kind)
		}
		job := Job{Name: field.Key, Pos: field.Pos}
		mayBeExcluded, err := job.readStrategy(field.Value.Get("strategy"), &scope{parsed: parsed})
		if err != nil {
			return nil, err
		}
		callee := r.calledWorkflow(&job, field.Value)
		settings := r.settingsFor(job.Name)
		job.Facts = func(row []doc.Field) (toolchains.Facts, bool) {
			s := &scope{parsed: parsed, contexts: map[string]*doc.Node{"matrix": {Kind: doc.Map, Fields: row}}}
			if runs, _ := s.holds(field.Value.Get("if")); !runs && len(row) > 0 {
				return nil, false
			}
			found := r.gather()
			found.readAxes(row, settings, handWritten)
			if field.Value.Get("uses") == nil {
				found.readJob(s, workflow, field)
			} else if found = found.readCall(s, field.Value, callee, 0); found == nil {
				return nil, false
			}
			if mayBeExcluded {
				found.doubt()
			}
			found.applySettings(settings)
			return found.facts, true
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// readStrategy finds the job's cells, and says whether an exclude that only a run knows may drop some.
func (j *Job) readStrategy(strategy *doc.Node, s *scope) (mayBeExcluded bool, err error) {
	written := strategy.Get("matrix")
	if isExpression(strategy) {
		written = strategy
	} else if written == nil {
		j.Grids = []*grid.Grid{grid.Single()}
		return false, nil
	}
	matrix := s.expand(written)
	if matrix == nil {
		j.dynamic(written.Pos, "not checked: the matrix is made at run time")
		return false, nil
	}
	if matrix.Kind != doc.Map {
		return false, written.Pos.Errorf("matrix must be a table, not %s", matrix.Kind)
	}
	static := &doc.Node{Kind: doc.Map, Pos: matrix.Pos}
	var unknownAxes []string
	for _, field := range matrix.Fields {
		field.Value = s.expandTree(field.Value)
		isList := strings.EqualFold(field.Key, "include") || strings.EqualFold(field.Key, "exclude")
		if holdsExpression(field.Value) {
			j.dynamic(field.Pos, fmt.Sprintf("not checked in full: %s is known only at run time", field.Key))
			mayBeExcluded = mayBeExcluded || strings.EqualFold(field.Key, "exclude")
			unknownAxes = append(unknownAxes, field.Key)
		}
		if isList && holdsExpression(field.Value) {
			field.Value = &doc.Node{Kind: doc.List, Items: slices.DeleteFunc(slices.Clone(field.Value.Each()), isExpression)}
		}
		if !isList || len(field.Value.Each()) > 0 {
			static.Fields = append(static.Fields, field)
		}
	}
	if j.Dynamic && !slices.ContainsFunc(static.Fields, func(f doc.Field) bool { return !isExpression(f.Value) && !strings.EqualFold(f.Key, "exclude") }) {
		return false, nil
	}
	g, err := gridOf(static)
	if err != nil {
		return false, err
	}
	if g.IsEmpty && !j.Dynamic {
		return false, static.Lookup("exclude").Pos.Errorf("every cell of %s is excluded, so GitHub runs one job with an empty matrix", j.Name)
	}
	for _, entry := range static.Lookup("exclude").Each() {
		if holdsExpression(entry) || slices.ContainsFunc(unknownAxes, func(axis string) bool { return entry.Lookup(axis) != nil }) {
			mayBeExcluded, g.Unused = true, slices.DeleteFunc(g.Unused, func(unused *doc.Node) bool { return unused == entry })
		}
	}
	j.Grids = []*grid.Grid{g}
	return mayBeExcluded, nil
}

func (j *Job) dynamic(pos doc.Pos, what string) {
	if !j.Dynamic {
		j.Notices = append(j.Notices, Notice{pos, what + ". Where it is made, add:\n" + `echo "$MATRIX" | envprobe check -`})
	}
	j.Dynamic = true
}

// expandTree evaluates the expressions that need no context, such as fromJSON of a literal.
func (s *scope) expandTree(n *doc.Node) *doc.Node {
	if !holdsExpression(n) {
		return n
	}
	if isExpression(n) {
		if value := s.expand(n); value != nil {
			return placed(value, n.Pos)
		}
		return n
	}
	expanded := &doc.Node{Kind: n.Kind, Pos: n.Pos}
	for _, item := range n.Items {
		expanded.Items = append(expanded.Items, s.expandTree(item))
	}
	for _, field := range n.Fields {
		expanded.Fields = append(expanded.Fields, doc.Field{Key: field.Key, Pos: field.Pos, Value: s.expandTree(field.Value)})
	}
	return expanded
}

// calledWorkflow loads a local reusable workflow, or returns nil.
func (r *Reader) calledWorkflow(job *Job, caller *doc.Node) *doc.Node {
	path, isLocal := strings.CutPrefix(caller.Get("uses").Scalar(), "./")
	if !isLocal {
		return nil
	}
	callee, err := r.Load(path)
	if err != nil && job != nil {
		job.Notices = append(job.Notices, Notice{caller.Get("uses").Pos, "the called workflow was not read: " + err.Error()})
	}
	return callee
}

// readCall follows a reusable workflow, and keeps the facts of its job that gives most. It returns nil if none runs.
func (g *gathered) readCall(s *scope, caller, callee *doc.Node, depth int) *gathered {
	const deepest = 4
	inputs := &doc.Node{Kind: doc.Map}
	for _, input := range caller.Get("with").Entries() {
		if value := s.expand(input.Value); value != nil {
			input.Value = value
			g.readNamed(input, "with.", fromVariable, toolchains.Declared)
		}
		inputs.Fields = append(inputs.Fields, input)
	}
	for _, input := range callee.Get("on").Get("workflow_call").Get("inputs").Entries() {
		if fallback := input.Value.Get("default"); fallback != nil && inputs.Lookup(input.Key) == nil {
			inputs.Fields = append(inputs.Fields, doc.Field{Key: input.Key, Pos: input.Pos, Value: fallback})
		}
	}
	if len(callee.Get("jobs").Entries()) == 0 || depth == deepest {
		return g
	}
	var best *gathered
	for _, job := range callee.Get("jobs").Fields {
		inner := &scope{parsed: s.parsed, contexts: map[string]*doc.Node{"inputs": inputs}}
		if runs, _ := inner.holds(job.Value.Get("if")); !runs {
			continue
		}
		found := &gathered{Reader: g.Reader, facts: slices.Clone(g.facts), ranks: maps.Clone(g.ranks)}
		if job.Value.Get("uses") == nil {
			found.readJob(inner, callee, job)
		} else if next := g.calledWorkflow(nil, job.Value); next != callee {
			found = found.readCall(inner, job.Value, next, depth+1)
		}
		if found != nil && (best == nil || found.weight() > best.weight()) {
			best = found
		}
	}
	return best
}

func (g *gathered) weight() (weight int) {
	for _, fact := range g.facts {
		weight++
		if fact.Basis != toolchains.Assumed {
			weight++
		}
	}
	return weight
}
