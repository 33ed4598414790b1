package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/envprobe/envprobe/internal/base/safe"
)

// Outcome is what became of a cell's build.
type Outcome string

// The outcomes.
const (
	Pass    Outcome = "pass"
	Fail    Outcome = "fail"
	Skipped Outcome = "skipped"
)

// Test is the tester's word on one cell.
type Test struct {
	Outcome   Outcome `json:"outcome"`
	Index     int     `json:"index"` // of the cell in the whole matrix
	Disagrees bool    `json:"disagrees,omitempty"`
	Waived    bool    `json:"waived,omitempty"`
	Reason    string  `json:"reason,omitempty"` // why it was skipped, or its kernel not run
	Error     string  `json:"error,omitempty"`
	Toolchain string  `json:"toolchain,omitempty"`
	RanKernel bool    `json:"ran_kernel,omitempty"`
	Command   string  `json:"command,omitempty"`
	Log       string  `json:"log,omitempty"`
	Output    string  `json:"output,omitempty"` // the log, or its start and end
	Seconds   float64 `json:"seconds,omitempty"`
}

// Run describes a whole run of the tester, or one shard of it.
type Run struct {
	Plan        string `json:"plan"` // equal for the shards of one matrix
	Shard       int    `json:"shard"`
	Shards      int    `json:"shards"`
	Pass        int    `json:"pass"`
	Fail        int    `json:"fail"`
	Skipped     int    `json:"skipped"`
	Disagree    int    `json:"disagree"`
	Interrupted bool   `json:"interrupted,omitempty"`
}

// Tested returns the result of a run, with its totals counted.
func Tested(run Run, cells []Cell) Result {
	d := Document{Schema: Schema, Run: &run, Cells: cells}
	run.Pass, run.Fail, run.Skipped, run.Disagree = 0, 0, 0, 0
	for _, cell := range cells {
		d.Summary.count(cell.Verdict)
		*map[Outcome]*int{Pass: &run.Pass, Fail: &run.Fail, Skipped: &run.Skipped}[cell.Test.Outcome]++
		if cell.Test.Disagrees {
			run.Disagree++
		}
	}
	return Result{d, slices.Values(cells)}
}

// Failed reports whether a build failed that no waiver covers.
func (r Result) Failed() bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Test.Outcome == Fail && !c.Test.Waived })
}

func (r Result) runTotals() string {
	totals := fmt.Sprintf("%s: %d pass, %d fail, %d skipped; %d disagree with the prediction", plural(r.Summary.Cells, "cell"), r.Run.Pass, r.Run.Fail, r.Run.Skipped, r.Run.Disagree)
	if r.Run.Shards > 1 {
		totals = fmt.Sprintf("Shard %d/%d, %s", r.Run.Shard, r.Run.Shards, totals)
	}
	return totals
}

func (c *Cell) outcome() string {
	if c.Test.Outcome == Fail && !c.Test.Waived {
		return "FAIL"
	}
	if c.Test.Outcome == Fail {
		return "waived"
	}
	return string(c.Test.Outcome)
}

// RunText leads with the disagreements, then lists each outcome beside its prediction, then the other failures.
func (r Result) RunText(t Terminal) {
	shown := map[string]bool{}
	explain := func(heading string, wanted func(*Test) bool) {
		for _, cell := range r.Cells {
			if wanted(cell.Test) && !shown[cell.Test.Log] { // cells that share a build share its entry
				shown[cell.Test.Log] = true
				cell.writeBuild(t, heading)
			}
		}
	}
	explain("DISAGREES", func(test *Test) bool { return test.Disagrees })
	t.line("  outcome  predicted  cell")
	for _, cell := range r.Cells {
		t.wrap(fmt.Sprintf("  %-8s %-10s ", cell.outcome(), cell.Verdict), cell.name())
	}
	t.blank()
	explain("FAIL", func(test *Test) bool { return test.Outcome == Fail })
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
	t.wrap("", r.runTotals())
}

func (c *Cell) writeBuild(t Terminal, heading string) {
	t.wrap(heading+"  ", c.name())
	predicted := c.Verdict.String()
	if len(c.Findings) > 0 {
		predicted += " (" + c.Findings[0].Rule + ")"
	}
	t.wrap("  ", fmt.Sprintf("predicted %s; outcome %s with %s", predicted, c.Test.Outcome, c.Test.Toolchain))
	if c.Test.Error != "" {
		t.wrap("  error:  ", c.Test.Error)
	}
	// Not wrapped, so that they can be copied.
	t.line("  repeat: " + c.Test.Command)
	t.line("  log:    " + c.Test.Log)
	t.blank()
}

// RunMarkdown writes a table of outcomes, disagreements first.
func (r Result) RunMarkdown(w io.Writer) {
	fmt.Fprintf(w, "## envprobe: %s\n\n", safe.Markdown(r.runTotals()))
	rows := [][]string{{"Cell", "Outcome", "Predicted", "Why"}}
	for _, disagrees := range []bool{true, false} {
		for _, cell := range r.Cells {
			if predicted := cell.Verdict.String(); cell.Test.Disagrees == disagrees {
				if disagrees {
					predicted += " (disagrees)"
				}
				rows = append(rows, []string{cell.name(), cell.outcome(), predicted, cmp.Or(cell.Test.Error, cell.Test.Reason)})
			}
		}
	}
	markdownTable(w, rows)
}
