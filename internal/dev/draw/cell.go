package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/result/cases"
	"github.com/envprobe/envprobe/toolchains"
)

// cell is one build to ask for. An empty value leaves its fact out.
type cell map[toolchains.Key]string

func (c cell) with(key toolchains.Key, value string) cell {
	changed := cell{}
	maps.Copy(changed, c)
	changed[key] = value
	return changed
}

func (c cell) facts() (facts toolchains.Facts) {
	for _, key := range slices.Sorted(maps.Keys(c)) {
		if c[key] != "" {
			facts = append(facts, &toolchains.Fact{Key: key, Value: c[key], Basis: toolchains.Declared})
		}
	}
	return facts
}

// String returns the cell as the body of a TOML table.
func (c cell) String() string {
	var text strings.Builder
	for _, fact := range c.facts() {
		fmt.Fprintf(&text, "%s = %q\n", fact.Key, fact.Value)
	}
	return text.String()
}

// unbuilt returns the cells that none of the builds answers.
func unbuilt(knowledge *toolchains.Knowledge, cells []cell, builds []cases.Case) (left []cell) {
	var built []values
	for _, build := range builds {
		built = append(built, read(knowledge, build.Cell()))
	}
	for _, c := range cells {
		if !slices.ContainsFunc(built, read(knowledge, c.facts()).isAnsweredBy) {
			left = append(left, c)
		}
	}
	return left
}

// values holds a cell's facts as the rules understand them.
type values map[toolchains.Key]toolchains.Value

func read(knowledge *toolchains.Knowledge, facts toolchains.Facts) values {
	understood := values{}
	for _, fact := range facts {
		value, err := knowledge.Read(fact.Key, fact.Value)
		if err == nil && value.Text != "" {
			understood[fact.Key] = value
		}
	}
	return understood
}

func (wanted values) isAnsweredBy(build values) bool {
	for key, value := range wanted {
		built, found := build[key]
		if !found || !value.Admits(built) {
			return false
		}
	}
	// A record names its glibc and library even where the cell left them open,
	// but a further setting makes it another build.
	for _, key := range []toolchains.Key{toolchains.CUDA, toolchains.Std, toolchains.Arch} {
		if wanted[key].Text == "" && build[key].Text != "" {
			return false
		}
	}
	return wanted.usesClangCUDA() == build.usesClangCUDA() && wanted.usesDraftSpelling() == build.usesDraftSpelling()
}

func (v values) usesClangCUDA() bool { return v[toolchains.CUDACompiler].Text == "clang" }

// usesDraftSpelling tells c++2b from c++23, which the same compiler may refuse.
func (v values) usesDraftSpelling() bool { return v[toolchains.Std].Detail("spelling") == "draft" }
