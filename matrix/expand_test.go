package matrix_test

import (
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/envprobe/envprobe/internal/dev/testenv"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

func init() { testenv.Seeded(flag.Set) }

// The model works on decoded JSON, whose values have no one type.
type object = map[string]any

type model struct {
	axes             object
	exclude, include []object
}

func number(v any) float64 {
	switch v := v.(type) {
	case float64:
		return v
	case bool:
		if v {
			return 1
		}
		return 0
	case string:
		if f, err := strconv.ParseFloat(v, 64); err == nil {
			return f
		}
	case nil:
		return 0
	}
	return math.NaN()
}

func matches(have, want any) bool {
	switch want := want.(type) {
	case object:
		fields, _ := have.(object)
		for key := range want {
			if !matches(fields[key], want[key]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := have.([]any)
		return len(items) >= len(want) && slices.EqualFunc(items[:len(want)], want, matches)
	case string:
		if text, ok := have.(string); ok {
			return strings.EqualFold(text, want)
		}
	}
	return number(have) == number(want)
}

// expand is GitHub's rules in the plainest way: make every row, drop, then merge or add.
func (m model) expand() (rows []object) {
	for i, key := range slices.Sorted(maps.Keys(m.axes)) {
		if i == 0 {
			rows = []object{{}}
		}
		var next []object
		for _, row := range rows {
			for _, value := range m.axes[key].([]any) {
				next = append(next, maps.Clone(row))
				next[len(next)-1][key] = value
			}
		}
		rows = next
	}
	rows = slices.DeleteFunc(rows, func(row object) bool {
		return slices.ContainsFunc(m.exclude, func(entry object) bool { return matches(row, entry) })
	})
	var added []object
	for _, entry := range m.include {
		filter, extras, merged := maps.Clone(entry), maps.Clone(entry), false
		maps.DeleteFunc(filter, func(key string, _ any) bool { return m.axes[key] == nil })
		maps.DeleteFunc(extras, func(key string, _ any) bool { return m.axes[key] != nil })
		for _, row := range rows {
			if matches(row, filter) {
				maps.Copy(row, extras)
				merged = true
			}
		}
		if !merged {
			added = append(added, entry)
		}
	}
	return append(rows, added...)
}

func drawModel(t *rapid.T, pools map[string][]any) model {
	m := model{axes: object{}}
	keys := slices.Sorted(maps.Keys(pools))
	axes := rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 0, 3, rapid.ID).Draw(t, "axes")
	for _, key := range axes {
		m.axes[key] = rapid.SliceOfN(rapid.SampledFrom(pools[key]), 1, 4).Draw(t, key)
	}
	entries := func(keys []string, least int) []object {
		return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) object {
			entry := object{}
			for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 1, 3).Draw(t, "keys") {
				entry[key] = rapid.SampledFrom(pools[key]).Draw(t, key)
			}
			return entry
		}), least, 4).Draw(t, "entries")
	}
	m.include = entries(keys, 1-min(len(axes), 1))
	if len(axes) > 0 {
		m.exclude = entries(axes, 0)
	}
	return m
}

// read goes through a workflow, in which JSON is valid YAML. Its variable shows that nvcc compiles.
func (m model) read(t *rapid.T) (*matrix.Matrix, error) {
	written := maps.Clone(m.axes)
	written["exclude"], written["include"] = m.exclude, m.include
	source, _ := json.Marshal(written)
	workflow := "jobs:\n  j:\n    env: {CUDACXX: nvcc}\n    strategy:\n      matrix: " + string(source)
	matrices, err := matrix.Parse(t.Context(), "ci.yml", []byte(workflow), matrix.Options{})
	if err != nil {
		return nil, err
	}
	return matrices[0], nil
}

func decoded(t *rapid.T, cells []matrix.Values) []object {
	var objects []object
	written, err := json.Marshal(cells)
	err = errors.Join(err, json.Unmarshal(written, &objects))
	if err != nil {
		t.Fatal(err)
	}
	return append([]object{}, objects...)
}

func survivors(m *matrix.Matrix) (cells []matrix.Values) {
	for cell := range m.Cells() {
		if cell.Verdict != toolchains.Fail {
			cells = append(cells, cell.Values)
		}
	}
	return cells
}

func TestExpansionEqualsANaiveModel(t *testing.T) {
	values := []any{
		12.0, "12", "12.0", "A", "a", true, "true", 1.0, nil,
		object{"x": 1.0}, object{"x": "1", "y": "b"}, []any{1.0}, []any{1.0, 2.0},
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			m := drawModel(t, map[string][]any{"a": values, "b": values[:5], "c": values[5:], "d": values[:3]})
			want := m.expand()
			read, err := m.read(t)
			if len(want) == 0 && err != nil && strings.Contains(err.Error(), "excluded") {
				continue
			}
			if err != nil {
				t.Fatal(err)
			}
			var got []matrix.Values
			for cell := range read.Cells() {
				got = append(got, cell.Values)
			}
			if diff := cmp.Diff(want, decoded(t, got)); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

var toolchainPools = map[string][]any{
	"cuda": {"11.8", 12.4, "12.9.1", "13.0"}, "compiler": {"gcc 11", "g++-13", "gcc 15", "clang17"}, "std": {17.0, "20"},
	"extra": {true, nil, "$(x)", object{"k": 1.5}},
}

func TestFilterKeepsExactlyTheCellsThatDoNotFail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t, toolchainPools)
		read, err := m.read(t)
		if err != nil {
			t.Skip(err)
		}
		want := slices.DeleteFunc(m.expand(), func(row object) bool {
			var facts toolchains.Facts
			for key, value := range row {
				text, _ := json.Marshal(value)
				facts = append(facts, &toolchains.Fact{Key: toolchains.Key(key), Value: strings.Trim(string(text), `"`)})
			}
			return toolchains.Builtin().Judge(facts).Verdict == toolchains.Fail
		})
		kept := survivors(read)
		if diff := cmp.Diff(want, decoded(t, kept)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestPairwiseCoversEveryPair(t *testing.T) {
	pairsOf := func(cells []matrix.Values) map[string]bool {
		pairs := map[string]bool{}
		for _, values := range cells {
			for _, a := range values {
				for _, b := range values {
					both, _ := matrix.Values{a, b}.MarshalJSON()
					pairs[string(both)] = true
				}
			}
		}
		return pairs
	}
	rapid.Check(t, func(t *rapid.T) {
		read, err := drawModel(t, toolchainPools).read(t)
		if err != nil {
			t.Skip(err)
		}
		all := survivors(read)
		if diff := cmp.Diff(pairsOf(all), pairsOf(matrix.Pairwise(all))); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestPairwiseKeepsFew(t *testing.T) {
	const source = "[matrix]\nw=[1,2,3,4]\nx=[1,2,3,4]\ny=[1,2,3,4]\nz=[1,2,3,4]"
	matrices, err := matrix.Parse(t.Context(), "m.toml", []byte(source), matrix.Options{})
	if err != nil {
		t.Fatal(err)
	}
	all := survivors(matrices[0])
	if kept := len(matrix.Pairwise(all)); kept < 16 || kept > 22 {
		t.Errorf("kept %d of %d cells; 16 is the least possible", kept, len(all))
	}
}
