package main

import (
	"slices"

	"github.com/envprobe/envprobe/toolchains"
)

// point is a judged cell, with its place among its neighbours.
type point struct {
	cell cell
	// isEdge means that changing one fact by one step changes whether the cell is blocked.
	isEdge bool
	// isCorner means that the cell is blocked, and that in every version it is the first or the last to be blocked for its
	// cause.
	// A case that was stretched too far is wrong there first.
	isCorner bool
}

// cause tells the cases of the rules apart. It is zero for a cell that is not blocked.
type cause struct{ rule, error string }

func (c cause) blocks() bool { return c.rule != "" }

// survey returns the points of all the spaces, in a fixed order.
func survey(knowledge *toolchains.Knowledge, all []space) (points []point) {
	judge := knowledge.NewJudge()
	for _, s := range all {
		points = append(points, s.points(judge)...)
	}
	return points
}

func (s space) points(judge *toolchains.Judge) (points []point) {
	var causes []cause
	for _, c := range s.cells() {
		assessment := judge.Assess(c.facts())
		if s.bypassGuard && slices.ContainsFunc(assessment.Findings, isGuard) {
			c = c.with(toolchains.AllowUnsupported, "true")
			assessment = judge.Assess(c.facts())
		}
		points = append(points, point{cell: c})
		causes = append(causes, causeOf(assessment))
	}
	for i := range points {
		points[i].isEdge, points[i].isCorner = s.compareNeighbours(causes, i)
	}
	return points
}

func isGuard(finding *toolchains.Finding) bool {
	return finding.Rule.ID == "gcc-too-new" || finding.Rule.ID == "clang-too-new"
}

func causeOf(assessment toolchains.Assessment) cause {
	if assessment.Verdict != toolchains.Fail {
		return cause{}
	}
	worst := assessment.Findings[0]
	return cause{rule: worst.Rule.ID, error: worst.Error}
}

// compareNeighbours looks one step each way along each axis from cell i. The last axis varies fastest in causes.
func (s space) compareNeighbours(causes []cause, i int) (isEdge, isCorner bool) {
	own := causes[i]
	isCorner = own.blocks()
	stride := len(causes)
	for _, a := range s.axes {
		stride /= len(a.steps)
		step := i / stride % len(a.steps)
		var neighbours []cause
		if step > 0 {
			neighbours = append(neighbours, causes[i-stride])
		}
		if step < len(a.steps)-1 {
			neighbours = append(neighbours, causes[i+stride])
		}
		if slices.ContainsFunc(neighbours, func(other cause) bool { return other.blocks() != own.blocks() }) {
			isEdge = true
		}
		if !a.everyStep && slices.Equal(neighbours, []cause{own, own}) {
			isCorner = false
		}
	}
	return isEdge, isCorner
}

// edges returns the cells on both sides of every edge.
func edges(points []point) (cells []cell) {
	for _, p := range points {
		if p.isEdge {
			cells = append(cells, p.cell)
		}
	}
	return cells
}

func corners(points []point) (cells []cell) {
	seen := map[string]bool{}
	for _, p := range points {
		if p.isCorner && !seen[p.cell.String()] {
			seen[p.cell.String()] = true
			cells = append(cells, p.cell)
		}
	}
	return cells
}
