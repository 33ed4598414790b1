package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/env/buildlog"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/toolchains"
)

// RuleList writes one line for each rule.
func RuleList(t Terminal, rules []*toolchains.Rule) {
	for _, rule := range rules {
		t.wrap("", rule.ID+": "+rule.Title)
	}
}

// RulePage writes a rule's cause, bounds, real errors, fix and evidence.
func RulePage(t Terminal, rule *toolchains.Rule, knowledge *toolchains.Knowledge) {
	t.wrap("", fmt.Sprintf("%s: %s (at %s time)", rule.ID, rule.Title, rule.Stage))
	t.blank()
	if rule.Cause != "" {
		t.wrap("", rule.Cause)
		t.blank()
	}
	for _, bound := range rule.Bounds() {
		t.wrap(severityName(bound.Severity)+" when ", strings.Join(bound.When, "; "))
		t.toolError("  ", bound.Error)
	}
	if len(rule.Bounds()) > 0 {
		t.blank()
	}
	for _, limits := range knowledge.Limits(rule) {
		t.wrap("", limits)
		t.blank()
	}
	if rule.Fix != "" {
		t.wrap("Fix: ", rule.Fix)
	}
	for _, source := range rule.Sources {
		t.wrap("Evidence: ", source)
	}
}

// Explained is the JSON form of a log's known errors.
type Explained struct {
	Schema int              `json:"schema"`
	Causes []ExplainedCause `json:"causes"`
}

// ExplainedCause is one known error of a log.
type ExplainedCause struct {
	Rule    string `json:"rule"`
	Job     string `json:"job,omitempty"`    // of an archive
	Member  string `json:"member,omitempty"` // the archive's file that Line counts in
	Line    int    `json:"line"`
	Column  int64  `json:"column"`
	Text    string `json:"text"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Explanation returns the causes in the form that is written.
func Explanation(causes []buildlog.Cause) Explained {
	e := Explained{Schema: Schema, Causes: []ExplainedCause{}}
	for _, c := range causes {
		e.Causes = append(e.Causes, ExplainedCause{
			Rule: c.Rule.ID, Job: c.Job, Member: c.Member, Line: c.Line, Column: c.Column,
			Text: c.Text, Message: cmp.Or(c.Message, c.Rule.Title), Fix: c.Fix,
		})
	}
	return e
}

// Text writes each cause, or that there is none.
func (e Explained) Text(t Terminal, log string) {
	for i, c := range e.Causes {
		if i > 0 {
			t.blank()
		}
		t.wrap("", c.Rule+": "+c.Message)
		file := log
		if c.Member != "" {
			file += ":" + c.Member
		}
		t.line(fmt.Sprintf("  %s:%d:%d", file, c.Line, c.Column))
		t.toolError("  ", c.Text)
		t.wrap("  fix:   ", c.Fix)
	}
	if len(e.Causes) == 0 {
		t.wrap("", "No known toolchain error was found in "+log+".")
	}
}

// Suggested is what works with some facts.
type Suggested struct {
	Schema      int                     `json:"schema"`
	Suggestions []toolchains.Suggestion `json:"suggestions"`
	Findings    []Finding               `json:"findings"` // on the facts that were given
}

// Suggest answers for the one cell of a matrix. Advice on a value that the data lacks would be baseless, so that is an error.
func Suggest(m *matrix.Matrix) (Suggested, error) {
	s := Suggested{Schema: Schema, Suggestions: []toolchains.Suggestion{}, Findings: []Finding{}}
	for cell, record := range Summarise([]*matrix.Matrix{m}, nil).Records() {
		s.Findings = slices.DeleteFunc(record.Findings, func(f Finding) bool { return f.Rule == "nothing-checked" })
		for _, f := range cell.Findings {
			if f.Rule.ID == "not-in-data" && len(f.Keys) == 1 && cell.Verdict != toolchains.Fail {
				return s, errors.New("no suggestion, because " + f.Message)
			}
		}
		s.Suggestions = append(s.Suggestions, m.Knowledge.Suggest(cell.Facts)...)
		s.addToolkitWarnings(m.Knowledge, cell.Facts)
	}
	return s, nil
}

// addToolkitWarnings adds, once for each rule, what the suggested toolkits warn of.
func (s *Suggested) addToolkitWarnings(knowledge *toolchains.Knowledge, facts toolchains.Facts) {
	for _, suggestion := range s.Suggestions {
		for _, toolkit := range suggestion[toolchains.CUDA] {
			with := facts.With(&toolchains.Fact{Key: toolchains.CUDA, Value: toolkit, Basis: toolchains.Declared})
			for _, f := range knowledge.Judge(with).Findings {
				isNew := !slices.ContainsFunc(s.Findings, func(seen Finding) bool { return seen.Rule == f.Rule.ID })
				if isNew && f.Severity == toolchains.Warn && !f.Assumed {
					s.Findings = append(s.Findings, findingOf(f, nil))
				}
			}
		}
	}
}

// Text writes one block for each set of values that work together.
func (s Suggested) Text(t Terminal, knowledge *toolchains.Knowledge) {
	for _, suggestion := range s.Suggestions {
		for _, key := range []toolchains.Key{toolchains.CUDA, toolchains.Compiler, toolchains.Std, toolchains.Driver, toolchains.Torch} {
			if len(suggestion[key]) > 0 {
				t.wrap(fmt.Sprintf("%-9s ", key), strings.Join(knowledge.DescribeRange(key, suggestion[key]), ", "))
			}
		}
		t.blank()
	}
	for _, f := range s.Findings {
		f.write(t)
	}
	if len(s.Suggestions) == 0 {
		t.line("Nothing in the data works with these facts.")
	} else {
		t.line("Within a block, any one value from each line works with the others.")
	}
}

// Described is the JSON form of rules' pages.
type Described struct {
	Schema int             `json:"schema"`
	Rules  []DescribedRule `json:"rules"`
}

// DescribedRule is one rule's page.
type DescribedRule struct {
	ID       string   `json:"id"`
	Stage    string   `json:"stage"`
	Title    string   `json:"title"`
	Cause    string   `json:"cause"`
	Fix      string   `json:"fix"`
	Evidence []string `json:"evidence"`
}

// Describe returns rules in the form that is written.
func Describe(rules ...*toolchains.Rule) Described {
	d := Described{Schema: Schema}
	for _, r := range rules {
		d.Rules = append(d.Rules, DescribedRule{r.ID, r.Stage, r.Title, r.Cause, r.Fix, r.Sources})
	}
	return d
}
