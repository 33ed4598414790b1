// Command score compares the built-in rules with recorded builds, and lists each disagreement.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/envprobe/envprobe/internal/result/cases"
	"github.com/envprobe/envprobe/toolchains"
)

func main() {
	var all []cases.Case
	for _, path := range os.Args[1:] {
		some, err := cases.Read(path)
		if err != nil {
			log.Fatal(err)
		}
		all = append(all, some...)
	}
	score := cases.Judge(toolchains.Builtin(), all)
	list := func(kind string, listed []cases.Case) {
		for _, c := range listed {
			said := "no finding"
			if findings := toolchains.Builtin().Judge(c.Cell()).Findings; len(findings) > 0 {
				said = findings[0].Rule.ID
			}
			fmt.Printf("%s (%s): %s %s\n", kind, said, c, c.Error)
		}
	}
	list("false block", score.FalseBlocks)
	list("missed", score.Missed)
	list("only warned", score.OnlyWarned)
	list("noise", score.Noise)
	fmt.Println(score)
}
