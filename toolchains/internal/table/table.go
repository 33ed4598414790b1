// Package table holds the rows of the data, their columns and their schemas.
package table

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/toolchains/internal/version"
)

// Value is a name, a range of versions, or both: "gcc 13", "12.4", "geforce".
type Value struct {
	Text       string
	Name       string
	Span       version.Span
	List       []string
	Unverified bool // recalled, inferred or guessed, so it cannot block
}

// Columns holds the values of one row, by name.
type Columns map[string]Value

// Over returns base with c's columns on top.
func (c Columns) Over(base Columns) Columns {
	merged := make(Columns, len(c)+len(base)+1)
	maps.Copy(merged, base)
	maps.Copy(merged, c)
	return merged
}

// Unverified returns a copy in which no column can block.
func (c Columns) Unverified() Columns {
	doubtful := make(Columns, len(c))
	for name, v := range c {
		v.Unverified = true
		doubtful[name] = v
	}
	return doubtful
}

// Row is one entry of a table. Its variants (a CUDA minor's releases, a torch
// release's flavours) hold the columns in which they differ from it.
type Row struct {
	ID       string
	Name     string // the id's name and version: "gcc", 13
	Span     version.Span
	Columns  Columns
	Variants Table
	sources  []string
}

// Table holds rows in order of name, then version.
type Table []*Row

// Get returns the row with that id, or nil.
func (t Table) Get(id string) *Row {
	for _, r := range t {
		if r.ID == id {
			return r
		}
	}
	return nil
}

// Called returns the row whose id, or one of whose names, is name.
func (t Table) Called(name string) *Row {
	for _, r := range t {
		if r.ID == name ||
			slices.ContainsFunc(r.Columns["names"].List, func(other string) bool { return strings.EqualFold(other, name) }) {
			return r
		}
	}
	return nil
}

// Named returns the rows of one family that have a version.
func (t Table) Named(name string) Table {
	return slices.DeleteFunc(slices.Clone(t), func(r *Row) bool { return r.Name != name || !r.Span.IsSet() })
}

// Holding returns the row with that name whose version includes s.
func (t Table) Holding(name string, s version.Span) *Row {
	for _, r := range t {
		if r.Name == name && r.Span.IsSet() && r.Span.Contains(s) {
			return r
		}
	}
	return nil
}

// Latest returns the last row with that name which begins at or before p.
func (t Table) Latest(name string, p version.Point) (found *Row) {
	for _, r := range t {
		if r.Name == name && r.Span.IsSet() && r.Span.First <= p {
			found = r
		}
	}
	return found
}

// Merge returns the table with node's rows added, or laid over those with the same id.
func (t Table) Merge(s Schema, node *doc.Node) (Table, error) {
	if node.Kind != doc.Map {
		return nil, node.Pos.Errorf(`%s must hold one table a row, as in [%[1]s."NAME"]`, s.name)
	}
	merged := slices.Clone(t)
	for _, field := range node.Fields {
		r := &Row{ID: strings.ToLower(field.Key), Columns: Columns{}}
		if i := slices.IndexFunc(merged[:len(t)], func(old *Row) bool { return old.ID == r.ID }); i >= 0 {
			*r = *merged[i]
			r.Columns, merged[i] = maps.Clone(r.Columns), r
		} else {
			merged = append(merged, r)
		}
		var number string
		r.Name, number = version.SplitName(r.ID)
		if number != "" {
			r.Span, _ = version.Parse(strings.TrimRight(number, "af"))
		}
		if !r.Span.IsSet() && s.isByVersion {
			return nil, field.Pos.Errorf(`a row of %s is named by its version, as in [cuda."14.0"], not %q`, s.name, field.Key)
		}
		if err := r.decode(s, field.Value); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(merged, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Span.First, b.Span.First))
	})
	return merged, nil
}

// Scalar reads text as a version if it is one, and otherwise as a name.
func Scalar(text string) Value {
	if s, ok := version.Parse(text); ok {
		return Value{Text: text, Span: s}
	}
	return Value{Text: text, Name: strings.ToLower(text)}
}

// Runs words a column, joining the neighbouring rows that agree: "13 for 12.4 to 12.6".
func (t Table) Runs(column string) (runs []string) {
	t = slices.DeleteFunc(slices.Clone(t), func(r *Row) bool { return r.Columns[column].Text == "" })
	for start := 0; start < len(t); {
		text, end := t[start].Columns[column].Text, start
		for end+1 < len(t) && t[end+1].Columns[column].Text == text {
			end++
		}
		run := text + " for " + t[start].ID
		if end > start {
			run += " to " + t[end].ID
		}
		runs, start = append(runs, run), end+1
	}
	return runs
}

// IDs lists the rows' ids in order.
func (t Table) IDs() []string {
	ids := make([]string, len(t))
	for i, r := range t {
		ids[i] = r.ID
	}
	return ids
}
