package report

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/safe"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

// Schema is the version of the JSON that check, test and merge write.
const Schema = 1

// Document is a whole result, as JSON holds it.
type Document struct {
	Schema  int             `json:"schema"`
	Summary Totals          `json:"summary"`
	Notices []matrix.Notice `json:"notices,omitempty"`
	Run     *Run            `json:"run,omitempty"` // of test and merge
	Cells   []Cell          `json:"cells"`
}

// Cell is one judged cell.
type Cell struct {
	File      string             `json:"file,omitempty"`
	Job       string             `json:"job,omitempty"`
	Values    json.RawMessage    `json:"values"`
	Verdict   toolchains.Verdict `json:"verdict"`
	Buildable *bool              `json:"buildable_here,omitempty"`
	Findings  []Finding          `json:"findings"`
	Notes     []Finding          `json:"notes,omitempty"`
	Facts     map[string]Fact    `json:"facts,omitempty"` // of a CI file's cell, where they are not simply its values
	Test      *Test              `json:"test,omitempty"`
}

// Finding is one rule's word on a cell.
type Finding struct {
	Rule     string               `json:"rule"`
	Severity string               `json:"severity"`
	Stage    string               `json:"stage"`
	Message  string               `json:"message"`
	Error    string               `json:"error,omitempty"`
	Fix      string               `json:"fix"`
	Fixes    []toolchains.Fix     `json:"fixes,omitempty"`
	Waived   string               `json:"waived,omitempty"`
	Position *toolchains.Position `json:"position,omitempty"`
	Evidence []string             `json:"evidence,omitempty"`
}

// Fact is a fact with its origin.
type Fact struct {
	Value string           `json:"value"`
	Basis toolchains.Basis `json:"basis"`
	From  string           `json:"from"`
}

// Records yields every cell, both as judged and as JSON holds it.
func (c *Check) Records() iter.Seq2[matrix.Cell, Cell] {
	return func(yield func(matrix.Cell, Cell) bool) {
		for _, s := range c.sections {
			fixes := map[fixKey][]toolchains.Fix{}
			for cell := range s.Cells() {
				if !yield(cell, s.record(cell, fixes)) {
					return
				}
			}
		}
	}
}

// fixKey is shared by the cells that differ only in axes which no rule reads.
type fixKey struct {
	finding *toolchains.Finding
	facts   string
}

func (s *section) record(cell matrix.Cell, fixes map[fixKey][]toolchains.Fix) Cell {
	record := Cell{Job: s.Job, Verdict: cell.Verdict, Buildable: cell.Buildable, Findings: []Finding{}}
	record.Values, _ = cell.Values.MarshalJSON()
	if s.Job != "" {
		record.File, record.Facts = s.Position.File, map[string]Fact{}
		for _, fact := range factsOf(s.Knowledge, cell) {
			record.Facts[string(fact.Key)] = Fact{fact.Value, fact.Basis, fact.From}
		}
	}
	var read strings.Builder
	for _, fact := range cell.Facts {
		if _, isFact := toolchains.ParseKey(string(fact.Key)); len(cell.Findings) > 0 && (isFact || s.Checked(fact.Key) || len(s.Knowledge.Waivers()) > 0) {
			read.WriteString(string(fact.Key) + "=" + fact.Value + "\x00" + string(fact.Basis))
		}
	}
	for _, finding := range cell.Findings {
		key := fixKey{finding, read.String()}
		if _, ok := fixes[key]; !ok {
			if len(fixes) > 1<<16 {
				clear(fixes)
			}
			fixes[key] = s.adviser.Fixes(finding, cell.Facts)
		}
		f := findingOf(finding, fixes[key])
		if position := s.position(finding, cell); position.Line > 0 {
			f.Position = &position
		}
		record.Findings = append(record.Findings, f)
	}
	for _, note := range cell.Notes {
		record.Notes = append(record.Notes, findingOf(note, nil))
	}
	return record
}

func findingOf(finding *toolchains.Finding, fixes []toolchains.Fix) Finding {
	f := Finding{
		Rule: finding.Rule.ID, Severity: severityName(finding.Severity), Stage: finding.Rule.Stage, Message: finding.Message,
		Error: finding.Error, Fix: advice(finding.Rule, fixes), Fixes: fixes, Evidence: finding.Rule.Sources,
	}
	if finding.Waiver != nil {
		f.Waived = finding.Waiver.Reason
	}
	return f
}

// advice words the nearest fixes. A rule's general advice stands in where there are none, and a project's own always.
func advice(rule *toolchains.Rule, fixes []toolchains.Fix) string {
	if len(fixes) == 0 || rule.Position.File != "" && rule.Fix != "" {
		return rule.Fix
	}
	return toolchains.DescribeFixes(fixes)
}

func severityName(severity toolchains.Verdict) string {
	if severity == toolchains.OK {
		return "note"
	}
	return severity.String()
}

// pairs returns the cell's keys and values as text.
func (c *Cell) pairs() (pairs [][2]string) {
	values, _ := doc.ParseJSON("", c.Values) // what isn't an object has no pairs
	for _, field := range values.Entries() {
		pairs = append(pairs, [2]string{field.Key, field.Value.Display()})
	}
	return pairs
}

func (c *Cell) name() string {
	var parts []string
	for _, pair := range c.pairs() {
		parts = append(parts, pair[0]+"="+pair[1])
	}
	if c.Job != "" && len(parts) > 0 {
		return c.Job + ": " + strings.Join(parts, ", ")
	}
	return c.Job + strings.Join(parts, ", ")
}

// Result is a Document whose cells stream.
type Result struct {
	Document
	Each iter.Seq[Cell]
}

// Result returns the check in the form that the per-cell formats take.
func (c *Check) Result() Result {
	return Result{Document{Schema: Schema, Summary: c.Totals, Notices: c.Notices()}, func(yield func(Cell) bool) {
		for _, record := range c.Records() {
			if !yield(record) {
				return
			}
		}
	}}
}

// JSON writes the document with one cell a line.
func (r Result) JSON(w io.Writer) error {
	r.Cells = []Cell{}
	head, err := compactJSON(r.Document)
	if err != nil {
		return err
	}
	fmt.Fprint(w, strings.TrimSuffix(head, "]}"))
	separator := "\n"
	for cell := range r.Each {
		line, err := compactJSON(cell)
		if err == nil {
			_, err = fmt.Fprint(w, separator, line)
		}
		separator = ",\n"
		if err != nil {
			return err
		}
	}
	_, err = fmt.Fprintln(w, "\n]}")
	return err
}

func compactJSON[T any](value T) (string, error) {
	text, err := encodeJSON(value, "")
	return strings.TrimSuffix(text, "\n"), err
}

// WriteJSON writes any other result, indented.
func WriteJSON[T any](w io.Writer, value T) error {
	text, err := encodeJSON(value, "  ")
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

func encodeJSON[T any](value T, indent string) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return safe.JSON(out.String()), err
}
