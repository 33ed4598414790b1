package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

// A grid shows at most this many values of an axis, and an entry this many variants.
const maxRows, maxColumns, maxVariants = 40, 16, 3

// detail is what a second pass over the cells finds.
type detail struct {
	rows, columns *axis // columns may be nil; both are if there is nothing to draw
	squares       [maxRows][maxColumns]square
	excludes      map[*variant]matrix.Values // those that drop no cell which works
	buildable     int
}

type square struct {
	Totals
	buildable bool
}

func (q square) String() string {
	mark := ""
	if q.buildable {
		mark = "*"
	}
	for verdict, count := range slices.Backward([]int{q.OK, q.Unknown, q.Warn, q.Fail}) {
		if count == q.Cells && count > 0 {
			return label(toolchains.Verdict(verdict)) + mark
		}
		if count > 0 {
			return fmt.Sprintf("%d/%d %s%s", count, q.Cells, label(toolchains.Verdict(verdict)), mark)
		}
	}
	return "-"
}

// chooseAxes picks the two that explain most failures.
func (s *section) chooseAxes() (rows, columns *axis) {
	for _, c := range s.causes {
		for _, v := range c.variants {
			for _, value := range v.sources() {
				s.axis(value.Key).blames += v.cells << (8 * c.weight())
			}
		}
	}
	varied := slices.DeleteFunc(slices.Clone(s.axes), func(a *axis) bool { return len(a.texts) < 2 })
	slices.SortStableFunc(varied, func(a, b *axis) int {
		return cmp.Or(cmp.Compare(b.blames, a.blames), cmp.Compare(min(len(b.facts), 1), min(len(a.facts), 1)))
	})
	switch {
	case len(varied) == 0:
		return nil, nil
	case len(varied) == 1:
		return varied[0], nil
	case len(varied[0].texts) > 6 || len(varied[1].texts) > 6:
		if len(varied[0].texts) < len(varied[1].texts) {
			return varied[1], varied[0]
		}
	case slices.Index(s.axes, varied[1]) < slices.Index(s.axes, varied[0]):
		return varied[1], varied[0]
	}
	return varied[0], varied[1]
}

func (s *section) detail() *detail {
	d := &detail{excludes: map[*variant]matrix.Values{}}
	d.rows, d.columns = s.chooseAxes()
	var candidates []*variant
	for _, c := range s.causes {
		for _, v := range c.shown() {
			varied := slices.DeleteFunc(v.sources(), func(value matrix.Value) bool { return len(s.axis(value.Key).texts) == 1 })
			if c.weight() == toolchains.Fail && v.sample.Include == nil && s.CanExclude(varied) {
				d.excludes[v], candidates = varied, append(candidates, v)
			}
		}
	}
	var row, column lastLookup
	var excludes []matrix.Values
	for _, v := range candidates {
		excludes = append(excludes, d.excludes[v])
	}
	marks := s.marks
	for cell := range s.Rows() {
		verdict, buildable := marks[0].verdict, marks[0].buildable
		marks = marks[1:]
		for i := 0; i < len(excludes) && verdict != toolchains.Fail; i++ {
			if excludes[i] != nil && containsAll(cell, excludes[i]) {
				excludes[i] = nil
				delete(d.excludes, candidates[i])
			}
		}
		if buildable {
			d.buildable++
		}
		if r, c := row.find(d.rows, cell), column.find(d.columns, cell); r < maxRows && c < maxColumns {
			d.squares[r][c].count(verdict)
			d.squares[r][c].buildable = d.squares[r][c].buildable || buildable
		}
	}
	return d
}

func containsAll(values, wanted matrix.Values) bool {
	for _, value := range wanted {
		if !slices.Contains(values, value) {
			return false
		}
	}
	return true
}

// lastLookup spares a map look-up when a cell has the value of the one before.
type lastLookup struct {
	value matrix.Value
	index int
}

const unset = "(unset)"

func (l *lastLookup) find(a *axis, values matrix.Values) int {
	if a == nil {
		return 0
	}
	for _, value := range values {
		if value.Key == a.key {
			if value != l.value {
				l.value, l.index = value, a.index[value.Text()]
			}
			return l.index
		}
	}
	if _, ok := a.index[unset]; !ok {
		a.index[unset], a.texts = len(a.texts), append(a.texts, unset)
	}
	return a.index[unset]
}

// table returns the grid with its headings, and a line on what it leaves out.
func (d *detail) table() (rows [][]string, omitted string) {
	if d.rows == nil {
		return nil, ""
	}
	heading := []string{d.rows.key, "verdict"}
	if d.columns != nil {
		heading = append([]string{d.rows.key + ` \ ` + d.columns.key}, d.columns.labels(maxColumns)...)
	}
	rows = [][]string{heading}
	for r, text := range d.rows.labels(maxRows) {
		row := []string{text}
		for c := range len(heading) - 1 {
			row = append(row, d.squares[r][c].String())
		}
		rows = append(rows, row)
	}
	if len(d.rows.texts) > maxRows || d.columns != nil && len(d.columns.texts) > maxColumns {
		omitted = fmt.Sprintf("The grid stops at %d rows and %d columns.", maxRows, maxColumns)
	}
	return rows, omitted
}

// shown returns the variants with most cells.
func (c *cause) shown() []*variant {
	slices.SortStableFunc(c.variants, func(a, b *variant) int { return cmp.Compare(b.cells, a.cells) })
	if len(c.variants) == maxVariants+1 { // "and 1 more" would take as much room
		return c.variants
	}
	return c.variants[:min(len(c.variants), maxVariants)]
}

func (c *cause) rest() string {
	if hidden := len(c.variants) - len(c.shown()); hidden > 0 {
		return fmt.Sprintf("and %d more combinations; --format json lists each", hidden)
	}
	return ""
}
