//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// writeRepository writes workflows whose jobs each set a variable in every step, and then build.
func (b bench) writeRepository(workflows, jobs, steps int) []string {
	dir := fmt.Sprintf("repository-%d-%d-%d", workflows, jobs, steps)
	must(0, os.MkdirAll(filepath.Join(b.dir, dir, ".github", "workflows"), 0o777))
	b.write(dir+"/CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(a CXX CUDA)\nadd_library(a a.cu)\n")
	var settings strings.Builder
	for w := range workflows {
		var text strings.Builder
		text.WriteString("on: push\njobs:\n")
		for j := range jobs {
			fmt.Fprintf(&text, "  job-%d-%d:\n    container: nvidia/cuda:12.4.1-devel-ubuntu22.04\n    steps:\n", w, j)
			text.WriteString("      - uses: actions/checkout@v4\n")
			for s := range steps {
				fmt.Fprintf(&text, "      - run: if [ -n \"$HOME\" ]; then echo \"V%d=%d\" >>\"$GITHUB_ENV\"; fi\n", s%20, s)
			}
			text.WriteString("      - run: cmake -B out && cmake --build out\n")
		}
		b.write(fmt.Sprintf("%s/.github/workflows/%d.yml", dir, w), text.String())
		fmt.Fprintf(&settings, "[[job]]\nname = \"job-%d-0\"\nfacts = { std = 17 }\n", w)
	}
	b.write(dir+"/envprobe.toml", settings.String())
	return []string{b.envprobe, "check", "--no-probe", dir}
}

func (b bench) repository() {
	m := b.compare(5,
		b.writeRepository(1, 1, 10_000), b.writeRepository(1, 1, 1000),
		b.writeRepository(1, 1000, 5), b.writeRepository(1, 100, 5),
		b.writeRepository(1000, 1, 5), b.writeRepository(100, 1, 5))
	row("Ten times the steps of a job", "11 times", "%.1f times", m[0].over(m[1]))
	row("Ten times the jobs", "11 times", "%.1f times", m[2].over(m[3]))
	row("Ten times the workflows, with an `envprobe.toml`", "11 times", "%.1f times", m[4].over(m[5]))
}
