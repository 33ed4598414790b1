// Command draw prints a matrix of cells to build with the toolchains that conda-forge has.
// By default they are a seeded random sample, a third of it at the edges of the rules.
// With -corners they are the corners
// of what the rules block, less those that the files of builds named as arguments already hold.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/envprobe/envprobe/internal/result/cases"
	"github.com/envprobe/envprobe/toolchains"
)

func main() {
	seed := flag.Uint64("seed", 1, "the same seed and rules give the same cells")
	count := flag.Int("cells", 300, "how many cells to draw")
	wantCorners := flag.Bool("corners", false, "print the corners that the given files of builds lack, and draw nothing")
	flag.Parse()
	log.SetFlags(0)

	knowledge := toolchains.Builtin()
	points := survey(knowledge, spaces())
	var cells []cell
	if *wantCorners {
		cells = unbuilt(knowledge, corners(points), readBuilds(flag.Args()))
	} else {
		cells = sample(*seed, *count, edges(points))
	}
	for _, c := range cells {
		if c[toolchains.Glibc] == "" {
			// With no glibc the tester may mix the machine's own gcc with conda-forge's clang, and fail to link.
			c = c.with(toolchains.Glibc, sysroots[0])
		}
		fmt.Printf("[[matrix.include]]\n%s\n", c)
	}
}

func readBuilds(paths []string) (builds []cases.Case) {
	for _, path := range paths {
		some, err := cases.Read(path)
		if err != nil {
			log.Fatal(err)
		}
		builds = append(builds, some...)
	}
	return builds
}
