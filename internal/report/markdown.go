package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/toolchains"
)

// Markdown writes the text report's content for a pull request or a job summary.
func (c *Check) Markdown(w io.Writer) {
	fmt.Fprintf(w, "## envprobe: %s\n\n", c.Totals)
	for _, s := range c.sections {
		if s.isIdle() {
			continue
		}
		fmt.Fprintf(w, "### %s\n\n", safe.Markdown(s.title()))
		rows, omitted := s.detail().table()
		markdownTable(w, rows)
		if omitted != "" {
			fmt.Fprintf(w, "%s\n\n", omitted)
		}
		for _, cause := range s.causes {
			fmt.Fprintf(w, "**%s** %s (%s)\n\n", cause.label(), safe.Markdown(cause.rule.ID), plural(cause.cells, "cell"))
			for _, v := range cause.shown() {
				fmt.Fprintf(w, "- %s: %s\n", safe.Markdown(where(s.position(v.Finding, v.sample))), safe.Markdown(v.Message))
				for _, line := range s.particulars(v) {
					fmt.Fprintf(w, "  - %s\n", safe.Markdown(line))
				}
			}
			if rest := cause.rest(); rest != "" {
				fmt.Fprintf(w, "- %s\n", rest)
			}
			fmt.Fprintln(w)
		}
	}
	for _, remark := range c.remarks() {
		fmt.Fprintf(w, "- %s: %s\n", remark.lead, safe.Markdown(strings.Replace(remark.text, "\n", " ", 1)))
	}
}

func (s *section) particulars(v *variant) (lines []string) {
	if v.Waiver != nil {
		return []string{"Waived: " + v.Waiver.Reason}
	}
	if v.Error != "" {
		lines = append(lines, "Error: "+v.Error)
	}
	if fix := s.fix(v); fix != "" {
		lines = append(lines, "Fix: "+fix)
	}
	return lines
}

// annotation words a variant for a note on its line.
func (s *section) annotation(v *variant) string {
	heading := fmt.Sprintf("%s (%s)", v.Message, plural(v.cells, "cell"))
	return strings.Join(append([]string{heading}, s.particulars(v)...), "\n")
}

func markdownTable(w io.Writer, rows [][]string) {
	for i, row := range rows {
		for _, text := range row {
			fmt.Fprintf(w, "| %s ", safe.Markdown(text))
		}
		fmt.Fprintln(w, "|")
		if i == 0 {
			fmt.Fprintln(w, strings.Repeat("| --- ", len(row))+"|")
		}
	}
	if len(rows) > 0 {
		fmt.Fprintln(w)
	}
}

// Annotations writes GitHub's workflow commands: one for each variant shown, on its line.
func (c *Check) Annotations(w io.Writer, warnOnly bool) {
	annotate := func(level, title string, p toolchains.Position, message string) {
		if p.Line == 0 {
			p.File = ""
		}
		fmt.Fprintln(w, safe.WorkflowCommand(level, message, "file", p.File, "line", number(p.Line), "col", number(p.Column), "title", title))
	}
	for _, s := range c.sections {
		if s.isIdle() {
			continue
		}
		for _, cause := range s.causes {
			level := map[toolchains.Verdict]string{toolchains.OK: "notice", toolchains.Unknown: "notice", toolchains.Warn: "warning", toolchains.Fail: "error"}[cause.weight()]
			if warnOnly && level == "error" {
				level = "warning"
			}
			for _, v := range cause.shown() {
				annotate(level, "envprobe "+cause.rule.ID, s.position(v.Finding, v.sample), s.annotation(v))
			}
			if rest := cause.rest(); rest != "" {
				annotate(level, "envprobe "+cause.rule.ID, s.Position, rest)
			}
		}
	}
	for _, notice := range c.Notices() {
		annotate("notice", "envprobe", notice.Position, notice.Text)
	}
	fmt.Fprintln(w, c.Totals)
}

func number(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
