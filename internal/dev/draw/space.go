package main

import (
	"strings"

	"github.com/envprobe/envprobe/toolchains"
)

// What conda-forge has, oldest first.
var (
	toolkits      = strings.Fields("12.0 12.1 12.2 12.4.0 12.4.1 12.6 12.8 12.9.0 12.9.1 13.0 13.1 13.2")
	clangToolkits = strings.Fields("12.1 12.4 12.8 13.0 13.2")
	gccs          = strings.Fields("7.5 8.5 9.5 10.3 10.4 11.2 11.4 12.2 12.4 13.2 13.4 14.1 14.3 15.2 16.2")
	clangs        = strings.Fields("8 9 10 11 12 13 14 16 17 18 19 20 21 22 23")
	sysroots      = strings.Fields("2.17 2.28 2.34 2.39")
	targets       = strings.Fields("35 50 60 70 75 80 86 87 89 90 90a 100 100f 101 103 110 120 120a 121")
)

// axis is the steps that one fact can take, in order.
type axis struct {
	key   toolchains.Key
	steps []string
	// everyStep is for a fact whose ends say nothing of the steps between them: headers differ in each standard.
	everyStep bool
}

// space is every combination of its axes' steps, on top of the fixed facts.
type space struct {
	fixed cell
	axes  []axis
	// bypassGuard adds allow_unsupported where nvcc's version check would hide what the headers do.
	bypassGuard bool
}

// spaces lists the groups of facts that the compile-time rules relate.
func spaces() []space {
	toolkit := axis{key: toolchains.CUDA, steps: toolkits}
	clangToolkit := axis{key: toolchains.CUDA, steps: clangToolkits}
	gcc := axis{key: toolchains.Compiler, steps: prefixed("gcc ", gccs)}
	clang := axis{key: toolchains.Compiler, steps: prefixed("clang ", clangs)}
	library := axis{key: toolchains.Libstdcxx, steps: gccs}
	glibc := axis{key: toolchains.Glibc, steps: sysroots}
	target := axis{key: toolchains.Arch, steps: targets, everyStep: true}
	cudaStd := axis{key: toolchains.Std, steps: []string{"", "03", "11", "14", "17", "20"}, everyStep: true}
	flags := prefixed("c++", strings.Fields("03 11 14 17 2a 20 2b 23 26"))
	hostStd := axis{key: toolchains.Std, steps: append([]string{""}, flags...), everyStep: true}
	return []space{
		{axes: []axis{gcc, hostStd}},
		{axes: []axis{clang, library, hostStd}},
		{axes: []axis{toolkit, gcc, cudaStd}, bypassGuard: true},
		{axes: []axis{toolkit, clang, library, cudaStd}, bypassGuard: true},
		{axes: []axis{toolkit, gcc, glibc}, fixed: cell{toolchains.Std: "17"}},
		{axes: []axis{toolkit, clang}, fixed: cell{toolchains.Std: "17", toolchains.Libstdcxx: "11.4"}},
		{
			axes:  []axis{toolkit, {key: toolchains.Std, steps: []string{"20", "23", "26"}}},
			fixed: cell{toolchains.Compiler: "gcc 11.4"},
		},
		{axes: []axis{toolkit, target}, fixed: cell{toolchains.Std: "17", toolchains.Compiler: "gcc 11.4"}},
		{axes: []axis{clangToolkit, clang, library, cudaStd}, fixed: cell{toolchains.CUDACompiler: "clang"}},
		{
			axes:  []axis{clangToolkit, clang, target},
			fixed: cell{toolchains.CUDACompiler: "clang", toolchains.Std: "17", toolchains.Libstdcxx: "11.4"},
		},
	}
}

func prefixed(prefix string, versions []string) (names []string) {
	for _, version := range versions {
		names = append(names, prefix+version)
	}
	return names
}

func (s space) cells() []cell {
	cells := []cell{s.fixed}
	for _, a := range s.axes {
		var longer []cell
		for _, c := range cells {
			for _, step := range a.steps {
				longer = append(longer, c.with(a.key, step))
			}
		}
		cells = longer
	}
	return cells
}
