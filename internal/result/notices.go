package result

import (
	"cmp"
	"maps"
	"slices"

	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

// noticeIdleRules notices the project's waivers and rules that met no cell of any matrix.
func (c *Check) noticeIdleRules() {
	busy := map[toolchains.Position]bool{}
	for _, s := range c.Sections {
		for _, cause := range s.Causes {
			if cause.Waiver != nil {
				busy[cause.Waiver.Position] = true
			}
		}
		for _, rule := range s.Knowledge.Rules() {
			busy[rule.Position] = busy[rule.Position] || s.Applied(rule)
		}
	}
	notice := func(position toolchains.Position, text string) {
		if position.File != "" && !busy[position] {
			busy[position] = true
			c.notices = append(c.notices, matrix.Notice{Position: position, Text: text})
		}
	}
	for _, s := range c.Sections {
		mistakes := s.Knowledge.Mistakes()
		for _, position := range slices.SortedFunc(maps.Keys(mistakes), inFileOrder) {
			notice(position, mistakes[position].Error())
		}
		for _, waiver := range s.Knowledge.Waivers() {
			if !givesNotes(s.Knowledge.Rule(waiver.Rule)) {
				notice(waiver.Position, "this waiver of "+waiver.Rule+" matches nothing")
			}
		}
		for _, rule := range s.Knowledge.Rules() {
			notice(rule.Position, "the rule "+rule.ID+" was not checked: no cell has its facts (defines need --env)")
		}
	}
}

func givesNotes(rule *toolchains.Rule) bool {
	return slices.ContainsFunc(rule.Bounds(), func(b toolchains.Bound) bool { return b.Severity == toolchains.OK })
}

// Notices lists the remarks on every matrix and on the run.
func (c *Check) Notices() []matrix.Notice {
	var all []matrix.Notice
	for _, s := range c.Sections {
		all = append(all, s.Notices...)
	}
	return append(all, c.notices...)
}

func inFileOrder(a, b toolchains.Position) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
