package toolchains

import (
	"maps"
	"slices"
	"strings"
)

// Basis says how a fact is known.
type Basis string

// A finding that rests on an Assumed fact is at most a warning.
const (
	Declared Basis = "declared"
	Probed   Basis = "probed"
	Implied  Basis = "implied"
	Assumed  Basis = "assumed"
)

// Position is a place in a file. Line and Column count from 1; 0 means unknown.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// Fact is one thing known about a build. Do not change one after judging it.
type Fact struct {
	Key      Key
	Value    string // as written
	Basis    Basis
	From     string // the command, setting or other fact that gave it
	Position Position
	// Details outrank the data's columns of the same name: a probed toolkit's own gcc_max, say.
	Details map[string]string
	// Objection is a finding about this fact that the rules cannot see for themselves.
	Objection *Objection
}

// Objection says what is wrong with a fact, such as that an environment lacks it.
//
// Deprecated: It was exported only for envprobe's own packages. Add a rule with Knowledge.Extend instead.
type Objection struct {
	Rule     string // the id of the rule whose page explains it
	Severity Verdict
	Message  string
}

// Facts describes one cell. It holds each key at most once.
type Facts []*Fact

// Get returns the fact for key, or nil.
func (f Facts) Get(key Key) *Fact {
	for _, fact := range f {
		if fact.Key == key {
			return fact
		}
	}
	return nil
}

// With returns a copy in which fact replaces the one with its key, or is added.
func (f Facts) With(fact *Fact) Facts {
	changed := append(make(Facts, 0, len(f)+1), f...)
	for i := range changed {
		if changed[i].Key == fact.Key {
			changed[i] = fact
			return changed
		}
	}
	return append(changed, fact)
}

// identity is equal for two facts of one key that no rule or message can tell apart.
func (f *Fact) identity() string {
	if f.Basis == Declared && len(f.Details) == 0 && f.Objection == nil {
		return f.Value
	}
	parts := []string{f.Value, string(f.Basis)}
	if f.Objection != nil {
		parts = append(parts, f.Objection.Message)
	}
	for _, name := range slices.Sorted(maps.Keys(f.Details)) {
		parts = append(parts, name, f.Details[name])
	}
	return strings.Join(parts, "\x00")
}
