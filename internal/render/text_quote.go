package render

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/toolchains"
)

// sourceFiles holds the lines of the files that a report quotes.
type sourceFiles map[string][]string

// quote shows a position with its line, cut to the part around it.
func (files sourceFiles) quote(t Output, p toolchains.Position) {
	if _, ok := files[p.File]; !ok {
		files[p.File] = nil
		if textfile.IsRegular(p.File) { // A pipe cannot be read twice.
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
