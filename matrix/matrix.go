// Package matrix reads a matrix (TOML, a GitHub workflow, a GitLab CI file or JSON), and expands and judges its cells.
package matrix

import (
	"iter"
	"slices"
	"time"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/toolchains"
)

// Format is the kind of file that a matrix came from.
type Format string

// The formats.
const (
	TOML   Format = "toml"
	GitHub Format = "github"
	GitLab Format = "gitlab"
	JSON   Format = "json"
	Pairs  Format = "pairs" // KEY=VALUE arguments
)

// Matrix is one TOML matrix, or one job of a CI file. It is not safe for concurrent use.
type Matrix struct {
	Format    Format
	Position  toolchains.Position
	Job       string // in CI files only
	Dynamic   bool   // some or all of it is known only when the CI runs; a Notice says which
	Notices   []Notice
	Knowledge *toolchains.Knowledge // with the project's own rules and waivers
	Test      Test

	grids         []*grid.Grid
	facts         func(row []doc.Field) (facts toolchains.Facts, runs bool)
	settings      []declared.Settings // They are all those of its envprobe.toml.
	envNodes      []*doc.Node         // They are the values of build_env and run_env.
	environments  *environments
	judge         *toolchains.Judge
	hasExcludes   bool
	hasConditions bool
}

// Notice is something to know about a matrix that is no verdict on a cell.
type Notice struct {
	Position toolchains.Position `json:"position"`
	Text     string              `json:"text"`
}

// Test is the [test] table: what the tester runs in place of its canary.
type Test struct {
	Command string
	Timeout time.Duration
}

// Cells expands and judges the matrix, one cell at a time.
func (m *Matrix) Cells() iter.Seq[Cell] {
	if m.judge == nil {
		m.judge = m.Knowledge.NewJudge()
	}
	return func(yield func(Cell) bool) {
		for _, g := range m.grids {
			for row := range g.Rows() {
				if cell, runs := m.cell(row); runs && !yield(cell) {
					return
				}
			}
		}
	}
}

// Rows yields the values of the same cells as Cells, without judging them. Each is valid until the next.
func (m *Matrix) Rows() iter.Seq[Values] {
	return func(yield func(Values) bool) {
		var values Values
		for _, g := range m.grids {
			for row := range g.Rows() {
				if m.hasConditions {
					if _, runs := m.facts(row.Fields); !runs {
						continue
					}
				}
				values = appendValues(values[:0], row.Fields)
				if !yield(values) {
					return
				}
			}
		}
	}
}

func appendValues(values Values, fields []doc.Field) Values {
	for i := range fields {
		values = append(values, Value{fields[i].Value, fields[i].Key})
	}
	return values
}

func (m *Matrix) cell(row grid.Row) (cell Cell, runs bool) {
	cell.Facts, runs = m.facts(row.Fields)
	if !runs {
		return cell, false
	}
	cell.Values = appendValues(make(Values, 0, len(row.Fields)), row.Fields)
	if row.Entry != nil {
		cell.Include = new(toolchains.Position(row.Entry.Pos))
	}
	cell.Facts, cell.Buildable = m.environments.apply(cell.Facts)
	cell.Assessment = m.judge.Assess(cell.Facts)
	if cell.Buildable != nil && cell.Verdict == toolchains.Fail {
		cell.Buildable = new(false)
	}
	return cell, true
}

// Checked reports whether a rule has checked the key in any cell so far.
func (m *Matrix) Checked(key toolchains.Key) bool { return m.judge != nil && m.judge.Checked(key) }

// Applied reports whether the rule has applied to any cell so far.
func (m *Matrix) Applied(rule *toolchains.Rule) bool { return m.judge != nil && m.judge.Applied(rule) }

func (m *Matrix) notice(pos doc.Pos, text string) {
	m.Notices = append(m.Notices, Notice{toolchains.Position(pos), text})
}

func (m *Matrix) add(g *grid.Grid) {
	m.grids = append(m.grids, g)
	for _, entry := range g.Unused {
		m.notice(entry.Pos, "this exclude matches no cell")
	}
}

// CanExclude reports whether an exclude entry may name these values: the format has excludes, and each is an axis.
//
// Deprecated: It was exported only for envprobe's own packages. It keeps working, but is of no use to others.
func (m *Matrix) CanExclude(values Values) bool {
	isAxis := func(v Value) bool {
		return slices.ContainsFunc(
			m.grids[0].Axes,
			func(a grid.Axis) bool { return a.Key == v.Key && slices.Contains(a.Values, v.node) },
		)
	}
	for _, v := range values {
		if !m.hasExcludes || !isAxis(v) {
			return false
		}
	}
	return len(values) > 0
}
