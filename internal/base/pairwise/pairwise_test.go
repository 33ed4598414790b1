package pairwise

import (
	"slices"
	"testing"
)

func TestChoose(t *testing.T) {
	for _, test := range []struct {
		name string
		rows [][]int
		want []int
	}{
		{"no rows", nil, nil},
		{"no values", [][]int{{}, {}}, []int{0}},
		{"a repeated row", [][]int{{0, 1}, {0, 1}, {0, 2}}, []int{0, 2}},
		{"a row within another", [][]int{{0, 1}, {0, 1, 2}}, []int{1}},
		{"many values", [][]int{{0, 5000}, {0, 5000}, {5001}}, []int{0, 2}},
	} {
		var table Table
		for _, row := range test.rows {
			table.Add(row)
		}
		if got := table.Choose(); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}
