package matrix

import "github.com/envprobe/envprobe/internal/base/pairwise"

// Pairwise keeps few of the cells, in their order, that still hold every pair of values found in any.
// The same cells give the same choice on every run.
func Pairwise(cells []Values) []Values {
	var table pairwise.Table
	var numbers pairwise.Numbering[Value]
	for _, values := range cells {
		var row []int
		for _, v := range values {
			row = append(row, numbers.Of(v.Key, v))
		}
		table.Add(row)
	}
	thinned := cells[:0:0]
	for _, i := range table.Choose() {
		thinned = append(thinned, cells[i])
	}
	return thinned
}
