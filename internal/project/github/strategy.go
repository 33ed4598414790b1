package github

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/job"
)

// strategy reads one job's matrix, of which parts may be known only at run time.
type strategy struct {
	job         declared.Job
	scope       scope
	unknownKeys []string
	// mayBeExcluded says that an exclude which only a run knows may drop some cells.
	mayBeExcluded bool
	// isAssumed says that the cells rest on a guess, such as an input's default.
	isAssumed bool
	// isOpen says that an include which only a run can match may give a cell more keys.
	isOpen bool
}

// readStrategy reads a job's matrix. What the matrix takes from inputs or other jobs is used if it gives a valid one,
// and otherwise left to the run: an empty list there is no mistake in the file.
func (w *workflow) readStrategy(field doc.Field) (*strategy, error) {
	blank := declared.Job{Name: field.Key, Pos: field.Pos}
	written := &strategy{job: blank, scope: scope{templates: w.templates}}
	if err := written.read(field.Value.Get("strategy")); err != nil || !written.job.Dynamic {
		return written, err
	}
	filled := &strategy{job: blank, scope: w.jobScope(field)}
	if filled.read(field.Value.Get("strategy")) == nil {
		return filled, nil
	}
	return written, nil
}

// exists says how surely GitHub makes each of the cells.
func (s *strategy) exists() job.Truth {
	switch {
	case s.mayBeExcluded:
		return job.Maybe
	case s.isAssumed:
		return job.Likely
	}
	return job.Yes
}

// context returns the matrix context of a cell.
func (s *strategy) context(row []doc.Field) value {
	withHoles := func(n *doc.Node) *doc.Node { return scope{templates: s.scope.templates}.expand(n).node }
	cell := valueOf(mapExpressions(&doc.Node{Kind: doc.Map, Fields: row}, withHoles), false)
	if !s.isOpen {
		return cell
	}
	return object(func(name string) value {
		if cell.node.Lookup(name) == nil {
			return optional()
		}
		return cell.member(name)
	})
}

// firstCells returns the matrix contexts of at most that many cells. Cells that cannot be known count as one.
func (s *strategy) firstCells(most int) []value {
	if len(s.job.Grids) == 0 {
		return []value{unknown()}
	}
	var cells []value
	for row := range s.job.Grids[0].Rows() {
		if len(cells) == most {
			break
		}
		cells = append(cells, s.context(slices.Clone(row.Fields)))
	}
	return cells
}

// resolve evaluates an expression, and leaves it as it is if only a run knows some of it.
func (s *strategy) resolve(n *doc.Node) *doc.Node {
	v := s.scope.expand(n)
	if holdsHole(v.node) {
		return n
	}
	s.isAssumed = s.isAssumed || v.assumed
	return placed(v.node, n.Pos)
}

// read sets the job's grids.
func (s *strategy) read(node *doc.Node) error {
	if declared.IsExpression(node) {
		node = s.resolve(node)
	}
	written := node.Get("matrix")
	if declared.IsExpression(node) {
		written = node
	}
	if written == nil {
		s.job.Grids = []*grid.Grid{grid.Single()}
		return nil
	}
	matrix := mapExpressions(written, s.resolve)
	if declared.IsExpression(matrix) {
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
	s.isOpen = slices.ContainsFunc(matrix.Lookup("include").Each(), func(entry *doc.Node) bool {
		return declared.IsExpression(entry) || s.namesUnknownAxis(entry)
	})
	s.job.Grids = []*grid.Grid{g}
	return nil
}

// staticPart returns the matrix without the include and exclude entries that only a run knows.
func (s *strategy) staticPart(matrix *doc.Node) *doc.Node {
	static := &doc.Node{Kind: doc.Map, Pos: matrix.Pos}
	for _, field := range matrix.Fields {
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
	return holdsExpression(entry) || s.namesUnknownAxis(entry)
}

func (s *strategy) namesUnknownAxis(entry *doc.Node) bool {
	return slices.ContainsFunc(s.unknownKeys, func(key string) bool { return entry.Lookup(key) != nil })
}

// markDynamic gives the job one notice, however much of it is unknown.
func (s *strategy) markDynamic(pos doc.Pos, what string) {
	if !s.job.Dynamic {
		advice := ". Where it is made, add:\n" + `echo "$MATRIX" | envprobe check -`
		s.job.Notices = append(s.job.Notices, declared.Notice{Pos: pos, Text: what + advice})
	}
	s.job.Dynamic = true
}
