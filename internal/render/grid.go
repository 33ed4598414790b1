package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/result"
	"github.com/envprobe/envprobe/toolchains"
)

// gridTable returns the grid with its headings, and a line on what it leaves out.
func gridTable(d *result.Detail) (rows [][]string, omitted string) {
	if d.Rows == nil {
		return nil, ""
	}
	heading := []string{d.Rows.Key, "verdict"}
	if d.Columns != nil {
		heading = append([]string{d.Rows.Key + ` \ ` + d.Columns.Key}, axisLabels(d.Columns, result.MaxColumns)...)
	}
	rows = [][]string{heading}
	for r, text := range axisLabels(d.Rows, result.MaxRows) {
		row := []string{text}
		for c := range len(heading) - 1 {
			row = append(row, squareText(d.Squares[r][c]))
		}
		rows = append(rows, row)
	}
	if len(d.Rows.Texts) > result.MaxRows || d.Columns != nil && len(d.Columns.Texts) > result.MaxColumns {
		omitted = fmt.Sprintf("The grid stops at %d rows and %d columns.", result.MaxRows, result.MaxColumns)
	}
	return rows, omitted
}

// squareText names the worst verdict of a square, with its share if the cells differ.
func squareText(q result.Square) string {
	mark := ""
	if q.Buildable {
		mark = "*"
	}
	for verdict, count := range slices.Backward([]int{q.OK, q.Unknown, q.Warn, q.Fail}) {
		if count == q.Cells && count > 0 {
			return verdictLabel(toolchains.Verdict(verdict)) + mark
		}
		if count > 0 {
			return fmt.Sprintf("%d/%d %s%s", count, q.Cells, verdictLabel(toolchains.Verdict(verdict)), mark)
		}
	}
	return "-"
}

// axisLabels returns headings for the first values of the axis. Objects go by their fields that vary or, where those
// are long, by their name, as long as that tells them apart.
func axisLabels(a *result.Axis, most int) []string {
	const longest = 28
	texts := a.Texts[:min(len(a.Texts), most)]
	objects := make([]*doc.Node, len(texts))
	for i, text := range texts {
		if strings.HasPrefix(text, "{") {
			objects[i], _ = doc.ParseJSON("", []byte(text)) // What is not JSON is shown as it is.
		}
	}
	varying, names := slices.Clone(texts), slices.Clone(texts)
	for i, object := range objects {
		if object.Is(doc.Map) {
			varying[i], names[i] = varyingFields(object, objects), object.Lookup("name").Scalar()
		}
	}
	switch {
	case slices.ContainsFunc(varying, func(label string) bool { return len(label) > longest }) && areDistinct(names):
		return names
	case areDistinct(varying):
		return varying
	}
	return texts
}

func varyingFields(object *doc.Node, others []*doc.Node) string {
	var words []string
	for _, field := range object.Fields {
		word := field.Value.Display()
		if slices.ContainsFunc(others, func(other *doc.Node) bool {
			return other.Get(field.Key) == nil || other.Get(field.Key).Display() != word
		}) {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func areDistinct(labels []string) bool {
	return !slices.Contains(labels, "") && len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels)
}
