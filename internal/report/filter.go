package report

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/pairwise"
	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

// Selection is the cells that filter keeps. It holds one byte for each cell, and expands the matrix again to write them.
type Selection struct {
	Count      int
	Recognised bool // some cell has a fact beyond its runner's label

	matrix *matrix.Matrix
	isKept []bool
}

// Survivors selects the cells that don't fail, and says which it dropped and why.
func Survivors(t Terminal, m *matrix.Matrix, keepAll bool) *Selection {
	const mostListed = 50
	s, dropped, verb := &Selection{matrix: m}, 0, "dropped"
	if keepAll {
		verb = "would drop"
	}
	for cell := range m.Cells() {
		s.Recognised = s.Recognised || slices.ContainsFunc(cell.Facts, isRecognised)
		fails := cell.Verdict == toolchains.Fail
		s.isKept = append(s.isKept, !fails || keepAll)
		if !fails || keepAll {
			s.Count++
		}
		if fails {
			dropped++
		}
		if fails && dropped <= mostListed {
			why := cell.Findings[slices.IndexFunc(cell.Findings, (*toolchains.Finding).Fails)]
			t.line(fmt.Sprintf("%s %s: %s (%s)", verb, cell.Values, why.Message, why.Rule.ID))
		}
	}
	if dropped > mostListed {
		t.line(fmt.Sprintf("and %d more; envprobe check groups them by cause", dropped-mostListed))
	}
	t.line(fmt.Sprintf("kept %d of %s", s.Count, plural(len(s.isKept), "cell")))
	return s
}

// Cells yields the kept cells. Each is valid until the next.
func (s *Selection) Cells() iter.Seq[matrix.Values] {
	return func(yield func(matrix.Values) bool) {
		i := 0
		for values := range s.matrix.Rows() {
			if s.isKept[i] && !yield(values) {
				return
			}
			i++
		}
	}
}

// Thin keeps few cells that still hold every pair of values.
func (s *Selection) Thin() {
	var table pairwise.Table
	var numbers pairwise.Numbering[matrix.Value]
	var row []int
	for values := range s.Cells() {
		row = row[:0]
		for _, v := range values {
			row = append(row, numbers.Of(v.Key, v))
		}
		table.Add(row)
	}
	chosen, survivor := table.Choose(), 0
	s.Count = len(chosen)
	for i, survived := range s.isKept {
		if survived {
			_, s.isKept[i] = slices.BinarySearch(chosen, survivor)
			survivor++
		}
	}
}

// CheckLimit returns an error if the cells are more than the CI system starts from one matrix.
func (s *Selection) CheckLimit(forGitLab bool) error {
	system, limit := "GitHub", 256
	if forGitLab {
		system, limit = "GitLab", 200
	}
	if s.Count > limit {
		return fmt.Errorf("%d cells are past %s's limit of %d jobs a matrix; --pairwise thins them", s.Count, system, limit)
	}
	return nil
}

// GitHub writes one line for fromJSON.
func (s *Selection) GitHub(w io.Writer) {
	fmt.Fprint(w, `{"include":[`)
	separator := ""
	for values := range s.Cells() {
		written, _ := values.MarshalJSON()
		fmt.Fprint(w, separator, safe.JSON(string(written)))
		separator = ","
	}
	fmt.Fprintln(w, "]}")
}

// GitLab writes parallel:matrix, whose values must be strings.
func (s *Selection) GitLab(w io.Writer) {
	fmt.Fprint(w, "parallel:\n  matrix:")
	if s.Count == 0 {
		fmt.Fprint(w, " []")
	}
	for values := range s.Cells() {
		lead := "\n    - "
		for _, value := range values {
			fmt.Fprint(w, safe.JSON(lead+yamlKey(value.Key)+": "+string(doc.AppendString(nil, value.Text()))))
			lead = "\n      "
		}
	}
	fmt.Fprintln(w)
}

// yamlKey quotes a key that YAML 1.1 would read as something else, such as on or 1.
func yamlKey(key string) string {
	if len(key) > 0 && key[0] <= '9' || slices.Contains(strings.Fields("y n yes no on off true false null"), strings.ToLower(key)) {
		return string(doc.AppendString(nil, key))
	}
	return bareKey(key)
}
