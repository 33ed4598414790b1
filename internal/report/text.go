package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

// Text writes each matrix's grid and causes, then what went unchecked and the totals.
func (c *Check) Text(t Terminal) {
	files := sourceFiles{}
	for _, s := range c.sections {
		if s.isIdle() {
			continue
		}
		if s.Format != matrix.Pairs {
			t.wrap("", s.title()+": "+plural(s.totals.Cells, "cell"))
			t.blank()
		}
		d := s.detail()
		rows, omitted := d.table()
		t.table(rows)
		if d.buildable > 0 {
			if len(rows) > 0 {
				omitted += " *"
			}
			omitted = strings.TrimSpace(omitted + " " + plural(d.buildable, "cell") + " can be built here.")
		}
		if omitted != "" {
			t.wrap("  ", omitted)
			t.blank()
		}
		for _, cause := range s.causes {
			s.writeCause(t, cause, d, files)
		}
	}
	for _, remark := range c.remarks() {
		text, command, hasCommand := strings.Cut(remark.text, "\n")
		t.wrap(remark.lead+": ", text)
		if hasCommand {
			t.line("    " + command) // not wrapped, so that it can be copied
		}
	}
	t.line(c.Totals.String())
}

func (s *section) writeCause(t Terminal, c *cause, d *detail, files sourceFiles) {
	t.wrap(c.label()+"  ", fmt.Sprintf("%s (%s)", c.rule.ID, plural(c.cells, "cell")))
	if c.waiver != nil {
		t.wrap("  reason: ", c.waiver.Reason)
	}
	var shownAt toolchains.Position
	var shownError, shownFix string
	for _, v := range c.shown() {
		if position := s.position(v.Finding, v.sample); position.Line > 0 && (position.Line != shownAt.Line || position.File != shownAt.File) {
			shownAt = position
			files.quote(t, position)
		}
		count := ""
		if len(c.variants) > 1 {
			count = " (" + plural(v.cells, "cell") + ")"
		}
		t.wrap("  ", v.Message+count)
		if c.waiver != nil {
			continue
		}
		if v.Error != "" && shownError == "" {
			shownError = v.Error
			t.toolError("    ", v.Error)
		}
		if fix := s.fix(v); fix != "" && (fix != shownFix || fix != c.rule.Fix) {
			shownFix = fix
			t.wrap("    fix:   ", fix)
		}
	}
	if rest := c.rest(); rest != "" {
		t.wrap("  ", rest)
	}
	if lead, lines := s.removal(c, d); len(lines) > 0 {
		t.line("  " + lead)
		for _, line := range lines {
			t.line("    " + line)
		}
	}
	t.blank()
}

// removal gives the excludes to paste, or else the include entries to edit.
func (s *section) removal(c *cause, d *detail) (lead string, lines []string) {
	var entries []string
	for _, v := range c.shown() {
		if v.sample.Include != nil && c.weight() == toolchains.Fail && !slices.Contains(entries, where(*v.sample.Include)) {
			entries = append(entries, where(*v.sample.Include))
		}
		var pairs []string
		for _, value := range d.excludes[v] {
			written, _ := value.MarshalJSON()
			if s.Format == matrix.TOML {
				pairs = append(pairs, bareKey(value.Key)+" = "+asTOML(written))
			} else {
				pairs = append(pairs, bareKey(value.Key)+": "+string(written))
			}
		}
		if s.Format == matrix.TOML && len(pairs) > 0 {
			lines = append(append(lines, "[[matrix.exclude]]"), pairs...)
		} else if len(pairs) > 0 {
			lines = append(lines, "- {"+strings.Join(pairs, ", ")+"}")
		}
	}
	switch {
	case len(lines) > 0 && s.Format == matrix.TOML:
		return "or leave out:", lines
	case len(lines) > 0:
		return "or add under exclude:", lines
	}
	return "or edit the include at:", entries
}

func bareKey(key string) string {
	if key == "" || strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return string(doc.AppendString(nil, key))
	}
	return key
}

// asTOML respells a JSON value, which differs from TOML only in its tables.
func asTOML(written json.RawMessage) string {
	node, err := doc.ParseJSON("", written)
	if err != nil || node.Kind != doc.Map {
		return string(written)
	}
	var pairs []string
	for _, field := range node.Fields {
		pairs = append(pairs, bareKey(field.Key)+" = "+asTOML(field.Value.AppendJSON(nil)))
	}
	return "{ " + strings.Join(pairs, ", ") + " }"
}

type remark struct{ lead, text string }

// remarks lists what is no verdict: notes, notices and what went unchecked.
func (c *Check) remarks() (remarks []remark) {
	add := func(lead, text string) {
		if !slices.Contains(remarks, remark{lead, text}) {
			remarks = append(remarks, remark{lead, text})
		}
	}
	var noted []string
	for _, s := range c.sections {
		for _, note := range s.notes {
			if !slices.Contains(noted, note.Rule.ID) {
				noted = append(noted, note.Rule.ID)
				add("Note", note.Message+" ("+note.Rule.ID+")")
			}
		}
	}
	for _, notice := range c.Notices() {
		add("Note", where(notice.Position)+": "+notice.Text)
	}
	var idle []string
	for _, s := range c.sections {
		if names := s.unchecked(); s.isIdle() && s.totals.Cells > 0 {
			idle = append(idle, s.Job)
		} else if len(names) > 0 && !s.isIdle() {
			add("Not checked", strings.TrimPrefix(s.Job+": ", ": ")+strings.Join(names, ", ")+" (no rule applies)")
		}
	}
	if len(idle) > 0 {
		add("Not checked", plural(len(idle), "job")+" with no facts that a rule relates: "+strings.Join(idle, ", "))
	}
	return remarks
}

// sourceFiles holds the lines of the files that a report quotes.
type sourceFiles map[string][]string

// quote shows a position with its line, cut to the part around it.
func (files sourceFiles) quote(t Terminal, p toolchains.Position) {
	if _, ok := files[p.File]; !ok {
		files[p.File] = nil
		if textfile.IsRegular(p.File) { // a pipe cannot be read twice
			text, _ := textfile.ReadFile(p.File, textfile.Limit{Bytes: 16 << 20})
			files[p.File] = strings.Split(string(text), "\n")
		}
	}
	t.line("  " + where(p))
	if p.Line > len(files[p.File]) {
		return
	}
	const room, lead = width - 10, 40
	line := []rune(strings.ReplaceAll(files[p.File][p.Line-1], "\t", " "))
	column := min(max(p.Column-1, 0), len(line))
	before, after := safe.Line(strings.TrimLeft(string(line[:column]), " ")), safe.Line(string(line[column:]))
	if excess := runewidth.StringWidth(before) - lead; excess > 0 && runewidth.StringWidth(before+after) > room {
		before = runewidth.TruncateLeft(before, excess, "...")
	}
	t.line("    | " + runewidth.Truncate(before+after, room, "..."))
	t.line("    | " + strings.Repeat(" ", runewidth.StringWidth(before)) + "^")
}

// Listing writes each cell's facts, where each came from, and the axes that were ignored.
func (c *Check) Listing(t Terminal) {
	for _, s := range c.sections {
		t.wrap("", s.title()+": "+plural(s.totals.Cells, "cell"))
		for cell := range s.Cells() {
			t.wrap("  "+label(cell.Verdict)+"  ", cell.Values.String())
			for _, fact := range factsOf(s.Knowledge, cell) {
				t.wrap(fmt.Sprintf("    %-10s ", fact.Key), fmt.Sprintf("%s (%s, from %s)", fact.Value, fact.Basis, fact.From))
			}
		}
		var ignored []string
		for _, a := range s.axes {
			if len(a.facts) == 0 {
				ignored = append(ignored, a.key)
			}
		}
		if len(ignored) > 0 {
			t.wrap("  ignored axes: ", strings.Join(ignored, ", "))
		}
		t.blank()
	}
}

// factsOf returns a cell's facts, and those that they imply.
func factsOf(knowledge *toolchains.Knowledge, cell matrix.Cell) (facts toolchains.Facts) {
	for _, key := range toolchains.Keys() {
		fact := cell.Facts.Get(key)
		if slices.Contains([]toolchains.Key{toolchains.CUDA, toolchains.Compiler, toolchains.OS, toolchains.Glibc, toolchains.Torch}, key) && fact == nil {
			fact = knowledge.Resolve(cell.Facts, key)
		}
		if fact != nil {
			facts = append(facts, fact)
		}
	}
	return facts
}
