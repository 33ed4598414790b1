package toolchains

import (
	"cmp"
	"slices"
)

// world is one choice among the readings of a rule's subjects: CUDA "12" may be any of twenty releases.
type world struct {
	kinds    []*subjectKind
	subjects []*subject // nil where the cell has none
	chosen   []int
	// hasty stops a case at its first false condition once the rule has applied,
	// which finds the same findings but not every fact that was checked.
	hasty bool
}

func (c *cell) world(kinds []*subjectKind) *world { return new(world).reset(c, kinds) }

func (w *world) reset(c *cell, kinds []*subjectKind) *world {
	w.kinds, w.subjects, w.chosen = kinds, w.subjects[:0], w.chosen[:0]
	for _, kind := range kinds {
		w.subjects, w.chosen = append(w.subjects, c.subject(kind)), append(w.chosen, 0)
	}
	return w
}

// advance moves to the next choice among the subjects that are lists (or are not), and says whether there was one.
func (w *world) advance(lists bool) bool {
	for i, s := range w.subjects {
		if s == nil || s.isList != lists {
			continue
		}
		w.chosen[i]++
		if w.chosen[i] < len(s.readings) {
			return true
		}
		w.chosen[i] = 0
	}
	return false
}

// subjectSet holds places in a world's subjects. A rule with more than 64 shares places, which only makes it more cautious.
type subjectSet uint64

func (set subjectSet) has(i int) bool { return set&(1<<(i%64)) != 0 }

// lookup returns what a path stands for, and its subject. The set is empty if the cell has no such thing.
func (w *world) lookup(p *path) (value, subjectSet) {
	for i, kind := range w.kinds {
		if kind != p.subject && (!kind.isOwn || !kind.is(p.subject)) || w.subjects[i] == nil {
			continue
		}
		r := &w.subjects[i].readings[w.chosen[i]]
		if p.column == "" {
			return r.value, 1 << (i % 64)
		}
		if v, ok := r.columns[p.column]; ok {
			return v, 1 << (i % 64)
		}
	}
	return value{}, 0
}

// match is how far a list of conditions holds in one world.
type match struct {
	truth      truth
	unverified bool
	used       subjectSet
}

// match stops as soon as the truth has fallen to floor.
func (w *world) match(m match, conditions []*condition, floor truth) match {
	for _, c := range conditions {
		if m.truth <= floor {
			break
		}
		v, own := w.lookup(&c.path)
		best := match{}
		alternatives := must(c.alternatives())
		for i := range alternatives {
			if tested := w.test(c, &alternatives[i], &v, own != 0); tested.truth > best.truth {
				best = tested
			}
		}
		// A name that selects what a rule is about (nvcc, windows) doesn't count as a check that passed.
		if best.truth == never && c.selects(alternatives) {
			best.truth = inapplicable
		}
		m.truth, m.unverified = min(m.truth, best.truth), m.unverified || v.unverified || best.unverified
		if c.path.column != "kind" || !c.acceptsUnset() { // that would hold with no such fact, so it doesn't rest on it
			m.used |= own | best.used
		}
	}
	return m
}

func (c *condition) selects(alternatives []alternative) bool {
	return c.path.subject.selector || c.path.column == "kind" ||
		!slices.ContainsFunc(alternatives, func(alt alternative) bool { return alt.presence == "" }) && !c.path.subject.isOwn
}

func (w *world) test(c *condition, alt *alternative, v *value, isSet bool) match {
	switch {
	case !isSet && c.path.subject.isDefine: // no compiler was probed, so nothing is known either way
		return match{}
	case alt.presence != "":
		return match{truth: truthOf((isSet && v.name != Undefined) == (alt.presence == "set"))}
	case !isSet:
		return match{}
	case alt.operator == "":
		return match{truth: alt.test(v, nil)}
	}
	bound, from := w.lookup(&alt.reference)
	if from == 0 {
		return match{}
	}
	return match{alt.test(v, &bound), bound.unverified, from}
}

// hit is the worst case of a rule in one world.
type hit struct {
	ruleCase *ruleCase
	severity Verdict
	match    match
	chosen   []int
}

func (h *hit) outranks(other *hit) bool {
	return other == nil || cmp.Or(cmp.Compare(h.severity, other.severity), cmp.Compare(h.match.truth, other.match.truth)) > 0
}

func (w *world) worstCase(rule *Rule, applied *subjectSet) *hit {
	floor := func() truth {
		if w.hasty && *applied != 0 {
			return never
		}
		return inapplicable
	}
	shared := w.match(match{truth: always}, rule.shared, floor())
	var worst *hit
	for i := 0; i < len(rule.cases) && shared.truth > floor(); i++ {
		c := &rule.cases[i]
		m := w.match(shared, c.conditions, floor())
		if m.truth == inapplicable {
			continue
		}
		if !rule.gate && c.severity != OK {
			*applied |= m.used
		}
		if m.truth == never {
			continue
		}
		h := &hit{ruleCase: c, severity: c.severity, match: m, chosen: slices.Clone(w.chosen)}
		guessed := m.unverified || w.assumedAmong(m.used) != nil
		switch {
		case c.severity == Unknown && w.assumedAmong(m.used) != nil: // not knowing a guess tells nothing
			continue
		case guessed || m.truth == sometimes:
			h.severity = min(h.severity, Warn)
		}
		if h.outranks(worst) {
			worst = h
		}
	}
	return worst
}

func (w *world) assumedAmong(set subjectSet) *subject {
	for i, s := range w.subjects {
		if set.has(i) && s != nil && s.basis == Assumed {
			return s
		}
	}
	return nil
}

// worstWorld judges every reading of the subjects that are ranges. A failure stands only if it holds in all.
func (w *world) worstWorld(rule *Rule, applied *subjectSet) *hit {
	var worst *hit
	everywhere := true
	for more := true; more; more = w.advance(false) {
		h := w.worstCase(rule, applied)
		everywhere = everywhere && h != nil && (worst == nil || h.severity == worst.severity)
		if h != nil && (worst == nil || !worst.outranks(h)) {
			worst = h
		}
	}
	if worst != nil && !everywhere {
		worst.severity, worst.match.truth = min(worst.severity, Warn), sometimes
	}
	return worst
}

// evaluate returns the rule's finding, if any, and calls onChecked for each subject that it checked.
func (w *world) evaluate(c *cell, rule *Rule, onChecked func(*subject)) *Finding {
	w.reset(c, rule.subjects)
	var applied subjectSet
	list := slices.IndexFunc(w.subjects, func(s *subject) bool { return s != nil && s.isList })
	var worst *hit
	var items []string // one bad target spoils a list, and the message names each
	for more := true; more; more = w.advance(true) {
		h := w.worstWorld(rule, &applied)
		if h == nil {
			continue
		}
		if h.outranks(worst) {
			worst, items = h, nil
		}
		if list >= 0 && h.ruleCase == worst.ruleCase && h.severity == worst.severity {
			items = union(items, []string{w.subjects[list].readings[h.chosen[list]].text})
		}
	}
	for i, s := range w.subjects {
		if applied.has(i) && s != nil {
			onChecked(s)
		}
	}
	if worst == nil {
		return nil
	}
	w.chosen = worst.chosen
	finding := &Finding{
		Rule: rule, Severity: worst.severity, Assumed: w.assumedAmong(worst.match.used) != nil,
		Message: w.render(c, worst.ruleCase.message, items) + w.caveat(worst),
		Error:   w.render(c, worst.ruleCase.error, nil),
	}
	for i, s := range w.subjects {
		if worst.match.used.has(i) && s != nil && !w.kinds[i].selector {
			finding.Keys = union(finding.Keys, s.keys)
		}
	}
	return finding
}

// waives reports whether the conditions hold for all of the cell: each reading of a range, some item of a list.
func (c *cell) waives(waiver *Waiver) bool {
	var reader Rule
	reader.reads(waiver.conditions)
	w := c.world(reader.subjects)
	for items := true; items; items = w.advance(true) {
		holds := true
		for readings := true; readings; readings = w.advance(false) {
			holds = holds && w.match(match{truth: always}, waiver.conditions, never).truth == always
		}
		if holds {
			return true
		}
	}
	return false
}
