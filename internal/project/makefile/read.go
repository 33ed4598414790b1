package makefile

import (
	"path"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// The limits on following one make command.
const (
	maxDepth = 40       // of includes, references and prerequisites
	maxWork  = 32 << 20 // bytes that are read or expanded
	stepCost = 64       // what a step counts for beside its bytes
)

// makefile is what make knows once it has read its files.
type makefile struct {
	invocation
	variables map[string]variable
	locals    map[string]job.Value
	exported  map[string]bool
	rules     map[string][]*rule
	patterns  []*rule
	phony     map[string]bool
	firstGoal job.Value

	hasUnreadRules bool
	nvccAt         *job.Link // the first line that names nvcc
	depth, spent   int
}

// rule is what a makefile says about one target or pattern.
type rule struct {
	target        string
	stem          string // of a static pattern
	prerequisites job.Value
	present       job.Truth
	recipe        []recipeLine
	assignment    *assignment // a variable of this target
}

type recipeLine struct {
	text    job.Value
	present job.Truth
}

// conditional is an open ifeq or ifdef.
type conditional struct {
	outer     job.Truth
	remaining job.Truth // none so far
}

// reader reads one file.
type reader struct {
	*makefile
	name         string
	caller       *job.Link
	reached      job.Truth
	conditionals []conditional
	open         []*rule // those that a recipe's line belongs to
}

func newMakefile(in invocation) *makefile {
	m := &makefile{invocation: in, variables: map[string]variable{}, exported: map[string]bool{},
		rules: map[string][]*rule{}, phony: map[string]bool{}}
	m.setInitialVariables()
	return m
}

func (m *makefile) spend(bytes int) bool {
	m.spent += stepCost + bytes
	m.isUnsure = m.isUnsure || m.spent > maxWork
	return m.spent <= maxWork
}

func (m *makefile) include(file job.Value, reached job.Truth, at *job.Link) {
	text, name := m.ReadFile(file)
	if text.Text == job.Hole || m.depth >= maxDepth || !m.spend(len(text.Text)) {
		if !textmatch.IsListed(".d .dep .deps .P", path.Ext(file.Text)) { // Those list headers, and the build makes them.
			m.Note(at.Caller.Then(at.Pos, "could not read an included makefile"))
			m.isUnsure, m.hasUnreadRules = true, true
		}
		return
	}
	var lines []line
	if inRepository, _ := m.InRepository(file); name != "" {
		lines, _ = job.Parsed(m.Repository, "makefile", inRepository, parseLines) // ReadFile has just read it.
	} else {
		lines, _ = parseLines("", []byte(text.Text))
	}
	m.assign(assignment{"MAKEFILE_LIST", "+=", file.Text}, fromOverride, job.Yes, at)
	m.depth++
	(&reader{makefile: m, name: name, caller: at, reached: reached.And(job.Is(true, text.With("")))}).read(lines)
	m.depth--
}

func (r *reader) link(l line, what string) *job.Link {
	if r.name == "" {
		return r.caller
	}
	return r.caller.Then(doc.Pos{File: r.name, Line: l.number}, what)
}

func (r *reader) read(lines []line) {
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		text := strings.TrimLeft(withoutComment(l.text), " \t")
		if r.nvccAt == nil && strings.Contains(strings.ToLower(text), "nvcc") {
			r.nvccAt = r.link(l, "names nvcc")
		}
		word, rest := textmatch.CutWord(text)
		switch {
		case l.text[0] == '\t' && r.open != nil:
			r.addRecipe(job.Text(l.text[1:], r.link(l, "runs a recipe")))
		case text == "" || r.conditional(text, l):
		case word == "define" || textmatch.IsListed("override export", word) && strings.HasPrefix(rest, "define "):
			i += r.define(lines[i:])
		case r.reached != job.No:
			r.open = nil
			r.statement(text, l)
		}
	}
}

func (r *reader) addRecipe(text job.Value) {
	for _, open := range r.open {
		if r.reached != job.No && r.spend(0) {
			open.recipe = append(open.recipe, recipeLine{text, r.reached})
		}
	}
}

// define reads a variable of several lines, and returns how many follow the first.
func (r *reader) define(lines []line) int {
	var body []string
	for _, l := range lines[1:] {
		if word, _ := textmatch.CutWord(l.text); word == "endef" {
			break
		}
		body = append(body, l.text)
	}
	if r.reached != job.No {
		_, head, _ := strings.Cut(lines[0].text, "define")
		a, hasOperator := parseAssignment(head)
		if !hasOperator {
			a = assignment{name: head, operator: "="}
		}
		a.text = strings.Join(body, "\n")
		r.assign(a, fromFile, r.reached, r.link(lines[0], "defines a variable"))
	}
	return len(body) + 1
}

// conditional follows a line of ifeq and its kin, and reports whether it is one.
func (r *reader) conditional(text string, l line) bool {
	word, rest := textmatch.CutWord(strings.Replace(text, "eq(", "eq (", 1))
	last := len(r.conditionals) - 1
	switch {
	case textmatch.IsListed("ifeq ifneq ifdef ifndef", word):
		r.conditionals = append(r.conditionals, conditional{outer: r.reached, remaining: job.Yes})
		last++
	case word == "else" && last >= 0:
		word, rest = textmatch.CutWord(rest)
	case word == "endif" && last >= 0:
		r.reached, r.conditionals = r.conditionals[last].outer, r.conditionals[:last]
		return true
	default:
		return false
	}
	c := &r.conditionals[last]
	holds := job.Yes
	if word != "" && c.outer.And(c.remaining) != job.No {
		holds = r.test(word, job.Text(strings.TrimSpace(rest), r.link(l, "tests a variable")))
	}
	r.reached, c.remaining = c.outer.And(c.remaining).And(holds), c.remaining.And(holds.Not())
	return true
}

func (r *reader) test(keyword string, text job.Value) job.Truth {
	holds := job.Maybe
	switch {
	case strings.HasSuffix(keyword, "def"):
		name := trimmed(r.expand(text))
		v := r.variables[name.Text]
		if name.IsKnown() {
			holds = isFilled(v.value.Assuming(name.Assumed || v.origin == fromNowhere && r.Env.Get(name.Text).Assumed))
		}
	case strings.HasPrefix(text.Text, "(") && strings.HasSuffix(text.Text, ")"):
		if sides := splitArguments(text.Text[1:len(text.Text)-1], 2); len(sides) == 2 {
			holds = r.equal(text, strings.TrimRight(sides[0], " \t"), strings.TrimLeft(sides[1], " \t"))
		}
	default:
		if quoted := strings.Split(strings.ReplaceAll(text.Text, "'", `"`), `"`); len(quoted) == 5 {
			holds = r.equal(text, quoted[1], quoted[3])
		}
	}
	if strings.HasPrefix(keyword, "ifn") {
		return holds.Not()
	}
	return holds
}

func (r *reader) equal(text job.Value, left, right string) job.Truth {
	a, b := r.expand(text.With(left)), r.expand(text.With(right))
	return job.Is(a.Text == b.Text, a, b)
}

func (r *reader) statement(text string, l line) {
	word, rest := textmatch.CutWord(text)
	from := fromFile
	if word == "override" {
		from, text = fromOverride, rest
		word, rest = textmatch.CutWord(text)
	}
	if word == "export" {
		text = rest
	}
	a, isAssignment := parseAssignment(text)
	switch {
	case isAssignment:
		r.exported[a.name] = r.exported[a.name] || word == "export"
		r.assign(a, from, r.reached, r.link(l, "sets "+a.name))
	case word == "export":
		r.isUnsure = r.isUnsure || rest == ""
		for _, name := range words(r.expand(job.Text(rest, nil))) {
			r.exported[name.Text] = true
		}
	case textmatch.IsListed("include -include sinclude", word):
		at := r.link(l, "includes a makefile")
		for _, file := range words(r.expand(job.Text(rest, at))) {
			r.include(file, r.reached, at)
		}
	case textmatch.IsListed("undefine unexport vpath", word):
		r.isUnsure = true
	default:
		r.addRules(job.Text(text, r.link(l, "has a rule")))
	}
}

func (r *reader) addRules(text job.Value) {
	colon := indexOutside(text.Text, ":")
	if colon < 0 {
		r.isUnsure = strings.TrimSpace(r.expand(text).Text) != "" || r.isUnsure
		return
	}
	targets, rest := r.expand(text.With(text.Text[:colon])), strings.TrimLeft(text.Text[colon:], ":")
	rest, recipe, isInline := strings.Cut(rest, ";")
	template := rule{present: r.reached.And(job.Is(true, targets.With("")))}
	if a, isAssignment := parseAssignment(rest); isAssignment {
		a.name = a.name[strings.LastIndex(a.name, " ")+1:] // without export or override
		template.assignment, rest = &a, ""
	}
	template.prerequisites = r.expand(text.With(rest))
	r.open = []*rule{}
	for _, target := range words(targets) {
		r.addRule(target, template)
	}
	if isInline {
		r.addRecipe(text.With(recipe))
	}
}

func (r *reader) addRule(target job.Value, added rule) {
	added.target = clean(target.Text)
	if pattern, rest, isStatic := strings.Cut(added.prerequisites.Text, ":"); isStatic {
		added.stem, _ = match(clean(strings.TrimSpace(pattern)), added.target)
		added.prerequisites.Text = strings.ReplaceAll(rest, "%", added.stem)
	}
	if suffixes := strings.Split(added.target, "."); len(suffixes) == 3 && suffixes[0] == "" && suffixes[2] == "o" {
		added.target, added.prerequisites.Text = "%.o", "%."+suffixes[1]
	}
	r.open = append(r.open, &added)
	switch {
	case added.target == ".PHONY":
		for _, name := range words(added.prerequisites) {
			r.phony[name.Text] = true
		}
	case textmatch.IsListed(".ONESHELL .IGNORE .SECONDEXPANSION", added.target),
		added.assignment != nil && isPattern(added.target):
		r.isUnsure = true
	case isPattern(added.target):
		r.patterns = append(r.patterns, &added)
	default:
		r.rules[added.target] = append(r.rules[added.target], &added)
		if !r.firstGoal.IsSet && added.assignment == nil && !strings.HasPrefix(added.target, ".") {
			r.firstGoal = target.Assuming(added.present != job.Yes)
		}
	}
}

func isPattern(target string) bool { return strings.Contains(target, "%") }

func clean(target string) string { return strings.TrimPrefix(target, "./") }

func hasRecipe(rules []*rule) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return len(r.recipe) > 0 })
}
