package makefile

import (
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// walk goes from the goals to the recipes that they need.
type walk struct {
	*makefile
	needed   map[string]job.Truth
	calls    []compilerCall
	hasHoles bool // Some prerequisite is not known, or has no rule.
}

func (m *makefile) makeGoals() {
	builtin, _ := parseLines("", []byte(builtinRules))
	(&reader{makefile: m, caller: m.At, reached: job.Yes}).read(builtin)
	goals := m.goals
	if len(goals) == 0 {
		goals = words(m.lookUp(job.Text(".DEFAULT_GOAL", nil)))
	}
	if len(goals) == 0 {
		goals = words(m.firstGoal)
	}
	// An earlier make may have left files that are up to date.
	earlier := "made:" + m.Abs(job.Text(".", nil)).Text
	m.isUnsure = m.isUnsure || m.Tools.Get(earlier).IsSet
	w := &walk{makefile: m, needed: map[string]job.Truth{}, hasHoles: len(goals) == 0}
	for _, goal := range goals {
		w.make(goal, job.Yes)
	}
	if m.spent > maxWork {
		m.CannotRead(m.At.Then(m.At.Pos, "stops following a Makefile that is too large"))
	}
	isIdle := len(goals) > 0 &&
		!slices.ContainsFunc(goals, func(g job.Value) bool { return !textmatch.IsListed(idleGoals, g.Text) })
	if !isIdle {
		w.guessUnread()
	}
	if len(w.calls) > 0 {
		m.Tools.Set(earlier, job.Text("yes", m.At))
	} else if slices.ContainsFunc(goals, func(goal job.Value) bool { return goal.Text == "clean" }) {
		m.Tools.Set(earlier, job.Value{})
	}
	w.compile()
}

// exists reports whether a file is there before make runs.
func (m *makefile) exists(name string) bool {
	file, isOurs := m.InRepository(job.Text(name, nil))
	return isOurs && (m.Repository.IsFile(file) || m.Repository.IsDir(file))
}

func (w *walk) make(name job.Value, needed job.Truth) {
	target := clean(name.Text)
	needed = needed.And(job.Is(true, name.With("")))
	if w.needed[target] >= needed || target == "|" || !w.spend(len(w.patterns)) {
		return
	}
	w.needed[target] = needed
	if w.depth >= maxDepth || !name.IsKnown() {
		w.hasHoles = true
		return
	}
	w.depth++
	defer func() { w.depth-- }()
	rules := w.rules[target]
	if !hasRecipe(rules) && !w.phony[target] {
		rules = append(w.implicitRules(target), rules...)
	}
	isThere := !w.phony[target] && w.exists(target)
	w.hasHoles = w.hasHoles || len(rules) == 0 && !isThere && !w.phony[target]
	defer w.setTargetVariables(rules)()
	var prerequisites []job.Value
	for _, r := range rules {
		for _, prerequisite := range words(r.prerequisites) {
			prerequisites = append(prerequisites, prerequisite)
			w.make(prerequisite, needed.And(r.present))
		}
	}
	if isThere && len(prerequisites) == 0 {
		return
	}
	if isThere { // The times of the files decide.
		needed = needed.And(job.Likely)
	}
	w.runRecipes(target, rules, job.Join(" ", prerequisites...), needed)
}

func (w *walk) runRecipes(target string, rules []*rule, prerequisites job.Value, needed job.Truth) {
	for i, r := range rules {
		runs := needed.And(r.present)
		if hasRecipe(rules[i+1:]) { // A later recipe replaces it, unless the rules have two colons.
			runs = runs.And(job.Maybe)
		}
		first, _ := textmatch.CutWord(r.prerequisites.Text + " " + prerequisites.Text)
		w.locals = map[string]job.Value{
			"@": job.Text(target, nil), "<": prerequisites.With(first), "^": prerequisites, "+": prerequisites,
			"?": prerequisites, "*": job.Text(r.stem, nil), "@D": job.Text(w.pathFunction("dir", target), nil),
			"@F": job.Text(w.pathFunction("notdir", target), nil), "<D": job.Unknown(nil), "<F": job.Unknown(nil),
		}
		for _, l := range r.recipe {
			w.recipe(l.text, runs.And(l.present))
		}
		w.locals = nil
	}
}

// setTargetVariables applies a target's own variables, and returns what undoes that.
func (w *walk) setTargetVariables(rules []*rule) (restore func()) {
	outer := w.variables
	for _, r := range rules {
		if r.assignment != nil && w.spend(stepCost*len(w.variables)) {
			w.variables = maps.Clone(w.variables)
			w.assign(*r.assignment, fromFile, r.present.And(job.Likely), r.prerequisites.At)
		}
	}
	return func() { w.variables = outer }
}

// implicitRules returns the pattern rule with the shortest stem whose prerequisites can be had, if there is one.
func (w *walk) implicitRules(target string) []*rule {
	var best *rule
	for _, pattern := range w.patterns {
		r, fits := w.instance(pattern, target)
		switch {
		case !fits:
		case best == nil:
			best = r
		case len(r.stem) < len(best.stem):
			r.present = r.present.And(best.present.Or(job.Likely))
			best = r
		}
	}
	if best == nil {
		return nil
	}
	return []*rule{best}
}

func (w *walk) instance(pattern *rule, target string) (r *rule, fits bool) {
	dir, file := "", target
	if !strings.Contains(pattern.target, "/") {
		slash := strings.LastIndex(target, "/") + 1
		dir, file = target[:slash], target[slash:]
	}
	stem, isMatch := match(pattern.target, file)
	if !isMatch || stem == "" || len(pattern.recipe) == 0 {
		return nil, false
	}
	made := *pattern
	made.stem = dir + stem
	made.prerequisites = mapWords(pattern.prerequisites, pattern.prerequisites, func(word string) string {
		if isPattern(word) {
			return dir + strings.Replace(word, "%", stem, 1)
		}
		return word
	})
	for _, prerequisite := range words(made.prerequisites) {
		name := clean(prerequisite.Text)
		switch {
		case name == "|" || w.exists(name) || len(w.rules[name]) > 0:
		case prerequisite.IsKnown() && strings.Contains(name, stem):
			return nil, false
		default:
			made.present = made.present.And(job.Likely)
		}
	}
	return &made, true
}

// guessUnread adds what the rules that could not be followed probably compile.
func (w *walk) guessUnread() {
	if !w.hasUnreadRules && !w.hasHoles ||
		slices.ContainsFunc(w.calls, func(c compilerCall) bool { return c.cuda > job.No }) {
		return
	}
	cuda, at := w.switchesCUDAOn()
	if cuda == job.No && w.nvccAt != nil {
		cuda, at = job.Maybe, w.nvccAt
	}
	if cuda == job.No && w.hasUnreadRules && len(w.calls) == 0 {
		cuda = job.Unlikely
	}
	cxx := w.lookUp(job.Text("CXX", nil)).Assuming(true)
	if len(w.calls) == 0 && (w.hasUnreadRules || cuda > job.No) {
		flags, _ := toolchainFlags(words(w.lookUp(job.Text("CXXFLAGS", nil))))
		if named := w.namedStandard(); named.IsSet && !standard(flags).IsSet {
			flags = job.Join(" ", named, flags)
		}
		w.calls = append(w.calls, compilerCall{at: w.At, runs: job.Likely, command: cxx, flags: flags.Assuming(true)})
	}
	if cuda > job.No {
		w.calls = append(w.calls, compilerCall{at: at, runs: job.Likely, cuda: cuda,
			command: job.Value{Assumed: true}, flags: job.Unknown(at)})
	}
}

// namedStandard returns the flag for a variable such as CXXSTD=c++17, which unread rules probably hand on.
func (w *walk) namedStandard() job.Value {
	for _, name := range strings.Fields(standardVariables) {
		v := w.lookUp(job.Text(name, nil))
		level := strings.TrimPrefix(strings.TrimSpace(v.Text), "-std=")
		if len(level) == 2 && strings.Trim(level, "0123456789") == "" {
			level = "c++" + level
		}
		if strings.Contains(level, "++") && !strings.ContainsAny(level, " "+job.Hole) {
			return v.With("-std=" + level)
		}
	}
	return job.Value{}
}

// switchesCUDAOn looks for a variable such as USE_CUDA=TRUE.
func (w *walk) switchesCUDAOn() (job.Truth, *job.Link) {
	for _, name := range slices.Sorted(maps.Keys(w.variables)) {
		v := w.variables[name].value
		isOn := textmatch.IsListed("1 true on yes", strings.ToLower(strings.TrimSpace(v.Text)))
		isSwitch := name == "CUDA" || name == "GPU" || strings.HasSuffix(name, "_CUDA") || strings.HasSuffix(name, "USE_GPU")
		if isOn && isSwitch && v.At != nil {
			return job.Likely, v.At
		} else if isOn && isSwitch {
			return job.Likely, w.At
		}
	}
	return job.No, w.At
}
