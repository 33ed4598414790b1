package main

import (
	"math/rand/v2"

	"github.com/envprobe/envprobe/toolchains"
)

// The standards to draw from. The commonest are there twice, and the empty one leaves the compiler its default.
var (
	cudaStandards = []string{"", "11", "14", "17", "17", "20", "20"}
	hostStandards = []string{"", "c++11", "c++14", "c++17", "c++17", "c++20", "c++20", "c++23", "c++26"}
)

// sample returns count different cells: a third from the edges, or all of them if they are fewer,
// and the rest from anywhere.
func sample(seed uint64, count int, edgeCells []cell) (cells []cell) {
	random := rand.New(rand.NewPCG(seed, 0))
	seen := map[string]bool{}
	add := func(c cell) {
		if !seen[c.String()] {
			seen[c.String()] = true
			cells = append(cells, c)
		}
	}
	for _, i := range random.Perm(len(edgeCells)) {
		if len(cells) == count/3 {
			break
		}
		add(edgeCells[i])
	}
	for len(cells) < count {
		add(randomCell(random))
	}
	// Mixed, so that a run which is cut short is still a fair sample.
	random.Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
	return cells
}

func randomCell(random *rand.Rand) cell {
	pick := func(values []string) string { return values[random.IntN(len(values))] }
	chance := func(percent int) bool { return random.IntN(100) < percent }
	c := cell{toolchains.Glibc: pick(sysroots)}
	isClang := chance(55)
	if isClang {
		c[toolchains.Compiler] = "clang " + pick(clangs)
		c[toolchains.Libstdcxx] = pick(gccs)
	} else {
		c[toolchains.Compiler] = "gcc " + pick(gccs)
	}
	if chance(25) {
		c[toolchains.Std] = pick(hostStandards)
		return c
	}
	c[toolchains.Std] = pick(cudaStandards)
	if isClang && chance(30) {
		c[toolchains.CUDA] = pick(clangToolkits)
		c[toolchains.CUDACompiler] = "clang"
	} else {
		c[toolchains.CUDA] = pick(toolkits)
		if chance(25) {
			c[toolchains.AllowUnsupported] = "true"
		}
	}
	if chance(30) {
		c[toolchains.Arch] = pick(targets)
	}
	return c
}
