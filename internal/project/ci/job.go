// Package ci reads the jobs of GitHub workflows, GitLab CI files and generated JSON, and finds each cell's facts.
package ci

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/toolchains"
)

// Job is one job of a CI file, with or without a matrix.
type Job struct {
	Name    string
	Pos     doc.Pos
	Grids   []*grid.Grid // none if its cells cannot be known
	Dynamic bool
	Notices []Notice
	// Facts returns a cell's facts, and whether the job's condition lets it run.
	Facts func(row []doc.Field) (facts toolchains.Facts, runs bool)
}

// Notice is a remark on a job.
type Notice struct {
	Pos  doc.Pos
	Text string
}

// BypassFlag lifts nvcc's check of its host compiler.
const BypassFlag = "allow-unsupported-compiler"

// Reader holds what the readers of each format share.
type Reader struct {
	Knowledge *toolchains.Knowledge
	Settings  []Settings
	// Load parses a file, by its path from the repository's root.
	Load func(path string) (*doc.Node, error)
	// Glob lists such paths.
	Glob func(pattern string) []string
	// BypassIn names a build file of the project that holds BypassFlag, if one does.
	BypassIn string

	roles map[string]role
}

func (r *Reader) read(key toolchains.Key, text string) (toolchains.Value, bool) {
	value, err := r.Knowledge.Read(key, text)
	return value, err == nil
}

// rank orders the sources of one fact. A higher one wins.
type rank int

const (
	fromScript rank = iota + 1
	fromLabel
	fromVariable
	fromAxis
	fromBuildAxis // build-cuda beside a plain cuda
	fromAction
	fromSettings
)

const certainBonus, exactBonus, overruling = 10, 100, 1000

// gathered collects one cell's facts from their sources.
type gathered struct {
	*Reader
	facts toolchains.Facts
	ranks map[toolchains.Key]int
}

func (r *Reader) gather() *gathered { return &gathered{Reader: r, ranks: map[toolchains.Key]int{}} }

// offer keeps a fact unless a better one is there. One that names a version beats one that doesn't, then a certain one a guess.
func (g *gathered) offer(fact *toolchains.Fact, source rank) {
	value, readable := g.read(fact.Key, fact.Value)
	score := int(source)
	if readable && (value.Version != "" || fact.Key != toolchains.Compiler) {
		score += exactBonus
	}
	if fact.Basis != toolchains.Assumed {
		score += certainBonus
	}
	old := g.facts.Get(fact.Key)
	if old != nil && fact.Key == toolchains.Compiler {
		// A bare "clang" is still not the gcc that a script happens to name.
		if was, _ := g.read(old.Key, old.Value); was.Name != "" && was.Name != value.Name && fact.Basis == toolchains.Assumed {
			return
		}
	}
	switch {
	case source == fromSettings:
		g.facts, g.ranks[fact.Key] = g.facts.With(fact), overruling
	case score > g.ranks[fact.Key]:
		g.facts, g.ranks[fact.Key] = g.facts.With(fact), score
	case score == g.ranks[fact.Key]:
		// Two sources of one standing disagree, so neither is certain.
		if was, _ := g.read(old.Key, old.Value); !was.Admits(value) {
			g.doubt(fact.Key)
		}
	}
}

// doubt makes facts assumed, so that they cannot block. With no key it doubts all.
func (g *gathered) doubt(keys ...toolchains.Key) {
	for i, fact := range g.facts {
		if (len(keys) == 0 || slices.Contains(keys, fact.Key)) && g.ranks[fact.Key] < overruling {
			doubted := *fact
			doubted.Basis, g.facts[i] = toolchains.Assumed, &doubted
		}
	}
}

func newFact(key toolchains.Key, text, from string, pos doc.Pos, basis toolchains.Basis) *toolchains.Fact {
	return &toolchains.Fact{Key: key, Value: text, Basis: basis, From: from, Position: toolchains.Position(pos)}
}

func isExpression(n *doc.Node) bool { return n.Is(doc.String) && strings.Contains(n.Text, "${{") }

func holdsExpression(n *doc.Node) bool {
	return isExpression(n) || slices.ContainsFunc(n.Items, holdsExpression) ||
		slices.ContainsFunc(n.Fields, func(f doc.Field) bool { return holdsExpression(f.Value) })
}

// gridOf reads a matrix in GitHub's shape.
func gridOf(matrix *doc.Node) (*grid.Grid, error) {
	var axes []grid.Axis
	for _, field := range matrix.Fields {
		if !strings.EqualFold(field.Key, "include") && !strings.EqualFold(field.Key, "exclude") {
			axes = append(axes, grid.Axis{Key: field.Key, Pos: field.Pos, Values: field.Value.Each()})
		}
	}
	return grid.New(matrix.Pos, axes, matrix.Lookup("exclude").Each(), matrix.Lookup("include").Each(), grid.LooselyEqual)
}

// JSON reads a generated matrix: an object in GitHub's shape, or a list of cells.
func (r *Reader) JSON(root *doc.Node) (Job, error) {
	matrix := root
	if wrapped := root.Get("matrix"); wrapped != nil && len(root.Fields) == 1 {
		matrix = wrapped
	}
	if matrix.Kind == doc.List {
		matrix = &doc.Node{Kind: doc.Map, Pos: matrix.Pos, Fields: []doc.Field{{Key: "include", Value: matrix}}}
	} else if matrix.Kind != doc.Map {
		return Job{}, root.Pos.Errorf("a matrix is an object or a list of cells, not %s", matrix.Kind)
	}
	g, err := gridOf(matrix)
	if err != nil {
		return Job{}, err
	}
	if g.IsEmpty {
		return Job{}, matrix.Lookup("exclude").Pos.Errorf("every cell is excluded")
	}
	settings := r.settingsFor("")
	return Job{Pos: root.Pos, Grids: []*grid.Grid{g}, Facts: func(row []doc.Field) (toolchains.Facts, bool) {
		found := r.gather()
		found.readAxes(row, settings, generated)
		found.applySettings(settings)
		return found.facts, true
	}}, nil
}
