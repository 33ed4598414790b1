package toolchains

import (
	"encoding/binary"
	"slices"
)

// plan says which rules can apply to cells with one list of keys.
type plan struct {
	groups []*ruleGroup
	slots  []*slot
}

// ruleGroup holds the rules that read the same facts.
type ruleGroup struct {
	positions []int  // in the cell's facts
	mask      uint64 // the same, as bits
	rules     []*Rule
	outcomes  map[uint64]*outcome
	current   *outcome
}

func (j *Judge) planFor(facts Facts) *plan {
	j.scratch = j.scratch[:0]
	for _, fact := range facts {
		j.scratch = append(append(j.scratch, fact.Key...), 0)
	}
	if p := j.plans[string(j.scratch)]; p != nil {
		return p
	}
	p := &plan{slots: make([]*slot, len(facts))}
	j.plans[string(j.scratch)] = p
	groups := map[string]*ruleGroup{}
	for i, fact := range facts {
		if slices.Contains(Keys(), fact.Key) || fact.Objection != nil {
			p.slots[i] = j.slot(fact.Key)
		}
	}
	for _, rule := range j.knowledge.rules {
		if !rule.mayApply(facts) {
			continue
		}
		keys := j.knowledge.keysOf(rule)
		var positions []int
		var name []byte
		for i, fact := range facts {
			if slices.Contains(keys, fact.Key) {
				positions, name, p.slots[i] = append(positions, i), binary.AppendUvarint(name, uint64(i)), j.slot(fact.Key)
			}
		}
		group := groups[string(name)]
		if group == nil {
			group = &ruleGroup{positions: positions, outcomes: map[uint64]*outcome{}}
			for _, i := range positions {
				group.mask |= 1 << (i % 64)
			}
			groups[string(name)], p.groups = group, append(p.groups, group)
		}
		group.rules = append(group.rules, rule)
	}
	return p
}

// mayApply is false if every case needs a subject that no fact of the cell can supply.
func (r *Rule) mayApply(facts Facts) bool {
	unmet := func(c *condition) bool {
		return !c.acceptsUnset() && !slices.ContainsFunc(facts, func(f *Fact) bool {
			return slices.Contains(c.path.subject.suppliedBy, f.Key)
		})
	}
	return !slices.ContainsFunc(r.shared, unmet) &&
		slices.ContainsFunc(r.cases, func(c ruleCase) bool { return !slices.ContainsFunc(c.conditions, unmet) })
}

// keysOf lists the facts that can change a rule's findings, or whether they are waived.
func (k *Knowledge) keysOf(rule *Rule) []Key {
	reader := Rule{dependsOn: rule.dependsOn}
	for _, waiver := range k.waivers {
		if waiver.Rule == rule.ID {
			reader.reads(waiver.conditions)
		}
	}
	return reader.dependsOn
}
