// Package pairwise chooses few rows of a table that still hold every pair of values found in any row.
package pairwise

import (
	"container/heap"
	"encoding/binary"
	"slices"
)

// Table holds rows of small numbers, each of which stands for one value of one column. The zero value is empty.
type Table struct {
	packed []byte // Each number is a varint, which mostly takes one byte.
	ends   []uint32
	values int
}

// Add appends a row.
func (t *Table) Add(row []int) {
	for _, id := range row {
		t.packed = binary.AppendUvarint(t.packed, uint64(id))
		t.values = max(t.values, id+1)
	}
	t.ends = append(t.ends, uint32(len(t.packed)))
}

func (t *Table) row(i int, into []int) []int {
	var start uint32
	if i > 0 {
		start = t.ends[i-1]
	}
	into = into[:0]
	for packed := t.packed[start:t.ends[i]]; len(packed) > 0; {
		id, size := binary.Uvarint(packed)
		into, packed = append(into, int(id)), packed[size:]
	}
	return into
}

// Choose returns the chosen rows' indexes in order. The same table gives the same choice on every run.
func (t *Table) Choose() []int {
	covered := newCoverage(t.values)
	var row []int
	candidates := make(byGain, len(t.ends))
	for i := range candidates {
		row = t.row(i, row)
		candidates[i] = candidate{int32(i), covered.gain(row)}
	}
	heap.Init(&candidates)
	// This is greedy set cover. A row's gain only falls, so a stale one is an upper bound.
	var kept []int
	for len(candidates) > 0 && candidates[0].gain > 0 {
		best := &candidates[0]
		row = t.row(int(best.row), row)
		gain := covered.gain(row)
		if gain == best.gain {
			covered.add(row, 1)
			kept, gain = append(kept, int(best.row)), 0
		}
		best.gain = gain
		heap.Fix(&candidates, 0)
	}
	slices.Sort(kept)
	// Later choices may have made an earlier one redundant.
	var chosen []int
	for _, i := range kept {
		row = t.row(i, row)
		covered.add(row, -1)
		if covered.gain(row) > 0 {
			covered.add(row, 1)
			chosen = append(chosen, i)
		}
	}
	if len(chosen) == 0 && len(t.ends) > 0 { // The rows have no values at all.
		return []int{0}
	}
	return chosen
}

// coverage counts the kept rows that hold each pair. A value also pairs with itself, so that a lone one is kept.
type coverage struct {
	values int
	dense  []int32 // It serves as long as the values are few.
	sparse map[int]int32
}

func newCoverage(values int) *coverage {
	const mostDense = 2048
	if values <= mostDense {
		return &coverage{values: values, dense: make([]int32, values*values)}
	}
	return &coverage{values: values, sparse: map[int]int32{}}
}

func (c *coverage) pair(a, b int) int { return min(a, b)*c.values + max(a, b) }

func (c *coverage) count(pair int) int32 {
	if c.sparse != nil {
		return c.sparse[pair]
	}
	return c.dense[pair]
}

func (c *coverage) gain(row []int) (gain int32) {
	for i, a := range row {
		for _, b := range row[i:] {
			if c.count(c.pair(a, b)) == 0 {
				gain++
			}
		}
	}
	return gain
}

func (c *coverage) add(row []int, count int32) {
	for i, a := range row {
		for _, b := range row[i:] {
			if c.sparse != nil {
				c.sparse[c.pair(a, b)] += count
			} else {
				c.dense[c.pair(a, b)] += count
			}
		}
	}
}

type candidate struct{ row, gain int32 }

// byGain is a heap that never grows or shrinks.
type byGain []candidate

func (h byGain) Len() int      { return len(h) }
func (h byGain) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h byGain) Push(any)      {}
func (h byGain) Pop() any      { return nil }
func (h byGain) Less(i, j int) bool {
	return h[i].gain > h[j].gain || h[i].gain == h[j].gain && h[i].row < h[j].row
}

// Value is one value of one column.
type Value interface {
	comparable
	MarshalJSON() ([]byte, error)
}

// Numbering gives equal values of a column one number. The zero value is ready to use.
type Numbering[V Value] struct {
	seen   map[V]int
	byText map[[2]string]int
}

// Of returns the value's number.
func (n *Numbering[V]) Of(column string, value V) int {
	if id, ok := n.seen[value]; ok {
		return id
	}
	if n.seen == nil {
		n.seen, n.byText = map[V]int{}, map[[2]string]int{}
	}
	written, _ := value.MarshalJSON() // A matrix's values always have an encoding.
	text := [2]string{column, string(written)}
	if _, ok := n.byText[text]; !ok {
		n.byText[text] = len(n.byText)
	}
	n.seen[value] = n.byText[text]
	return n.seen[value]
}
