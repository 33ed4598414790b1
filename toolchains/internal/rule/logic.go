// Package rule parses, checks, evaluates and words the conditions of rules and waivers.
package rule

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/ordered"
	"github.com/envprobe/envprobe/internal/base/spelling"
	"github.com/envprobe/envprobe/internal/fact"
	"github.com/envprobe/envprobe/toolchains/internal/subject"
)

// Severity is how bad a case is. The order is that of the public verdicts.
type Severity uint8

// The severities.
const (
	Note Severity = iota // a note
	Unknown
	Warn
	Fail
)

var severities = map[string]Severity{"fail": Fail, "warn": Warn, "unknown": Unknown, "note": Note}

// Logic is the part of a rule, or of a waiver, that decides when it speaks.
type Logic struct {
	shared    []*Condition // Every case needs these.
	Cases     []Case
	gate      bool // The rule guards the others, so passing it is not a check.
	subjects  []*subject.Kind
	DependsOn []fact.Key // the facts that can change what it says
}

// Case is one set of bounds within which a rule speaks.
type Case struct {
	conditions     []*Condition
	Severity       Severity
	message, Error string
	pos            doc.Pos
}

// Result is what a rule says of one cell.
type Result struct {
	Severity       Severity
	Message, Error string
	Keys           []fact.Key // the cell's facts that it rests on
	Assumed        bool
}

// DecodeLogic reads the conditions of a [[rule]]. A built-in rule's are compiled on
// first use, which keeps start-up short; a user's at once, to report mistakes.
func DecodeLogic(k *subject.Catalog, node *doc.Node, isBuiltin bool) (*Logic, error) {
	shared, err := decodeWhen(k, node.Get("when"), isBuiltin)
	if err != nil {
		return nil, err
	}
	l := &Logic{shared: shared, gate: node.Get("gate").Scalar() == "true"}
	cases := node.Get("case").Each()
	if len(cases) == 0 && isBuiltin && shared == nil {
		return l, nil // The engine itself raises it.
	}
	if len(cases) == 0 {
		cases = []*doc.Node{{Kind: doc.Map, Pos: node.Pos}}
	}
	for _, caseNode := range cases {
		c, err := decodeCase(k, node, caseNode, isBuiltin)
		if err != nil {
			return nil, err
		}
		if len(shared)+len(c.conditions) == 0 {
			const example = `when = { compiler = "gcc <10" }`
			return nil, node.Pos.Errorf("rule %q needs a condition, such as %s", node.Get("id").Scalar(), example)
		}
		l.Cases = append(l.Cases, c)
		l.reads(c.conditions)
	}
	l.reads(shared)
	return l, nil
}

// DecodeWaiverLogic reads the conditions of a [[waive]].
func DecodeWaiverLogic(k *subject.Catalog, node *doc.Node) (*Logic, error) {
	shared, err := decodeWhen(k, node.Get("when"), false)
	l := &Logic{shared: shared}
	l.reads(shared)
	return l, err
}

func decodeCase(k *subject.Catalog, parent, node *doc.Node, isBuiltin bool) (c Case, err error) {
	if err := node.Expect("a case", "when", "severity", "message", "error"); err != nil {
		return c, err
	}
	inherit := func(key string) *doc.Node { return cmp.Or(node.Get(key), parent.Get(key)) }
	c = Case{Severity: Fail, Error: inherit("error").Scalar(), pos: cmp.Or(inherit("message"), node).Pos}
	c.message = cmp.Or(inherit("message").Scalar(), "the cell meets the rule "+parent.Get("id").Scalar())
	if name := inherit("severity"); name != nil {
		var ok bool
		if c.Severity, ok = severities[strings.ToLower(name.Text)]; !ok {
			hint := spelling.Hint(name.Text, slices.Sorted(maps.Keys(severities)))
			return c, name.Pos.Errorf("unknown severity %q%s", name.Text, hint)
		}
	}
	c.conditions, err = decodeWhen(k, node.Get("when"), isBuiltin)
	return c, err
}

func (l *Logic) reads(conditions []*Condition) {
	for _, c := range conditions {
		for _, kind := range c.subjects() {
			if !slices.ContainsFunc(l.subjects, kind.Is) {
				l.subjects = append(l.subjects, kind)
				l.DependsOn = ordered.Union(l.DependsOn, kind.DependsOn)
			}
		}
	}
}

func (l *Logic) conditions() []*Condition {
	all := slices.Clone(l.shared)
	for _, c := range l.Cases {
		all = append(all, c.conditions...)
	}
	return all
}

// DescribeCase words the conditions of a case, as in "cuda <13".
func (l *Logic) DescribeCase(c Case) (when []string) {
	for _, each := range slices.Concat(l.shared, c.conditions) {
		when = append(when, each.path.String()+" "+each.text)
	}
	return when
}

// MayApply is false if every case needs a subject that none of the cell's keys can supply.
func (l *Logic) MayApply(has func(fact.Key) bool) bool {
	unmet := func(c *Condition) bool {
		return !slices.ContainsFunc(c.path.subject.SuppliedBy, has) && !c.acceptsUnset()
	}
	mayHold := func(c Case) bool { return !slices.ContainsFunc(c.conditions, unmet) }
	return !slices.ContainsFunc(l.shared, unmet) && slices.ContainsFunc(l.Cases, mayHold)
}

// MayBeSuppliedBy reports whether a fact of that key can supply a subject that the rule reads.
func (l *Logic) MayBeSuppliedBy(key fact.Key) bool {
	return slices.ContainsFunc(l.subjects, func(kind *subject.Kind) bool { return slices.Contains(kind.SuppliedBy, key) })
}

// Limits words the data behind each {table.column} that the rule compares with, one sentence a column.
func (l *Logic) Limits(k *subject.Catalog) (sentences []string) {
	for _, c := range l.conditions() {
		for _, reference := range c.references {
			if runs := k.Table(string(reference.subject.Name)).Runs(reference.column); len(runs) > 0 {
				sentences = ordered.Union(sentences, []string{reference.String() + " is " + strings.Join(runs, "; ")})
			}
		}
	}
	return sentences
}
