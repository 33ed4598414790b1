package gitlab

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// decision is what a list of rules comes to. The first rule that matches decides.
type decision struct {
	truth job.Truth
	// candidates are the rules that may be the one which lets the job, pipeline or include in.
	candidates []candidate
}

type candidate struct {
	rule    *doc.Node
	matches job.Truth
}

// decide evaluates rules. Where there are none, nothing is kept out.
func (p *pipeline) decide(rules *doc.Node, variable lookup) decision {
	if len(rules.Each()) == 0 {
		return decision{truth: job.Yes}
	}
	decided, isReached := decision{truth: job.No}, job.Yes
	for _, rule := range flatten(rules) {
		matches := p.matches(rule, variable)
		if matches != job.No && rule.Get("when").Scalar() != "never" {
			decided.truth = decided.truth.Or(isReached.And(matches))
			decided.candidates = append(decided.candidates, candidate{rule, matches})
		}
		isReached = isReached.And(matches.Not())
		if isReached == job.No {
			break
		}
	}
	return decided
}

func (p *pipeline) matches(rule *doc.Node, variable lookup) job.Truth {
	if rule.Kind != doc.Map {
		return job.Maybe
	}
	truth := job.Yes
	if condition := rule.Get("if"); condition != nil {
		truth = p.holds(condition.Scalar(), variable)
		if p.guesses[condition] {
			truth = truth.And(job.Likely).Or(job.Unlikely)
		}
	}
	if exists := rule.Get("exists"); exists != nil {
		truth = truth.And(p.exists(exists))
	}
	if rule.Get("changes") != nil {
		truth = truth.And(job.Maybe)
	}
	return truth
}

// exists evaluates rules:exists, which holds if any pattern names a file.
func (p *pipeline) exists(patterns *doc.Node) job.Truth {
	if patterns.Get("project") != nil {
		return job.Maybe
	}
	truth := job.No
	for _, pattern := range flatten(cmp.Or(patterns.Get("paths"), patterns)) {
		if !pattern.IsScalar() || strings.ContainsAny(pattern.Text, "$"+job.Hole) {
			truth = job.Maybe
		} else if len(p.repository.Glob(strings.TrimLeft(pattern.Text, "/"))) > 0 {
			return job.Yes
		}
	}
	return truth
}

// passesFilters evaluates `only` and `except`, of which only the tests on variables can be known.
func (d *definition) passesFilters(variable lookup) bool {
	anyHolds := func(filter *doc.Node) job.Truth {
		truth := job.No
		for _, expression := range flatten(filter.Get("variables")) {
			truth = truth.Or(d.holds(expression.Scalar(), variable))
		}
		return truth
	}
	only := d.node.Get("only")
	isLeftOut := len(only.Get("variables").Each()) > 0 && anyHolds(only) == job.No
	return !isLeftOut && anyHolds(d.node.Get("except")) != job.Yes
}

// apply calls set for the rule that decides, under its condition. The last candidate needs none:
// if no other matched and it does not either, nothing runs.
func (decided decision) apply(journal *job.Journal, set func(rule *doc.Node)) {
	const mostBranches = 200
	hasVariables := func(c candidate) bool { return c.rule.Get("variables") != nil }
	if !slices.ContainsFunc(decided.candidates, hasVariables) {
		return
	}
	first, rest := decided.candidates[0], decision{candidates: decided.candidates[1:]}
	switch {
	case len(rest.candidates) == 0:
		set(first.rule)
	case len(rest.candidates) > mostBranches: // Nested branches would take time with the square of their number.
		for _, c := range decided.candidates {
			journal.Branch(job.Maybe, func() { set(c.rule) }, nil)
		}
	default:
		journal.Branch(first.matches, func() { set(first.rule) }, func() { rest.apply(journal, set) })
	}
}
