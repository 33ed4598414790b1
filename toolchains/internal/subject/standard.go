package subject

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/toolchains/internal/table"
)

// readStd keeps how the flag is spelt: "final" (c++20), "draft" (c++2a) or "open" (20).
func (k *Catalog) readStd(text string) (*Subject, error) {
	name, spelt := strings.TrimPrefix(strings.TrimPrefix(text, "-std="), "/std:"), "open"
	for _, prefix := range []string{"c++", "gnu++", "cxx_std_", "cxx", "cpp"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			name = strings.TrimSpace(rest)
			if strings.HasSuffix(prefix, "++") {
				spelt = "final"
			}
		}
	}
	if name == "latest" || name == "default" {
		return nil, nil
	}
	standards := k.Table("std")
	standard, year := standards.Called(name), name
	if i := slices.IndexFunc(
		standards,
		func(r *table.Row) bool { return r.Columns["draft"].Text == name },
	); i >= 0 &&
		name != "" {
		standard, year, spelt = standards[i], standards[i].ID, "draft"
	}
	if standard == nil {
		return nil, malformed(text, "a C++ standard", "17, c++20 or gnu++2b")
	}
	flag := table.Columns{"spelling": table.Scalar(spelt), "flag": table.Scalar("c++" + name)}
	s := single(table.Value{Text: year, Span: standard.Span}, flag.Over(standard.Columns))
	if standard.Columns["planned"].Name == "true" {
		offered := k.standardLadder()
		s.DataGap = "the data ends at C++" + offered[len(offered)-1]
	}
	return s, nil
}

// standardLadder lists the standards that have a draft name, which leaves out the oldest and the planned ones.
func (k *Catalog) standardLadder() (steps []string) {
	for _, standard := range k.Table("std") {
		if standard.Columns["draft"].Text != "" {
			steps = append(steps, standard.ID)
		}
	}
	return steps
}
