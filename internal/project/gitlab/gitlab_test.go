package gitlab

import (
	"fmt"
	"slices"
	"testing"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/job"
)

func parse(t *testing.T, source string) *doc.Node {
	t.Helper()
	root, err := doc.ParseYAML("f", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestIsPipeline(t *testing.T) {
	for source, want := range map[string]bool{
		"job: {script: ls}":         true,
		"include: [{local: a.yml}]": true,
		"include: [{cuda: '12.4'}]": false,
		"include: []":               false,
	} {
		if got := IsPipeline(parse(t, source)); got != want {
			t.Errorf("%s gives %v", source, got)
		}
	}
}

func TestCellsAndErrors(t *testing.T) {
	for source, want := range map[string]string{
		"job: {script: ls}":  "cells: 1",
		"job: {parallel: 3}": "cells: 3",
		"job: {parallel: {matrix: [{A: [1, 2], B: [1, 2]}, {A: 3}]}}": "cells: 5",
		".hidden: {script: ls}":                      "f:1:1: the file has no jobs",
		"job: {extends: job}":                        "f:1:6: job extends itself",
		"job: {extends: .a}":                         `f:1:16: job extends ".a", which is not defined`,
		"include: {template: a}\njob: {extends: .a}": "cells: 1",
	} {
		jobs, err := Read(&declared.Reader{Repository: job.OpenRepository(t.TempDir())}, parse(t, source))
		cells := 0
		for _, job := range jobs {
			for _, g := range job.Grids {
				cells += len(slices.Collect(g.Rows()))
			}
		}
		got := fmt.Sprint("cells: ", cells)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", source, got, want)
		}
	}
}
