package toolchains

import (
	"slices"
	"strings"
)

// Limits words the data behind each {table.column} that a rule compares with, one sentence a column.
func (k *Knowledge) Limits(rule *Rule) []string {
	var sentences []string
	for _, c := range rule.conditions() {
		for _, reference := range c.references {
			if k.tables[string(reference.subject.name)] == nil {
				continue
			}
			if runs := k.table(string(reference.subject.name)).runs(reference.column); len(runs) > 0 {
				sentences = union(sentences, []string{reference.String() + " is " + strings.Join(runs, "; ")})
			}
		}
	}
	return sentences
}

func (r *Rule) conditions() []*condition {
	all := slices.Clone(r.shared)
	for _, c := range r.cases {
		all = append(all, c.conditions...)
	}
	return all
}

// runs words a column, joining the neighbouring rows that agree: "13 for 12.4 to 12.6".
func (t table) runs(column string) (runs []string) {
	t = slices.DeleteFunc(slices.Clone(t), func(r *row) bool { return r.columns[column].text == "" })
	for start := 0; start < len(t); {
		text, end := t[start].columns[column].text, start
		for end+1 < len(t) && t[end+1].columns[column].text == text {
			end++
		}
		run := text + " for " + t[start].id
		if end > start {
			run += " to " + t[end].id
		}
		runs, start = append(runs, run), end+1
	}
	return runs
}
