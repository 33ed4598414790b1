package github

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/internal/project/declared"
)

// strategy reads one job's matrix, of which parts may be known only at run time.
type strategy struct {
	job         *declared.Job
	scope       *scope
	unknownKeys []string
	// mayBeExcluded says that an exclude which only a run knows may drop some cells.
	mayBeExcluded bool
}

// read sets the job's grids.
func (s *strategy) read(node *doc.Node) error {
	written := node.Get("matrix")
	if declared.IsExpression(node) {
		written = node
	}
	if written == nil {
		s.job.Grids = []*grid.Grid{grid.Single()}
		return nil
	}
	matrix := s.scope.expand(written)
	if matrix == nil {
		s.markDynamic(written.Pos, "not checked: the matrix is made at run time")
		return nil
	}
	if matrix.Kind != doc.Map {
		return written.Pos.Errorf("matrix must be a table, not %s", matrix.Kind)
	}
	static := s.staticPart(matrix)
	if s.job.Dynamic && !slices.ContainsFunc(static.Fields, givesCells) {
		return nil
	}
	g, err := declared.GridOf(static)
	if err != nil {
		return err
	}
	excludes := static.Lookup("exclude")
	if g.IsEmpty && !s.job.Dynamic {
		return excludes.Pos.Errorf("every cell of %s is excluded, so GitHub runs one job with an empty matrix", s.job.Name)
	}
	for _, entry := range excludes.Each() {
		if s.dependsOnRun(entry) {
			s.mayBeExcluded = true
			g.Unused = slices.DeleteFunc(g.Unused, func(unused *doc.Node) bool { return unused == entry })
		}
	}
	s.job.Grids = []*grid.Grid{g}
	return nil
}

// staticPart returns the matrix without the include and exclude entries that only a run knows.
func (s *strategy) staticPart(matrix *doc.Node) *doc.Node {
	static := &doc.Node{Kind: doc.Map, Pos: matrix.Pos}
	for _, field := range matrix.Fields {
		field.Value = s.scope.expandTree(field.Value)
		isExclude := strings.EqualFold(field.Key, "exclude")
		isAxis := !isExclude && !strings.EqualFold(field.Key, "include")
		if holdsExpression(field.Value) {
			s.markDynamic(field.Pos, fmt.Sprintf("not checked in full: %s is known only at run time", field.Key))
			s.mayBeExcluded = s.mayBeExcluded || isExclude
			s.unknownKeys = append(s.unknownKeys, field.Key)
			if !isAxis {
				known := slices.DeleteFunc(slices.Clone(field.Value.Each()), declared.IsExpression)
				field.Value = &doc.Node{Kind: doc.List, Items: known}
			}
		}
		if isAxis || len(field.Value.Each()) > 0 {
			static.Fields = append(static.Fields, field)
		}
	}
	return static
}

func givesCells(field doc.Field) bool {
	return !declared.IsExpression(field.Value) && !strings.EqualFold(field.Key, "exclude")
}

// dependsOnRun reports whether only a run knows which cells an exclude entry matches.
func (s *strategy) dependsOnRun(entry *doc.Node) bool {
	isNamed := func(key string) bool { return entry.Lookup(key) != nil }
	return holdsExpression(entry) || slices.ContainsFunc(s.unknownKeys, isNamed)
}

// markDynamic gives the job one notice, however much of it is unknown.
func (s *strategy) markDynamic(pos doc.Pos, what string) {
	if !s.job.Dynamic {
		advice := ". Where it is made, add:\n" + `echo "$MATRIX" | envprobe check -`
		s.job.Notices = append(s.job.Notices, declared.Notice{Pos: pos, Text: what + advice})
	}
	s.job.Dynamic = true
}

func holdsExpression(n *doc.Node) bool {
	return declared.IsExpression(n) || slices.ContainsFunc(n.Items, holdsExpression) ||
		slices.ContainsFunc(n.Fields, func(f doc.Field) bool { return holdsExpression(f.Value) })
}

// expandTree evaluates the expressions that need no context, such as fromJSON of a literal.
func (s *scope) expandTree(n *doc.Node) *doc.Node {
	if !holdsExpression(n) {
		return n
	}
	if declared.IsExpression(n) {
		if value := s.expand(n); value != nil {
			return placed(value, n.Pos)
		}
		return n
	}
	expanded := &doc.Node{Kind: n.Kind, Pos: n.Pos}
	for _, item := range n.Items {
		expanded.Items = append(expanded.Items, s.expandTree(item))
	}
	for _, field := range n.Fields {
		expanded.Fields = append(expanded.Fields, doc.Field{Key: field.Key, Pos: field.Pos, Value: s.expandTree(field.Value)})
	}
	return expanded
}
