package github

import (
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/toolchains"
)

// calledWorkflow loads the reusable workflow that a job calls. It returns nil if there is no local one.
func calledWorkflow(r *declared.Reader, caller *doc.Node) (*doc.Node, error) {
	file, isLocal := strings.CutPrefix(caller.Get("uses").Scalar(), "./")
	if !isLocal {
		return nil, nil
	}
	return r.Load(file)
}

// readCall follows a reusable workflow, and keeps the facts of its job that gives most. It returns nil if none runs.
func (s *scope) readCall(c *declared.Collector, caller, callee *doc.Node, depth int) *declared.Collector {
	const deepest = 4
	inputs := s.readInputs(c, caller, callee)
	if len(callee.Get("jobs").Entries()) == 0 || depth == deepest {
		return c
	}
	var best *declared.Collector
	for _, job := range callee.Get("jobs").Fields {
		inner := &scope{parsed: s.parsed, contexts: map[string]*doc.Node{"inputs": inputs}}
		if runs, _ := inner.holds(job.Value.Get("if")); !runs {
			continue
		}
		found := c.Clone()
		// A workflow that cannot be loaded at this depth just gives no facts.
		next, _ := calledWorkflow(c.Reader, job.Value)
		if job.Value.Get("uses") == nil {
			inner.readJob(found, callee, job)
		} else if next != callee {
			found = inner.readCall(found, job.Value, next, depth+1)
		}
		if found != nil && (best == nil || weight(found.Facts()) > weight(best.Facts())) {
			best = found
		}
	}
	return best
}

// readInputs takes the facts among a call's inputs, and returns the inputs with the callee's defaults.
func (s *scope) readInputs(c *declared.Collector, caller, callee *doc.Node) *doc.Node {
	inputs := &doc.Node{Kind: doc.Map}
	for _, input := range caller.Get("with").Entries() {
		if value := s.expand(input.Value); value != nil {
			input.Value = value
			c.ReadNamed(input, "with.", declared.FromVariable, toolchains.Declared)
		}
		inputs.Fields = append(inputs.Fields, input)
	}
	for _, input := range callee.Get("on").Get("workflow_call").Get("inputs").Entries() {
		if fallback := input.Value.Get("default"); fallback != nil && inputs.Lookup(input.Key) == nil {
			inputs.Fields = append(inputs.Fields, doc.Field{Key: input.Key, Pos: input.Pos, Value: fallback})
		}
	}
	return inputs
}

// weight says how much the facts tell. A certain one counts twice.
func weight(facts toolchains.Facts) int {
	total := len(facts)
	for _, f := range facts {
		if f.Basis != toolchains.Assumed {
			total++
		}
	}
	return total
}
