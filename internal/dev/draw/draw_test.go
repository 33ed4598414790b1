package main

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/envprobe/envprobe/internal/result/cases"
	"github.com/envprobe/envprobe/toolchains"
)

// guardSpace is blocked where CUDA 12.0 to 12.2 meet a gcc past 12, and where CUDA 12.4 meets one past 13.
var guardSpace = space{axes: []axis{
	{key: toolchains.CUDA, steps: []string{"12.0", "12.1", "12.2", "12.4"}},
	{key: toolchains.Compiler, steps: []string{"gcc 11", "gcc 12", "gcc 13", "gcc 14", "gcc 15"}},
}}

func names(cells []cell) (all []string) {
	for _, c := range cells {
		all = append(all, c[toolchains.CUDA]+" "+c[toolchains.Compiler])
	}
	return all
}

func TestEdgesLieOnBothSidesOfABlock(t *testing.T) {
	got := names(edges(survey(toolchains.Builtin(), []space{guardSpace})))
	want := []string{
		"12.0 gcc 12",
		"12.0 gcc 13",
		"12.1 gcc 12",
		"12.1 gcc 13",
		"12.2 gcc 12",
		"12.2 gcc 13",
		"12.4 gcc 13",
		"12.4 gcc 14",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCornersAreTheEndsOfEachCause(t *testing.T) {
	got := names(corners(survey(toolchains.Builtin(), []space{guardSpace})))
	want := []string{"12.0 gcc 13", "12.0 gcc 15", "12.2 gcc 13", "12.2 gcc 15", "12.4 gcc 14", "12.4 gcc 15"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheGuardIsBypassedOnlyWhereItFires(t *testing.T) {
	bypassed := guardSpace
	bypassed.bypassGuard = true
	got := map[string]string{}
	for _, p := range survey(toolchains.Builtin(), []space{bypassed}) {
		got[names([]cell{p.cell})[0]] = p.cell[toolchains.AllowUnsupported]
	}
	if got["12.4 gcc 13"] != "" || got["12.4 gcc 14"] != "true" {
		t.Errorf("allow_unsupported is %v", got)
	}
}

func TestOnlyTheSameBuildAnswersACell(t *testing.T) {
	var build cases.Case
	record := `{"facts": {"cuda": "12.4.131", "compiler": "gcc 13.2.0", "glibc": "2.17", "std": "17"}, "outcome": "pass"}`
	if err := json.Unmarshal([]byte(record), &build); err != nil {
		t.Fatal(err)
	}
	same := cell{toolchains.CUDA: "12.4.1", toolchains.Compiler: "gcc 13.2", toolchains.Std: "17"}
	others := []cell{
		same.with(toolchains.CUDA, "12.4.0"),
		same.with(toolchains.CUDA, ""),
		same.with(toolchains.Compiler, "gcc 13.4"),
		same.with(
			toolchains.Std,
			"20",
		),
		same.with(toolchains.Std, "c++1z"),
		same.with(toolchains.Std, ""),
		same.with(toolchains.Glibc, "2.28"),
		same.with(
			toolchains.Arch,
			"90",
		),
		same.with(toolchains.AllowUnsupported, "true"),
		same.with(toolchains.CUDACompiler, "clang"),
	}
	left := unbuilt(toolchains.Builtin(), append([]cell{same}, others...), []cases.Case{build})
	if !slices.EqualFunc(left, others, maps.Equal) {
		t.Errorf("left %q, want %q", left, others)
	}
}

func TestASampleIsSeededAndAThirdOfItIsAtTheEdges(t *testing.T) {
	edgeCells := edges(survey(toolchains.Builtin(), []space{guardSpace}))
	cells := sample(5, 12, edgeCells)
	atEdge := 0
	for _, c := range cells {
		if slices.ContainsFunc(edgeCells, func(edge cell) bool { return maps.Equal(edge, c) }) {
			atEdge++
		}
	}
	if len(cells) != 12 || atEdge != 4 {
		t.Errorf("%d cells with %d at an edge, want 12 with 4", len(cells), atEdge)
	}
	if !slices.EqualFunc(cells, sample(5, 12, edgeCells), maps.Equal) ||
		slices.EqualFunc(cells, sample(6, 12, edgeCells), maps.Equal) {
		t.Error("the seed does not decide the cells")
	}
}

func TestTheRulesAgreeWithTheRecordedCorners(t *testing.T) {
	builds, err := cases.Read("../../../fixtures/builds/corners.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	score := cases.Judge(toolchains.Builtin(), builds)
	for _, build := range slices.Concat(score.FalseBlocks, score.Missed, score.OnlyWarned) {
		t.Errorf("the verdict differs from the build, which is a %s: %s", build.Outcome, build)
	}
}
