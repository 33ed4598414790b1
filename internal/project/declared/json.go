package declared

import (
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
	"github.com/envprobe/envprobe/toolchains"
)

// ReadJSON reads a generated matrix: an object in GitHub's shape, or a list of cells.
func ReadJSON(r *Reader, root *doc.Node) ([]Job, error) {
	matrix := root
	if wrapped := root.Get("matrix"); wrapped != nil && len(root.Fields) == 1 {
		matrix = wrapped
	}
	if matrix.Kind == doc.List {
		matrix = &doc.Node{Kind: doc.Map, Pos: matrix.Pos, Fields: []doc.Field{{Key: "include", Value: matrix}}}
	} else if matrix.Kind != doc.Map {
		return nil, root.Pos.Errorf("a matrix is an object or a list of cells, not %s", matrix.Kind)
	}
	g, err := GridOf(matrix)
	if err != nil {
		return nil, err
	}
	if g.IsEmpty {
		return nil, matrix.Lookup("exclude").Pos.Errorf("every cell is excluded")
	}
	settings := r.SettingsFor("")
	facts := func(row []doc.Field) toolchains.Facts {
		found := r.NewCollector()
		found.ReadAxes(row, settings, Generated)
		found.ApplySettings(settings)
		return found.facts
	}
	return []Job{{Pos: root.Pos, Grids: []*grid.Grid{g}, Facts: facts}}, nil
}

// GridOf reads a matrix in GitHub's shape.
func GridOf(matrix *doc.Node) (*grid.Grid, error) {
	var axes []grid.Axis
	for _, field := range matrix.Fields {
		if !strings.EqualFold(field.Key, "include") && !strings.EqualFold(field.Key, "exclude") {
			axes = append(axes, grid.Axis{Key: field.Key, Pos: field.Pos, Values: field.Value.Each()})
		}
	}
	return grid.New(matrix.Pos, axes, matrix.Lookup("exclude").Each(), matrix.Lookup("include").Each(), grid.LooselyEqual)
}
