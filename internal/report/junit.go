package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/toolchains"
)

type junitCase struct {
	XMLName xml.Name      `xml:"testcase"`
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Skipped string        `xml:"skipped,omitempty"` // as text, since older schemas allow it no attribute
	Failure *junitProblem `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes one test case for each cell. A cell that is unknown, or was not built, is skipped.
func (r Result) JUnit(w io.Writer) error {
	failures, skipped := r.Summary.Fail, r.Summary.Unknown
	if r.Run != nil {
		failures, skipped = r.Run.Fail, r.Run.Skipped
	}
	fmt.Fprintf(w, "%s<testsuites>\n<testsuite name=\"envprobe\" tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\" time=\"0\">\n", xml.Header, r.Summary.Cells, failures, skipped)
	for cell := range r.Each {
		encoded, err := xml.Marshal(cell.junit())
		if err == nil {
			_, err = fmt.Fprintln(w, strings.ReplaceAll(string(encoded), "##[", "##&#91;"))
		}
		if err != nil {
			return err
		}
	}
	_, err := fmt.Fprintln(w, "</testsuite>\n</testsuites>")
	return err
}

func (c *Cell) junit() junitCase {
	result := junitCase{Name: cmp.Or(c.name(), "cell"), Class: cmp.Or(c.Job, "matrix"), Time: "0"}
	var first Finding
	for _, f := range c.Findings {
		result.Output += safe.Line(fmt.Sprintf("%s %s: %s. Fix: %s", f.Severity, f.Rule, f.Message, f.Fix)) + "\n"
		if first.Rule == "" && f.Waived == "" {
			first = f
		}
	}
	switch {
	case c.Test != nil && c.Test.Outcome == Fail:
		result.Failure = &junitProblem{Message: c.Test.Error, Type: "build", Text: c.Test.Output}
	case c.Test != nil && c.Test.Outcome == Skipped:
		result.Skipped = c.Test.Reason
	case c.Test == nil && c.Verdict == toolchains.Fail:
		result.Failure = &junitProblem{Message: first.Message, Type: first.Rule, Text: result.Output}
	case c.Test == nil && c.Verdict == toolchains.Unknown:
		result.Skipped = first.Message
	}
	if c.Test != nil {
		result.Time = fmt.Sprintf("%.3f", c.Test.Seconds)
	}
	return result
}
