package render

import (
	"fmt"

	"github.com/envprobe/envprobe/internal/result"
)

// runText leads with the disagreements, then lists each outcome beside its prediction, then the other failures.
func runText(t Output, r result.Stream) {
	shown := map[string]bool{}
	explain := func(heading string, wanted func(*result.Test) bool) {
		for _, cell := range r.Cells {
			if wanted(cell.Test) && !shown[cell.Test.Log] { // Cells that share a build share its entry.
				shown[cell.Test.Log] = true
				writeBuild(t, heading, &cell)
			}
		}
	}
	explain("DISAGREES", func(test *result.Test) bool { return test.Disagrees })
	t.line("  outcome  predicted  cell")
	for _, cell := range r.Cells {
		t.wrap(fmt.Sprintf("  %-8s %-10s ", outcomeLabel(&cell), cell.Verdict), cell.Name())
	}
	t.blank()
	explain("FAIL", func(test *result.Test) bool { return test.Outcome == result.Fail })
	var reasons []string
	counts := map[string]int{}
	for _, cell := range r.Cells {
		if reason := cell.Test.Reason; reason != "" {
			counts[reason]++
			if counts[reason] == 1 {
				reasons = append(reasons, reason)
			}
		}
	}
	for _, reason := range reasons {
		t.wrap(plural(counts[reason], "cell")+": ", reason)
	}
	t.wrap("", runTotals(r))
}

func writeBuild(t Output, heading string, c *result.Cell) {
	t.wrap(heading+"  ", c.Name())
	predicted := c.Verdict.String()
	if len(c.Findings) > 0 {
		predicted += " (" + c.Findings[0].Rule + ")"
	}
	t.wrap("  ", fmt.Sprintf("predicted %s; outcome %s with %s", predicted, c.Test.Outcome, c.Test.Toolchain))
	if c.Test.Error != "" {
		t.wrap("  error:  ", c.Test.Error)
	}
	// These are not wrapped, so that they can be copied.
	t.line("  repeat: " + c.Test.Command)
	t.line("  log:    " + c.Test.Log)
	t.blank()
}
