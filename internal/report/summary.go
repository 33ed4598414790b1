// Package report turns judged cells, snapshots and test results into what a user reads.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

// Totals counts cells by verdict.
type Totals struct {
	Cells   int `json:"cells"`
	OK      int `json:"ok"`
	Warn    int `json:"warn"`
	Unknown int `json:"unknown"`
	Fail    int `json:"fail"`
}

func (t *Totals) count(verdict toolchains.Verdict) {
	t.Cells++
	*[...]*int{&t.OK, &t.Unknown, &t.Warn, &t.Fail}[verdict]++
}

func (t *Totals) add(other Totals) {
	*t = Totals{t.Cells + other.Cells, t.OK + other.OK, t.Warn + other.Warn, t.Unknown + other.Unknown, t.Fail + other.Fail}
}

func (t Totals) String() string {
	return fmt.Sprintf("%s: %d ok, %d warn, %d unknown, %d fail", plural(t.Cells, "cell"), t.OK, t.Warn, t.Unknown, t.Fail)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Check is the outcome of judging matrices, gathered by cause. It keeps two bytes of each cell.
type Check struct {
	Totals     Totals
	Recognised bool // some cell has a fact beyond its runner's label

	sections []*section
	notices  []matrix.Notice // of the whole run
}

// section is one matrix, or one job.
type section struct {
	*matrix.Matrix
	totals  Totals
	marks   []mark // one a cell
	axes    []*axis
	causes  []*cause
	notes   []*toolchains.Finding
	adviser *toolchains.Adviser
}

type mark struct {
	verdict   toolchains.Verdict
	buildable bool
}

// axis is a key of the cells, with its values in the order of their first cell.
type axis struct {
	key    string
	texts  []string
	index  map[string]int
	facts  []toolchains.Key // that its values give
	blames int
}

// cause is one rule at one severity.
type cause struct {
	rule     *toolchains.Rule
	severity toolchains.Verdict
	waiver   *toolchains.Waiver
	cells    int
	lastCell int // so that a cell with two of its findings counts once
	variants []*variant
}

// variant is one wording of a cause: the same rule with other versions is another.
type variant struct {
	*toolchains.Finding
	cause    *cause
	cells    int
	sample   matrix.Cell // the cell with the fewest other findings
	siblings []toolchains.Facts
}

// Summarise judges every cell once. canBuild, if not nil, says which cells the text report marks.
func Summarise(matrices []*matrix.Matrix, canBuild func(toolchains.Facts) bool) *Check {
	c := &Check{}
	for _, m := range matrices {
		s := &section{Matrix: m}
		c.Recognised = s.gather(canBuild) || c.Recognised
		c.sections = append(c.sections, s)
		c.Totals.add(s.totals)
	}
	c.noticeIdleRules()
	return c
}

func (s *section) gather(canBuild func(toolchains.Facts) bool) (recognised bool) {
	variants := map[*toolchains.Finding]*variant{}
	var previous matrix.Values
	for cell := range s.Cells() {
		s.totals.count(cell.Verdict)
		buildable := cell.Buildable != nil && *cell.Buildable || cell.Buildable == nil && canBuild != nil && cell.Verdict != toolchains.Fail && canBuild(cell.Facts)
		s.marks = append(s.marks, mark{cell.Verdict, buildable})
		for i, value := range cell.Values {
			if i >= len(previous) || previous[i] != value {
				s.see(value, &cell)
			}
		}
		previous = cell.Values
		recognised = recognised || slices.ContainsFunc(cell.Facts, isRecognised)
		for _, finding := range cell.Findings {
			v := variants[finding]
			if v == nil {
				v = s.newVariant(finding, cell)
				variants[finding] = v
			}
			v.add(&cell, s.totals.Cells)
		}
		for _, note := range cell.Notes {
			if note.Waiver == nil && !slices.ContainsFunc(s.notes, func(seen *toolchains.Finding) bool { return seen.Rule == note.Rule }) {
				s.notes = append(s.notes, note)
			}
		}
	}
	slices.SortStableFunc(s.causes, func(a, b *cause) int {
		return cmp.Or(cmp.Compare(b.weight(), a.weight()), cmp.Compare(b.cells, a.cells))
	})
	preferred := map[toolchains.Key][]string{}
	for _, a := range s.axes {
		if len(a.facts) == 1 {
			preferred[a.facts[0]] = a.texts[:min(len(a.texts), 200)]
		}
	}
	s.adviser = s.Knowledge.NewAdviser(preferred)
	return recognised
}

func isRecognised(fact *toolchains.Fact) bool {
	_, isFact := toolchains.ParseKey(string(fact.Key))
	return isFact && (fact.Key != toolchains.OS || fact.Basis != toolchains.Assumed)
}

func (s *section) axis(key string) *axis {
	for _, a := range s.axes {
		if a.key == key {
			return a
		}
	}
	s.axes = append(s.axes, &axis{key: key, index: map[string]int{}})
	return s.axes[len(s.axes)-1]
}

func (s *section) see(value matrix.Value, cell *matrix.Cell) {
	a, text := s.axis(value.Key), value.Text()
	if _, seen := a.index[text]; seen {
		return
	}
	a.index[text], a.texts = len(a.texts), append(a.texts, text)
	for _, fact := range cell.Facts {
		if source, ok := cell.Source(fact); ok && source == value && !slices.Contains(a.facts, fact.Key) {
			if _, isFact := toolchains.ParseKey(string(fact.Key)); isFact {
				a.facts = append(a.facts, fact.Key)
			}
		}
	}
}

func (s *section) newVariant(finding *toolchains.Finding, cell matrix.Cell) *variant {
	i := slices.IndexFunc(s.causes, func(c *cause) bool {
		return c.rule == finding.Rule && c.severity == finding.Severity && c.waiver == finding.Waiver
	})
	if i < 0 {
		i, s.causes = len(s.causes), append(s.causes, &cause{rule: finding.Rule, severity: finding.Severity, waiver: finding.Waiver})
	}
	v := &variant{Finding: finding, cause: s.causes[i], sample: cell}
	v.cause.variants = append(v.cause.variants, v)
	return v
}

func (v *variant) add(cell *matrix.Cell, number int) {
	v.cells++
	if v.cause.lastCell != number {
		v.cause.lastCell = number
		v.cause.cells++
	}
	if len(cell.Findings) < len(v.sample.Findings) {
		v.sample = *cell
	}
	// The first few, then ever fewer, so that the siblings spread over a large matrix.
	if v.cells <= 8 || v.cells&(v.cells-1) == 0 && len(v.cause.variants) < 1000 {
		v.siblings = append(v.siblings, cell.Facts)
	}
}

func (c *cause) weight() toolchains.Verdict {
	if c.waiver != nil {
		return toolchains.OK
	}
	return c.severity
}

func (c *cause) label() string {
	if c.waiver != nil {
		return "waived"
	}
	return label(c.severity)
}

func label(verdict toolchains.Verdict) string {
	if verdict == toolchains.Fail {
		return "FAIL"
	}
	return verdict.String()
}

// isIdle reports whether no rule applied to any cell, as in a lint job.
func (s *section) isIdle() bool {
	return s.totals.Cells == 0 || len(s.causes) == 1 && s.causes[0].rule.ID == "nothing-checked" && s.causes[0].cells == s.totals.Cells && s.Job != ""
}

func (s *section) title() string {
	return cmp.Or(strings.TrimSuffix(s.Position.File+", job "+s.Job, ", job "), "matrix")
}

func (s *section) fix(v *variant) string {
	return advice(v.Rule, s.adviser.Fixes(v.Finding, v.sample.Facts, v.siblings...))
}

// sources returns the sample's values that the finding rests on.
func (v *variant) sources() (values matrix.Values) {
	for _, value := range v.sample.Values {
		if slices.ContainsFunc(v.Keys, func(key toolchains.Key) bool {
			source, ok := v.sample.Source(v.sample.Facts.Get(key))
			return ok && source == value
		}) {
			values = append(values, value)
		}
	}
	return values
}

// position returns the line to look at for a finding: that of its first fact, or the matrix's own.
func (s *section) position(finding *toolchains.Finding, cell matrix.Cell) toolchains.Position {
	for _, key := range finding.Keys {
		if fact := cell.Facts.Get(key); fact != nil && fact.Position.Line > 0 {
			return fact.Position
		}
	}
	if cell.Include != nil {
		return *cell.Include
	}
	return s.Position
}

// unchecked names the axes that no rule read.
func (s *section) unchecked() (names []string) {
	for _, a := range s.axes {
		if key, _ := toolchains.ParseKey(a.key); !s.Checked(key) && !slices.ContainsFunc(a.facts, s.Checked) && key != "build_env" && key != "run_env" {
			names = append(names, a.key)
		}
	}
	return names
}

// noticeIdleRules reports the project's waivers and rules that met no cell of any matrix.
func (c *Check) noticeIdleRules() {
	busy := map[toolchains.Position]bool{}
	for _, s := range c.sections {
		for _, cause := range s.causes {
			if cause.waiver != nil {
				busy[cause.waiver.Position] = true
			}
		}
		for _, rule := range s.Knowledge.Rules() {
			busy[rule.Position] = busy[rule.Position] || s.Applied(rule)
		}
	}
	report := func(position toolchains.Position, text string) {
		if position.File != "" && !busy[position] {
			busy[position], c.notices = true, append(c.notices, matrix.Notice{Position: position, Text: text})
		}
	}
	for _, s := range c.sections {
		for _, waiver := range s.Knowledge.Waivers() {
			if !slices.ContainsFunc(s.Knowledge.Rule(waiver.Rule).Bounds(), func(b toolchains.Bound) bool { return b.Severity == toolchains.OK }) {
				report(waiver.Position, "this waiver of "+waiver.Rule+" matches nothing")
			}
		}
		for _, rule := range s.Knowledge.Rules() {
			report(rule.Position, "the rule "+rule.ID+" was not checked: no cell has its facts (defines need --env)")
		}
	}
}

// Notices lists the remarks on every matrix and on the run.
func (c *Check) Notices() []matrix.Notice {
	var all []matrix.Notice
	for _, s := range c.sections {
		all = append(all, s.Notices...)
	}
	return append(all, c.notices...)
}

func where(p toolchains.Position) string { return doc.Pos(p).String() }
