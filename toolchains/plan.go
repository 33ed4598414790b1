package toolchains

import (
	"encoding/binary"
	"slices"

	"github.com/envprobe/envprobe/internal/base/ordered"
	"github.com/envprobe/envprobe/internal/fact"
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
	for _, f := range facts {
		j.scratch = append(append(j.scratch, f.Key...), 0)
	}
	if p := j.plans[string(j.scratch)]; p != nil {
		return p
	}
	p := &plan{slots: make([]*slot, len(facts))}
	j.plans[string(j.scratch)] = p
	groups := map[string]*ruleGroup{}
	for i, f := range facts {
		if fact.Lookup(f.Key) != nil || f.Objection != nil {
			p.slots[i] = j.slot(f.Key)
		}
	}
	has := func(key fact.Key) bool { return facts.Get(Key(key)) != nil }
	for _, rule := range j.knowledge.rules {
		if j.knowledge.mistakes[rule.logic] != nil || !rule.logic.MayApply(has) {
			continue
		}
		keys := j.knowledge.keysOf(rule)
		var positions []int
		var name []byte
		for i, f := range facts {
			if slices.Contains(keys, fact.Key(f.Key)) {
				positions, name, p.slots[i] = append(positions, i), binary.AppendUvarint(name, uint64(i)), j.slot(f.Key)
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

// keysOf lists the facts that can change a rule's findings, or whether they are waived.
func (k *Knowledge) keysOf(r *Rule) []fact.Key {
	keys := r.logic.DependsOn
	for _, waiver := range k.waivers {
		if waiver.Rule == r.ID {
			keys = ordered.Union(keys, waiver.logic.DependsOn)
		}
	}
	return keys
}
