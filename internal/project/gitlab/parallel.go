package gitlab

import (
	"strconv"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/grid"
)

// parallelGrids reads parallel:matrix, a union of products, or a plain count.
func parallelGrids(parallel *doc.Node) ([]*grid.Grid, error) {
	const most = 200 // This is GitLab's own limit.
	products := flatten(parallel.Get("matrix"))
	if count, err := strconv.Atoi(parallel.Scalar()); err == nil && count > 0 && count <= most {
		indexes := &doc.Node{Kind: doc.List}
		for i := range count {
			indexes.Items = append(indexes.Items, &doc.Node{Kind: doc.String, Text: strconv.Itoa(i + 1), Pos: parallel.Pos})
		}
		axis := doc.Field{Key: "CI_NODE_INDEX", Pos: parallel.Pos, Value: indexes}
		products = []*doc.Node{{Kind: doc.Map, Pos: parallel.Pos, Fields: []doc.Field{axis}}}
	} else if len(products) == 0 || !products[0].Is(doc.Map) { // There is no matrix, or it is in a file that was not read.
		return []*grid.Grid{grid.Single()}, nil
	}
	var grids []*grid.Grid
	for _, product := range products {
		var axes []grid.Axis
		for _, field := range product.Fields {
			axes = append(axes, grid.Axis{Key: field.Key, Pos: field.Pos, Values: flatten(field.Value)})
		}
		g, err := grid.New(product.Pos, axes, nil, nil, grid.LooselyEqual)
		if err != nil {
			return nil, err
		}
		grids = append(grids, g)
	}
	return grids, nil
}
