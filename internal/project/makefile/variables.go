package makefile

import (
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
	"github.com/envprobe/envprobe/internal/project/job"
)

// origin is where a variable was set, named as $(origin) does.
type origin string

const (
	fromNowhere     origin = ""
	fromDefault     origin = "default"
	fromEnvironment origin = "environment"
	fromFile        origin = "file"
	fromCommand     origin = "command line"
	fromOverride    origin = "override"
)

type variable struct {
	value      job.Value
	origin     origin
	isExpanded bool // It was set with :=, so its text is final.
}

func (m *makefile) setInitialVariables() {
	for name, text := range map[string]string{"CXX": "g++", "CC": "cc", "AR": "ar", "RM": "rm -f", "MAKE": "make"} {
		m.variables[name] = variable{job.Text(text, m.At).Assuming(m.Env.Get(name).Assumed), fromDefault, true}
	}
	for name := range strings.FieldsSeq(unknownVariables) {
		m.variables[name] = variable{job.Unknown(m.At), fromDefault, true}
	}
	if m.OS == job.Windows {
		m.variables["OS"] = variable{job.Text("Windows_NT", m.At), fromEnvironment, true}
	}
	for _, name := range m.Env.Names() {
		m.variables[name] = variable{m.Env.Get(name), fromEnvironment, false}
	}
	m.variables["CURDIR"] = variable{m.Abs(job.Text(".", m.At)), fromFile, true}
	m.variables["MAKECMDGOALS"] = variable{job.Join(" ", m.goals...), fromDefault, true}
	for _, word := range m.assignments {
		if a, ok := parseAssignment(word.Text); ok {
			m.assign(a, fromCommand, job.Is(true, word.With("")), word.At)
		}
	}
}

// assign follows an assignment that a run reaches with the given truth.
func (m *makefile) assign(a assignment, from origin, reached job.Truth, at *job.Link) {
	name := strings.TrimSpace(m.expand(job.Text(a.name, at)).Text)
	m.isUnsure = m.isUnsure || strings.Contains(name, job.Hole) || name == ".RECIPEPREFIX"
	old := m.variables[name]
	if from == fromFile && (old.origin == fromCommand || old.origin == fromOverride) {
		return
	}
	next := variable{job.Text(a.text, at), from, a.operator == ":="}
	switch a.operator {
	case "?=":
		if old.origin != fromNowhere {
			return
		}
		next.value = next.value.Assuming(m.Env.Get(name).Assumed)
	case ":=":
		next.value = m.expand(next.value)
	case "!=":
		next.value, next.isExpanded = m.shell(m.expand(next.value)), true
	case "+=":
		m.variables[name] = m.appended(old, next, reached)
		return
	}
	next.value = job.Either(reached, next.value, old.value)
	m.variables[name] = next
}

// appended follows +=. An addition that a run may not make leaves a hole if it matters, and is dropped if not.
func (m *makefile) appended(old, next variable, reached job.Truth) variable {
	if old.isExpanded {
		next.value, next.isExpanded = m.expand(next.value), true
	}
	switch {
	case reached >= job.Likely:
		next.value = next.value.Assuming(reached != job.Yes)
	case reached == job.Unlikely:
		next.value = next.value.With("").Assuming(true)
	default:
		next.value = next.value.With(job.Hole)
	}
	if old.value.Text != "" {
		next.value = job.Join(" ", old.value, next.value)
	}
	next.value = next.value.Assuming(old.value.Assumed)
	return next
}

func (m *makefile) lookUp(name job.Value) job.Value {
	if v, isLocal := m.locals[name.Text]; isLocal {
		return v
	}
	v := m.variables[name.Text]
	switch {
	case !name.IsKnown():
		return job.Unknown(name.At)
	case v.origin == fromNowhere:
		return job.Text("", nil).Assuming(name.Assumed || m.Env.Get(name.Text).Assumed)
	case v.isExpanded:
		return v.value.Assuming(name.Assumed)
	}
	return m.expand(v.value).Assuming(name.Assumed)
}

// expand replaces the references in a text.
func (m *makefile) expand(text job.Value) job.Value {
	if !strings.Contains(text.Text, "$") {
		return text
	}
	if m.depth >= maxDepth || !m.spend(len(text.Text)) {
		return job.Unknown(text.At)
	}
	m.depth++
	defer func() { m.depth-- }()
	var parts []job.Value
	for rest := text.Text; rest != ""; {
		before, after, _ := strings.Cut(rest, "$")
		parts = append(parts, text.With(before))
		switch {
		case after == "":
			rest = ""
		case after[0] == '$':
			parts, rest = append(parts, text.With("$")), after[1:]
		case after[0] != '(' && after[0] != '{':
			parts, rest = append(parts, m.lookUp(text.With(after[:1]))), after[1:]
		default:
			end := indexOutside(after[1:], ")}")
			if end < 0 {
				return job.Unknown(text.At)
			}
			parts, rest = append(parts, m.reference(text.With(after[1:1+end]))), after[end+2:]
		}
	}
	joined := job.Join("", parts...)
	if !m.spend(len(joined.Text)) {
		return job.Unknown(text.At)
	}
	return joined
}

// reference expands what stands in $(...).
func (m *makefile) reference(text job.Value) job.Value {
	if name, rest := textmatch.CutWord(text.Text); name != text.Text && !strings.ContainsAny(name, "$:") {
		return m.function(name, text.With(rest))
	}
	colon := indexOutside(text.Text, ":")
	if colon < 0 {
		return m.lookUp(m.expand(text))
	}
	change := m.expand(text.With(text.Text[colon+1:]))
	from, to, _ := strings.Cut(change.Text, "=")
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	list := m.lookUp(m.expand(text.With(text.Text[:colon])))
	return m.textFunction("patsubst", change.With(from), change.With(to), list)
}
